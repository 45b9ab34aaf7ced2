"""Read what a test cell that ran to its end says of the answer. Where nbgrader fails open, this does not."""

import re
from dataclasses import dataclass
from typing import Any

from autograder.language.message import Message
from autograder.model.kernel import Kernel
from autograder.sandbox.wire import CUT_OUTPUT

# Python prints a warning's place and text, then the line that caused it.
WARNING = re.compile(r"^\S.{0,300}:\d+: \w*Warning: .*\n(?:(?:.*\n){0,20}?  \S.*\n)?", re.MULTILINE)
WRAPPED = re.compile(r"(?:np\.\w+|array|tensor|Decimal)\(\[?'?([^,'\]]+)'?\]?(?:, dtype=[\w.]+)?\)")
FRACTION = re.compile(r"Fraction\((-?\d{1,100}), ([1-9]\d{0,99})\)")
FALSE = ("False", "np.False_")
ROUNDING = 1e-9  # ten times 0.1 is a full point

Outputs = list[dict[str, Any]]


@dataclass(frozen=True)
class Credit:
    score: float | None  # None for a person to decide
    doubt: str = ""  # what that person should know
    complained: bool = False  # on the standard error stream


def credit(outputs: Outputs, source: str, points: float, harmless: str, kernel: Kernel) -> Credit:
    """In R, as under IRkernel, a warning or a message fails the test, and no value is partial credit."""
    if outputs == [CUT_OUTPUT] or (CUT_OUTPUT in outputs and "stderr" in source):
        return Credit(None, Message("handwritten.verdict-lost"))
    if _complaint(outputs, harmless, warnings_count=kernel == "r" or "warn(" in source):
        return Credit(0.0, complained=True)
    results = [output["data"] for output in outputs if output["output_type"] == "execute_result"]
    value = _number(str(results[0].get("text/plain", ""))) if results else None
    if value is None:
        return Credit(points)
    if value > points + ROUNDING:
        return Credit(None, Message("handwritten.credit-too-high", value=value, points=points))
    if not value >= 0:
        return Credit(0.0, Message("handwritten.credit-negative", value=value))
    return Credit(min(value, points))


def _stderr(outputs: Outputs) -> list[str]:
    return [output["text"] for output in outputs if output.get("name") == "stderr" and output != CUT_OUTPUT]


def _complaint(outputs: Outputs, harmless: str, *, warnings_count: bool) -> bool:
    """In nbgrader a test may fail an answer by writing to stderr. A library's warning is no such verdict."""
    for text in _stderr(outputs):
        if not (harmless and re.search(harmless, text)):
            rest = text if warnings_count else WARNING.sub("", text)
            if CUT_OUTPUT in outputs and rest != text:
                rest = rest.rpartition("\n")[0]  # a warning that was cut short
            if rest.strip():
                return True
    return False


def _number(text: str) -> float | None:
    if fraction := FRACTION.fullmatch(text):
        return int(fraction[1]) / int(fraction[2])
    if wrapped := WRAPPED.fullmatch(text):
        text = wrapped[1]
    try:
        return 0.0 if text in FALSE else float(text)
    except ValueError:
        return None
