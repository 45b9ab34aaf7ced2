"""Take students' work in, choose which attempt counts, and take a collect back."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from autograder.gradebook.database import transaction
from autograder.gradebook.marks.deadlines import parse_deadline
from autograder.gradebook.teams import find_owner
from autograder.intake import collect as intake
from autograder.intake.attempts import Attempts, read_choices
from autograder.intake.collect import Collected as Collected
from autograder.intake.shelves import shelf
from autograder.intake.undo import undo_collect
from autograder.language.message import Message, message_of, recalled
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.services.following import Done, change_then_follow, changes_course
from autograder.system.progress import Stages, no_stages


@dataclass(frozen=True)
class Counting:
    number: int
    sent: datetime | None


@dataclass(frozen=True)
class CollectedForOne:
    collected: Collected
    counting: Counting | None  # None when all their attempts are held


@dataclass(frozen=True)
class Undone:
    what: str
    withdrawn: int  # attempts
    shelf: Path  # where those now are
    regraded: list[str]  # students whose earlier work was graded again
    why_not_regraded: str | None
    previous: str | None  # what another undo would take back


@dataclass(frozen=True)
class ListedAttempt:
    student: str
    number: int
    sent: datetime | None
    origin: str
    counts: bool
    held: str | None  # why, while it waits for staff
    same_work_as: int | None  # an earlier attempt
    late: bool  # said so by a platform that gives no time


@changes_course
def collect(
    course: Course, assignment: str, source: Path | None = None, *, worksheet: Path | None = None
) -> Collected:
    """The class's work, from an archive or a folder. From nbgrader's exchange when there is no `source`."""
    return intake.collect(course, assignment, source, worksheet=worksheet)


@changes_course
def collect_for(
    course: Course,
    assignment: str,
    student: str,
    source: Path | int | None = None,
    *,
    pick: int | Literal["none"] | None = None,
    when: str | None = None,
    reason: str = "",
) -> CollectedForOne:
    """One student's file, folder or unmatched file by its number; the attempt that counts; or when it was sent."""
    course.source(assignment)
    time = parse_deadline(when, course.settings.timezone) if when else None
    collected = intake.collect_for(course, assignment, student, source, pick=pick, time=time, reason=reason)
    with transaction(course) as db:
        owner = find_owner(db, assignment, student)
        choice = read_choices(db, assignment).get(owner)
    attempts = Attempts(course, owner, assignment)
    attempt = attempts.counting(choice)
    return CollectedForOne(
        collected, Counting(attempt.number, attempts.time_of(attempt)) if attempt else None
    )


@changes_course
def rematch(course: Course, assignment: str, worksheet: Path | None = None) -> Collected:
    return intake.rematch(course, assignment, worksheet)


@changes_course
def forget_worksheets(course: Course, assignment: str, reason: str = "") -> None:
    intake.forget_worksheets(course, assignment, reason)


@changes_course
def dismiss(course: Course, assignment: str, numbers: Collection[int], reason: str = "") -> int:
    """Gives how many unmatched files that was."""
    intake.dismiss(course, assignment, numbers, reason)
    return len(set(numbers))


def undo(course: Course, assignment: str, reason: str = "", stages: Stages = no_stages) -> Done[Undone]:
    """Marks that were made from what is taken back are made again from the earlier work."""
    from autograder.services.grading import grade  # slow to import, and no other collect needs it

    followed_by_grading: list[str] = []

    def change() -> Undone:
        undone = undo_collect(course, assignment, reason)
        regraded, obstacle = undone.to_grade, None
        if undone.to_grade:
            try:
                with stages(Message("services.grading", assignment=assignment)) as progress:
                    graded = grade(course, assignment, only=undone.to_grade, progress=progress)
                followed_by_grading.extend(graded.followed.notes)
            except Problem as problem:
                followed_by_grading.extend(getattr(problem, "__notes__", ()))
                regraded, obstacle = [], message_of(problem)
        folder = shelf(course, assignment, "undone")
        return Undone(undone.what, undone.withdrawn, folder, regraded, obstacle, undone.previous)

    return change_then_follow(course, assignment, change, followed_by_grading)


def list_attempts(course: Course, assignment: str, student: str | None = None) -> list[ListedAttempt]:
    course.source(assignment)
    with transaction(course) as db:
        choices = read_choices(db, assignment)
        students = (
            [find_owner(db, assignment, student)] if student else course.students_in("attempts", assignment)
        )
    listed = []
    for id in students:
        attempts = Attempts(course, id, assignment)
        counting, waiting = attempts.counting(choices.get(id)), attempts.waiting(choices.get(id))
        for attempt in attempts.all:
            first = attempts.first_sent(attempt)
            listed.append(
                ListedAttempt(
                    id,
                    attempt.number,
                    attempt.sent,
                    recalled(attempt.origin),
                    counts=attempt == counting,
                    held=recalled(attempt.held) if attempt in waiting else None,
                    same_work_as=None if first == attempt else first.number,
                    late=attempt.late,
                )
            )
    return listed
