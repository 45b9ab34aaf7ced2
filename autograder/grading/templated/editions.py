"""Which edition of their notebook a student handed in. Its data say so, or else the tag in its heading."""

from autograder.dialects.discovery import DIALECTS
from autograder.language.message import Message
from autograder.model.course import TRY_FILE, Course
from autograder.model.errors import Problem
from autograder.model.ipynb import HEADING_TAG
from autograder.model.saved import SavedCell
from autograder.model.variant import Variant, latest_edition, read_record, record_path


def edition_handed_in(course: Course, current: Variant, saved: list[SavedCell]) -> Variant:
    """Raises Problem where that may be one whose record is lost, since its data are then unknown."""
    student, assignment = current.student, current.assignment
    numbers = range(1, latest_edition(course, current) + 1)
    if len(numbers) == 1:
        return current
    records = {
        n: current if n == current.edition else read_record(course, student, assignment, n) for n in numbers
    }
    known = [record for record in records.values() if record]
    marked = _marked_edition(saved, assignment)
    shared = {record.edition: _data_shared(saved, record) for record in known}
    lost = [number for number, record in records.items() if record is None]
    has_all_data = any(shared[record.edition] == len(_shown_data(record)) > 0 for record in known)
    if marked in lost or (lost and marked is None and not has_all_data):
        number = marked or lost[0]
        raise Problem(
            Message(
                "grading.edition-missing" if marked else "grading.edition-maybe-missing",
                file=record_path(course, student, assignment, number),
            )
        )
    texts = {cell.source for cell in saved}

    def likeness(record: Variant) -> tuple[int, bool, int, int]:
        same_cells = sum(cell.source in texts for cell in record.cells)
        return shared[record.edition], record.edition == marked, same_cells, record.edition

    return max(known, key=likeness)


def differs_from_latest(course: Course, handed_in: Variant, current: Variant) -> bool:
    """In its data or its questions. A new wording is no concern of staff's, nor the edition that follows a try."""
    number = latest_edition(course, current)
    tries = course.folder("attempts", current.student, current.assignment).glob(f"*/{TRY_FILE}")
    if number == handed_in.edition or any(tries):
        return False
    latest = (
        current
        if number == current.edition
        else read_record(course, current.student, current.assignment, number)
    )
    return latest is None or _substance(latest) != _substance(handed_in)


def _substance(variant: Variant) -> tuple[object, ...]:
    return _shown_data(variant), {cell.question for cell in variant.cells}


def _marked_edition(saved: list[SavedCell], assignment: str) -> int | None:
    tags = (HEADING_TAG.search(cell.source) for cell in saved)
    return next((int(tag[2]) for tag in tags if tag and tag[1] == assignment), None)


def _shown_data(variant: Variant) -> set[tuple[str, str]]:
    cells, literals = (cell for cell in variant.cells if cell.data), DIALECTS[variant.kernel].syntax.literals
    return {(name, repr(value)) for cell in cells for name, value in literals(cell.source, cell.data).items()}


def _data_shared(saved: list[SavedCell], variant: Variant) -> int:
    given, literals = _shown_data(variant), DIALECTS[variant.kernel].syntax.literals
    names = {name for name, _ in given}
    cells = (cell for cell in saved if cell.kind == "code")
    return len(
        given & {(name, repr(value)) for c in cells for name, value in literals(c.source, names).items()}
    )
