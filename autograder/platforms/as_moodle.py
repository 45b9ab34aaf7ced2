"""Marks for Moodle: its grading worksheet filled in, or else a file for its gradebook's import form."""

from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from autograder.course import Course
from autograder.errors import Problem
from autograder.marks.reading import Mark
from autograder.platforms import worksheet as w
from autograder.platforms.dates import parse_moment
from autograder.platforms.exported import Exported, out_of, platform_scale, without_mark
from autograder.platforms.sheets import Cell, as_csv
from autograder.platforms.spelling import squashed


def as_worksheet(
    course: Course, assignment: str, marks: list[Mark], scale: float | None, path: Path
) -> Exported:
    worksheet = w.read_worksheet(course, assignment, path)
    sheet, notes = worksheet.sheet, worksheet.notes + without_mark(marks)
    grade, graded_at = sheet.column(*w.GRADE), sheet.column(*w.GRADED_AT)
    if grade is None or graded_at is None:
        raise Problem(
            f"{path} lacks the column Grade or Last modified (grade), which Moodle requires. Download the "
            "worksheet again, with Moodle in English or French."
        )
    in_english = squashed(sheet.header[grade]) == w.GRADE[0]
    # An empty feedback cell would erase the comment that Moodle has.
    kept = [n for n, title in enumerate(sheet.header) if title and "feedback" not in squashed(title)]
    rows: list[list[Cell]] = [[sheet.header[n] for n in kept]]
    for mark in (mark for mark in marks if mark.score is not None):
        id = mark.student.id
        if id not in worksheet.rows:
            notes.append(f"{id} is left out: {path.name} has no row for them. Download it again")
            continue
        maximum = platform_scale(worksheet.cell(id, w.MAXIMUM), scale, path) or mark.max_score
        if (score := out_of(mark, maximum)) > maximum:
            notes.append(f"{id} has {score:g}, written as {maximum:g}: Moodle skips a mark above the maximum")
        if squashed(worksheet.cell(id, w.CHANGEABLE)) in ("no", "non"):
            notes.append(
                f"{id}'s mark is locked or overridden in Moodle, which will skip it until that is lifted"
            )
        row: list[Cell] = [*sheet.rows[worksheet.rows[id].line]]
        row[grade] = f"{min(score, maximum):.2f}"  # Moodle reads a decimal point in every language
        row[graded_at] = _readable_date(worksheet.cell(id, w.GRADED_AT), course.settings.timezone, in_english)
        rows.append([row[n] for n in kept])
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
    scores = [f"{out_of(mark, scale or mark.max_score):.2f}" for mark in marked]
    maximum = scale or max((mark.max_score for mark in marks), default=0)
    how = (
        f"This file is for Grades > Import > CSV file: identify users by {next(iter(keys))}, and map {assignment} "
        f"to an item out of {maximum:g}. For the assignment's own upload, give --worksheet FILE"
    )
    rows = zip(*keys.values(), scores, strict=True)
    return Exported(as_csv([(*keys, assignment), *rows]), [*without_mark(marks), how])


def _readable_date(text: str, zone: ZoneInfo, in_english: bool) -> str:
    """Moodle skips a row older than its own record, and takes a French date or a dash for 1970.

    A student who was sent a file has a record but no date, so such a row is dated now.
    """
    moment = parse_moment(text, zone)
    if moment and in_english and text[0].isalpha():
        return text
    return (moment or datetime.now(UTC)).astimezone(zone).isoformat(timespec="seconds")
