"""One small change to a piece of code, in any dialect."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

Sort = Literal["number", "array", "function", "unknown"]

# What an edit costs: the likelier the slip that it undoes, the sooner it is tried.
USUAL, COMMON, RARE, FAR = 1.0, 2.0, 3.0, 4.0


class Splice(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Edit:
    slip: str  # that it undoes; language/slips.toml words each
    cost: float
    splices: tuple[Splice, ...]  # the first is where the slip is
    old: str = ""
    new: str = ""
    advice: str = "replace"  # which sentence of language/explaining.toml tells the edit
    subject: str = ""  # the part of their own code that a hint names, if not `old`
    opposite: str = ""  # the slip that the edit makes in right code, if not `slip`

    @property
    def slip_made(self) -> str:
        return self.opposite or self.slip

    def overlaps(self, other: "Edit") -> bool:
        return any(a.start <= b.end and b.start <= a.end for a in self.splices for b in other.splices)


@dataclass(frozen=True)
class Scope:
    """What an edit may draw on."""

    question: str
    names: Mapping[str, Sort]  # that are set before the code runs
    data: frozenset[str]  # those of them that the notebook gives
    guide: str  # other code for the same question, from which small terms are borrowed
    has_tables: bool = False  # among the data
    columns: tuple[str, ...] = ()  # of those tables
    error: str = ""  # that the code raises as it was written


def edited(source: str, edits: Iterable[Edit]) -> str:
    """The edits must not overlap."""
    for start, end, text in sorted((splice for edit in edits for splice in edit.splices), reverse=True):
        source = source[:start] + text + source[end:]
    return source
