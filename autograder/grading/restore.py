"""Rebuild a notebook from the variant record and the student's cells.

Whatever was released read-only comes from the record, and all the rest keeps the student's order.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from autograder.grading.align import is_untouched, primaries, recognise
from autograder.grading.saved import SavedCell
from autograder.grading.submission import Unreadable
from autograder.grading.syntax import bound_names, literals, statements
from autograder.language import LANGUAGES, phrase
from autograder.release.cells import MARKER
from autograder.release.record import PROSE, Cell, Variant


@dataclass
class Piece:
    """A cell of the restored notebook."""

    kind: str
    source: str
    saved: SavedCell | None = None
    index: int | None = None  # of the released cell that it stands for; at most one piece has each
    own: bool = False  # the student wrote it
    data: list[str] = field(default_factory=list)  # the released data that it sets
    question: str = ""  # the question in whose space the student wrote it

    @property
    def number(self) -> int | None:
        """Its place in the submitted notebook, from 1."""
        return self.saved.number if self.saved else None


@dataclass(frozen=True)
class Restored:
    pieces: list[Piece]
    repairs: list[str]
    flags: list[str]


def restore(saved: list[SavedCell], variant: Variant, name: str) -> Restored:
    released = variant.cells
    found = recognise(saved, released)
    _require_this_assignment(saved, found, variant, name)
    chosen = primaries(found, saved, released)
    notes: defaultdict[str, list[str]] = defaultdict(list)
    pieces: list[Piece] = []
    for position, (cell, index) in enumerate(zip(saved, found, strict=True)):
        if index is None:
            pieces.append(Piece(cell.kind, cell.source, cell, own=True))
        else:
            primary = index if chosen[index] == position else None
            pieces += _copy_of(released[index], cell, primary, notes)
    pieces = _without_stubs_or_echoes(pieces, released)
    _assign_questions(pieces, released)
    pieces = _gather_written(_adopt_answers(pieces, released), released)
    pieces = _put_back(pieces, released, notes)
    if not any(
        cell.labels and cell.labels[0] == released[i].id for cell, i in zip(saved, found, strict=True) if i
    ):
        notes["cell metadata was lost, so cells were recognised by their text"] = []
    repairs = [f"{note}: {_some(ids)}" if ids else note for note, ids in notes.items()]
    return Restored(pieces, repairs, _stray_prose(pieces, released))


def _require_this_assignment(
    saved: list[SavedCell], found: list[int | None], variant: Variant, name: str
) -> None:
    marked = {marker[1] for cell in saved if (marker := MARKER.search(cell.source))}
    if marked and variant.assignment not in marked:
        raise Unreadable(
            "other",
            f"{name} is a notebook of {min(marked)}, not of {variant.assignment}. Ask for the right one.",
        )
    asked = {cell.question for cell in variant.cells}
    defined = (bound_names(cell.source) for cell in saved if cell.kind == "code")
    if (
        not marked
        and all(i is None or not variant.cells[i].question for i in found)
        and all(map(asked.isdisjoint, defined))
    ):
        raise Unreadable(
            "other",
            f"{name} holds no question or answer of {variant.assignment}. Ask for the right notebook.",
        )


def _copy_of(
    original: Cell, cell: SavedCell, primary: int | None, notes: dict[str, list[str]]
) -> Iterator[Piece]:
    kind = "markdown" if original.role in PROSE else "code"
    as_released = Piece(kind, original.source, cell, primary, data=original.data)
    if primary is None:
        notes["cells that were pasted twice count once"].append(original.id)
    if original.role in ("answer", "written"):
        if primary is not None or original.role == "answer":
            yield Piece(kind, cell.source, cell, primary, own=True, question=original.question)
        return
    edited = not is_untouched(cell, original)
    if edited and original.role in ("data", "given", "check"):
        notes["read-only cells that were edited were restored"].append(original.id)
    if primary is not None or original.data:
        yield as_released
    if edited and original.role in ("data", "given"):
        yield from _added_code(cell, original)
    elif edited and original.role == "statement":
        # Some editors ignore the read-only flag, and an answer may follow the question in its cell.
        _, statement, added = cell.source.partition(original.source)
        if statement:
            yield Piece("markdown", added.strip(), cell, own=True)


def _added_code(cell: SavedCell, original: Cell) -> Iterator[Piece]:
    """The lines that the student added to a read-only cell, on their own line numbers."""
    lines = cell.source.split("\n")
    given = {line.strip() for line in original.source.split("\n")}
    protected = bound_names(original.source) - {"np", "plt"}
    if (parsed := statements(cell.source)) is None:
        lines = ["" if line.strip() in given else line for line in lines]
    for statement in parsed or ():
        if statement.alters & protected or all(
            lines[number].strip() in given for number in statement.lines if number < len(lines)
        ):
            lines[statement.lines.start : statement.lines.stop] = [""] * len(statement.lines)
    if any(line.strip() for line in lines):
        yield Piece("code", "\n".join(lines).rstrip(), cell, own=True)
        if original.data:  # again, in case those lines changed the data in a way that no reading shows
            yield Piece("code", original.source, data=original.data)


def _without_stubs_or_echoes(pieces: list[Piece], released: list[Cell]) -> list[Piece]:
    """A stub never runs, even when left beside the answer, and a cell pasted under itself runs once."""
    code = "|".join(re.escape(cell.source.partition("\n")[2]) for cell in released if cell.role == "answer")
    stubs = re.compile(rf"^(?:{code or '(?!)'})[ \t]*(?:#.*)?$(?!(?:\n[ \t]*)*\n[ \t]+\S)", re.MULTILINE)
    kept: list[Piece] = []
    for piece in pieces:
        if piece.own and piece.kind == "code" and "..." in piece.source:
            piece.source = stubs.sub(lambda stub: "\n" * stub[0].count("\n"), piece.source)
        for language in LANGUAGES if piece.own else ():
            piece.source = piece.source.replace(phrase(language, "notebook.write-here"), "")
        echo = kept and piece.own and (kept[-1].kind, kept[-1].source) == (piece.kind, piece.source)
        if echo and piece.index is not None and kept[-1].index is None:
            kept[-1] = piece
        elif not echo or piece.index is not None:
            kept.append(piece)
    return kept


def _assign_questions(pieces: list[Piece], released: list[Cell]) -> None:
    """A cell of the student's belongs to a question whose answer was released between the same neighbours."""
    answers = {index: cell for index, cell in enumerate(released) if cell.role in ("answer", "written")}
    present = {piece.index for piece in pieces}
    before = -1
    between: list[Piece] = []
    for piece in [*pieces, Piece("", "", index=len(released))]:
        if piece.index is None:
            between.append(piece)
            continue
        near = [
            cell
            for index, cell in answers.items()
            if index in (before, piece.index) or (index not in present and before < index < piece.index)
        ]
        for stray in (stray for stray in between if stray.own and not stray.question):
            names = bound_names(stray.source) if stray.kind == "code" else set()
            role = "answer" if stray.kind == "code" else "written"
            fitting = [cell for cell in near if cell.question in names] or [
                cell for cell in near if cell.role == role
            ]
            stray.question = next((cell.question for cell in fitting or near), "")
        before, between = piece.index, []


def _adopt_answers(pieces: list[Piece], released: list[Cell]) -> list[Piece]:
    """Where an answer cell lost its identity, the student's cell that defines the name takes its place."""
    present = {piece.index for piece in pieces}
    for index, cell in enumerate(released):
        if cell.role == "answer" and index not in present:
            free = [p for p in pieces if p.question == cell.question and p.kind == "code" and p.index is None]
            defining = [piece for piece in free if cell.question in bound_names(piece.source)]
            # Without its check cell a question has no end, so a later use of the name may be scratch work.
            if candidates := (defining if index + 1 in present else defining[:1]) or free:
                candidates[-1].index = index
    return pieces


def _gather_written(pieces: list[Piece], released: list[Cell]) -> list[Piece]:
    """Join all the prose in a written question's space into its one answer cell."""
    for index, cell in enumerate(released):
        if cell.role != "written":
            continue
        space = [piece for piece in pieces if piece.question == cell.question and piece.source.strip()]
        prose = [piece for piece in space if piece.kind != "code"]
        # With no prose at all, code and comments are the answer, and a person should see them.
        texts = [piece.source.strip() for piece in prose] or [f"```\n{piece.source}\n```" for piece in space]
        merged = [p for p in pieces if p.question == cell.question and (p.kind != "code" or p.index == index)]
        if holder := next(iter(merged or space), None):
            attachments = {
                name: image for p in merged if p.saved for name, image in p.saved.attachments.items()
            }
            saved = holder.saved and replace(holder.saved, attachments=attachments)
            answer = Piece(
                "markdown", "\n\n".join(dict.fromkeys(texts)), saved, index, True, question=cell.question
            )
            gone = set(map(id, merged))
            at = next(position for position, piece in enumerate(pieces) if piece is holder)
            pieces = [piece for piece in [*pieces[:at], answer, *pieces[at:]] if id(piece) not in gone]
    return pieces


def _put_back(pieces: list[Piece], released: list[Cell], notes: dict[str, list[str]]) -> list[Piece]:
    """Insert the released cells that are missing, and move given code ahead of all that may need it."""
    for index, cell in enumerate(released):
        places = {piece.index: at for at, piece in enumerate(pieces) if piece.index is not None}
        first_later = min((at for other, at in places.items() if other > index), default=len(pieces))
        if index in places:
            if cell.role in ("data", "given") and first_later < places[index]:
                pieces.insert(first_later, pieces.pop(places[index]))
            continue
        answer = cell.role in ("answer", "written")
        if not answer:
            notes["deleted cells were restored"].append(cell.id)
        at = places.get(index - 1, -1) + 1
        if cell.role in ("data", "given"):
            at = min(at, first_later)
        while cell.role == "check" and at < len(pieces) and pieces[at].question == cell.question:
            at += 1
        kind = "markdown" if cell.role in PROSE else "code"
        source, question = ("", cell.question) if answer else (cell.source, "")
        pieces.insert(at, Piece(kind, source, index=index, own=answer, data=cell.data, question=question))
    return pieces


def _stray_prose(pieces: list[Piece], released: list[Cell]) -> list[str]:
    written = {cell.question for cell in released if cell.role == "written"}
    blank = [
        piece.question for piece in pieces if piece.question in written and piece.index and not piece.source
    ]
    strays = [
        p.saved.number
        for p in pieces
        if p.saved and p.own and p.kind != "code" and p.index is None and p.source.strip()
    ]
    if blank and strays:
        return [f"{_some(blank)} left blank, but cell {strays[0]} holds prose that may be the answer"]
    return []


def foreign_data(saved: list[SavedCell], variant: Variant) -> Iterator[tuple[str, dict[str, object]]]:
    """Each exercise for which a cell sets the data to other values than the student's, with those values."""
    for exercise, draw in variant.draws.items():
        for cell in saved:
            values = literals(cell.source, draw.data) if cell.kind == "code" else {}
            if any(value != draw.data[name] for name, value in values.items()):
                yield exercise, values


def _some(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:3]) + (f" and {len(distinct) - 3} more" if len(distinct) > 3 else "")
