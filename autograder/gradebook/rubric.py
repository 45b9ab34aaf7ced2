"""Rubric items, and which answers have them. The score itself stays in nbgrader's `grade` row."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, RowMapping, bindparam, delete, insert, select, update

from autograder.gradebook import tables as t
from autograder.gradebook.history import explaining_manual_changes
from autograder.gradebook.queries import OfAssignment

CLOSE = 1e-4  # points: closer than anyone types

TICKS = OfAssignment(select(t.ticks))


@dataclass(frozen=True)
class Item:
    id: int
    question: str
    texts: dict[str, str]  # by language
    share: float  # of the question's points, so that it follows them as manual scores do
    adds: bool  # to 0, or else it is taken off full marks. The items of a question all go one way
    deleted: bool = False  # kept, since an answer that was replaced may come back with it

    def text(self, language: str) -> str:
        return self.texts.get(language) or next(iter(self.texts.values()))

    def points(self, out_of: float) -> float:
        return round(self.share * out_of, 6)

    def effect(self, out_of: float) -> float:
        return self.points(out_of) if self.adds else 0 - self.points(out_of)


@dataclass(frozen=True)
class Ticks:
    """The items of one answer."""

    items: tuple[Item, ...]
    counted: float  # their `share_of` when the score was last set
    out_of: float

    @property
    def live(self) -> list[Item]:
        return [item for item in self.items if not item.deleted]

    def gives(self, score: float) -> bool:
        """Else the marker typed another score."""
        return abs(score - _within(self.counted * self.out_of, self.out_of)) < CLOSE


def share_of(items: Sequence[Item]) -> float:
    """Of the question's points. It may lie outside 0 to 1."""
    ticked = sum(item.share for item in items if not item.deleted)
    return ticked if items[0].adds else 1 - ticked


def score_of(items: Sequence[Item], out_of: float) -> float:
    return _within(share_of(items) * out_of, out_of)


def _within(score: float, out_of: float) -> float:
    return round(float(min(max(score, 0), out_of)), 6)


def read_items(db: Connection, assignment: str) -> dict[int, Item]:
    """In the order in which they were made."""
    query = select(t.rubric_item).filter_by(assignment=assignment).order_by(t.rubric_item.c.id)
    return {
        row.id: Item(row.id, row.question, json.loads(row.texts), row.share, row.adds, row.deleted)
        for row in db.execute(query)
    }


def rubric_of(db: Connection, assignment: str, question: str) -> list[Item]:
    return [it for it in read_items(db, assignment).values() if it.question == question and not it.deleted]


def store_item(db: Connection, assignment: str, item: Item) -> Item:
    """An id of 0 makes a new one."""
    row = {"texts": json.dumps(item.texts), "share": item.share, "adds": item.adds, "deleted": item.deleted}
    if item.id:
        db.execute(update(t.rubric_item).filter_by(id=item.id), row)
        return item
    row |= {"assignment": assignment, "question": item.question}
    return replace(item, id=db.execute(insert(t.rubric_item).returning(t.rubric_item.c.id), row).scalar_one())


def read_ticks(db: Connection, assignment: str, students: Collection[str] | None = None) -> dict[str, Ticks]:
    """By the id of nbgrader's `grade` row."""
    rows = TICKS.rows(db, assignment, students).all()
    items = read_items(db, assignment) if rows else {}
    return {
        row.grade: Ticks(tuple(items[id] for id in json.loads(row.ticked)), row.counted, row.out_of)
        for row in rows
    }


def store_ticks(db: Connection, assignment: str, changes: Mapping[tuple[str, str], Ticks | None]) -> None:
    """By student and `grade` row."""
    if changes:
        db.execute(delete(t.ticks).where(t.ticks.c.grade.in_([grade for _, grade in changes])))
    rows = [
        {
            "grade": grade,
            "assignment": assignment,
            "student": student,
            "ticked": json.dumps([item.id for item in ticks.items]),
            "counted": ticks.counted,
            "out_of": ticks.out_of,
        }
        for (student, grade), ticks in changes.items()
        if ticks
    ]
    if rows:
        db.execute(insert(t.ticks), rows)


def holders(db: Connection, assignment: str) -> dict[int, list[str]]:
    """The students and teams who have each item."""
    found: dict[int, list[str]] = {}
    for row in _with_scores(db, assignment):
        for id in json.loads(row["ticked"]):
            found.setdefault(id, []).append(row["student"])
    return found


def follow_item(db: Connection, assignment: str, item: int) -> int:
    """After a change to it: score again each answer that has it, and say how many do."""
    ticks = read_ticks(db, assignment)
    scores, counts = [], []
    for row in _with_scores(db, assignment):
        its = ticks[row["grade"]]
        if any(ticked.id == item for ticked in its.items):
            counts.append({"row": row["grade"], "counted": share_of(its.items)})
            # Even if it is the same: a written row is how cached marks learn that their text has changed.
            scores.append({"row": row["grade"], "manual_score": rescored(row["manual_score"], its)})
    if scores:
        db.execute(update(t.ticks).where(t.ticks.c.grade == bindparam("row")), counts)
        with explaining_manual_changes(db, "the rubric changed"):
            db.execute(update(t.grade).where(t.grade.c.id == bindparam("row")), scores)
    return len(scores)


def rescored(score: float, ticks: Ticks) -> float:
    """A typed score moves by as much as its items did. One that cannot be right is left for a person."""
    if share_of(ticks.items) == ticks.counted or not 0 <= score <= ticks.out_of + CLOSE:
        return score
    if ticks.gives(score):
        return score_of(ticks.items, ticks.out_of)
    return _within(score + (share_of(ticks.items) - ticks.counted) * ticks.out_of, ticks.out_of)


def _with_scores(db: Connection, assignment: str) -> Iterable[RowMapping]:
    query = (
        select(t.ticks, t.grade.c.manual_score)
        .join(t.grade, t.grade.c.id == t.ticks.c.grade)
        .where(t.ticks.c.assignment == assignment, t.grade.c.manual_score.is_not(None))
    )
    return db.execute(query).mappings().all()
