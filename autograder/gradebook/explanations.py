"""Keep the explanations of wrong answers, each for as long as what it explains stays the same."""

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import replace

from sqlalchemy import Connection, delete, insert, select

from autograder.gradebook.queries import OfAssignment
from autograder.gradebook.tables import explanation as table
from autograder.model import stored
from autograder.model.explanation import Explanation
from autograder.model.result import Verdict

Explanations = dict[str, Explanation]  # by `subject_of`
BODIES = OfAssignment(select(table.c.student, table.c.body))


def subject_of(name: str, verdict: Verdict, work: str) -> str:
    """`work` is the submission's digest. Points are left out, so that changing them needs no new search."""
    told = (name, work, verdict.outcome, verdict.message, verdict.expected)
    return hashlib.sha256(ascii(told).encode()).hexdigest()[:32]


def read_explanations(
    db: Connection, assignment: str, students: Collection[str] | None = None
) -> dict[str, Explanations]:
    rows = BODIES.rows(db, assignment, students)
    return {id: stored.decode(body, Explanations, f"The explanations for {id}") for id, body in rows}


def has_explanations(db: Connection, assignment: str) -> bool:
    return db.scalar(select(table.c.student).where(table.c.assignment == assignment).limit(1)) is not None


def save_explanations(db: Connection, assignment: str, found: Mapping[str, Explanations]) -> None:
    if found:
        db.execute(delete(table).where(table.c.assignment == assignment, table.c.student.in_(found)))
        rows = [
            {"assignment": assignment, "student": id, "body": stored.encode(own)} for id, own in found.items()
        ]
        db.execute(insert(table), rows)


def explained(name: str, verdict: Verdict, work: str, known: Explanations) -> Verdict:
    if not (known and verdict.lost_points and (found := known.get(subject_of(name, verdict, work)))):
        return verdict
    mistake = verdict.mistake if found.upholds_mistake else None
    title = verdict.mistake_title if mistake else ""
    return replace(verdict, message=found.message, mistake=mistake, mistake_title=title, explanation=found)
