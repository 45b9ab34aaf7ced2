"""Take a saved cell apart: what was released comes from the record, and what the student wrote is kept."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from autograder.dialects.interface import Dialect, Syntax
from autograder.grading.templated.added_prose import added_prose, released_length
from autograder.grading.templated.align import is_untouched, primaries
from autograder.language import LANGUAGES, phrase
from autograder.language.message import Message
from autograder.model.saved import SavedCell
from autograder.model.variant import PROSE, Cell
from autograder.sandbox.statement import Statement

MOST_GUARDS = 50  # in one data cell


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
    guarded: list[str] = field(default_factory=list)  # the data to put back if it changes their values
    unrun: bool = False  # it holds the code of its question's answer, but is not a code cell

    @property
    def number(self) -> int | None:
        """Its place in the submitted notebook, from 1."""
        return self.saved.number if self.saved else None


@dataclass
class Notes:
    # Each with the ids of the cells that it concerns.
    repairs: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    flags: list[str] = field(default_factory=list)
    unfamiliar: dict[str, int] = field(default_factory=dict)  # by question, a statement not as on record


def take_apart(
    saved: list[SavedCell], found: list[int | None], released: list[Cell], notes: Notes, dialect: Dialect
) -> list[Piece]:
    chosen, syntax = primaries(found, saved, released), dialect.syntax
    answers = {index: cell.question for index, cell in enumerate(released) if cell.role == "answer"}
    homeless = {name for index, name in answers.items() if index not in chosen}
    pieces: list[Piece] = []
    for position, (cell, index) in enumerate(zip(saved, found, strict=True)):
        if index is None:
            pieces += _unknown(cell)
            continue
        original, primary = released[index], index if chosen[index] == position else None
        if primary is None:
            notes.repairs[Message("grading.pasted-twice")].append(original.id)
        if original.role not in ("answer", "written"):
            pieces += _read_only(cell, released, index, primary, homeless, notes, syntax)
        elif primary is not None or (
            original.role == "answer" and cell.source != saved[chosen[index]].source
        ):
            kind = "code" if original.role == "answer" else "markdown"
            pieces.append(Piece(kind, cell.source, cell, primary, own=True, question=original.question))
    code = [piece.source for piece in pieces if piece.own and piece.kind == "code"]
    unused = set(answers.values()) - dialect.tracing.starting_values(code, answers.values())
    for piece in pieces:
        if piece.own:
            piece.source = _without_stubs(piece, unused, syntax)
    return pieces


def _unknown(cell: SavedCell) -> list[Piece]:
    """The student's own cell, unless it is a text of ours that the assignment has lost since."""
    length = released_length(cell) if cell.kind == "markdown" else None
    if length is None:
        return [Piece(cell.kind, cell.source, cell, own=True)]
    ours, added = cell.source[:length], cell.source[length:]
    return [Piece(cell.kind, ours, cell), Piece(cell.kind, added, cell, own=True)]


def _read_only(
    cell: SavedCell,
    released: list[Cell],
    index: int,
    primary: int | None,
    homeless: set[str],
    notes: Notes,
    syntax: Syntax,
) -> Iterator[Piece]:
    """Some editors ignore the read-only flag, and any editor can merge two cells."""
    original = released[index]
    kind = "markdown" if original.role in PROSE else "code"
    restored = []
    if primary is not None or original.data:
        restored.append(Piece(kind, original.source, cell, primary, data=original.data))
    if original.role == "figure" or is_untouched(cell, original):
        yield from restored
    elif kind == "markdown":
        # A written answer may have spilt into the cell before its own, or the cell after.
        before_written = _is_written(released, index + 1)
        added = []
        if before_written or _is_written(released, index - 1):
            prose = added_prose(cell, original)
            added.append(Piece(kind, prose.text, cell, own=True))
            if not prose.certain and before_written:
                notes.unfamiliar[original.question] = cell.number
        yield from [*restored, *added] if before_written else [*added, *restored]
    else:
        notes.repairs[Message("grading.edited-cells")].append(original.id)
        added_code = _added_code(cell, original, syntax)
        defined = syntax.bound_names(added_code)
        if original.role in ("data", "given"):
            yield from restored
            for part in _cut_after_changes(added_code, original.data, syntax):
                yield Piece(kind, part, cell, own=True, guarded=original.data)
        elif defined & homeless:  # an answer cell was merged into this check
            merged = Piece(kind, added_code, cell, own=True)
            yield from [merged, *restored] if original.question in defined else [*restored, merged]
        else:
            yield from restored
            # What else was typed in a check runs, but sets neither data nor an answer.
            settled = {name for other in released for name in (other.question, *other.data)}
            parsed = syntax.statements(added_code) or ()
            if refused := [statement for statement in parsed if statement.alters & settled]:
                notes.flags.append(
                    Message("grading.code-in-check", cell=cell.number, name=min(refused[0].alters & settled))
                )
            if parsed and (kept := _without(added_code, refused, syntax)).strip():
                yield Piece(kind, kept, cell, own=True)


def _is_written(released: list[Cell], index: int) -> bool:
    return 0 <= index < len(released) and released[index].role == "written"


def _added_code(cell: SavedCell, original: Cell, syntax: Syntax) -> str:
    """The lines that the student added, on their own line numbers."""
    lines = cell.source.split("\n")
    given = {line.strip() for line in original.source.split("\n")}
    # What is done to data is judged by its result: see `data_guard`.
    protected = syntax.bound_names(original.source) - syntax.PRELOADED - set(original.data)
    if (parsed := syntax.statements(cell.source)) is None:
        return "\n".join("" if line.strip() in given else line for line in lines).rstrip()
    released = [
        statement
        for statement in parsed
        if statement.alters & protected
        or given.issuperset(map(str.strip, lines[statement.lines.start : statement.lines.stop]))
    ]
    return _without(cell.source, released, syntax).rstrip()


def _cut_after_changes(source: str, data: list[str], syntax: Syntax) -> list[str]:
    """So that the next line already finds changed values put back. Each part keeps its line numbers."""
    lines = source.split("\n")
    parsed = syntax.statements(source) or ()
    # Two statements may share a line, and the second may go on below it.
    inside = {number for statement in parsed for number in statement.lines[1:]}
    ends = {statement.lines.stop for statement in parsed if statement.alters.intersection(data)}
    cuts = [0, *sorted(ends - inside)[:MOST_GUARDS], len(lines)]
    parts = ("\n" * start + "\n".join(lines[start:end]) for start, end in pairwise(cuts))
    return [part for part in parts if part.strip()]


def _without_stubs(piece: Piece, questions: Collection[str], syntax: Syntax) -> str:
    """A stub never runs and is no answer, even when it is left beside one."""
    source = piece.source
    for language in LANGUAGES:
        source = source.replace(phrase(language, "notebook.write-here"), "")
    return _without(source, syntax.stubs(source, questions), syntax) if piece.kind == "code" else source


def _without(source: str, unwanted: list[Statement], syntax: Syntax) -> str:
    """Lines are emptied, not removed, so that errors give the student's own line numbers."""
    if not unwanted:
        return source
    gone = set(map(id, unwanted))
    emptied = {number for statement in unwanted for number in statement.lines}
    emptied -= {
        number
        for statement in syntax.statements(source) or ()
        if id(statement) not in gone
        for number in statement.lines
    }
    return "\n".join("" if number in emptied else line for number, line in enumerate(source.split("\n")))
