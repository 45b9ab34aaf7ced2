"""What grading needs from each kind of assignment. `templated/` and `handwritten/` each have a `Grader`."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar, runtime_checkable

from sqlalchemy import Connection

from autograder.model.result import Result
from autograder.model.submission import Submission
from autograder.sandbox.protocol import Failure, Job, Reply

Found = TypeVar("Found")
Graded = tuple[Result, dict[str, str | bytes]]  # and the files of its autograded/ folder


@dataclass(frozen=True)
class Further:
    """More must run before the result is known. These jobs hold right answers, so `values_only` comes back."""

    jobs: list[Job]
    finish: Callable[[list[list[Reply]]], "Graded | Further"]


def in_rounds(
    rounds: Generator[list[Job], list[list[Reply]], Found], finish: Callable[[Found], Graded]
) -> Graded | Further:
    """`rounds` yields jobs and is sent their replies, until it has found what `finish` needs."""

    def advance(replies: Any) -> Graded | Further:
        try:
            return Further(rounds.send(replies), advance)
        except StopIteration as end:
            return finish(end.value)

    return advance(None)


def values_only(replies: list[Reply]) -> list[Reply]:
    """No output, and of an error only its kind."""
    return [
        replace(
            reply,
            outputs=[],
            failure=reply.failure and Failure(reply.failure.kind),
            blocked=reply.blocked and Failure(reply.blocked.kind),
            obstacles=tuple(replace(obstacle, subject="") for obstacle in reply.obstacles),
        )
        for reply in replies
    ]


@dataclass(frozen=True)
class Task:
    job: Job | None
    finish: Callable[[list[Reply]], Graded | Further]
    adopt: Callable[[], None] = lambda: None  # writes whatever else the result implies, if it is to be saved
    memo: Callable[[], bytes] = lambda: b""  # once finished, for `Recalling.recall`

    def carry_out(self, run: Callable[[Job], list[Reply]]) -> Graded:
        """For one submission on its own: each job in turn."""
        outcome = self.finish(run(self.job) if self.job else [])
        while isinstance(outcome, Further):
            outcome = outcome.finish([values_only(run(job)) for job in outcome.jobs])
        return outcome


class Runner(Protocol):
    @property
    def workers(self) -> int: ...

    def submit(self, job: Job) -> Future[list[Reply]]: ...


class Grader(Protocol):
    @property
    def digest(self) -> str:
        """Changes whenever the same work could get another result."""

    @property
    def preload(self) -> Iterable[str]:
        """Modules for the sandbox to import once."""

    @property
    def notices(self) -> list[str]:
        """What staff should know of the assignment itself, each with the next step."""

    def rehearse(self, run: Callable[[Job], Future[list[Reply]]]) -> None:
        """Start whatever must run before any student's result is known."""

    def register(self, db: Connection, submitters: list[str]) -> None:
        """Bring the gradebook's cells, points and students up to date."""

    def start(self, submission: Submission, chosen: str | None) -> Task:
        """Raises Unreadable. `chosen` is the notebook that the instructor picked among several."""


@runtime_checkable
class Recalling(Protocol):
    """A grader that can judge unchanged work again without reading it."""

    @property
    def setting(self) -> str:
        """Its `setting_digest`."""

    def recall(self, student: str, content: bytes) -> Graded | None:
        """From a task's memo of the same work. None if that no longer holds, or does not suffice."""
