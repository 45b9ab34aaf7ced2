"""An assignment's notebooks and cells, as nbgrader registers them."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from uuid import uuid4

from sqlalchemy import Connection, Table, bindparam, func, insert, select, update

from autograder.authoring.assignment import Assignment
from autograder.gradebook import tables as t
from autograder.model.course import Course
from autograder.model.ipynb import KERNEL

# nbgrader's maximum is the sum of every cell. In a pool, this one takes off the points that a student is not asked.
NOT_PICKED = "not-picked"


@dataclass(frozen=True)
class Slot:
    """A cell that takes a mark, a comment or both."""

    id: str
    notebook: str
    name: str
    max_score: float | None  # None for a cell that takes only a comment
    takes_comment: bool


@dataclass(frozen=True)
class Layout:
    name: str
    id: str
    notebooks: dict[str, str]  # name: id
    slots: list[Slot]
    not_picked: float | None = None  # the points that each student is spared, if it is or was a pool

    @property
    def is_pool(self) -> bool:
        return self.not_picked is not None

    @property
    def max_score(self) -> float:
        return sum(slot.max_score or 0 for slot in self.slots) - (self.not_picked or 0)

    def points_of(self, questions: Collection[str]) -> float:
        return sum(
            slot.max_score or 0 for slot in self.slots if slot.name.removesuffix("-check") in questions
        )


ID = select(t.assignment.c.id).filter_by(name=bindparam("name"))
NOTEBOOKS = select(t.notebook.c.name, t.notebook.c.id).filter_by(assignment_id=bindparam("id"))
SLOTS = (
    select(
        t.base_cell.c.id,
        t.notebook.c.name,
        t.base_cell.c.name,
        func.coalesce(t.grade_cell.c.max_score, t.task_cell.c.max_score),
        t.base_cell.c.type != "GradeCell",  # it takes a comment
    )
    .join(t.notebook, t.notebook.c.id == t.base_cell.c.notebook_id)
    .outerjoin(t.grade_cell, t.grade_cell.c.id == t.base_cell.c.id)
    .outerjoin(t.task_cell, t.task_cell.c.id == t.base_cell.c.id)
    .where(t.notebook.c.assignment_id == bindparam("id"))
)


def read_layout(db: Connection, assignment: str) -> Layout | None:
    if (id := db.scalar(ID, {"name": assignment})) is None:
        return None
    slots = [Slot(*row) for row in db.execute(SLOTS, {"id": id})]
    ids_by_name = {notebook.name: notebook.id for notebook in sorted(db.execute(NOTEBOOKS, {"id": id}))}
    balance = next((slot for slot in slots if slot.name == NOT_PICKED and (slot.max_score or 0) <= 0), None)
    if balance is None:
        return Layout(assignment, id, ids_by_name, slots)
    slots.remove(balance)
    return Layout(assignment, id, ids_by_name, slots, -(balance.max_score or 0))


def assignment_id(db: Connection, course: Course, name: str) -> str:
    """Adds the assignment if the gradebook lacks it."""
    _find_or_add(db, t.course, {"id": course.course_id})
    return _find_or_add(db, t.assignment, {"name": name}, course_id=course.course_id)


def register(db: Connection, course: Course, assignment: Assignment) -> None:
    """Give each question its cells and points. A question that no longer counts stays, worth 0."""
    where = {"name": assignment.name, "assignment_id": assignment_id(db, course, assignment.name)}
    notebook = _find_or_add(db, t.notebook, where, kernelspec=json.dumps(KERNEL))
    cells = select(t.base_cell.c.id).where(t.base_cell.c.notebook_id == notebook)
    db.execute(update(t.grade_cell).where(t.grade_cell.c.id.in_(cells)).values(max_score=0))
    for _, question in assignment.questions:
        kind = "markdown" if question.kind == "written" else "code"
        answer = _find_or_add(
            db, t.base_cell, {"name": question.name, "notebook_id": notebook, "type": "SolutionCell"}
        )
        _find_or_add(db, t.solution_cell, {"id": answer})
        marked = _find_or_add(
            db, t.base_cell, {"name": question.grade_id, "notebook_id": notebook, "type": "GradeCell"}
        )
        _find_or_add(db, t.grade_cell, {"id": marked}, max_score=0, cell_type=kind)
        db.execute(update(t.grade_cell).where(t.grade_cell.c.id == marked).values(max_score=question.points))
    if assignment.pick:
        balance = _find_or_add(
            db, t.base_cell, {"name": NOT_PICKED, "notebook_id": notebook, "type": "TaskCell"}
        )
        _find_or_add(db, t.task_cell, {"id": balance}, max_score=0, cell_type="markdown")
    spared = sum(assignment.totals.values()) - assignment.points
    its_row = t.task_cell.c.id.in_(cells.where(t.base_cell.c.name == NOT_PICKED))
    db.execute(update(t.task_cell).where(its_row).values(max_score=-spared))


def _find_or_add(db: Connection, table: Table, identity: dict[str, str], **defaults: object) -> str:
    """Gives the row's id."""
    if (id := db.scalar(select(table.c.id).filter_by(**identity))) is not None:
        return str(id)
    id = identity.get("id", uuid4().hex)
    db.execute(insert(table), {"id": id} | identity | defaults)
    return id


def known_assignments(db: Connection) -> set[str]:
    """Those that were released, graded or given a deadline."""
    return set(db.scalars(select(t.assignment.c.name)))
