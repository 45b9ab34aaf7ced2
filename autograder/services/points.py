"""Change what an assignment's questions are worth, and which of them count."""

from collections.abc import Collection, Mapping

import tomlkit

from autograder.authoring.assignment import load_assignment
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import record_change
from autograder.language.message import Message
from autograder.model.course import ASSIGNMENT_FILE, Course
from autograder.model.errors import Problem
from autograder.services.authoring import load_templated
from autograder.services.following import changes_course
from autograder.system.files import write_whole


@changes_course
def set_points(
    course: Course, assignment: str, points: Mapping[str, float], dropped: Collection[str], *, version: str
) -> list[Message]:
    """Gives what changed. All changes at once, since a pool must stay even. `version` is the one that was seen."""
    path = course.source(assignment) / ASSIGNMENT_FILE
    with course.working_on(assignment):
        loaded = load_templated(course, assignment)
        if loaded.digest != version:
            raise Problem(Message("library.changed-meanwhile", assignment=assignment))
        before = {name: q.points for part in loaded.parts for name, q in part.exercise.questions.items()}
        document, changes = tomlkit.parse(path.read_text(encoding="utf-8-sig")), []
        for name, value in points.items():
            if name in before and f"{value:.10g}" != f"{before[name]:.10g}":  # as a form shows them
                document.setdefault("points", tomlkit.table())[name] = (
                    int(value) if value == int(value) else value
                )
                changes.append(
                    Message("library.points", question=name, before=float(before[name]), after=value)
                )
        if toggled := loaded.dropped.symmetric_difference(dropped):
            document["drop"] = sorted(dropped)
            changes += [
                Message("library.dropped" if name in dropped else "library.restored", question=name)
                for name in sorted(toggled)
            ]
        if before.keys() <= set(dropped):
            raise Problem(Message("library.all-dropped"))
        if changes:
            load_assignment(path.parent, draft=(text := tomlkit.dumps(document)))
            with transaction(course, write=True) as db:
                for change in changes:
                    record_change(db, assignment, change)
                write_whole(path, text)
    return changes
