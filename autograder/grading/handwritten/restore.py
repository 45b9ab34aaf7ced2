"""Rebuild a plain notebook: the student's cells where they are, each test and locked cell once, as recorded."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import takewhile

from autograder.dialects.discovery import DIALECTS
from autograder.dialects.interface import Syntax
from autograder.grading.handwritten.align import in_order
from autograder.grading.handwritten.master import Master, MasterCell, squeezed
from autograder.language.message import Message
from autograder.model.saved import SavedCell


@dataclass(frozen=True, eq=False)
class Piece:
    kind: str
    source: str
    master: MasterCell | None = None  # only for a cell that nbgrader knows
    saved: SavedCell | None = None
    added: bool = False  # by the student

    @property
    def students(self) -> bool:
        """Its text comes from the submission, so the student may be shown it."""
        return self.master is None or self.master.answer

    @property
    def blank(self) -> bool:
        return squeezed(self.source) in ("", self.master.shown if self.master else "")


@dataclass
class Restored:
    syntax: Syntax
    pieces: list[Piece] = field(default_factory=list)
    repairs: list[str] = field(default_factory=list)

    def answer_at(self, position: int) -> list[Piece]:
        """An answer or a task, with the cells that the student added right around it."""
        piece, start = self.pieces[position], position
        while start and self.pieces[start - 1].added:
            start -= 1
        previous = self.pieces[start - 1].master if start else None
        theirs = not piece.students or (previous is not None and (previous.answer or previous.task))
        after = takewhile(lambda other: other.added, self.pieces[position + 1 :])
        around = [*([] if theirs else self.pieces[start:position]), piece, *after]
        return [other for other in around if other.students and not other.blank]

    def runs(self, position: int) -> bool:
        """An untouched stub must not undo the answer that the student typed above it."""
        piece = self.pieces[position]
        if piece.kind != "code" or not piece.source.strip():
            return False
        if not (piece.master and piece.master.answer and piece.blank):
            return True
        bound_names = self.syntax.bound_names
        answered = {name for other in self.answer_at(position) for name in bound_names(other.source)}
        return not (answered and set() < bound_names(piece.source) <= answered)


def restore(saved: list[SavedCell], master: Master) -> Restored:
    ordered = in_order(saved, master)
    labelled = [master.labelled(cell) for cell in saved]
    places = {index: position for position, index in enumerate(labelled) if index is not None} | ordered
    found = {position: master.cells[index] for index, position in places.items()}
    lost = _lost(master, ordered, places, len(saved))
    restored = Restored(DIALECTS[master.kernel].syntax)
    notes: defaultdict[str, list[str]] = defaultdict(list)
    for position, cell in enumerate([*saved, None]):
        for absent in lost[position]:
            restored.pieces.append(Piece(absent.kind, absent.source, absent))
            if absent.released:
                notes["handwritten.put-back"].append(absent.name)
        if cell is None:
            break
        known, text, label = found.get(position), squeezed(cell.source), labelled[position]
        if known and known.name:
            restored.pieces.append(
                Piece(known.kind, cell.source if known.answer else known.source, known, cell)
            )
            if label is None:
                notes["handwritten.recognised"].append(known.name)
        elif label is not None and text == master.cells[label].shown:
            notes["handwritten.second-copy"].append(master.cells[label].name)
        else:
            restored.pieces.append(Piece(cell.kind, cell.source, None, cell, text not in master.texts))
    restored.repairs = [Message(key, file=master.file, cells=names) for key, names in notes.items()]
    return restored


def _lost(
    master: Master, ordered: dict[int, int], places: dict[int, int], end: int
) -> defaultdict[int, list[MasterCell]]:
    """The named cells that are gone, by the position that they go before.

    Given code goes in as early as it can and tests as late, so that the student's cells lie between.
    """
    lost: defaultdict[int, list[MasterCell]] = defaultdict(list)
    position = 0
    for index, cell in enumerate(master.cells):
        if index in ordered:
            position = ordered[index] + 1
        elif cell.name and index not in places:
            if cell.test:
                position = next((place for later, place in ordered.items() if later > index), end)
            lost[position].append(cell)
    return lost
