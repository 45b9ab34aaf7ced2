"""Deal the exercises of a pool, so that each goes to about as many students."""

import hmac
import json
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress

from autograder.authoring.assignment import Assignment
from autograder.model.course import TEXTBOOK, Course
from autograder.model.errors import Problem
from autograder.model.limits import Limits
from autograder.model.saved import read_cells
from autograder.model.variant import read_record, record_path

Picks = dict[str, list[str]]  # by owner, the names of their exercises


def deal(
    assignment: Assignment, secret: bytes, owners: Iterable[str], dealt: Iterable[Collection[str]] = ()
) -> Picks:
    """Each in turn gets the exercises that have gone out least, counting those `dealt` before."""

    def lot(*names: str) -> bytes:
        return hmac.digest(secret, json.dumps(["pick", assignment.name, *names]).encode(), "sha256")

    uses = Counter(name for hand in dealt for name in hand)
    picks = {}
    for owner in sorted(owners, key=lot):
        ranks = {name: (uses[name], lot(owner, name)) for name in assignment.totals}
        picks[owner] = sorted(ranks, key=ranks.__getitem__)[: assignment.pick]
        uses.update(picks[owner])
    return picks


def picks_for(
    course: Course, assignment: Assignment, owners: Collection[str], redrawn: Collection[str]
) -> Picks:
    """For the owners who have no record, and those whose notebook is drawn again. The textbook has every exercise."""
    name = assignment.name
    lacking = {id for id in owners if not record_path(course, id, name).exists()}
    due = (lacking | set(redrawn)) - {TEXTBOOK}
    if not (assignment.pick and due):
        return {}
    lost = {id: found for id in lacking & due if (found := _in_notebook(course, assignment, id))}
    dealt: list[Collection[str]] = list(lost.values())
    for id in set(course.students_in("variants", name)) - due:
        with suppress(Problem):  # told when that notebook is written or graded
            if (record := read_record(course, id, name)) and record.picked:
                dealt.append(assignment.draws_in(record).keys())
    return lost | deal(assignment, course.secret, due - lost.keys(), dealt)


def _in_notebook(course: Course, assignment: Assignment, owner: str) -> list[str]:
    """The exercises of a notebook that was released, and whose record is lost."""
    path = course.notebook("release", owner, assignment.name)
    if not path.exists():
        return []
    labels = {label for cell in read_cells(path.read_bytes(), str(path), Limits()) for label in cell.labels}
    return [part.name for part in assignment.parts if not labels.isdisjoint(part.exercise.questions)]
