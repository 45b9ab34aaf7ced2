"""Where each answer to one question stands. No result is loaded, and only rows that changed are read again."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from sqlalchemy import JSON, Connection, cast, select, type_coerce

from autograder.gradebook import tables as t
from autograder.gradebook.aside import DROPPED, UNREAD
from autograder.gradebook.layout import Layout
from autograder.gradebook.marks.bounds import awaits_a_person, doubt_about, with_extra
from autograder.gradebook.marks.questions import Question
from autograder.gradebook.scores import Grade, Stamps
from autograder.gradebook.students import MOST_NAMED

QUESTIONS_KEPT = 256


class Standing(NamedTuple):
    owner: str
    score: float | None  # with extra credit; None while it waits for a person
    by_hand: bool
    digest: str | None  # the same for identical answers; None if stock nbgrader graded it


@dataclass
class Kept:
    # One value, so that a thread never sees standings with another reading's stamps.
    reading: tuple[Stamps, dict[str, Standing]] | None = None


def read_standings(
    db: Connection, layout: Layout, question: Question, stamps: Stamps
) -> Collection[Standing]:
    """Of everyone who was asked it, and whose work could be read. Read the stamps first."""
    kept = _kept(str(db.engine.url), question, layout.max_score)
    reading = kept.reading if db.dialect.name in t.TRIGGERS else None
    if reading and reading[0] == stamps:
        return reading[1].values()
    changed = {owner for owner, _ in stamps.items() ^ reading[0].items()} if reading else set()
    if reading and len(changed) <= MOST_NAMED:
        standings = {owner: standing for owner, standing in reading[1].items() if owner not in changed}
        standings |= _read(db, layout, question, changed)
    else:
        standings = _read(db, layout, question, None)
    kept.reading = stamps, standings
    return standings.values()


@lru_cache(maxsize=QUESTIONS_KEPT)
def _kept(gradebook: str, question: Question, assignment_points: float) -> Kept:
    return Kept()


def _read(db: Connection, layout: Layout, question: Question, owners: set[str] | None) -> dict[str, Standing]:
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
    if owners is not None:
        query = query.where(t.submission.c.student_id.in_(owners))
    standings, total = {}, layout.max_score
    for owner, digest, *scores in db.execute(query).all():
        if digest and digest.startswith(DROPPED):
            continue
        grade = Grade(*scores)
        waits = awaits_a_person(grade) or doubt_about(grade, question.name, question.points, total)
        score = None if waits else with_extra(grade)
        standings[owner] = Standing(owner, score, grade.manual is not None and not waits, digest)
    return standings
