"""Make stock nbgrader's commands, exchange and formgrader work on a riskgrader course."""

from pathlib import Path
from typing import Any


def configure(config: Any, config_file: str) -> None:
    """Called by nbgrader_config.py. Every command reads that file, so nothing heavy is imported here."""
    config.CourseDirectory.root = str(Path(config_file).resolve().parent)
    config.CourseDirectory.solution_directory = "solutions"
