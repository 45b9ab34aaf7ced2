"""Keep what `read_marks` gave, and ask it again only for the students whose sources have changed.

The sources are read before the marks, so a change that comes between the two is seen by the next call.
"""

import threading
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from autograder.gradebook.database import transaction
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.marks.late_plugin import late_plugin
from autograder.gradebook.marks.reading import Mark, read_marks
from autograder.gradebook.marks.sources import Sources
from autograder.gradebook.students import MOST_NAMED
from autograder.gradebook.tables import TRIGGERS
from autograder.model.course import Course
from autograder.system.sighting import Sighting

ASSIGNMENTS_KEPT = 64  # each with one mark for each student on its roster


@dataclass(frozen=True, slots=True)
class Kept:
    mark: Mark
    files: Sighting


@dataclass(frozen=True)
class Reading:
    sources: Sources
    shared: tuple[object, ...]
    shared_files: Sighting
    kept: dict[str, Kept]


@dataclass
class Shelf:
    """One assignment's."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    latest: Reading | None = None


def cached_marks(course: Course, assignment: str) -> list[Mark]:
    """Equal to `read_marks(course, assignment)`. Threads share the marks, so never change one in place."""
    shelf = _shelf(course.root, assignment)
    with shelf.lock:
        with transaction(course) as db:
            is_stamped, earlier = db.dialect.name in TRIGGERS, shelf.latest.sources if shelf.latest else None
            sources = Sources.read(db, course, assignment, earlier)
        shelf.latest = _brought_up_to_date(shelf.latest if is_stamped else None, sources)
        return [kept.mark for kept in shelf.latest.kept.values()]


@lru_cache(maxsize=ASSIGNMENTS_KEPT)
def _shelf(root: Path, assignment: str) -> Shelf:
    return Shelf()


def _brought_up_to_date(earlier: Reading | None, sources: Sources) -> Reading:
    shared = sources.shared
    if earlier and earlier.shared == shared and earlier.shared_files.holds():
        shared_files, current = earlier.shared_files, _still_true(earlier, sources)
    else:
        shared_files, current = sources.shared_files(), {}
    if due := {id: sources.own_files(id) for id in sources.roster if id not in current}:
        for mark in read_marks(sources.course, sources.assignment, due if len(due) <= MOST_NAMED else None):
            if mark.student.id in due:
                current[mark.student.id] = Kept(mark, due[mark.student.id])
    return Reading(sources, shared, shared_files, {id: current[id] for id in sources.roster if id in current})


def _still_true(earlier: Reading, sources: Sources) -> dict[str, Kept]:
    course, changed = sources.course, sources.changed_since(earlier.sources)
    if not course.is_templated(sources.assignment) and late_plugin(course):  # it can depend on anything
        changed |= {id for id, kept in earlier.kept.items() if kept.mark.days_late}
    current = {id: kept for id, kept in earlier.kept.items() if id not in changed and kept.files.holds()}
    has_same_terms = sources.late_terms == earlier.sources.late_terms
    if not (has_same_terms and sources.deadlines == earlier.sources.deadlines):
        current = _with_deadlines(current, sources.deadlines, has_same_terms)
    for id, kept in current.items():
        if kept.mark.discloses != sources.discloses:  # it turns with the clock, and nothing depends on it
            current[id] = Kept(replace(kept.mark, discloses=sources.discloses), kept.files)
    return current


def _with_deadlines(current: dict[str, Kept], deadlines: Deadlines, has_same_terms: bool) -> dict[str, Kept]:
    """Work that was on time, and still is, keeps its score. Late work is left out, to be read again."""
    redated = {}
    for id, kept in current.items():
        mark, deadline = kept.mark, deadlines.of(id)
        if has_same_terms and mark.deadline == deadline:
            redated[id] = kept
        elif not (mark.days_late or deadlines.days_late(id, mark.submitted)):
            redated[id] = Kept(replace(mark, deadline=deadline), kept.files)
    return redated
