"""Read what the gradebook holds on each submission."""

import secrets
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, bindparam, func, select

from autograder.gradebook import tables as t
from autograder.gradebook.database import from_stored
from autograder.gradebook.layout import Layout
from autograder.gradebook.queries import STUDENTS, OfAssignment, plain_rows
from autograder.gradebook.rubric import Ticks, read_ticks
from autograder.model.note import Note
from autograder.model.result import Result
from autograder.model.stored import decode

RESULTS_TRIED = 20  # an unreadable submission has no points
STATES = OfAssignment(
    select(*t.result.c["student", "work", "checks", "failed", "attention"]).order_by(t.result.c.student)
)
BODIES = OfAssignment(select(t.result.c.body))

Stamps = dict[str, int]  # by owner: it changes with any of their rows


@dataclass(frozen=True)
class Grade:
    id: str
    auto: float | None
    manual: float | None
    extra: float | None
    needs_marking: bool


@dataclass
class Rows:
    """nbgrader's rows for one student's submission. Grades and comments are by cell id."""

    id: str
    timestamp: datetime | None = None
    extension: timedelta | None = None
    stored_penalty: float = 0  # by stock `nbgrader autograde`
    notebooks: dict[str, str] = field(default_factory=dict)  # the notebook's id: the submitted notebook's
    grades: dict[str, Grade] = field(default_factory=dict)
    comments: dict[str, str | None] = field(default_factory=dict)
    ticks: dict[str, Ticks] = field(default_factory=dict)  # by the grade's id

    def ticks_of(self, grade: Grade) -> Ticks | None:
        """Rubric items lapse when another program clears their score."""
        return None if grade.manual is None else self.ticks.get(grade.id)


@dataclass(frozen=True)
class State:
    """What a student's stored result was made from."""

    work: str
    checks: str
    failed: bool
    attention: list[Note]


def new_id() -> str:
    """As long as nbgrader's, but rising: random ids would scatter each save across the whole of every index."""
    return f"{time.time_ns():016x}{secrets.token_hex(8)}"


def comment_cells(layout: Layout) -> dict[str, str]:
    """For each cell that takes a score, the one that takes its comment: its answer's or, failing that, itself."""
    answers = {(slot.notebook, slot.name): slot.id for slot in layout.slots if slot.takes_comment}
    scored = {(slot.notebook, slot.name): slot.id for slot in layout.slots if slot.max_score is not None}
    cells = {}
    for (notebook, name), id in scored.items():
        checked = (notebook, name.removesuffix("-check"))
        cells[id] = answers.get((notebook, name) if checked in scored else checked, id)
    return cells


def read_rows(db: Connection, layout: Layout, students: Collection[str] | None = None) -> dict[str, Rows]:
    submissions, notebooks, grades, comments = _queries_of_rows(named=students is not None)
    values = {
        "assignment": layout.id,
        "students": list(students or ()),
        "notebooks": list(layout.notebooks.values()),
        "cells": [slot.id for slot in layout.slots],
    }
    by_student = {
        row.student_id: Rows(row.id, from_stored(row.timestamp), row.extension)
        for row in db.execute(submissions, values)
    }
    by_id = {rows.id: rows for rows in by_student.values()}
    owners = {}
    for row in db.execute(notebooks, values):
        owners[row.id] = by_id[row.assignment_id]
        owners[row.id].notebooks[row.notebook_id] = row.id
        owners[row.id].stored_penalty += row.late_submission_penalty or 0
    ticks = read_ticks(db, layout.name, students)
    for id, notebook, cell, *scores in db.execute(grades, values).all():
        owners[notebook].grades[cell] = Grade(id, *scores)
        if id in ticks:
            owners[notebook].ticks[id] = ticks[id]
    for notebook, cell, comment in db.execute(comments, values).all():
        owners[notebook].comments[cell] = comment
    return by_student


@cache
def _queries_of_rows(*, named: bool) -> tuple[Select[*tuple[Any, ...]], ...]:
    """Each names both columns of nbgrader's unique indexes, or its time would grow with the class."""
    submissions = select(t.submission).filter_by(assignment_id=bindparam("assignment"))
    if named:
        submissions = submissions.where(t.submission.c.student_id.in_(STUDENTS))
    notebooks = select(t.submitted_notebook).where(
        t.submitted_notebook.c.notebook_id.in_(bindparam("notebooks", expanding=True)),
        t.submitted_notebook.c.assignment_id.in_(submissions.with_only_columns(t.submission.c.id)),
    )
    ids = notebooks.with_only_columns(t.submitted_notebook.c.id)
    grades, comments = (
        select(*columns).where(
            table.c.cell_id.in_(bindparam("cells", expanding=True)), table.c.notebook_id.in_(ids)
        )
        for table, columns in (
            (t.grade, t.grade.c),
            (t.comment, t.comment.c["notebook_id", "cell_id", "manual_comment"]),
        )
    )
    return submissions, notebooks, grades, comments


def read_totals(db: Connection, layout: Layout, students: Collection[str] | None = None) -> dict[str, float]:
    """The points given so far, before any penalty or override, to each student who has some."""
    points = func.coalesce(t.grade.c.manual_score, t.grade.c.auto_score) + func.coalesce(
        t.grade.c.extra_credit, 0
    )
    query = (
        select(t.submission.c.student_id, func.sum(points))
        .join(t.submitted_notebook, t.submitted_notebook.c.assignment_id == t.submission.c.id)
        .join(t.grade, t.grade.c.notebook_id == t.submitted_notebook.c.id)
        .where(*_chosen(layout, students), t.submitted_notebook.c.notebook_id.in_(layout.notebooks.values()))
        .where(t.grade.c.cell_id.in_([slot.id for slot in layout.slots if slot.max_score]))
        .group_by(t.submission.c.student_id)
    )
    return {student: total for student, total in db.execute(query) if total is not None}


def read_maxima(db: Connection, layout: Layout, students: Collection[str] | None = None) -> dict[str, float]:
    """In a pool, what each student's total is out of."""
    query = (
        select(t.submission.c.student_id, func.sum(t.grade_cell.c.max_score).label("points"))
        .join(t.submitted_notebook, t.submitted_notebook.c.assignment_id == t.submission.c.id)
        .join(t.grade, t.grade.c.notebook_id == t.submitted_notebook.c.id)
        .join(t.grade_cell, t.grade_cell.c.id == t.grade.c.cell_id)
        .where(*_chosen(layout, students))
        .group_by(t.submission.c.student_id)
    )
    return {row.student_id: row.points for row in db.execute(query)} if layout.is_pool else {}


def as_last_graded(db: Connection, layout: Layout) -> Layout:
    """With the points that the marks were given out of. `nbgrader generate_assignment` may have changed them."""
    if layout.is_pool:  # it is templated, so only grading changes its points
        return layout
    graded = select(t.result.c.body).where(t.result.c.assignment == layout.name).limit(RESULTS_TRIED)
    results = (Result.from_json(body) for body in db.scalars(graded).all())
    verdicts = next((result.questions.values() for result in results if result.questions), ())
    points = {verdict.grade_cell: verdict.max_score for verdict in verdicts}
    slots = [
        slot if slot.max_score is None else replace(slot, max_score=points.get((slot.notebook, slot.name), 0))
        for slot in layout.slots
    ]
    return replace(layout, slots=slots) if points else layout


def _chosen(layout: Layout, students: Collection[str] | None) -> list[ColumnElement[bool]]:
    this = t.submission.c.assignment_id == layout.id
    return [this] if students is None else [this, t.submission.c.student_id.in_(students)]


def read_stamps(db: Connection, assignment: str) -> Stamps:
    return dict(plain_rows(db, select(t.stamp.c.student, t.stamp.c.stamp).filter_by(assignment=assignment)))


def read_states(db: Connection, assignment: str, students: Collection[str] | None = None) -> dict[str, State]:
    rows = STATES.rows(db, assignment, students)
    return {
        student: State(work, checks, failed, decode(notes, list[Note], f"The notes on {student}"))
        for student, work, checks, failed, notes in rows
    }


def read_results(
    db: Connection, assignment: str, students: Collection[str] | None = None
) -> Iterator[Result]:
    """They are decoded on demand. That is slow, and on SQLite no writer can commit while a transaction lasts."""
    return map(Result.from_json, BODIES.rows(db, assignment, students).scalars().all())
