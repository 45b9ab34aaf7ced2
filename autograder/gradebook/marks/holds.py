"""The questions that are held for a person, gathered by cause so that each is said once for the class."""

import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.gradebook.marks.reading import Mark
from autograder.language.message import Message

NAMED = 8  # students, and questions, on one line


@dataclass(frozen=True)
class Hold:
    cause: str
    students: list[str]
    questions: list[str]

    @property
    def line(self) -> str:
        return Message(
            "holds.held-for", students=_some(self.students), questions=_some(self.questions), cause=self.cause
        )


def holds_by_cause(marks: Iterable[Mark]) -> list[Hold]:
    students: dict[str, dict[str, None]] = {}
    questions: dict[str, dict[str, None]] = {}
    for mark in marks:
        for name, verdict in mark.questions.items():
            if verdict.held and mark.status == verdict.outcome == "grader-error":
                students.setdefault(verdict.held, {})[mark.owner] = None
                questions.setdefault(verdict.held, {})[name] = None
    return [Hold(cause, list(students[cause]), list(questions[cause])) for cause in students]


def describe_holds(assignment: str, marks: Iterable[Mark]) -> list[str]:
    """A line for each cause, then the next step. Nothing, if no question is held."""
    lines = [hold.line for hold in holds_by_cause(marks)]
    return [*lines, Message("holds.next-step", assignment=shlex.quote(assignment))] if lines else []


def _some(names: list[str]) -> str:
    listed = ", ".join(names[:NAMED])
    return Message("holds.and-more", listed=listed, more=len(names) - NAMED) if names[NAMED:] else listed
