"""What waits for a person among the attempts: those that are held, and what a platform shows otherwise."""

import shlex
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import in_force
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.students import read_students
from autograder.intake.attempts import Attempt, Attempts, read_choices
from autograder.intake.holds import FOR_LACK_OF_TIME
from autograder.intake.worksheets import deadline_conflicts, last_listings
from autograder.language.message import Message, recalled
from autograder.model.course import Course


@dataclass(frozen=True)
class Conflict:
    kind: Literal["deadline", "held-attempt", "undated", "uncollected"]
    text: str
    students: tuple[str, ...] = ()
    attempt: int | None = None


def attempt_conflicts(course: Course, assignment: str) -> list[str]:
    return [conflict.text for conflict in find_conflicts(course, assignment)]


def find_conflicts(course: Course, assignment: str) -> list[Conflict]:
    with transaction(course) as db:
        choices, listings = read_choices(db, assignment), last_listings(db, assignment)
        settled = {*in_force(db, assignment, "override"), *in_force(db, assignment, "excused")}
        unsettled = (listings.keys() & read_students(db).keys()) - settled
        deadlines = Deadlines.read(db, assignment)
        found = [Conflict("deadline", text) for text in deadline_conflicts(db, assignment)]
    collect = f"riskgrader collect {shlex.quote(assignment)}"
    uncollected: dict[str, list[str]] = {}  # by platform
    teams = deadlines.teams
    senders = filter(teams.is_owner, course.students_in("attempts", assignment))
    for id in sorted({*senders, *teams.owners_of(unsettled)}):
        attempts = Attempts(course, id, assignment)
        for attempt in attempts.waiting(choices.get(id)):
            found.append(Conflict("held-attempt", _held(id, attempt, collect), (id,), attempt.number))
        counting = attempts.counting(choices.get(id))
        if deadlines.percent_per_day and counting and id not in settled:
            if attempts.is_late_by_unknown(counting):
                found.append(Conflict("undated", unknown_lateness(id, assignment), (id,), counting.number))
            elif id not in choices and _follows_late_work(attempts, counting, deadlines):
                text = Message("intake.follows-late", student=id, number=counting.number, collect=collect)
                found.append(Conflict("undated", text, (id,), counting.number))
        rows = [listings[member] for member in teams.students_of(id) if member in unsettled]
        if id in settled or not (rows := [row for row in rows if row.shown.work != "none"]):
            continue
        platform = rows[0].title
        if attempts.all or attempts.submitted.is_dir():
            if any(_misses(attempts, row.shown.sent_at(course.settings.timezone)) for row in rows):
                uncollected.setdefault(platform, []).append(id)
        elif rows[0].shown.work == "reopened":
            text = Message("intake.reopened", student=id, platform=platform, collect=collect)
            found.append(Conflict("uncollected", text, (id,)))
        else:
            uncollected.setdefault(platform, []).append(id)
    for platform, ids in uncollected.items():
        text = Message("intake.newer-work", students=ids, platform=platform, collect=collect)
        found.append(Conflict("uncollected", text, tuple(ids)))
    return found


def unknown_lateness(student: str, assignment: str) -> str:
    return Message("intake.late-by-unknown", student=student, quoted=shlex.quote(assignment))


def _held(student: str, attempt: Attempt, collect: str) -> str:
    held = Message("intake.held", student=student, number=attempt.number, cause=recalled(attempt.held))
    pick = f"`{collect} --student {student} --attempt {attempt.number}`"
    if attempt.held in FOR_LACK_OF_TIME:
        return Message("intake.held-undated", held=held, collect=collect, student=student, pick=pick)
    return Message("intake.held-pick", held=held, pick=pick)


def _follows_late_work(attempts: Attempts, counting: Attempt, deadlines: Deadlines) -> bool:
    """With no time of its own. It was not held if the deadline was set after it came."""
    if attempts.time_of(counting):
        return False
    earlier = [old for old in attempts.all if old.number < counting.number and not old.held]
    return any(deadlines.days_late(attempts.student, attempts.time_of(old)) for old in earlier)


def _misses(attempts: Attempts, sent: datetime | None) -> bool:
    """Staff have the last word on a time that they corrected."""
    if not (sent and attempts.all) or any(attempt.corrected_time for attempt in attempts.all):
        return False
    return not any(attempt.time and attempt.time >= sent for attempt in attempts.all)
