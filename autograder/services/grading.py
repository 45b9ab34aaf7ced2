"""Grade a class, and judge it again after the assignment changed."""

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import decide
from autograder.gradebook.teams import Teams, find_student_or_team
from autograder.grading.batch import Batch
from autograder.grading.running import USUAL, Running
from autograder.grading.submissions import submission_of
from autograder.grading.summary import Summary
from autograder.intake.admission import gather_loose_work
from autograder.intake.uploads import take_in
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.sandbox import why_unconfinable
from autograder.services.following import Done, Followed, change_then_follow, changes_course
from autograder.services.survey import Checks, record_checks, sources_digest
from autograder.services.tries import mark_tries
from autograder.system.progress import Progress, no_progress

__all__ = ["Running", "Summary", "choose_notebook", "grade", "regrade"]


@changes_course
def grade(
    course: Course,
    assignment: str,
    running: Running | None = None,
    *,
    only: list[str] | None = None,
    force: bool = False,
    progress: Progress = no_progress,
) -> Summary:
    """What is new or changed. With `force`, everything, and the students' code runs again."""
    running = running or USUAL.get()
    with course.working_on(assignment):
        notices = _gather(course, assignment)
        if only:
            teams, sent = Teams.of(course, assignment), course.students_in("submitted", assignment)
            _require_submissions(course, assignment, teams.owners_of(set(only).difference(sent)))
            only = teams.owners_of(only)
        _require_confinement(assignment, running)
        sources, batch = sources_digest(course, assignment), Batch(course, assignment)
        notices += mark_tries(batch, running, again=force)
        summary = batch.grade(batch.due(only, everyone=force), running, progress, reuse=not force)
        summary.notices += notices
        record_checks(course, assignment, Checks(batch.grader.digest, sources, batch.grader.notices))
        return summary


def regrade(
    course: Course,
    assignment: str,
    running: Running | None = None,
    *,
    apply: bool,
    progress: Progress = no_progress,
) -> Done[Summary]:
    """Everything, from the kept runs where they still hold. Without `apply`, nothing is written."""
    running = running or USUAL.get()
    _require_confinement(assignment, running)

    def judge_again() -> Summary:
        with course.working_on(assignment):
            notices = _gather(course, assignment) if apply else []
            sources, batch = sources_digest(course, assignment), Batch(course, assignment, dry_run=not apply)
            notices += mark_tries(batch, running, again=False)
            summary = batch.grade(batch.due(None, everyone=True), running, progress, reuse=True)
            summary.notices += notices
            if apply:
                record_checks(course, assignment, Checks(batch.grader.digest, sources, batch.grader.notices))
            return summary

    if apply:
        return change_then_follow(course, assignment, judge_again)
    return Done(judge_again(), Followed([], None))


def choose_notebook(course: Course, assignment: str, student: str, notebook: str) -> None:
    """Say which of a student's notebooks counts."""
    with course.working_on(assignment):
        gather_loose_work(course, assignment)
    student = Teams.of(course, assignment).owner_of(student)
    _require_submissions(course, assignment, [student])
    submission = submission_of(course, assignment, student)
    if notebook not in submission.notebooks:
        raise Problem(
            Message(
                "services.no-such-notebook",
                folder=submission.folder,
                notebook=repr(notebook),
                notebooks=list(submission.notebooks),
            )
        )
    with transaction(course, write=True) as db:
        decide(db, assignment, student, "notebook", notebook)


def _gather(course: Course, assignment: str) -> list[str]:
    """What waits outside submitted/. Gives notices."""
    gather_loose_work(course, assignment)
    failures = take_in(course, assignment)
    return [Message("uploads.stuck", file=name, cause=failure) for name, failure in failures.items()]


def _require_submissions(course: Course, assignment: str, students: list[str]) -> None:
    if students and (absent := set(students).difference(course.students_in("submitted", assignment))):
        with transaction(course) as db:
            find_student_or_team(db, assignment, min(absent))
        folder = course.folder("submitted", min(absent), assignment)
        raise Problem(Message("services.nothing-collected", folder=folder, assignment=assignment))


def _require_confinement(assignment: str, running: Running) -> None:
    if not (running.unconfined or running.scheduler) and (reason := why_unconfinable()):
        raise Problem(Message("services.unconfined", reason=reason, assignment=assignment))
