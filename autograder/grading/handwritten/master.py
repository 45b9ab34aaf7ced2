"""A plain assignment's notebooks, as `nbgrader generate_assignment` recorded them."""

import json
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, column, select, table

from autograder.gradebook import tables
from autograder.gradebook.layout import Slot, read_layout
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.kernel import Kernel
from autograder.model.limits import Limits
from autograder.model.saved import SavedCell, read_cells
from autograder.model.submission import Unreadable

SOURCE_CELL = table(
    "source_cell", *map(column, ("name", "cell_type", "source", "checksum", "notebook_id", "id", "locked"))
)
NOT_RELEASED = "added after release"  # in place of a checksum, until nbgrader generates the notebook again


def squeezed(text: str) -> str:
    return "".join(text.split())


@dataclass(frozen=True)
class MasterCell:
    """A released cell. One without a name is unknown to nbgrader, and the student's to change or delete."""

    kind: str
    shown: str  # the text that students got, squeezed
    labels: tuple[str, ...] = ()
    name: str = ""
    source: str = ""  # with its hidden tests; for an answer, the stub
    checksum: str | None = None
    points: float | None = None
    answer: bool = False
    task: bool = False
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)
    released: bool = True  # False for a test that was added afterwards

    @property
    def test(self) -> bool:
        return self.points is not None and self.kind == "code" and not (self.answer or self.task)


@dataclass(frozen=True)
class Master:
    name: str
    kernelspec: dict[str, Any]
    cells: list[MasterCell]
    kernel: Kernel = "python"

    @property
    def file(self) -> str:
        return f"{self.name}.ipynb"

    @cached_property
    def by_label(self) -> dict[str, int]:
        return {label: index for index, cell in enumerate(self.cells) for label in cell.labels}

    @cached_property
    def texts(self) -> set[str]:
        return {cell.shown for cell in self.cells if cell.shown and not cell.answer}

    def labelled(self, cell: SavedCell) -> int | None:
        """The index of the named cell that this one says it is."""
        return next((self.by_label[label] for label in cell.labels if label in self.by_label), None)


def read_masters(db: Connection, course: Course, assignment: str) -> list[Master]:
    layout = read_layout(db, assignment)
    if not layout or not layout.notebooks:
        raise Problem(
            Message("handwritten.not-generated", folder=course.source(assignment), assignment=assignment)
        )
    masters = []
    for name, id in layout.notebooks.items():
        stored = db.scalar(select(tables.notebook.c.kernelspec).where(tables.notebook.c.id == id))
        kernelspec = json.loads(stored or "{}")
        kernel = _kernel_of(kernelspec, assignment, name)
        slots = [slot for slot in layout.slots if slot.notebook == name]
        rows = db.execute(select(SOURCE_CELL).where(SOURCE_CELL.c.notebook_id == id))
        recorded = {row.name: _recorded(row, slots) for row in rows}
        released = {label for label, cell in recorded.items() if cell.released}
        outline = _outline(course, assignment, f"{name}.ipynb", released)
        cells = [_placed(cell, recorded) for cell in outline]
        masters.append(Master(name, kernelspec, cells + list(recorded.values()), kernel))
    if len({master.kernel for master in masters}) > 1:  # they run one after another, in one sandbox
        raise Problem(Message("handwritten.two-kernels", assignment=assignment))
    return masters


def read_instructors_notebook(path: Path) -> list[SavedCell]:
    """No cells if it is absent or damaged: the gradebook, not this file, holds the tests."""
    try:
        return read_cells(path.read_bytes(), path.name, Limits())
    except (OSError, Unreadable):
        return []


def _outline(course: Course, assignment: str, file: str, names: set[str]) -> list[SavedCell]:
    """The gradebook keeps neither the order of the cells nor the prose between them."""
    paths = [course.step(step) / assignment / file for step in ("release", "source")]
    for path in paths:
        cells = read_instructors_notebook(path)
        if cells and names <= {cell.labels[0] for cell in cells if cell.labels}:
            return cells
    raise Problem(
        Message("handwritten.cells-missing", first=paths[0], second=paths[1], assignment=assignment)
    )


def _recorded(row: Any, slots: list[Slot]) -> MasterCell:
    own = [slot for slot in slots if slot.name == row.name]
    return MasterCell(
        row.cell_type,
        "",
        name=row.name,
        source=row.source or "",
        checksum=row.checksum,
        points=next((slot.max_score for slot in own if slot.max_score is not None), None),
        answer=any(slot.takes_comment and slot.max_score is None for slot in own),
        task=any(slot.takes_comment and slot.max_score is not None for slot in own),
        released=row.checksum != NOT_RELEASED,
    )


def _placed(cell: SavedCell, recorded: dict[str, MasterCell]) -> MasterCell:
    """Takes the cell out of `recorded`, so that none is placed twice."""
    known = recorded.pop(cell.labels[0], None) if cell.labels else None
    if known is None:
        return MasterCell(cell.kind, squeezed(cell.source))
    if known.answer:  # the outline may be the source notebook, whose answers are the solutions
        return replace(known, shown=squeezed(known.source), labels=cell.labels)
    return replace(known, shown=squeezed(cell.source), labels=cell.labels, attachments=cell.attachments)


def _kernel_of(kernelspec: dict[str, Any], assignment: str, notebook: str) -> Kernel:
    language = str(kernelspec.get("language") or kernelspec.get("name") or "python")
    if language.casefold() in ("r", "ir"):
        return "r"
    if "python" not in language.casefold():
        raise Problem(
            Message("handwritten.other-kernel", assignment=assignment, notebook=notebook, language=language)
        )
    return "python"
