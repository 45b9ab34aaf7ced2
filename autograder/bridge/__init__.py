"""Make stock nbgrader's commands, exchange and formgrader work on a riskgrader course."""

from pathlib import Path
from typing import Any

from autograder.bridge.course_id import default_course_id


def configure(config: Any, config_file: str) -> None:
    """Called by nbgrader_config.py. Every command reads that file, so nothing heavy is imported here."""
    root = Path(config_file).resolve().parent
    config.CourseDirectory.root = str(root)
    config.CourseDirectory.setdefault("solution_directory", "solutions")
    config.CourseDirectory.setdefault("course_id", default_course_id(root))
