"""The questions that a person can mark, and where each answer stands. No student's result is loaded here."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import JSON, Connection, cast, select, type_coerce

from autograder.gradebook import tables as t
from autograder.gradebook.aside import DROPPED, UNREAD
from autograder.gradebook.layout import Layout
from autograder.gradebook.marks.bounds import awaits_a_person, doubt_about, with_extra
from autograder.gradebook.scores import Grade, comment_cells


@dataclass(frozen=True)
class Question:
    name: str  # as in a result
    notebook: str
    notebook_id: str
    cell: str  # the id of the cell that carries the score
    cell_name: str
    comment_cell: str
    points: float
    written: bool


class Standing(NamedTuple):
    owner: str
    score: float | None  # with extra credit; None while it waits for a person
    by_hand: bool
    digest: str | None  # the same for identical answers; None if stock nbgrader graded it


def questions_of(layout: Layout, *, templated: bool) -> dict[str, Question]:
    comments = comment_cells(layout)
    answered = {(slot.notebook, slot.name) for slot in layout.slots if slot.takes_comment}
    questions = {}
    for slot in layout.slots:
        if slot.max_score is None or (templated and not slot.max_score):  # or it was dropped
            continue
        name = slot.name.removesuffix("-check") if templated else f"{slot.notebook}/{slot.name}"
        questions[name] = Question(
            name,
            slot.notebook,
            layout.notebooks[slot.notebook],
            slot.id,
            slot.name,
            comments[slot.id],
            slot.max_score,
            written=(slot.notebook, slot.name) in answered,
        )
    return questions


def read_standings(db: Connection, layout: Layout, question: Question) -> Sequence[Standing]:
    """Of everyone who was asked it, and whose work could be read."""
    memory: Any = (type_coerce if db.dialect.name == "sqlite" else cast)(t.result.c.manual, JSON)
    its_result = (t.result.c.assignment == layout.name) & (t.result.c.student == t.submission.c.student_id)
    query = (
        select(
            t.submission.c.student_id,
            memory[("on", question.cell, 0)].as_string(),
            *t.grade.c["id", "auto_score", "manual_score", "extra_credit", "needs_manual_grade"],
        )
        .join(t.submitted_notebook, t.submitted_notebook.c.assignment_id == t.submission.c.id)
        .join(t.grade, t.grade.c.notebook_id == t.submitted_notebook.c.id)
        .outerjoin(t.result, its_result)
        .where(t.submission.c.assignment_id == layout.id, t.grade.c.cell_id == question.cell)
        .where(t.submitted_notebook.c.notebook_id == question.notebook_id)
        .where(memory[UNREAD].as_string().is_(None))
    )
    standings, total = [], layout.max_score
    for owner, digest, *scores in db.execute(query).all():
        if digest and digest.startswith(DROPPED):
            continue
        grade = Grade(*scores)
        waits = awaits_a_person(grade) or doubt_about(grade, question.name, question.points, total)
        score = None if waits else with_extra(grade)
        standings.append(Standing(owner, score, grade.manual is not None and not waits, digest))
    return standings
