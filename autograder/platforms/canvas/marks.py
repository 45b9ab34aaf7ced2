"""Marks for Canvas's gradebook import. A row or column that is left out stays as it is there."""

import re
from collections.abc import Mapping
from pathlib import Path

from autograder.authoring.assignment import load_assignment
from autograder.gradebook.database import transaction
from autograder.gradebook.exports import Sent, read_sent, record_sent
from autograder.gradebook.marks.reading import Mark
from autograder.language.lists import named
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.platforms.shared.exported import out_of, platform_scale, without_mark
from autograder.platforms.shared.interface import Exported
from autograder.platforms.shared.sheet import PlatformSheet, match_rows
from autograder.roster.directory import Directory
from autograder.spreadsheets.listing import canvas_points_row, is_canvas, read_listing
from autograder.spreadsheets.sheets import Cell, Sheet, as_csv
from autograder.spreadsheets.spelling import squashed

IDENTITY = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
ASSIGNMENT_COLUMN = re.compile(r"(?P<title>.*) \((?P<id>\d+)\)")


def as_canvas_gradebook(
    course: Course, assignment: str, marks: list[Mark], scale: float | None, path: Path, wanted: str | None
) -> Exported:
    """Ids, the assignment's column and its maximum come from the gradebook that Canvas exported."""
    sheet, people = read_listing(path)
    if not is_canvas(sheet):
        raise Problem(Message("canvas.not-a-gradebook", path=path))
    gradebook = match_rows(sheet, people, Directory.of(course))
    column, points = _column(course, assignment, gradebook, wanted), canvas_points_row(sheet)
    scale = platform_scale(points[column] if points else "", scale, path)
    identities = {
        id: (_sortable(*row.names), row.canvas, row.number, row.username, gradebook.cell(id, ("section",)))
        for id, row in gradebook.rows.items()
    }
    exported = _sheet(sheet.header[column], marks, scale, identities)
    target = _columns(sheet)[column]["id"]
    written = {m.student.id: out_of(m, scale or m.max_score) for m in marks if m.score is not None}
    sent = {Sent(id, target, f"{score:.2f}") for id, score in written.items()}
    with transaction(course, write=True) as db:
        earlier = read_sent(db, "canvas").get(assignment, set())
        record_sent(db, "canvas", assignment, sent - earlier)
    there = {Sent(id, target, cell) for id, cell in _marks_in(gradebook, column).items() if id in written}
    notes = gradebook.notes + exported.notes
    if typed := sorted(mark.student for mark in there - sent - earlier):
        notes.append(Message("canvas.replaces", students=named(typed)))
    return Exported(exported.text, notes)


def as_canvas_from_roster(
    assignment: str, marks: list[Mark], scale: float | None, title: str | None
) -> Exported:
    identities: dict[str, tuple[str, ...]] = {}
    for student in (mark.student for mark in marks):
        canvas = student.keys.get("canvas", "")
        # Short of an id, Canvas would give the mark to the first student of that name.
        name = _sortable(student.first_name, student.last_name) if canvas else ""
        login = student.keys.get("username", student.email)
        identities[student.id] = (
            name or student.id,
            canvas,
            student.keys.get("number", student.id),
            login,
            "",
        )
    exported = _sheet(title or assignment, marks, scale, identities)
    how = Message("canvas.no-gradebook")
    return Exported(exported.text, [*exported.notes, how])


def _sheet(
    title: str, marks: list[Mark], scale: float | None, identities: Mapping[str, tuple[str, ...]]
) -> Exported:
    maximum = scale or max((mark.max_score for mark in marks), default=0)
    rows: list[list[Cell]] = [[*IDENTITY, title], ["    Points Possible", "", "", "", "", f"{maximum:.2f}"]]
    notes = [Message("canvas.column", title=title, maximum=float(maximum))]
    for mark in marks:
        if mark.score is None and mark.status != "excused":
            continue
        if identity := identities.get(mark.student.id):
            rows.append([*identity, "EX" if mark.score is None else f"{out_of(mark, maximum):.2f}"])
        else:
            notes.append(Message("canvas.no-row", student=mark.student.id))
    return Exported(as_csv(rows), without_mark([mark for mark in marks if mark.status != "excused"]) + notes)


def _column(course: Course, assignment: str, gradebook: PlatformSheet, wanted: str | None) -> int:
    """The one asked for, or titled as the assignment is, or else the only one if it is no other's."""
    sheet = gradebook.sheet
    columns = _columns(sheet)
    names = {squashed(wanted)} if wanted else _titles(course, assignment)
    fitting = [
        n
        for n, found in columns.items()
        if {squashed(found[0]), squashed(found["title"]), found["id"]} & names
    ]
    if not fitting and not wanted and len(columns) == 1:
        fitting = list(columns)
        if doubt := _why_anothers(course, assignment, gradebook, fitting[0]):
            raise Problem(
                Message(
                    "canvas.doubtful-column",
                    path=sheet.path,
                    header=sheet.header[fitting[0]],
                    doubt=doubt,
                    assignment=assignment,
                )
            )
    if len(fitting) != 1:
        listed = "; ".join(sheet.header[n] for n in columns) or Message("canvas.no-columns")
        raise Problem(
            Message("canvas.which-column", path=sheet.path, wanted=wanted or assignment, listed=listed)
        )
    return fitting[0]


def _columns(sheet: Sheet) -> dict[int, re.Match[str]]:
    return {n: found for n, title in enumerate(sheet.header) if (found := ASSIGNMENT_COLUMN.fullmatch(title))}


def _why_anothers(course: Course, assignment: str, gradebook: PlatformSheet, column: int) -> str | None:
    found = _columns(gradebook.sheet)[column]
    with transaction(course) as db:
        sent = read_sent(db, "canvas")
    filled_by = {name for name, marks in sent.items() if any(mark.target == found["id"] for mark in marks)}
    if assignment in filled_by:
        return None
    if filled_by:
        return Message("canvas.filled-by", filled_by=min(filled_by))
    for other in course.assignments():
        if other != assignment and any(title in squashed(found["title"]) for title in _titles(course, other)):
            return Message("canvas.title-of", other=other)
    # A few marks are appeals or trials. A column that is mostly filled is another piece of work.
    if 2 * len(_marks_in(gradebook, column)) >= len(gradebook.rows):
        return Message("canvas.already-marked")
    return None


def _marks_in(gradebook: PlatformSheet, column: int) -> dict[str, str]:
    cells = {id: gradebook.sheet.rows[row.line][column] for id, row in gradebook.rows.items()}
    return {id: cell.replace(",", ".") for id, cell in cells.items() if cell not in ("", "N/A")}


def _titles(course: Course, assignment: str) -> set[str]:
    titles = load_assignment(course.source(assignment)).title if course.is_templated(assignment) else {}
    return {squashed(title) for title in (assignment, *titles.values())}


def _sortable(first: str, last: str) -> str:
    return ", ".join(filter(None, (last, first)))
