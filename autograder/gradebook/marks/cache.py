"""Keep what `read_marks` gave, and ask it again only for the students whose sources have changed.

The sources are read before the marks, so a change that comes between the two is seen by the next call.
"""

import threading
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from autograder.gradebook.database import transaction
from autograder.gradebook.marks.late_plugin import late_plugin
from autograder.gradebook.marks.reading import Mark, read_marks
from autograder.gradebook.marks.sources import Sources
from autograder.gradebook.tables import TRIGGERS
from autograder.model.course import Course
from autograder.system.sighting import Sighting

ASSIGNMENTS_KEPT = 64  # each with one mark for each student on its roster
MOST_NAMED = 500  # students in one query; past that, the whole class is read


@dataclass(frozen=True, slots=True)
class Kept:
    mark: Mark
    own: tuple[object, ...]
    files: Sighting


@dataclass
class Shelf:
    """One assignment's marks."""

    lock: threading.Lock = field(default_factory=threading.Lock)
    shared: tuple[object, ...] = ()
    files: Sighting = field(default_factory=lambda: Sighting({}, settled=False))
    kept: dict[str, Kept] = field(default_factory=dict)


def cached_marks(course: Course, assignment: str) -> list[Mark]:
    """Equal to `read_marks(course, assignment)`. Threads share the marks, so never change one in place."""
    shelf = _shelf(course.root, assignment)
    with shelf.lock:
        with transaction(course) as db:
            sources = Sources.read(db, course, assignment) if db.dialect.name in TRIGGERS else None
        if sources is None:  # nothing stamps this database's rows
            return read_marks(course, assignment)
        if shelf.shared != (shared := sources.shared) or not shelf.files.holds():
            shelf.shared, shelf.files, shelf.kept = shared, sources.shared_files(), {}
        shelf.kept = _brought_up_to_date(shelf.kept, sources)
        return [kept.mark for kept in shelf.kept.values()]


@lru_cache(maxsize=ASSIGNMENTS_KEPT)
def _shelf(root: Path, assignment: str) -> Shelf:
    return Shelf()


def _brought_up_to_date(earlier: dict[str, Kept], sources: Sources) -> dict[str, Kept]:
    course, assignment = sources.course, sources.assignment
    # The course's own plugin can depend on anything, so a penalty that it may have set is never kept.
    has_plugin = not course.is_templated(assignment) and late_plugin(course) is not None
    current, changed = {}, {}
    for id in sources.roster:
        own, kept = sources.own(id), earlier.get(id)
        if kept and kept.own == own and kept.files.holds() and not (has_plugin and kept.mark.days_late):
            current[id] = kept
        else:
            changed[id] = own, sources.own_files(id)
    if changed:
        for mark in read_marks(course, assignment, changed if len(changed) <= MOST_NAMED else None):
            if mark.student.id in changed:
                current[mark.student.id] = Kept(mark, *changed[mark.student.id])
    return {id: current[id] for id in sources.roster if id in current}
