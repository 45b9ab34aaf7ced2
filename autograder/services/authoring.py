"""Start an exercise, and look at it as a student would."""

from pathlib import Path
from typing import TYPE_CHECKING

from autograder.authoring.assignment import Assignment, load_assignment
from autograder.authoring.starter import require_file_names, start_exercise
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.kernel import Kernel

if TYPE_CHECKING:
    from autograder.importing.assignment import Imported


def new_exercise(course: Course, assignment: str, exercise: str) -> list[Path]:
    return list(start_exercise(course, assignment, exercise))


def import_assignment(course: Course, assignment: str, exercise: str, notebook: Path) -> "Imported":
    from autograder.importing.assignment import import_notebook  # slow to import

    require_file_names(assignment, exercise)
    return import_notebook(course, assignment, exercise, notebook)


def preview(
    course: Course, assignment: str, variant: str, language: str | None = None, kernel: Kernel | None = None
) -> list[Path]:
    from autograder.reports.preview import write_preview  # slow to import

    return list(write_preview(course, load_templated(course, assignment), variant, language, kernel))


def load_templated(course: Course, assignment: str) -> Assignment:
    if not course.is_templated(assignment):
        raise Problem(
            Message(
                "services.plain-assignment", assignment=course.source(assignment), other_assignment=assignment
            )
        )
    return load_assignment(course.source(assignment))
