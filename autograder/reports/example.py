"""One student's code, with the edit that mends it, to stand for all the answers that share a cause."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from autograder.dialects.discovery import DIALECTS
from autograder.language.shown_code import shown_code
from autograder.model.result import Verdict

CONTEXT = 4  # lines on each side of an edit


@dataclass(frozen=True)
class Line:
    change: Literal["kept", "removed", "added"]
    text: str


GAP = Line("kept", "…")


@dataclass(frozen=True)
class Example:
    student: str
    code: str
    edit: list[Line]  # none if no repair was found
    disclosure: str  # Markdown, to stand in for the edit

    @property
    def kernel(self) -> str:
        return kernel_of(self.code)


def kernel_of(code: str) -> str:
    """The language that makes the most sense of an answer. Python reads `x <- 1`, but as setting nothing."""

    def sense(kernel: str) -> tuple[bool, bool, bool]:
        syntax = DIALECTS[kernel].syntax
        return bool(syntax.bound_names(code)), syntax.statements(code) is not None, kernel == "python"

    return max(DIALECTS, key=sense)


def clearest_example(
    verdicts: Mapping[str, Verdict], languages: Mapping[str, str], language: str
) -> Example | None:
    """A short one with a repair, if there is any. Both mappings are by student; `language` is the reader's."""

    def obscurity(student: str) -> tuple[bool, bool, int]:
        found, code = verdicts[student].explanation, codes[student]
        return not (found and found.repaired), not disclosure(student), len(code)

    def disclosure(student: str) -> str:
        found = verdicts[student].explanation
        return found.disclosure if found and not found.repaired and languages[student] == language else ""

    codes = {student: shown_code(verdict.work, languages[student]) for student, verdict in verdicts.items()}
    chosen = min((student for student, code in codes.items() if code.strip()), key=obscurity, default=None)
    if chosen is None:
        return None
    found = verdicts[chosen].explanation
    repaired = shown_code(found.repaired, languages[chosen]) if found else ""
    edit = list(_edit(codes[chosen].split("\n"), repaired.split("\n"))) if repaired else []
    return Example(chosen, codes[chosen], edit, disclosure(chosen))


def _edit(before: list[str], after: list[str]) -> Iterator[Line]:
    shown = 0  # lines of `before`
    for group in SequenceMatcher(None, before, after).get_grouped_opcodes(CONTEXT):
        for change, start, end, new_start, new_end in group:
            if start > shown:
                yield GAP
            if change == "equal":
                yield from (Line("kept", text) for text in before[start:end])
            else:
                yield from (Line("removed", text) for text in before[start:end])
                yield from (Line("added", text) for text in after[new_start:new_end])
            shown = end
    if 0 < shown < len(before):
        yield GAP
