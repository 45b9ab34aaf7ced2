"""Which notebook this is: of which assignment, and with whose data."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from autograder.dialects.discovery import DIALECTS
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.ipynb import HEADING_TAG
from autograder.model.kernel import KERNELS
from autograder.model.saved import SavedCell
from autograder.model.submission import Unreadable
from autograder.model.variant import Draw, Variant, read_record

TELLING_NUMBERS = 4  # fewer could be a classmate's by chance


def require_this_assignment(
    saved: list[SavedCell], found: list[int | None], variant: Variant, file: str
) -> None:
    marked = {tag[1] for cell in saved if (tag := HEADING_TAG.search(cell.source))}
    if marked and variant.assignment not in marked:
        raise Unreadable(
            "other",
            Message("grading.other-assignment", file=file, other=min(marked), assignment=variant.assignment),
        )
    if marked or any(variant.cells[index].question for index in found if index is not None):
        return
    asked, bound_names = (
        {cell.question for cell in variant.cells},
        DIALECTS[variant.kernel].syntax.bound_names,
    )
    if all(asked.isdisjoint(bound_names(cell.source)) for cell in saved if cell.kind == "code"):
        raise Unreadable(
            "other",
            Message("grading.no-question", file=file, assignment=variant.assignment),
        )


def require_its_kernel(saved: list[SavedCell], variant: Variant, file: str) -> None:
    """A notebook in a language that its student was never given would lose every point to syntax errors."""
    texts = {cell.source.strip() for cell in saved if cell.kind == "code"}
    starts = {kernel for kernel, dialect in DIALECTS.items() if dialect.writing.SETUP in texts}
    if starts and variant.kernel not in starts:
        raise Problem(Message("r.other-kernel", file=file, kernel=KERNELS[variant.kernel]))


def foreign_data(saved: list[SavedCell], variant: Variant) -> list[dict[str, Any]]:
    """What each cell sets the data to, where that is not what this student was given."""
    found, literals = [], DIALECTS[variant.kernel].syntax.literals
    changed = {cell.source: None for cell in saved if cell.kind == "code"}
    for released in variant.cells:
        changed.pop(released.source, None)
    for draw in variant.draws.values():
        for values in (literals(source, draw.data) for source in changed):
            numbers = sum(repr(value).count(",") + 1 for value in values.values())
            if numbers >= TELLING_NUMBERS and not all(
                value in _spellings(name, draw, variant) for name, value in values.items()
            ):
                found.append(values)
    return [values for at, values in enumerate(found) if values not in found[:at]]


def _spellings(name: str, draw: Draw, variant: Variant) -> list[Any]:
    """What `literals` finds in a cell that gives these data. A table is not recorded as it is written."""
    if not isinstance(draw.data[name], dict):
        return [draw.data[name]]
    literals = DIALECTS[variant.kernel].syntax.literals
    return [literals(cell.source, [name]).get(name) for cell in variant.cells if name in cell.data]


class Classmates:
    """Their records are read only once a notebook holds data that are not its student's."""

    def __init__(self, course: Course, assignment: str):
        self.course, self.assignment = course, assignment

    def owning(self, foreign: list[dict[str, Any]], student: str) -> dict[str, list[str]]:
        """Each classmate who alone was given all the data that one cell sets, with those variables."""
        found: dict[str, list[str]] = {}
        for values in foreign:
            owners = set.intersection(*(self._owners[name, repr(value)] for name, value in values.items()))
            if len(owners) == 1 and student not in owners:
                found.setdefault(owners.pop(), []).extend(values)
        return found

    @cached_property
    def _owners(self) -> defaultdict[tuple[str, str], set[str]]:
        owners = defaultdict(set)
        for student in self.course.students_in("variants", self.assignment):
            try:
                variant = read_record(self.course, student, self.assignment)
            except Problem:
                continue  # reported when that student is graded
            if variant is None:
                continue
            for draw in variant.draws.values():
                for name in draw.data:
                    for value in _spellings(name, draw, variant):
                        owners[name, repr(value)].add(student)
        return owners
