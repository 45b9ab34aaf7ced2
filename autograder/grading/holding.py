"""Hold a question for a person when our environment, and not the student, is why it failed."""

from collections.abc import Iterable
from dataclasses import replace

from autograder.language import phrase
from autograder.language.message import Message
from autograder.model.result import Verdict
from autograder.sandbox.protocol import Obstacle


def cause_of(obstacles: Iterable[Obstacle]) -> str:
    """Of the first that stopped something, since the others often follow from it.

    It names no student and no question, so a class shares one line.
    """
    first = min(obstacles, key=lambda obstacle: obstacle.kind == "path")
    return Message(f"holds.{first.kind}", subject=" ".join(first.subject.split()))


def held(verdict: Verdict, cause: str, language: str) -> Verdict:
    return replace(
        verdict,
        outcome="grader-error",
        score=None,
        message=phrase(language, "holding.held"),
        mistake=None,
        mistake_title="",
        follow_through=False,
        held=cause,
    )
