"""Python, as the grader follows it from statement to statement."""

from collections.abc import Collection, Sequence

from autograder.authoring.demands import breach_of
from autograder.dialects.python.dataflow import is_attempt, parts_named, steps_of
from autograder.dialects.python.evidence import body_of, rounded_names
from autograder.sandbox.protocol import Failure

__all__ = [
    "body_of",
    "breach_of",
    "is_attempt",
    "is_unknown_name",
    "is_unparsed",
    "parts_named",
    "rounded_names",
    "slip_warned_of",
    "starting_values",
    "steps_of",
]


def starting_values(sources: Sequence[str], questions: Collection[str]) -> set[str]:
    """Nothing is built on `...`."""
    return set()


def is_unparsed(failure: Failure) -> bool:
    return failure.name in ("SyntaxError", "IndentationError", "TabError")


def is_unknown_name(failure: Failure) -> bool:
    return failure.name == "NameError"


def slip_warned_of(printed: str) -> str | None:
    """Where R warns, NumPy raises."""
    return None
