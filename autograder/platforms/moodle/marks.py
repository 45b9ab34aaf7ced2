"""Marks for Moodle: its grading worksheet filled in, or else a file for its gradebook's import form."""

import math
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from autograder.gradebook.database import transaction
from autograder.gradebook.exports import Sent, read_sent, record_sent
from autograder.gradebook.marks.reading import Mark
from autograder.gradebook.publications import read_publications
from autograder.language.lists import named
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.platforms.moodle.feedback_zip import hidden_by_workflow
from autograder.platforms.moodle.worksheet import CHANGEABLE, GRADE, GRADED_AT, MAXIMUM
from autograder.platforms.shared.exported import out_of, platform_scale, without_mark
from autograder.platforms.shared.interface import Exported
from autograder.platforms.shared.sheet import PlatformSheet
from autograder.spreadsheets.dates import parse_moment
from autograder.spreadsheets.sheets import Cell, Sheet, as_csv
from autograder.spreadsheets.spelling import squashed

SCALE = ("scale", "bareme")
FRESH = Message("moodle.fresh")


def columns_to_fill(sheet: Sheet) -> tuple[int, int]:
    """The grade's and its date's. Refuses a worksheet from which Moodle would not read points."""
    path, grade, graded_at = sheet.path, sheet.column(*GRADE), sheet.column(*GRADED_AT)
    if sheet.column(*SCALE) is not None:
        raise Problem(Message("moodle.scale", path=path))
    if grade is None or graded_at is None:
        raise Problem(Message("moodle.no-grade-column", path=path))
    return grade, graded_at


def as_worksheet(
    course: Course, assignment: str, marks: list[Mark], scale: float | None, worksheet: PlatformSheet
) -> Exported:
    sheet, path = worksheet.sheet, worksheet.sheet.path
    grade, graded_at = columns_to_fill(sheet)
    notes = worksheet.notes + hidden_by_workflow(worksheet) + without_mark(marks)
    downloaded = datetime.fromtimestamp(math.ceil(path.stat().st_mtime), UTC)
    # An empty feedback cell would erase the comment that Moodle has.
    kept = [n for n, title in enumerate(sheet.header) if title and "feedback" not in squashed(title)]
    rows: list[list[Cell]] = [[sheet.header[n] for n in kept]]
    sent, undated = [], []
    for mark in (mark for mark in marks if mark.score is not None):
        id = mark.student.id
        if id not in worksheet.rows:
            notes.append(Message("moodle.no-row", student=id, path=path.name))
            continue
        maximum = platform_scale(worksheet.cell(id, MAXIMUM), scale, path) or mark.max_score
        if (score := out_of(mark, maximum)) > maximum:
            notes.append(Message("moodle.capped", student=id, score=float(score), maximum=float(maximum)))
        if squashed(worksheet.cell(id, CHANGEABLE)) in ("no", "non"):
            notes.append(Message("moodle.locked", student=id))
        row: list[Cell] = [*sheet.rows[worksheet.rows[id].line]]
        written = f"{min(score, maximum):.2f}"  # Moodle reads a decimal point in every language
        sent.append(Sent(id, f"{row[grade]} | {row[graded_at]}", written))
        modified = _last_modified(worksheet.cell(id, GRADED_AT), course.settings.timezone)
        if modified is None:
            undated.append(id)
        # Moodle skips a row older than its own record. It prints dates in the teacher's zone and language, but
        # reads them in the server's zone and in English, unless they have an offset.
        row[graded_at] = (modified or downloaded).astimezone(course.settings.timezone).isoformat()
        row[grade] = written
        rows.append([row[n] for n in kept])
    if changed := _changed_since_exported(course, assignment, sent):
        notes.append(Message("moodle.used-before", path=path.name, students=named(changed), fresh=FRESH))
    if undated and _packed_since(course, assignment, downloaded):
        notes.append(Message("moodle.older-than-zip", path=path.name, students=named(undated), fresh=FRESH))
    return Exported(as_csv(rows), notes)


def as_gradebook_import(assignment: str, marks: list[Mark], scale: float | None) -> Exported:
    """Moodle aborts on a student it does not know, so the key is one that everybody has."""
    marked = [mark for mark in marks if mark.score is not None]
    students = [mark.student for mark in marked]
    keys = {
        "Email address": [student.email for student in students],
        "ID number": [student.keys.get("number", student.id) for student in students],
    }
    if not all(emails := keys["Email address"]) or len(set(map(str.casefold, emails))) < len(emails):
        del keys["Email address"]
    scores, notes = [], without_mark(marks)
    for mark in marked:
        most = scale or mark.max_score
        if (score := out_of(mark, most)) > most:
            notes.append(
                Message(
                    "moodle.capped-for-import", student=mark.student.id, score=float(score), most=float(most)
                )
            )
        scores.append(f"{min(score, most):.2f}")
    maximum = scale or max((mark.max_score for mark in marks), default=0)
    how = Message("moodle.for-import", keys=next(iter(keys)), assignment=assignment, maximum=float(maximum))
    rows = zip(*keys.values(), scores, strict=True)
    return Exported(as_csv([(*keys, assignment), *rows]), [*notes, how])


def _last_modified(text: str, zone: ZoneInfo) -> datetime | None:
    """In the hour that comes twice, the later: with the earlier, Moodle could take the row for stale."""
    moment = parse_moment(text, zone)
    return moment and moment.astimezone(zone).replace(fold=1, microsecond=0).astimezone(UTC)


def _changed_since_exported(course: Course, assignment: str, sent: list[Sent]) -> list[str]:
    """An import changes the row in Moodle, so a row that we have seen before is from the same download."""
    now = {(mark.student, mark.target): mark.score for mark in sent}
    with transaction(course, write=True) as db:
        earlier = read_sent(db, "moodle").get(assignment, set())
        record_sent(db, "moodle", assignment, set(sent) - earlier)
    return sorted(
        {old.student for old in earlier if now.get((old.student, old.target), old.score) != old.score}
    )


def _packed_since(course: Course, assignment: str, moment: datetime) -> bool:
    """A feedback file gives its student a record in Moodle, which an earlier worksheet cannot date."""
    with transaction(course) as db:
        zips = [p.place for p in read_publications(db, course, assignment) if p.route == "moodle"]
    return any(path.exists() and path.stat().st_mtime > moment.timestamp() for path in zips)
