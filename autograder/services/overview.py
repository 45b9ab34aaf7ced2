"""The whole class's marks, for pages."""

import gc
from contextlib import suppress

from autograder.gradebook.database import transaction
from autograder.gradebook.layout import read_layout
from autograder.gradebook.marks.cache import cached_marks
from autograder.gradebook.marks.reading import Mark
from autograder.model.course import Course
from autograder.model.errors import Problem


def current_marks(course: Course, assignment: str) -> list[Mark]:
    """Never stale. Only the marks that have changed since the last call are worked out again."""
    return cached_marks(course, assignment)


def released_assignments(course: Course) -> list[str]:
    """Those whose questions the gradebook knows, from `release` or from nbgrader's `generate_assignment`."""
    with transaction(course) as db:
        layouts = [read_layout(db, name) for name in course.assignments()]
    return [layout.name for layout in layouts if layout and layout.slots]


def warm_marks(course: Course) -> None:
    """So that a server's first page need not wait. That page is the one to report a problem."""
    with suppress(Problem, OSError):
        for assignment in released_assignments(course):
            current_marks(course, assignment)
    gc.freeze()  # or every full collection would walk the whole class's verdicts, in the middle of some page
