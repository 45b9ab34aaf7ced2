"""What an instructor changed in source/ since `nbgrader generate_assignment` recorded it.

Once there are submissions, nbgrader refuses to add a cell. A new test is therefore taken from source/.
"""

import re
import shlex
from dataclasses import dataclass, field, replace
from pathlib import Path
from uuid import uuid4

from sqlalchemy import Connection, insert, select

from autograder.gradebook import tables as t
from autograder.gradebook.layout import read_layout
from autograder.grading.handwritten.master import (
    NOT_RELEASED,
    SOURCE_CELL,
    Master,
    MasterCell,
    read_instructors_notebook,
    squeezed,
)
from autograder.language.message import Message
from autograder.model.saved import SavedCell

# nbgrader rewrites these as it generates, so the source no longer says what was recorded.
REWRITTEN = re.compile(r"#+ *(?:HASHED )?AUTOTEST|BEGIN SOLUTION")


@dataclass
class Amended:
    masters: list[Master] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # changes that are not applied, each with the next step


def amend(masters: list[Master], source: Path) -> Amended:
    amended = Amended()
    for master in masters:
        cells = [cell for cell in read_instructors_notebook(source / master.file) if cell.role]
        amended.masters.append(_with_new_tests(master, cells, source, amended.notices) if cells else master)
    for path in sorted(source.glob("*.ipynb")):
        has_points = path.stem not in {master.name for master in masters} and any(
            cell.points for cell in read_instructors_notebook(path)
        )
        if has_points:
            amended.notices.append(Message("handwritten.never-released", file=path, advice=_as_new(source)))
    return amended


def register_new_tests(db: Connection, assignment: str, masters: list[Master]) -> None:
    """As `generate_assignment` would, which then accepts the notebook again."""
    layout = read_layout(db, assignment)
    assert layout, "the masters were read from it"
    for master in masters:
        notebook = layout.notebooks[master.name]
        recorded = set(db.scalars(select(SOURCE_CELL.c.name).where(SOURCE_CELL.c.notebook_id == notebook)))
        for cell in master.cells:
            if cell.name and cell.name not in recorded:
                id, place = uuid4().hex, {"name": cell.name, "notebook_id": notebook}
                db.execute(insert(t.base_cell), {"id": id, "type": "GradeCell", **place})
                db.execute(insert(t.grade_cell), {"id": id, "max_score": cell.points, "cell_type": "code"})
                text = {"cell_type": "code", "source": cell.source, "locked": True, "checksum": NOT_RELEASED}
                db.execute(insert(SOURCE_CELL), {"id": uuid4().hex, **place, **text})


def _with_new_tests(master: Master, cells: list[SavedCell], source: Path, notices: list[str]) -> Master:
    path, name = source / master.file, shlex.quote(source.name)
    known = {cell.name: cell for cell in master.cells if cell.name}
    written = {cell.labels[0]: cell for cell in cells}
    new = {label: cell for label, cell in written.items() if label not in known}
    if gone := [label for label, cell in known.items() if cell.points and label not in written]:
        notices.append(Message("handwritten.cells-gone", file=path, cells=", ".join(gone), assignment=name))
    if changed := [
        label for label, cell in written.items() if label in known and _differs(known[label], cell)
    ]:
        notices.append(
            Message("handwritten.cells-changed", file=path, cells=", ".join(changed), assignment=name)
        )
    # A test that comes with a new question, or under a new name, is not simply one more check of the same work.
    if gone or not all(cell.role == "test" and not REWRITTEN.search(cell.source) for cell in new.values()):
        if new:
            notices.append(
                Message("handwritten.cells-gained", file=path, cells=", ".join(new), advice=_as_new(source))
            )
        new = {}
    late = {label: cell for label, cell in known.items() if not cell.released and label in written}
    for label, cell in new.items():
        late[label] = MasterCell(
            "code", "", (), label, cell.source, NOT_RELEASED, cell.points, released=False
        )
    placed = [cell for cell in master.cells if cell.name not in late]
    previous = ""
    for label in (label for label in written if label in known or label in late):
        if label in late:
            at = next((n + 1 for n, other in enumerate(placed) if previous and other.name == previous), 0)
            placed.insert(at, late[label])
        previous = label
    return replace(master, cells=placed)


def _differs(recorded: MasterCell, cell: SavedCell) -> bool:
    if (recorded.points or 0) != (cell.points or 0):
        return True
    comparable = recorded.kind == "code" and not recorded.answer and not REWRITTEN.search(cell.source)
    return comparable and squeezed(recorded.source) != squeezed(cell.source)


def _as_new(source: Path) -> str:
    return Message("handwritten.as-new", assignment=shlex.quote(source.name))
