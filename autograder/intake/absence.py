"""Who may be given 0 for handing in nothing."""

from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime

from autograder import platforms
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS
from autograder.gradebook.marks.deadlines import platform_deadlines
from autograder.gradebook.marks.latecomers import left_no_time
from autograder.gradebook.marks.life import Life
from autograder.gradebook.marks.reading import Mark
from autograder.intake.unmatched import Unmatched
from autograder.intake.worksheets import last_listings
from autograder.language.message import Message, either
from autograder.model.course import Course
from autograder.release.notebooks import notebooks_of


def zero_absentees(
    course: Course, assignment: str, marks: list[Mark], life: Life | None = None
) -> tuple[list[Mark], list[str]]:
    """A zero needs a student who had the assignment and all their time, and no sign of any work of theirs."""
    absent = [mark.student.id for mark in marks if mark.status == "not-submitted"]
    by_cause = defaultdict(list)
    for id, cause in _causes_to_spare(course, assignment, absent, life).items():
        by_cause[cause].append(id)
    zeroed = set(by_cause.pop(None, ()))
    notes: list[str] = [
        Message("intake.no-zero", students=ids, cause=cause) for cause, ids in by_cause.items()
    ]
    if zeroed:
        notes.append(Message("intake.zeroed", zeroed=sorted(zeroed)))
    return [replace(m, status="graded", score=0.0) if m.student.id in zeroed else m for m in marks], notes


def _causes_to_spare(
    course: Course, assignment: str, absent: list[str], known: Life | None
) -> dict[str, str | None]:
    with transaction(course) as db:
        life, listings = known or Life.read(db, course, assignment), last_listings(db, assignment)
        on_platform, latecomers = platform_deadlines(db, assignment), left_no_time(db, assignment)
    unmatched = Unmatched(course, assignment).waiting
    notebooks = notebooks_of(course, assignment)
    any_platform = either(map(platforms.title_of, platforms.worksheets()))

    def cause(id: str) -> str | None:
        listing, due_there = listings.get(id), on_platform.get(id) or on_platform.get(CLASS)
        if course.folder("attempts", life.teams.owner_of(id), assignment).is_dir():
            return Message("intake.sent-work", assignment=assignment)
        if listing and listing.shown.work == "reopened":
            return Message("intake.was-reopened", title=listing.title)
        if listing and listing.shown.work != "none":
            return Message("intake.not-collected", title=listing.title)
        if life.is_open_for(id):
            return Message("intake.still-open")
        if due_there and datetime.now(UTC) <= due_there and not life.closing:
            return Message("intake.due-there", any_platform=any_platform)
        if not notebooks.were_released_to(id):
            return Message("intake.never-released", assignment=assignment)
        if id in latecomers:
            return Message("intake.released-late")
        return Message("intake.could-be-theirs") if unmatched else None

    return {id: cause(id) for id in absent}
