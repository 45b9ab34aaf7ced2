"""Change what an assignment's questions are worth, and which of them count."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypedDict

import tomlkit

from autograder.authoring.assignment import load_assignment
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import record_change
from autograder.language.message import Message
from autograder.model.course import ASSIGNMENT_FILE, Course
from autograder.model.errors import Problem
from autograder.services.authoring import load_templated
from autograder.services.following import changes_course
from autograder.services.staging import staging
from autograder.system.files import write_whole


class Points(TypedDict):
    """As a form gives them, all at once, since a pool must stay even."""

    points: dict[str, float]
    dropped: list[str]
    version: str  # of the assignment, as it was seen


@dataclass(frozen=True)
class Draft:
    text: str  # of assignment.toml
    changes: list[Message]


@changes_course
def set_points(course: Course, assignment: str, wanted: Points) -> list[Message]:
    """Gives what changed."""
    with course.working_on(assignment):
        draft = draft_points(course, assignment, wanted)
        if draft.changes:
            with transaction(course, write=True) as db:
                for change in draft.changes:
                    record_change(db, assignment, change)
                write_whole(course.source(assignment) / ASSIGNMENT_FILE, draft.text)
    return draft.changes


@contextmanager
def trying_points(course: Course, assignment: str, wanted: Points) -> Iterator[Course]:
    """The course as it would be. Uploads meanwhile are graded by the points in force."""
    with staging(course) as staged:
        write_whole(
            staged.source(assignment) / ASSIGNMENT_FILE, draft_points(staged, assignment, wanted).text
        )
        yield staged


def draft_points(course: Course, assignment: str, wanted: Points) -> Draft:
    path, dropped = course.source(assignment) / ASSIGNMENT_FILE, wanted["dropped"]
    loaded = load_templated(course, assignment)
    if loaded.digest != wanted["version"]:
        raise Problem(Message("library.changed-meanwhile", assignment=assignment))
    before = {name: q.points for part in loaded.parts for name, q in part.exercise.questions.items()}
    document, changes = tomlkit.parse(path.read_text(encoding="utf-8-sig")), []
    for name, value in wanted["points"].items():
        if name in before and f"{value:.10g}" != f"{before[name]:.10g}":  # as a form shows them
            document.setdefault("points", tomlkit.table())[name] = (
                int(value) if value == int(value) else value
            )
            changes.append(Message("library.points", question=name, before=float(before[name]), after=value))
    if toggled := loaded.dropped.symmetric_difference(dropped):
        document["drop"] = sorted(dropped)
        changes += [
            Message("library.dropped" if name in dropped else "library.restored", question=name)
            for name in sorted(toggled)
        ]
    if before.keys() <= set(dropped):
        raise Problem(Message("library.all-dropped"))
    draft = Draft(tomlkit.dumps(document), changes)
    if changes:
        load_assignment(path.parent, draft=draft.text)
    return draft
