"""Each student's marks for the term, and their weighted total."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import COURSE, record_change
from autograder.gradebook.marks.life import Life
from autograder.gradebook.marks.reading import Mark
from autograder.gradebook.students import read_students
from autograder.intake.absence import zero_absentees
from autograder.language.message import Message, about, joined
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.student import Student
from autograder.model.weighting import TERM_FILE, Weighting, read_weighting, write_weighting
from autograder.services.overview import current_marks, released_assignments
from autograder.spreadsheets.sheets import Cell, as_csv, in_sheet, titles

# "missing" counts as 0. "open" and "excused" are left out. "waiting" leaves the student with no total.
Standing = Literal["graded", "missing", "open", "excused", "waiting"]


@dataclass(frozen=True, slots=True)
class Entry:
    mark: Mark
    standing: Standing

    @property
    def score(self) -> float | None:
        return 0.0 if self.standing == "missing" else self.mark.score


@dataclass(frozen=True)
class Row:
    student: Student
    entries: dict[str, Entry]  # by assignment
    total: float | None
    dropped: frozenset[str]  # not among a category's best
    waits_for: list[str]  # the assignments that leave it with no total


@dataclass(frozen=True)
class Term:
    weighting: Weighting
    assignments: list[str]
    rows: list[Row]
    notes: list[str]  # they name students of any group


def read_term(
    course: Course, shown: Callable[[Student], bool] | None = None, scale: float | None = None
) -> Term:
    """For the students on the roster, and the assignments that have been released."""
    weighting = read_weighting(course)
    if scale is not None:
        weighting = replace(weighting, scale=scale)
        weighting.require_sound()
    notes: list[str] = []
    if unknown := sorted(weighting.named - set(course.assignments())):
        notes.append(Message("term.unknown", file=TERM_FILE, assignments=unknown))
    with transaction(course) as db:
        roster = [student for student in read_students(db).values() if shown is None or shown(student)]
    columns = {name: _entries(course, name, notes) for name in released_assignments(course)}
    rows = [
        _row(student, {name: column[student.id] for name, column in columns.items()}, weighting)
        for student in roster
        if all(student.id in column for column in columns.values())  # or they have just left
    ]
    return Term(weighting, list(columns), rows, notes)


def _entries(course: Course, assignment: str, notes: list[str]) -> dict[str, Entry]:
    marks = current_marks(course, assignment)
    entries = {mark.student.id: Entry(mark, _standing(mark)) for mark in marks}
    if not (absent := [mark for mark in marks if mark.status == "not-submitted"]):
        return entries
    with transaction(course) as db:
        life = Life.read(db, course, assignment)
    if not life.closed:
        return entries
    zeroed, said = zero_absentees(course, assignment, absent, life)
    for mark, after in zip(absent, zeroed, strict=True):
        entries[mark.student.id] = Entry(mark, "waiting" if after.score is None else "missing")
    notes += [about(assignment, note) for note in said if getattr(note, "key", "") != "intake.zeroed"]
    return entries


def _standing(mark: Mark) -> Standing:
    if mark.status == "graded":
        return "graded"
    if mark.status == "excused":
        return "excused"
    return "open" if mark.status == "not-submitted" else "waiting"


def _row(student: Student, entries: dict[str, Entry], weighting: Weighting) -> Row:
    counted = {
        name: entry for name, entry in entries.items() if weighting.counts(name) and entry.mark.max_score
    }
    if waits_for := [name for name, entry in counted.items() if entry.standing == "waiting"]:
        return Row(student, entries, None, frozenset(), waits_for)
    total = weighting.total(
        {
            name: entry.score / entry.mark.max_score
            for name, entry in counted.items()
            if entry.score is not None
        }
    )
    return Row(student, entries, total.value, total.dropped, [])


def term_as_json(term: Term) -> str:
    rows = [
        {
            "student": row.student.id,
            "total": row.total,
            "marks": {name: entry.score for name, entry in row.entries.items()},
        }
        for row in term.rows
    ]
    return json.dumps(rows, indent=1) + "\n"


def term_as_csv(term: Term, language: str) -> str:
    """Where there is no mark, the last column says why."""
    who = titles(("student", "first_name", "last_name", "email", "group"), language)
    rows: list[list[Cell]] = [[*who, *term.assignments, *titles(("total", "out_of", "notes"), language)]]
    for row in term.rows:
        student, remarks = row.student, joined("; ", _remarks(row))
        rows.append(
            [
                *(student.id, student.first_name, student.last_name, student.email, student.group),
                *(entry.score for entry in row.entries.values()),
                *(row.total, term.weighting.scale, in_sheet(remarks, language)),
            ]
        )
    return as_csv(rows, language)


def _remarks(row: Row) -> list[str]:
    unmarked = [
        (name, entry.mark.status_in_words)
        for name, entry in row.entries.items()
        if entry.standing != "graded"
    ]
    dropped = [(name, "dropped") for name in sorted(row.dropped)]
    return [about(name, Message(f"statuses.{status}")) for name, status in (*unmarked, *dropped)]


def set_weighting(course: Course, weighting: Weighting) -> None:
    weighting.require_sound()
    if unknown := sorted(weighting.named - set(course.assignments())):
        raise Problem(Message("term.unknown", file=TERM_FILE, assignments=unknown))
    parts = [
        Message("term.weight", name=name, weight=float(weight)) for name, weight in weighting.weights.items()
    ]
    parts += [
        Message(
            "term.category",
            name=name,
            weight=float(its.weight),
            best=its.best or len(its.assignments),
            assignments=its.assignments,
        )
        for name, its in weighting.categories.items()
    ]
    with transaction(course, write=True) as db:
        change = Message(
            "term.changed", scale=float(weighting.scale), parts=parts or Message("term.all-alike")
        )
        record_change(db, COURSE, change)
        write_weighting(course, weighting)
