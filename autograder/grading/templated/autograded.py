"""The restored notebook with its outputs and marks. It holds no expected value, so it may reach the student."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any

from autograder.grading.templated.pieces import Piece
from autograder.model.ipynb import Node, free_cell, nbgrader_cell, notebook
from autograder.model.kernel import Kernel
from autograder.model.result import Result, Verdict
from autograder.model.variant import Cell


@dataclass(frozen=True)
class Marked:
    """A cell that carries a question's mark, before that is known."""

    released: Cell
    source: str
    more: Node


def unmarked_cells(
    pieces: Sequence[Piece], released: Sequence[Cell], outputs: dict[int, list[dict[str, Any]]]
) -> Iterator[Node | Marked]:
    """`outputs` are by position among the pieces."""
    counter = count(1)
    for position, piece in enumerate(pieces):
        more: Node = {}
        if position in outputs:
            more |= {"outputs": outputs[position], "execution_count": next(counter)}
        if piece.own and piece.kind == "markdown" and piece.saved and piece.saved.attachments:
            more["attachments"] = piece.saved.attachments
        if piece.index is None:
            yield free_cell(f"student-{position}", piece.kind, piece.source) | more
        elif (cell := released[piece.index]).role == "checker":
            yield nbgrader_cell(cell, source=f"# {cell.source.partition(chr(10))[0].lstrip('# ')}") | more
        elif cell.role in ("check", "written"):
            yield Marked(cell, piece.source.strip("\n"), more)
        else:
            yield nbgrader_cell(cell, source=piece.source.strip("\n")) | more


def with_marks(cells: Sequence[Node | Marked], result: Result, assignment: str, kernel: Kernel) -> Node:
    return notebook(
        [_filled(cell, result) if isinstance(cell, Marked) else cell for cell in cells], assignment, kernel
    )


def _filled(marked: Marked, result: Result) -> Node:
    verdict = result.questions.get(marked.released.question)
    cell = nbgrader_cell(marked.released, verdict.max_score if verdict else None, marked.source)
    if marked.released.role == "check" and verdict:
        cell["outputs"] = _check_outputs(verdict)
    return cell | marked.more


def _check_outputs(verdict: Verdict) -> list[Node]:
    """nbgrader reads a test cell's result as its score, and would give full marks for no output."""
    said = {"output_type": "stream", "name": "stdout", "text": f"{verdict.outcome}: {verdict.message}\n"}
    if not verdict.score:
        return [said, {"output_type": "error", "ename": verdict.outcome, "evalue": "", "traceback": []}]
    score = {"text/plain": repr(float(verdict.score))}
    return [said, {"output_type": "execute_result", "execution_count": None, "metadata": {}, "data": score}]
