"""Moodle's grading worksheet: the only file that links an assignment's participant ids to students."""

import shlex
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import decide, in_force
from autograder.gradebook.students import read_students, save_students
from autograder.gradebook.teams import Teams
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.student import Student
from autograder.platforms.moodle.archives import NO_TEAMS
from autograder.platforms.moodle.deadlines import learn_deadlines
from autograder.platforms.moodle.status import extension_text, last_shown, read_status
from autograder.platforms.shared.sheet import PlatformSheet, match_rows
from autograder.platforms.shared.shown import Shown
from autograder.roster.directory import MOODLE_NAME, Directory, moodle_key
from autograder.roster.groups import remember_groups
from autograder.spreadsheets.dates import parse_moment
from autograder.spreadsheets.listing import Listed, read_listing
from autograder.spreadsheets.spelling import words

# Headers, squashed: English, then French.
STATUS = ("status", "statut")
GROUP = ("group", "groupe")
DUE = ("duedate", "datelimite", "datederemise", "datedecheance")
GRADE = ("grade", "note")
MAXIMUM = ("maximumgrade", "notemaximale")
CHANGEABLE = ("gradecanbechanged", "lanotepeutetremodifiee")
SUBMITTED_AT = ("lastmodifiedsubmission", "dernieremodificationtravailremis")
GRADED_AT = ("lastmodifiedgrade", "dernieremodificationnote")
HOW_TO_GET = Message("moodle.how-to-get")


def shown_in(worksheet: PlatformSheet, person: Listed, zone: ZoneInfo) -> Shown:
    status, modified, graded = (
        worksheet.cell_of(person, titles) for titles in (STATUS, SUBMITTED_AT, GRADED_AT)
    )
    return read_status(status, modified, graded, zone)


def groups_in(worksheet: PlatformSheet) -> dict[str, str]:
    """By student. Empty unless they submit in groups."""
    if worksheet.sheet.column(*GROUP) is None:
        return {}
    return {id: worksheet.cell(id, GROUP) for id in worksheet.rows}


def read_worksheet(course: Course, assignment: str, path: Path) -> PlatformSheet:
    """Its ids, its extensions and overrides, and whose work it shows are remembered for this assignment."""
    worksheet = check_worksheet(course, assignment, path)
    remember_worksheet(course, assignment, worksheet)
    return worksheet


def check_worksheet(course: Course, assignment: str, path: Path) -> PlatformSheet:
    """Raises every refusal, and teaches the course nothing but that the ids are of no more use."""
    sheet, people = read_listing(path)
    if not (people := [person for person in people if person.moodle]):
        raise Problem(Message("moodle.not-a-worksheet", path=path, how_to_get=HOW_TO_GET))
    if sheet.column(*GROUP) is not None and not Teams.of(course, assignment).all:
        # Moodle would now take them for groups' numbers, and give one student's files to others.
        _forget_moodle_ids(course, assignment)
        raise Problem(Message("moodle.group-column", path=path, no_teams=NO_TEAMS))
    directory = Directory.of(course)
    worksheet = match_rows(sheet, people, directory, assignment)
    _require_this_assignments(worksheet, directory, assignment)
    _due_dates(worksheet, course.settings.timezone)
    return worksheet


def forget_worksheets(course: Course, assignment: str) -> None:
    """The ids go last: while they are known, no other assignment's worksheet is taken."""
    with transaction(course, write=True) as db:
        for kind in ("platform-deadline", "platform-status", "platform-group"):
            for student in in_force(db, assignment, kind):
                decide(db, assignment, student, kind, None, "the worksheets were forgotten")
    _forget_moodle_ids(course, assignment)


def _forget_moodle_ids(course: Course, assignment: str) -> None:
    key = moodle_key(assignment)
    with transaction(course, write=True) as db:
        for student in read_students(db, with_leavers=True).values():
            if key in student.keys:
                keys = {kind: value for kind, value in student.keys.items() if kind != key}
                save_students(db, [replace(student, keys=keys)])


def with_moodle_ids(students: dict[str, Student], assignment: str, worksheet: PlatformSheet) -> list[Student]:
    def taught(student: Student) -> Student:
        if not (row := worksheet.rows.get(student.id)):
            return student
        name = {MOODLE_NAME: row.name} if row.name else {}
        return replace(student, keys=student.keys | {moodle_key(assignment): row.moodle} | name)

    return [taught(student) for student in students.values()]


def remember_worksheet(course: Course, assignment: str, worksheet: PlatformSheet) -> None:
    zone, key = course.settings.timezone, moodle_key(assignment)
    shown = {id: shown_in(worksheet, row, zone) for id, row in worksheet.rows.items()}
    with transaction(course, write=True) as db:
        students, before = read_students(db, with_leavers=True), last_shown(db, assignment)
        save_students(
            db, [s for s in with_moodle_ids(students, assignment, worksheet) if s != students[s.id]]
        )
        remember_groups(db, assignment, groups_in(worksheet))
        # A worksheet bears no date of its own, but the dates in its rows only move forward.
        changes = [
            (before[id].last_change, shown[id].last_change)
            for id, row in worksheet.rows.items()
            if id in before and students[id].keys.get(key) == row.moodle
        ]
        outdated = any(now < then for then, now in changes) and not any(now > then for then, now in changes)
        if outdated:
            worksheet.notes.append(Message("moodle.older-worksheet", path=worksheet.sheet.path.name))
        for id, row in shown.items():
            if row != before.get(id, Shown()) and not (outdated and id in before):
                decide(db, assignment, id, "platform-status", vars(row))
        if worksheet.sheet.column(*STATUS) is not None:
            worksheet.notes.extend(
                learn_deadlines(db, assignment, *_due_dates(worksheet, zone), outdated=outdated)
            )


def _due_dates(
    worksheet: PlatformSheet, zone: ZoneInfo
) -> tuple[dict[str, datetime | None], dict[str, datetime]]:
    """Each student's Due date, and the extensions. Like the course's deadlines, they last through their minute."""

    def read(student: str, text: str) -> datetime:
        if not (moment := parse_moment(text, zone)):
            raise Problem(
                Message(
                    "moodle.unclear-deadline",
                    path=worksheet.sheet.path,
                    rows=worksheet.rows[student],
                    text=repr(text),
                )
            )
        return moment.replace(second=59)

    due, extended = dict[str, datetime | None](), {}
    for id in worksheet.rows:
        due[id] = read(id, text) if words(text := worksheet.cell(id, DUE)) else None
        if (until := extension_text(worksheet.cell(id, STATUS))) is not None:
            extended[id] = read(id, until)
    return due, extended


def _require_this_assignments(worksheet: PlatformSheet, directory: Directory, assignment: str) -> None:
    """Each Moodle assignment has its own ids. Without this one's, it is unknown which got the wrong worksheet."""
    key, path = moodle_key(assignment), worksheet.sheet.path
    known = [(directory.students[id].keys, row.moodle) for id, row in worksheet.rows.items()]
    others = {
        other.partition(":")[2]
        for keys, participant in known
        for other, value in keys.items()
        if other.startswith("moodle:") and other != key and value == participant
    }
    earlier = {id: own for id in worksheet.rows if (own := directory.students[id].keys.get(key))}
    differing = [id for id, participant in earlier.items() if worksheet.rows[id].moodle != participant]
    # Among many ids that agree, one that differs is a student with a new account.
    if differing and (others or 2 * len(differing) >= len(earlier)):
        first, whose = differing[0], min(others, default=Message("moodle.another-assignment"))
        raise Problem(
            Message(
                "moodle.other-ids",
                path=path,
                whose=whose,
                assignment=assignment,
                first=first,
                moodle=worksheet.rows[first].moodle,
                earlier=earlier[first],
                quoted=shlex.quote(assignment),
            )
        )
    worksheet.notes.extend(
        Message("moodle.also-given", path=path.name, other=other, assignment=assignment)
        for other in sorted(others)
    )
