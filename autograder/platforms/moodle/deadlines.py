"""Take students' own deadlines from Moodle, and name where its dates and the course's disagree."""

import shlex
from collections import defaultdict
from datetime import datetime, timedelta

from sqlalchemy import Connection

from autograder.gradebook.decisions import CLASS, decide, every_decision
from autograder.gradebook.marks.deadlines import Deadlines, platform_deadlines
from autograder.language.message import Message, clock_time
from autograder.platforms.moodle.status import last_shown
from autograder.platforms.shared.shown import Shown

SLACK = timedelta(minutes=2)  # Moodle prints no seconds, and our deadlines last to the end of their minute


def learn_deadlines(
    db: Connection,
    assignment: str,
    due: dict[str, datetime | None],
    extended: dict[str, datetime],
    *,
    outdated: bool,
) -> list[str]:
    """`due` is the column Due date, for every student listed. Gives a note for each change.

    An `outdated` worksheet may add a student's first deadline, but takes back nothing that a later one said.
    """
    deadlines, known = Deadlines.read(db, assignment), platform_deadlines(db, assignment)
    for_class = _class_date(list(due.values()), deadlines.common, known.get(CLASS))
    given = {CLASS: for_class}
    for student, date in due.items():
        own = max(filter(None, (date, extended.get(student))), default=None)
        given[student] = None if own == for_class else own
    if outdated:
        settled = {made.student for made in every_decision(db, assignment, "platform-deadline")}
        given = {student: date for student, date in given.items() if student not in settled}
    changed = defaultdict(list)
    for student, date in given.items():
        if date != known.get(student):
            decide(
                db, assignment, student, "platform-deadline", date and date.isoformat(), "Moodle's worksheet"
            )
            if student != CLASS:
                changed[date].append(student)
    return [
        Message("moodle.gives-until", date=date.astimezone(deadlines.zone), students=students)
        if date
        else Message("moodle.no-extension", students=students)
        for date, students in changed.items()
    ]


def deadline_conflicts(db: Connection, assignment: str) -> list[str]:
    """The course's deadline holds all the same, since staff may mean it to differ."""
    deadlines, on_platform = Deadlines.read(db, assignment), platform_deadlines(db, assignment)
    rows, for_class, name = last_shown(db, assignment), on_platform.get(CLASS), shlex.quote(assignment)

    def worded(moment: datetime) -> str:
        return clock_time(moment.astimezone(deadlines.zone))

    if deadlines.common is None:
        if for_class or (deadlines.percent_per_day and any(row.seconds_late for row in rows.values())):
            return [
                Message(
                    "moodle.no-deadline",
                    assignment=assignment,
                    name=name,
                    for_class=repr(worded(for_class)) if for_class else "WHEN",
                )
            ]
        return []
    evidence = [
        found
        for student, row in sorted(rows.items())
        if (found := _contradiction(student, row, deadlines, on_platform.get(student)))
    ]
    if for_class and abs(for_class - deadlines.common) > SLACK:
        evidence.insert(0, Message("moodle.due-date", for_class=worded(for_class)))
    if not evidence:
        return []
    return [
        Message(
            "moodle.disagrees",
            common=worded(deadlines.common),
            zone=deadlines.zone,
            evidence=evidence[0],
            name=name,
        )
    ]


def _class_date(
    dates: list[datetime | None], common: datetime | None, known: datetime | None
) -> datetime | None:
    """Moodle does not say which rows are overridden. In doubt it is the earliest, so that nobody loses time."""
    dated = [date for date in dates if date]
    if not dated:
        return None
    for expected in filter(None, (common, known)):
        if same := [date for date in dated if abs(date - expected) < timedelta(minutes=1)]:
            return same[0]
    if known and common and abs(known - common) < SLACK:
        return known  # as when the worksheet lists only one overridden group
    return min(dated) if len(dated) == len(dates) > 1 else None


def _contradiction(student: str, row: Shown, deadlines: Deadlines, own: datetime | None) -> str | None:
    if not (sent := row.sent_at(deadlines.zone)):
        return None
    work = Message("moodle.work-of", student=student, sent=clock_time(sent.astimezone(deadlines.zone)))
    if not row.seconds_late:
        is_contradicted = row.work == "submitted" and deadlines.days_late(student, sent)
        return Message("moodle.on-time", work=work) if is_contradicted else None
    latest = sent - timedelta(seconds=row.seconds_late)
    earliest = latest - timedelta(seconds=row.seconds_unshown)
    if any(due and earliest - SLACK <= due <= latest + SLACK for due in (deadlines.common, own)):
        return None
    return Message("moodle.due-about", work=work, latest=clock_time(latest.astimezone(deadlines.zone)))
