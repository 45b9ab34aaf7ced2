"""Make ungraded notebooks with new data."""

from pathlib import Path

from autograder.model.course import Course
from autograder.model.kernel import Kernel
from autograder.practice.writing import write_batch, write_for_missed
from autograder.services.authoring import load_templated
from autograder.services.following import changes_course
from autograder.system.progress import Progress, no_progress


@changes_course
def practice_batch(
    course: Course,
    assignment: str,
    size: int,
    language: str | None = None,
    progress: Progress = no_progress,
    kernel: Kernel | None = None,
) -> list[Path]:
    loaded = load_templated(course, assignment)
    kernel = kernel or (course.settings.kernel if course.settings.kernel in loaded.kernels else "python")
    return write_batch(course, loaded, size, language or course.settings.language, kernel, progress)


@changes_course
def practice_for_missed(course: Course, assignment: str, progress: Progress = no_progress) -> list[Path]:
    """One for each student, on the exercises where they lost points."""
    return write_for_missed(course, load_templated(course, assignment), progress)
