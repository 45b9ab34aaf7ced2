"""The settings of nbgrader_config.py that bear on a plain assignment's marks."""

from dataclasses import dataclass, replace
from typing import Any

from traitlets.config.loader import LazyConfigValue

from autograder.language.message import Message
from autograder.model.course import NBGRADER_CONFIG, Course
from autograder.model.errors import Problem
from autograder.model.limits import Limits

IGNORED = [".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback"]
STRUCTURE = "{nbgrader_step}/{student_id}/{assignment_id}"
NO_TIMEOUT_SECONDS = 3600


@dataclass(frozen=True)
class Config:
    ignore: list[str]  # globs, each for the name of a file or a folder
    students_files: list[str]  # files of source/ of which the student's version counts
    create_student: bool
    harmless_stderr: str  # a regular expression
    limits: Limits

    @classmethod
    def read(cls, course: Course, assignment: str) -> "Config":
        def setting(section: str, name: str, default: Any) -> Any:
            value = course.nbgrader_config[section].get(name, default)
            return value.get_value(default) if isinstance(value, LazyConfigValue) else value

        if setting("CourseDirectory", "directory_structure", STRUCTURE).replace("\\", "/") != STRUCTURE:
            raise Problem(Message("handwritten.other-structure", file=NBGRADER_CONFIG, structure=STRUCTURE))
        limits = course.settings.limits
        timeout = setting(
            "Execute", "timeout", setting("ExecutePreprocessor", "timeout", limits.cell_seconds)
        )
        if limits.cell_seconds == Limits.cell_seconds:
            limits = replace(limits, cell_seconds=timeout if timeout and timeout > 0 else NO_TIMEOUT_SECONDS)
        return cls(
            list(setting("CourseDirectory", "ignore", IGNORED)),
            list(setting("Autograde", "exclude_overwriting", {}).get(assignment, ())),
            setting("Autograde", "create_student", True),
            setting("IgnorePattern", "pattern", "") if setting("IgnorePattern", "enabled", False) else "",
            limits,
        )

    def limits_for(self, code_cells: int) -> Limits:
        """nbgrader times cells and not notebooks, so neither do we, unless riskgrader.toml says to."""
        if self.limits.notebook_seconds != Limits.notebook_seconds:
            return self.limits
        seconds = max(self.limits.notebook_seconds, code_cells * self.limits.cell_seconds)
        return replace(self.limits, notebook_seconds=seconds)
