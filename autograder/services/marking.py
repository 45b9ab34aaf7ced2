"""Let a person mark written answers."""

from collections.abc import Callable
from dataclasses import dataclass

from markupsafe import Markup

from autograder.authoring.assignment import load_assignment
from autograder.gradebook.database import transaction
from autograder.gradebook.layout import read_layout
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.variant import read_record
from autograder.reports.markup import to_html
from autograder.services.following import Done, change_then_follow

GUIDE_TITLES = {"rubric": "Rubric", "worked": "Model answer"}


@dataclass(frozen=True)
class Guide:
    title: str
    body: Markup


def mark_in_session(
    course: Course, assignment: str | None, session: Callable[[list[str]], None]
) -> Done[None]:
    """`session` runs a marking tool until it is stopped. It is given the assignment's notebooks."""
    return change_then_follow(course, assignment, lambda: session(_notebooks_to_mark(course, assignment)))


def marking_guides(course: Course, name: str, student: str) -> dict[str, list[Guide]]:
    """For each written question, its rubric and model answer, with this student's numbers."""
    assignment = load_assignment(course.source(name))
    if (variant := read_record(course, student, name)) is None:
        raise Problem(Message("services.no-variant", student=student, name=name))
    keys = assignment.keys_for(variant)
    return {
        question.name: [
            Guide(title, to_html(note.body.render(keys[part.name], answers=True), trusted=True))
            for kind, title in GUIDE_TITLES.items()
            for note in part.templates[variant.language].questions[question.name].notes_of(kind)
        ]
        for part, question in assignment.questions
        if question.kind == "written" and part.name in keys
    }


def _notebooks_to_mark(course: Course, assignment: str | None) -> list[str]:
    """Opening the gradebook also creates it, which nbgrader cannot do outside an activated venv."""
    with transaction(course) as db:
        if assignment is None:
            return []
        layout = read_layout(db, course.source(assignment).name)
    if not (layout and course.students_in("autograded", assignment)):
        raise Problem(Message("services.nothing-to-mark", assignment=assignment))
    return list(layout.notebooks)
