"""What waits for a person among the attempts: those that are held, and what a platform shows otherwise."""

import shlex
from datetime import datetime

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import in_force
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.students import read_students
from autograder.intake.attempts import Attempt, Attempts, read_choices
from autograder.intake.holds import FOR_LACK_OF_TIME
from autograder.intake.worksheets import deadline_conflicts, last_listings
from autograder.model.course import Course


def attempt_conflicts(course: Course, assignment: str) -> list[str]:
    with transaction(course) as db:
        choices, listings = read_choices(db, assignment), last_listings(db, assignment)
        settled = {*in_force(db, assignment, "override"), *in_force(db, assignment, "excused")}
        unsettled = (listings.keys() & read_students(db).keys()) - settled
        deadlines = Deadlines.read(db, assignment)
        lines = deadline_conflicts(db, assignment)
    collect = f"riskgrader collect {shlex.quote(assignment)}"
    uncollected: dict[str, list[str]] = {}  # by platform
    teams = deadlines.teams
    senders = filter(teams.is_owner, course.students_in("attempts", assignment))
    for id in sorted({*senders, *teams.owners_of(unsettled)}):
        attempts = Attempts(course, id, assignment)
        lines += [_held(id, attempt, collect) for attempt in attempts.waiting(choices.get(id))]
        counting = attempts.counting(choices.get(id))
        if deadlines.percent_per_day and counting and id not in settled:
            if attempts.is_late_by_unknown(counting):
                lines.append(unknown_lateness(id, assignment))
            elif id not in choices and _follows_late_work(attempts, counting, deadlines):
                lines.append(
                    f"{id}: attempt {counting.number} has no time, so it has no penalty, though it follows late "
                    f"work. To give the time, run `{collect} --student {id} --at WHEN`"
                )
        rows = [listings[member] for member in teams.students_of(id) if member in unsettled]
        if id in settled or not (rows := [row for row in rows if row.shown.work != "none"]):
            continue
        platform = rows[0].title
        if attempts.all or attempts.submitted.is_dir():
            if any(_misses(attempts, row.shown.sent_at(course.settings.timezone)) for row in rows):
                uncollected.setdefault(platform, []).append(id)
        elif rows[0].shown.work == "reopened":
            lines.append(
                f"{id}: no mark, as their attempt is Reopened in {platform}, whose archive leaves out what they sent "
                f"before. Download that from their grading page and run `{collect} FILE --student {id} --at WHEN`, "
                "or wait for their new attempt"
            )
        else:
            uncollected.setdefault(platform, []).append(id)
    for platform, ids in uncollected.items():
        lines.append(
            f"{', '.join(ids)}: {platform}'s worksheet shows work newer than any collected with its time. "
            f"Download the archive and the worksheet together, and run `{collect} ZIP --worksheet FILE`"
        )
    return lines


def unknown_lateness(student: str, assignment: str) -> str:
    return (
        f"{student}: Canvas says LATE but not by how much, so there is no penalty. To give the time, run "
        f"`riskgrader collect {shlex.quote(assignment)} --student {student} --at WHEN`"
    )


def _held(student: str, attempt: Attempt, collect: str) -> str:
    held = f"{student}: attempt {attempt.number} is held, as {attempt.held}"
    pick = f"`{collect} --student {student} --attempt {attempt.number}`"
    if attempt.held in FOR_LACK_OF_TIME:
        return (
            f"{held}. Collect it again with its time, as in `{collect} FILE --student {student} --at WHEN`. "
            f"To count it as on time, run {pick}"
        )
    return f"{held}. To count it, run {pick}"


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
