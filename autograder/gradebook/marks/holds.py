"""The questions that are held for a person, gathered by cause so that each is said once for the class."""

import shlex
from collections.abc import Iterable

from autograder.gradebook.marks.reading import Mark
from autograder.language.message import Message

NAMED = 8  # students, and questions, on one line


def describe_holds(assignment: str, marks: Iterable[Mark]) -> list[str]:
    """A line for each cause, then the next step. Nothing, if no question is held."""
    students: dict[str, list[str]] = {}
    questions: dict[str, list[str]] = {}
    for mark in marks:
        for name, verdict in mark.questions.items():
            if verdict.held and mark.status == verdict.outcome == "grader-error":
                students.setdefault(verdict.held, []).append(mark.owner)
                questions.setdefault(verdict.held, []).append(name)
    if not students:
        return []
    name = shlex.quote(assignment)
    return [
        *(
            Message(
                "holds.held-for",
                students=_some(students[cause]),
                questions=_some(questions[cause]),
                cause=cause,
            )
            for cause in students
        ),
        Message("holds.next-step", assignment=name),
    ]


def _some(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    listed = ", ".join(distinct[:NAMED])
    return (
        Message("holds.and-more", listed=listed, more=len(distinct) - NAMED)
        if len(distinct) > NAMED
        else listed
    )
