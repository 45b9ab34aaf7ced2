"""What both kinds of assignment share when an upload is read back."""

from collections.abc import Callable
from dataclasses import dataclass

from autograder.language import phrase
from autograder.language.code_span import code_span
from autograder.model.readback import Readback
from autograder.sandbox.protocol import Failure, Job, Reply

MOST_FAILURES = 10
LONGEST_ERROR = 300  # characters


@dataclass(frozen=True)
class Reading:
    job: Job | None
    finish: Callable[[list[Reply]], Readback]


def failure_in_words(failure: Failure, language: str) -> str:
    error = f"{failure.name}: {failure.message}"[:LONGEST_ERROR]
    return phrase(language, f"marking.{failure.kind}", error=code_span(error))


def line_of(source: str, number: int | None) -> str:
    lines = source.split("\n")
    return lines[number - 1].strip()[:LONGEST_ERROR] if number and 0 < number <= len(lines) else ""
