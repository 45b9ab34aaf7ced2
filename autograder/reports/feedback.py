"""Write the feedback pages of a class, holding back those whose deadline is still open."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from autograder.authoring.assignment import load_assignment
from autograder.course import Course
from autograder.errors import Problem
from autograder.files import write_whole
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, decide, in_force
from autograder.language.dates import in_words
from autograder.marks.deadlines import Deadlines
from autograder.marks.reading import Mark, read_marks
from autograder.release.publish import orders_for, publish_one
from autograder.release.record import record_path
from autograder.reports.feedback_page import feedback_page, practice_path

FORMAT = 1
PAGES_PER_TRANSACTION = 100
WITH_SOLUTIONS = ", with solutions"
HEAD_BYTES = 1000  # the stamp is within these


@dataclass
class Returned:
    """Student ids, by what became of their page."""

    written: list[str] = field(default_factory=list)
    provisional: list[str] = field(default_factory=list)  # written, but with no final mark yet
    held: list[str] = field(default_factory=list)  # their deadline is open
    not_graded: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)  # an earlier page no longer held
    failed: dict[str, str] = field(default_factory=dict)  # with the cause

    def fail(self, student: str, error: Exception) -> None:
        self.failed[student] = str(error) if isinstance(error, Problem | OSError) else repr(error)


def write_feedback(
    course: Course, assignment: str, *, only: Collection[str] | None = None, solutions: bool = False
) -> Returned:
    returned = Returned()
    with course.working_on(assignment):
        marks = read_marks(course, assignment, None if only is None else list(dict.fromkeys(only)))
        with transaction(course) as db:
            deadlines = Deadlines.read(db, assignment)
        due = []
        for mark in marks:
            id = mark.student.id
            if has_feedback(mark) and not deadlines.is_open(id):
                due.append(mark)
                continue
            if mark.status != "not-submitted":
                (returned.held if has_feedback(mark) else returned.not_graded).append(id)
            if (page := page_path(course, id, assignment)).is_file():
                page.unlink()
                returned.removed.append(id)
        if solutions:
            _require_solutions_allowed(course, assignment, deadlines)
            due = _with_current_solutions(course, assignment, due, returned)
        for start in range(0, len(due), PAGES_PER_TRANSACTION):
            _write_pages(course, assignment, due[start : start + PAGES_PER_TRANSACTION], solutions, returned)
    return returned


def page_path(course: Course, student: str, assignment: str) -> Path:
    return course.folder("feedback", student, assignment) / f"{assignment}.html"


def has_feedback(mark: Mark) -> bool:
    return mark.status not in ("not-submitted", "not-graded")


def is_current(course: Course, assignment: str, mark: Mark) -> bool:
    """Whether the student has a page that shows this very mark, and that may still be handed out."""
    try:
        with page_path(course, mark.student.id, assignment).open("rb") as page:
            head = page.read(HEAD_BYTES).decode(errors="replace")
    except OSError:
        return False
    stamp = _stamp(course, assignment, mark)
    if stamp + WITH_SOLUTIONS not in head:
        return stamp in head
    with transaction(course) as db:
        return not _last_open(Deadlines.read(db, assignment))


def _write_pages(
    course: Course, assignment: str, marks: list[Mark], solutions: bool, returned: Returned
) -> None:
    """Inside a transaction, so that no page is written while the gradebook cannot record it."""
    with transaction(course, write=True) as db:
        recorded = in_force(db, assignment, "feedback")
        for mark in marks:
            id = mark.student.id
            try:
                stamp = _stamp(course, assignment, mark) + WITH_SOLUTIONS * solutions
                page = feedback_page(course, assignment, mark, stamp, solutions)
                write_whole(page_path(course, id, assignment), page)
            except Exception as error:
                returned.fail(id, error)
                continue
            returned.written.append(id)
            if mark.status in ("needs-marking", "grader-error"):
                returned.provisional.append(id)
            if id not in recorded and (mark.questions or mark.score is not None):
                decide(db, assignment, id, "feedback", datetime.now(UTC).isoformat())


def _with_current_solutions(course: Course, name: str, marks: list[Mark], returned: Returned) -> list[Mark]:
    """A check may have been fixed since the solutions were written. What students were asked stays as it is."""
    assignment = load_assignment(course.source(name))
    recorded = {mark.student.id for mark in marks if record_path(course, mark.student.id, name).exists()}
    for order in orders_for(course, assignment, None, redraw=False):
        try:
            if order.submitted and order.student in recorded:
                publish_one(course, assignment, course.secret, order)
        except Exception as error:
            returned.fail(order.student, error)
    return [mark for mark in marks if mark.student.id not in returned.failed]


def _stamp(course: Course, assignment: str, mark: Mark) -> str:
    """Changes with what the page tells the student."""
    verdicts = [
        (name, v.score, v.max_score, v.message, v.work, v.comment) for name, v in mark.questions.items()
    ]
    practice = practice_path(course, mark.student.id, assignment)
    attached = practice.exists() and hashlib.sha256(practice.read_bytes()).hexdigest()
    total = (mark.status, mark.score, mark.days_late, mark.penalty, bool(mark.decision))
    shown = (mark.student.name, total, verdicts, attached)
    return f"format {FORMAT}, mark {hashlib.sha256(ascii(shown).encode()).hexdigest()[:24]}"


def _last_open(deadlines: Deadlines) -> tuple[datetime, str] | None:
    """The last deadline still to come, and whose it is."""
    ids = (CLASS, *deadlines.extensions)
    return max(((end, id) for id in ids if deadlines.is_open(id) and (end := deadlines.of(id))), default=None)


def _require_solutions_allowed(course: Course, assignment: str, deadlines: Deadlines) -> None:
    if not course.is_templated(assignment):
        raise Problem(
            f"{course.source(assignment)} is a plain nbgrader assignment, whose solutions sit beside its hidden "
            "tests. Run this without --solutions."
        )
    if last := _last_open(deadlines):
        moment, id = last
        raise Problem(
            f"No solution is handed out while a deadline is open, and {id or 'the class'} has until "
            f"{in_words(moment.astimezone(course.settings.timezone), 'en')}. Wait, or leave out --solutions."
        )
