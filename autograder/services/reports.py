"""Write what people read: each student's feedback, and the class report."""

from collections.abc import Collection
from pathlib import Path

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, decide
from autograder.grading.running import HERE, Running
from autograder.model.course import Course
from autograder.reports.class_report import class_report
from autograder.reports.feedback import Returned, write_feedback
from autograder.services.following import changes_course
from autograder.system.files import write_whole
from autograder.system.progress import Progress, no_progress


@changes_course
def give_feedback(
    course: Course,
    assignment: str,
    running: Running = HERE,
    *,
    only: Collection[str] | None = None,
    solutions: bool = False,
    edits: bool | None = None,
    progress: Progress = no_progress,
) -> Returned:
    """No page is written while its student's deadline is open. A choice of `edits` holds from then on."""
    if edits is not None:
        course.source(assignment)
        with transaction(course, write=True) as db:
            decide(db, assignment, CLASS, "edits-withheld", None if edits else True)
    return write_feedback(
        course, assignment, only=only, solutions=solutions, running=running, progress=progress
    )


def write_report(course: Course, assignment: str, output: Path | None = None) -> Path:
    """`output` is a file or a folder."""
    page = class_report(course, assignment)
    path = output or course.root / "reports" / f"{assignment}.html"
    if path.is_dir():
        path /= f"{assignment}.html"
    write_whole(path, page)
    return path
