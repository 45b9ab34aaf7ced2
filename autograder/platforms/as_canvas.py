"""Marks for Canvas's gradebook import. A row or column that is left out stays as it is there."""

import re
from collections.abc import Mapping
from pathlib import Path

from autograder.authoring.assignment import load_assignment
from autograder.course import Course
from autograder.errors import Problem
from autograder.marks.reading import Mark
from autograder.platforms.directory import Directory
from autograder.platforms.exported import Exported, out_of, platform_scale, without_mark
from autograder.platforms.listing import canvas_points_row, is_canvas, read_listing
from autograder.platforms.sheets import Cell, Sheet, as_csv
from autograder.platforms.spelling import squashed
from autograder.platforms.worksheet import match_rows

IDENTITY = ("Student", "ID", "SIS User ID", "SIS Login ID", "Section")
ASSIGNMENT_COLUMN = re.compile(r"(?P<title>.*) \((?P<id>\d+)\)")


def as_canvas_gradebook(
    course: Course, assignment: str, marks: list[Mark], scale: float | None, path: Path, wanted: str | None
) -> Exported:
    """Ids, the assignment's column and its maximum come from the gradebook that Canvas exported."""
    sheet, people = read_listing(path)
    if not is_canvas(sheet):
        raise Problem(f"{path} is not a Canvas gradebook. In Canvas, choose Grades > Export.")
    gradebook = match_rows(sheet, people, Directory.of(course))
    column, points = _column(course, assignment, sheet, wanted), canvas_points_row(sheet)
    scale = platform_scale(points[column] if points else "", scale, path)
    identities = {
        id: (_sortable(*row.names), row.canvas, row.number, row.username, gradebook.cell(id, ("section",)))
        for id, row in gradebook.rows.items()
    }
    exported = _sheet(sheet.header[column], marks, scale, identities)
    return Exported(exported.text, gradebook.notes + exported.notes)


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
    how = (
        "Canvas will ask about any title or student it does not know, and take this file's maximum. To use its "
        "own, export its gradebook and give --worksheet FILE"
    )
    return Exported(exported.text, [*exported.notes, how])


def _sheet(
    title: str, marks: list[Mark], scale: float | None, identities: Mapping[str, tuple[str, ...]]
) -> Exported:
    maximum = scale or max((mark.max_score for mark in marks), default=0)
    rows: list[list[Cell]] = [[*IDENTITY, title], ["    Points Possible", "", "", "", "", f"{maximum:.2f}"]]
    notes = [f"Marks are in the column {title}, out of {maximum:g}"]
    for mark in marks:
        if mark.score is None and mark.status != "excused":
            continue
        if identity := identities.get(mark.student.id):
            rows.append([*identity, "EX" if mark.score is None else f"{out_of(mark, maximum):.2f}"])
        else:
            notes.append(f"{mark.student.id} is left out: the gradebook has no row for them. Export it again")
    return Exported(as_csv(rows), without_mark([mark for mark in marks if mark.status != "excused"]) + notes)


def _column(course: Course, assignment: str, sheet: Sheet, wanted: str | None) -> int:
    """The one asked for, or titled as the assignment is, or else the only one if it is no other's."""
    columns = {
        n: {squashed(found[0]), squashed(found["title"]), found["id"]}
        for n, title in enumerate(sheet.header)
        if (found := ASSIGNMENT_COLUMN.fullmatch(title))
    }
    names = {squashed(wanted)} if wanted else _titles(course, assignment)
    fitting = [n for n in columns if columns[n] & names]
    if not fitting and not wanted and len(columns) == 1:
        taken = set(map(squashed, course.assignments()))
        fitting = [n for n in columns if not columns[n] & taken]
    if len(fitting) != 1:
        listed = (
            "; ".join(sheet.header[n] for n in columns) or "none, so create the assignment in Canvas first"
        )
        raise Problem(
            f"{sheet.path} does not show which column is {wanted or assignment}. Name it with --column. "
            f"Its assignments are: {listed}."
        )
    return fitting[0]


def _titles(course: Course, assignment: str) -> set[str]:
    titles = load_assignment(course.source(assignment)).title if course.is_templated(assignment) else {}
    return {squashed(title) for title in (assignment, *titles.values())}


def _sortable(first: str, last: str) -> str:
    return ", ".join(filter(None, (last, first)))
