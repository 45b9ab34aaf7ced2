"""One student's files for an assignment, and the long actions on their work."""

from collections.abc import Sequence
from pathlib import Path

from autograder.gradebook.marks.reading import Mark
from autograder.gradebook.teams import Teams
from autograder.grading.submissions import submission_of
from autograder.intake.attempts import Attempts
from autograder.language.message import Message, from_plain
from autograder.model.course import Course
from autograder.model.submission import NOT_WORK
from autograder.model.team import is_team
from autograder.reports.feedback import page_path
from autograder.services import grading, teams
from autograder.services.source_zips import zipped
from autograder.services.tasks import Outcome, task
from autograder.system.progress import Stages


def files_for(course: Course, assignment: str, mark: Mark) -> dict[str, Path]:
    """Those that exist of `released`, `solved`, `graded` and `feedback`."""
    reader = mark.team.members[0] if mark.team and is_team(mark.student.id) else mark.student.id
    files = {
        "released": course.notebook("release", reader, assignment),
        "solved": course.notebook("solutions", reader, assignment),
        "graded": course.notebook("autograded", mark.owner, assignment),
        "feedback": page_path(course, mark.student.id, assignment),
    }
    return {kind: path for kind, path in files.items() if path.is_file()}


def has_sent(course: Course, assignment: str, mark: Mark) -> bool:
    return bool(submission_of(course, assignment, mark.owner).files.keys() - NOT_WORK)


def notebooks_sent(course: Course, assignment: str, mark: Mark) -> list[str]:
    return submission_of(course, assignment, mark.owner).notebooks


def work_sent(course: Course, assignment: str, student: str, attempt: int | None) -> tuple[str, bytes] | None:
    """An attempt by its number, or else the submission: its only file, or a zip. With a name to save it under."""
    owner = Teams.of(course, assignment).owner_of(student)
    attempts = Attempts(course, owner, assignment)
    found = [attempts.files_of(each) for each in attempts.all if each.number == attempt]
    work = attempts.current() if attempt is None else next(iter(found), None)
    if not (work and (names := [name for name in work.files if name not in NOT_WORK])):
        return None
    if len(names) == 1:
        return Path(names[0]).name, work.read(names[0])
    stem = f"{assignment}-{owner}"
    return f"{stem}.zip", zipped(work.folder, (work.folder / name for name in names), stem)


@task
def grade_student(
    course: Course,
    assignment: str,
    stages: Stages,
    *,
    student: str,
    force: bool = False,
    notes: Sequence[object] = (),
) -> Outcome:
    """`notes` are stored messages, about the change that calls for it."""
    said = from_plain(list(notes))
    if not course.folder("submitted", Teams.of(course, assignment).owner_of(student), assignment).is_dir():
        return Outcome([*said, Message("people.nothing-counts")])
    with stages(Message("services.grading", assignment=assignment)) as progress:
        done = grading.grade(course, assignment, only=[student], force=force, progress=progress)
    return Outcome([*said, Message("people.graded"), *done.notes])


@task
def move_student(
    course: Course, assignment: str, stages: Stages, *, student: str, team: str, reason: str
) -> Outcome:
    done = teams.move(course, assignment, student, team, reason)
    return Outcome([*_moved_in_words(done.value), *done.notes])


@task
def move_as_on_roster(course: Course, assignment: str, stages: Stages) -> Outcome:
    done = teams.follow_roster(course, assignment, "as on the roster")
    return Outcome([*_moved_in_words(done.value), *done.notes])


def _moved_in_words(moved: teams.Moved) -> list[str]:
    lines: list[str] = []
    if moved.owners:
        lines.append(Message("people.moved", students=list(moved.owners)))
    if moved.left:
        lines.append(Message("people.not-moved", students=moved.left))
    return lines
