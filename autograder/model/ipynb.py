"""Cells as nbformat 4.5 and nbgrader's schema 3 spell them."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import msgspec

from autograder.model.kernel import Kernel
from autograder.model.stored import Format
from autograder.model.variant import PROSE, Cell

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
KERNEL_METADATA: dict[Kernel, dict[str, dict[str, str]]] = {
    "python": {"kernelspec": KERNEL, "language_info": {"name": "python", "pygments_lexer": "ipython3"}},
    "r": {
        "kernelspec": {"display_name": "R", "language": "R", "name": "ir"},
        "language_info": {"name": "R", "pygments_lexer": "r"},
    },
}
FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # in Jupyter, and in Colab
# These survive the loss of all metadata.
HEADING_TAG = re.compile(r"<!-- riskgrader assignment: (\S{1,200}), edition ([0-9]{1,6}) -->")
NUMBERED = re.compile(r"### Question (\d+)\.")
CLOSING = "notebook-closing"  # the id of the text that follows the last question

Node: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Origin:
    """A released notebook's `metadata.riskgrader`. Students can edit it, so grading never reads it."""

    assignment: str


ORIGIN = Format(Origin)


def is_folded(source: str) -> bool:
    """Such as the form check or a packed table, of which only the title is for reading."""
    return source.startswith("# @title ")


def free_cell(identifier: str, kind: str, source: str, **metadata: Any) -> Node:
    node: Node = {"cell_type": kind, "id": identifier[-64:], "metadata": metadata, "source": source}
    if kind == "code":
        node |= {"execution_count": None, "outputs": []}
        if is_folded(source):
            metadata |= FOLDED
    return node


def nbgrader_cell(cell: Cell, points: float | None = None, source: str | None = None) -> Node:
    """`points` go on the cell that carries a question's mark, and `source` replaces the released one."""
    kind = "markdown" if cell.role in PROSE else "code"
    solution = cell.role in ("answer", "written")
    grade = points is not None and cell.role in ("check", "written")
    source = cell.source if source is None else source
    # An answer cell's checksum is its stub's: that is how nbgrader sees that it was left blank.
    summed = [cell.source if solution else source, kind, grade, solution, not solution, cell.id]
    if grade:
        summed.append(float(points or 0))
    nbgrader: Node = {
        "cell_type": kind,
        "checksum": _checksum(summed),
        "grade": grade,
        "grade_id": cell.id,
        "locked": not solution,
        "schema_version": 3,
        "solution": solution,
        "task": False,
    }
    if grade:
        nbgrader["points"] = points
    metadata: Node = {"deletable": False, "nbgrader": nbgrader}
    if not solution:
        metadata["editable"] = False
    return free_cell(cell.id, kind, source, **metadata)


def locked_prose_checksum(source: str, identifier: str) -> str:
    """The one that `nbgrader_cell` gives to a statement or a text."""
    return _checksum([source, "markdown", False, False, True, identifier])


def _checksum(parts: Sequence[object]) -> str:
    return hashlib.md5("".join(map(str, parts)).encode(errors="replace")).hexdigest()


def notebook(cells: list[Node], assignment: str, kernel: Kernel = "python") -> Node:
    metadata = {**KERNEL_METADATA[kernel], "riskgrader": ORIGIN.fields(Origin(assignment))}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def as_file(node: Node, *, compact: bool = False) -> str:
    """Compact is quicker to write. A lone surrogate, which no file can hold, is indented as a question mark."""
    text = json.dumps(node, ensure_ascii=False)
    if not compact:  # `json` indents in pure Python, which takes three times as long
        text = msgspec.json.format(text.encode(errors="replace"), indent=1).decode()
    return text + "\n"
