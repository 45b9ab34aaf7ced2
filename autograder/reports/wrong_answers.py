"""Find what the wrong answers to one question have in common, when no cause explains them.

Data differ from student to student, so equal values are rare. A shared slip shows in the code, in the
exception, or in how the value relates to the right one.
"""

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from autograder.dialects.discovery import DIALECTS
from autograder.language import phrase
from autograder.language.numbers import in_full, in_prose
from autograder.model.result import Verdict
from autograder.reports.example import kernel_of

# These say where an answer is wrong, and not why.
OBSERVATIONS = ("failing_input", "wrong_entries", "earlier_answer", "left_blank", "difference", "leftover")
EXCEPTION = re.compile(r"`((?:\w*(?:Error|Exception)|Syntax error)\b[^`]*)`")
CLOSE = 1e-4  # the expected value is kept to six digits


@dataclass(frozen=True)
class Pattern:
    traits: list[str]  # Markdown
    students: list[str]
    example: str  # the code of the first

    @property
    def kernel(self) -> str:
        return kernel_of(self.example)


def find_patterns(
    verdicts: dict[str, Verdict], at_least: int, earlier: Collection[str], language: str
) -> list[Pattern]:
    """The commonest first. Each student, by id, is in one pattern at most."""
    traits = {
        student: list(_traits(verdict, language))
        for student, verdict in verdicts.items()
        if verdict.outcome in ("wrong", "error", "timeout")
        and not (cause_of(verdict, earlier) or verdict.written or echoed(verdict, earlier))
    }
    patterns = []
    while counts := Counter(trait for own in traits.values() for trait in own):
        commonest, count = counts.most_common(1)[0]
        if count < at_least:
            break
        group = {student: traits.pop(student) for student in list(traits) if commonest in traits[student]}
        shared = Counter(trait for own in group.values() for trait in own).most_common()
        texts = [
            text if some == count else phrase(language, "report.some-of-them", trait=text, count=some)
            for (text, _), some in shared
            if 2 * some > count
        ]
        patterns.append(Pattern(texts, list(group), verdicts[next(iter(group))].work))
    return patterns


def cause_of(verdict: Verdict, earlier: Collection[str]) -> str:
    """The name of what went wrong, if that is something to teach. `earlier` are the questions before it."""
    if verdict.mistake:
        return verdict.mistake
    found = verdict.explanation
    if not found or found.cause in OBSERVATIONS or (echoed(verdict, earlier) and not found.repaired):
        return ""
    return found.cause


def echoed(verdict: Verdict, earlier: Collection[str]) -> str | None:
    """The earlier question whose missing answer is all that stopped this one."""
    found = (dialect.editing.UNDEFINED.search(verdict.message) for dialect in DIALECTS.values())
    undefined = next(filter(None, found), None) if verdict.outcome == "error" else None
    return undefined[1] if undefined and undefined[1] in earlier else None


def _traits(verdict: Verdict, language: str) -> Iterator[tuple[str, str]]:
    """Each in words, with what must also be equal for two answers to share it."""
    if verdict.outcome == "timeout":
        yield phrase(language, "report.out-of-time"), ""
    elif verdict.outcome == "error" and (exception := EXCEPTION.search(verdict.message)):
        yield f"`{re.sub(r'(?<![A-Za-z_])[0-9]+', '…', exception[1])}`", ""
    elif verdict.value is not None:
        yield from ((relation, "") for relation in _relations(verdict, language))
    if code := DIALECTS[kernel_of(verdict.work)].editing.outline(verdict.work):
        yield phrase(language, "report.same-code"), code


def _relations(verdict: Verdict, language: str) -> Iterator[str]:
    try:
        right = np.ravel(np.array(ast.literal_eval(verdict.expected), dtype=float))
        value = np.ravel(np.array(verdict.value, dtype=float))
    except (ValueError, TypeError, SyntaxError):
        right = value = np.empty(0)
    yield phrase(language, "report.same-value", value=f"`{in_full(verdict.value).replace('`', '')[:80]}`")
    if value.size != right.size:
        yield phrase(language, "report.wrong-size")
    if value.size != right.size or not value.size or not np.isfinite(value).all():
        return
    with np.errstate(all="ignore"):
        changes = {
            "square": right**2,
            "square-root": right**0.5,
            "inverse": 1 / right,
            "reverse": right[::-1],
        }
        changes |= {"absolute-value": np.abs(right), "complement": 1 - right}
        gaps = {"times": value / right, "plus": value - right, "minus": right - value}
    for name, changed in changes.items():
        if np.allclose(value, changed, rtol=CLOSE, atol=0):
            yield phrase(language, f"report.{name}")
    for name, gap in gaps.items():
        is_constant = np.isfinite(gap).all() and np.allclose(gap, gap[0], rtol=CLOSE, atol=0)
        if is_constant and (gap[0] > 0 or (name == "times" and gap[0] < 0)):
            yield phrase(language, f"report.{name}", number=in_prose(gap[0], language, ".4g"))
