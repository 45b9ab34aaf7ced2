"""Rebuild a notebook from the variant record and the student's cells.

Whatever was released read-only comes from the record, and all the rest keeps the student's order.
"""

import re
from dataclasses import dataclass

from autograder.dialects.discovery import DIALECTS
from autograder.dialects.interface import Syntax
from autograder.grading.templated.align import recognise
from autograder.grading.templated.pieces import Notes, Piece, take_apart
from autograder.grading.templated.provenance import require_its_kernel, require_this_assignment
from autograder.grading.templated.rewritten import as_released
from autograder.grading.templated.written import gather_written
from autograder.language.message import Message
from autograder.model.rmarkdown import is_rmarkdown
from autograder.model.saved import SavedCell
from autograder.model.variant import PROSE, Cell, Variant

NAMED_CELLS = 3  # in a note on a repair


@dataclass(frozen=True)
class Restored:
    pieces: list[Piece]
    repairs: list[str]
    flags: list[str]


def restore(saved: list[SavedCell], variant: Variant, file: str) -> Restored:
    released, notes, dialect = variant.cells, Notes(), DIALECTS[variant.kernel]
    syntax = dialect.syntax
    if is_rmarkdown(file):
        saved = as_released(saved, released)
    found = recognise(saved, released, syntax)
    require_this_assignment(saved, found, variant, file)
    require_its_kernel(saved, variant, file)
    if not _kept_labels(saved, found, released):
        notes.repairs[Message("grading.metadata-lost")] = []
    pieces = take_apart(saved, found, released, notes, dialect)
    _assign_questions(pieces, released, syntax)
    _adopt_answers(pieces, released, syntax)
    _find_unrun_answers(pieces, released)
    pieces = _put_back(gather_written(pieces, released, notes), released, notes)
    repairs = [
        Message("grading.cells-repaired", repair=note, cells=_some(ids)) if ids else note
        for note, ids in notes.repairs.items()
    ]
    return Restored(pieces, repairs, notes.flags)


def _kept_labels(saved: list[SavedCell], found: list[int | None], released: list[Cell]) -> bool:
    """Whether any cell below the heading still carries its id."""
    pairs = zip(saved, found, strict=True)
    return any(cell.labels[0] == released[index].id for cell, index in pairs if index and cell.labels)


def _assign_questions(pieces: list[Piece], released: list[Cell], syntax: Syntax) -> None:
    """A cell of the student's belongs to a question whose answer was released between the same neighbours."""
    answers = {index: cell for index, cell in enumerate(released) if cell.role in ("answer", "written")}
    present = {piece.index for piece in pieces}
    before = -1
    between: list[Piece] = []
    for piece in [*pieces, Piece("", "", index=len(released))]:
        if piece.index is None:
            between.append(piece)
            continue
        if not between:
            before = piece.index
            continue
        near = [
            cell
            for index, cell in answers.items()
            if index in (before, piece.index) or (index not in present and before < index < piece.index)
        ]
        for stray in (stray for stray in between if stray.own and not stray.question):
            names = syntax.bound_names(stray.source) if stray.kind == "code" else frozenset()
            role = "answer" if stray.kind == "code" else "written"
            fitting = [cell for cell in near if cell.question in names] or [
                cell for cell in near if cell.role == role
            ]
            stray.question = next((cell.question for cell in fitting or near), "")
        before, between = piece.index, []


def _adopt_answers(pieces: list[Piece], released: list[Cell], syntax: Syntax) -> None:
    """Where an answer cell lost its identity, the student's cell that defines the name takes its place."""
    present = {piece.index for piece in pieces}
    for index, cell in enumerate(released):
        if cell.role == "answer" and index not in present:
            free = [p for p in pieces if p.question == cell.question and p.kind == "code" and p.index is None]
            defining = [piece for piece in free if cell.question in syntax.bound_names(piece.source)]
            # Without its check cell a question has no end, so a later use of the name may be scratch work.
            if defining and index + 1 not in present:
                defining[0].index = index
            elif candidates := defining or free:
                candidates[-1].index = index


def _find_unrun_answers(pieces: list[Piece], released: list[Cell]) -> None:
    """One stray key turns a code cell into Markdown or raw text."""
    answers = {cell.question: cell for cell in released if cell.role == "answer"}
    for piece in pieces:
        if piece.own and piece.kind != "code" and piece.saved and (answer := answers.get(piece.question)):
            stub = {line.strip() for line in answer.source.split("\n")}
            typed = [line for line in piece.source.split("\n") if line.strip() and line.strip() not in stub]
            defines = re.search(rf"(?m)^\W*(def {answer.id}\b|{answer.id} *(=|<-))", piece.source)
            piece.unrun = bool(typed and (defines or answer.id in piece.saved.labels))


def _put_back(pieces: list[Piece], released: list[Cell], notes: Notes) -> list[Piece]:
    """Insert the released cells that are missing, and move given code ahead of all that may need it."""
    if [piece.index for piece in pieces if piece.index is not None] == list(range(len(released))):
        return pieces
    for index, cell in enumerate(released):
        places = {piece.index: at for at, piece in enumerate(pieces) if piece.index is not None}
        first_later = min((at for other, at in places.items() if other > index), default=len(pieces))
        if index in places:
            if cell.role in ("data", "given") and first_later < places[index]:
                pieces.insert(first_later, pieces.pop(places[index]))
            continue
        answer = cell.role in ("answer", "written")
        if not answer:
            notes.repairs[Message("grading.deleted-cells")].append(cell.id)
        at = places.get(index - 1, -1) + 1
        if cell.role in ("data", "given"):
            at = min(at, first_later)
        while cell.role == "check" and at < len(pieces) and pieces[at].question == cell.question:
            at += 1
        kind = "markdown" if cell.role in PROSE else "code"
        source, question = ("", cell.question) if answer else (cell.source, "")
        pieces.insert(at, Piece(kind, source, index=index, own=answer, data=cell.data, question=question))
    return pieces


def _some(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    listed, more = ", ".join(distinct[:NAMED_CELLS]), len(distinct) - NAMED_CELLS
    return Message("grading.and-more", listed=listed, more=more) if more > 0 else listed
