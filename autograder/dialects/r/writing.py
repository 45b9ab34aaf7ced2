"""The R that goes into a notebook. It needs base R alone."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.authoring.entries import Entries
from autograder.authoring.kind import Expected
from autograder.authoring.kinds.formula import Formula, formula_in_r
from autograder.authoring.tables.record import is_pandas, is_table
from autograder.dialects.interface import FORM_CHECK
from autograder.dialects.r.embed import installer
from autograder.dialects.r.literals import literal, symbol, table_lines, vector
from autograder.dialects.r.rules import as_r_form, as_r_question

__all__ = ["SETUP", "answer", "assignment", "fingerprint", "form_check", "literal", "practice_check", "stub"]

SETUP = "options(repr.plot.width = 6, repr.plot.height = 4.5)"
WIDTH = 88
# What ends at a comma, but not at one inside a string or a quoted name.
UP_TO_A_COMMA = re.compile(r"""(?:`(?:[^`\\]|\\.)*`|"(?:[^"\\]|\\.)*"|[^,`"])+,?""")
MISSING = 0.3719  # stands for NA in a fingerprint, here and in notebook/form.R
SHOWN_ENTRIES = 30


def assignment(name: str, value: Any) -> str:
    first, *others = table_lines(value) if is_table(value) else [literal(value)]
    return "\n".join(map(_wrapped, [f"{symbol(name)} <- {first}", *others]))


def _wrapped(line: str) -> str:
    first, *others = UP_TO_A_COMMA.findall(line)
    lines, margin = [first], " " * (len(line) - len(line.lstrip()) + 2)
    for piece in others:
        if len(lines[-1]) + len(piece) <= WIDTH:
            lines[-1] += piece
        else:
            lines.append(margin + piece.lstrip())
    return "\n".join(lines)


def stub(name: str, arguments: Sequence[str] | None) -> str:
    if arguments is None:
        return f"{symbol(name)} <- NULL"
    return f"{symbol(name)} <- function({', '.join(map(symbol, arguments))}) {{\n  NULL\n}}"


def answer(name: str, expected: Expected) -> str:
    kind = expected.form["kind"]
    if issubclass(kind, Formula):
        return f"{symbol(name)} <- quote({formula_in_r(expected.value)})"
    if not (issubclass(kind, Entries) or isinstance(expected.value, str)):
        return ""
    value = np.asarray(expected.value)
    if value.size > SHOWN_ENTRIES:
        return f"{symbol(name)} <- {vector(_shortened(value.ravel()[:SHOWN_ENTRIES]))[:-1]}, ...)"
    shown = np.array(_shortened(value.ravel()), dtype=object).reshape(value.shape)
    code = vector(shown, expected.labels) if expected.labels and value.ndim == 1 else literal(shown)
    return f"{symbol(name)} <- {code}"


def _shortened(entries: np.ndarray) -> list[Any]:
    """To six decimals or six digits, whichever shows more."""
    if entries.dtype.kind != "f":
        return list(entries.tolist())
    near = (round(entry, 6) if abs(entry) >= 0.1 else float(f"{entry:.6g}") for entry in entries.tolist())
    return [int(entry) if entry.is_integer() and abs(entry) < 1e12 else entry for entry in near]


def fingerprint(value: Any) -> Any:
    """A weighted sum, which base R can work out too. A table has one for each column of numbers or text."""
    if hasattr(value, "columns"):
        sums = {str(name): fingerprint(column) for name, column in value.items()}
        return {name: total for name, total in sums.items() if total is not None}
    if is_pandas(value):
        if value.dtype.kind in "mM" or value.dtype.name.startswith(("category", "period", "interval")):
            return None
        entries = value.astype(object).where(value.notna(), None).tolist()
    else:
        entries = np.ravel(value).tolist()
    if len({isinstance(entry, str) for entry in entries if entry is not None}) > 1:
        return None
    return math.fsum(_weight(entry) * math.sqrt(place) for place, entry in enumerate(entries, 1))


def _weight(entry: Any) -> float:
    if isinstance(entry, str):
        return sum(map(ord, entry))
    return MISSING if entry is None or not math.isfinite(entry) else math.asinh(entry)


def form_check(title: str, sheet: dict[str, Any], words: dict[str, str]) -> str:
    questions = {
        name: known | {"forms": tuple(map(as_r_form, known["forms"]))}
        for name, known in sheet["questions"].items()
    }
    kept = {"order": sheet["order"], "questions": questions, "data": sheet["data"]}
    return installer(title, FORM_CHECK, "form_checker", kept, words)


def practice_check(title: str, questions: dict[str, Any], words: dict[str, str]) -> str:
    known = {name: as_r_question(question) for name, question in questions.items()}
    return installer(title, "check", "practice_checker", known, words)
