"""Write what people read: each student's feedback, and the class report."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.explaining.batch import explain_class
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, decide
from autograder.gradebook.marks.reading import read_marks
from autograder.grading.running import HERE, Running
from autograder.language.message import message_of
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.reports.class_report import class_report
from autograder.reports.feedback import Returned, page_path, write_feedback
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


@dataclass(frozen=True)
class Reported:
    path: Path
    unsearched: dict[str, str]  # by student, why their code was not tried


def write_report(
    course: Course,
    assignment: str,
    output: Path | None = None,
    running: Running = HERE,
    *,
    language: str | None = None,
    progress: Progress = no_progress,
) -> Reported:
    """`output` is a file or a folder. The report is in the course's language unless told."""
    unsearched = explain_ahead_of_feedback(course, assignment, running, progress)
    page = class_report(course, assignment, language or course.settings.language)
    path = output or course.root / "reports" / f"{assignment}.html"
    if path.is_dir():
        path /= f"{assignment}.html"
    write_whole(path, page)
    return Reported(path, unsearched)


def explain_ahead_of_feedback(
    course: Course, assignment: str, running: Running, progress: Progress
) -> dict[str, str]:
    """Not for those who have a page, which a new explanation would put out of date."""
    marks = [
        mark
        for mark in read_marks(course, assignment)
        if any(verdict.lost_points for verdict in mark.questions.values())
        and not page_path(course, mark.student.id, assignment).exists()
    ]
    if not marks:
        return {}
    try:
        with replace(course, patience=0).working_on(assignment):
            return explain_class(course, assignment, marks, running, progress).unsearched
    except (Problem, OSError) as problem:  # the course is busy, or can only be read
        return {mark.student.id: message_of(problem) for mark in marks}
