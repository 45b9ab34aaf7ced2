"""Write the feedback pages of a class, holding back those whose deadline is still open."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from autograder.authoring.assignment import load_assignment
from autograder.explaining.batch import explain_class
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, decide, in_force
from autograder.gradebook.marks.life import Life
from autograder.gradebook.marks.reading import Mark, read_marks
from autograder.gradebook.publications import publishing
from autograder.grading.running import HERE, Running
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.note import reason_of
from autograder.model.variant import record_path
from autograder.release.publish import orders_for, publish_one
from autograder.reports.feedback_page import Extras, feedback_page
from autograder.reports.stamp import Stamp
from autograder.system.files import write_whole
from autograder.system.progress import Progress, no_progress

PAGES_PER_TRANSACTION = 25


@dataclass
class Returned:
    """Student ids, by what became of their page."""

    written: list[str] = field(default_factory=list)
    provisional: list[str] = field(default_factory=list)  # written, but with no final mark yet
    held: list[str] = field(default_factory=list)  # their deadline is open
    not_graded: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)  # an earlier page no longer held
    failed: dict[str, str] = field(default_factory=dict)  # with the cause
    withheld: str = ""  # why the edits that were found are not on the pages
    unsearched: dict[str, str] = field(default_factory=dict)  # written without trying their code, and why

    def fail(self, student: str, error: Exception) -> None:
        self.failed[student] = reason_of(error) if isinstance(error, Problem | OSError) else repr(error)


def write_feedback(
    course: Course,
    assignment: str,
    *,
    only: Collection[str] | None = None,
    solutions: bool = False,
    running: Running = HERE,
    progress: Progress = no_progress,
) -> Returned:
    returned = Returned()
    with course.working_on(assignment), publishing(course, assignment):
        marks = read_marks(course, assignment, None if only is None else list(dict.fromkeys(only)))
        with transaction(course) as db:
            life = Life.read(db, course, assignment)
        if solutions:
            _require_solutions_allowed(course, assignment, life)
        due = []
        for mark in marks:
            id = mark.student.id
            if is_due(mark, life):
                due.append(mark)
                continue
            if mark.status != "not-submitted":
                (returned.held if has_feedback(mark) else returned.not_graded).append(id)
            if (page := page_path(course, id, assignment)).is_file():
                page.unlink()
                returned.removed.append(id)
        if solutions:
            due = update_solutions(course, assignment, due, returned)
        due = with_explanations(course, assignment, due, returned, running, progress)
        discloses = any(mark.discloses for mark in due)
        if not discloses and any(
            v.explanation and v.explanation.disclosure for m in due for v in m.questions.values()
        ):
            returned.withheld = (
                Message("reports.no-edits")
                if life.closed
                else Message("reports.still-open", reason=life.why_open(course))
            )
        write_pages(course, assignment, due, Extras(solutions, discloses), returned)
    return returned


def with_explanations(
    course: Course,
    assignment: str,
    marks: list[Mark],
    returned: Returned,
    running: Running,
    progress: Progress = no_progress,
) -> list[Mark]:
    explained = explain_class(course, assignment, marks, running, progress)
    returned.unsearched |= explained.unsearched
    return (
        read_marks(course, assignment, [mark.student.id for mark in marks]) if explained.students else marks
    )


def page_path(course: Course, student: str, assignment: str) -> Path:
    return course.folder("feedback", student, assignment) / f"{assignment}.html"


def has_feedback(mark: Mark) -> bool:
    return mark.status not in ("not-submitted", "not-graded")


def is_due(mark: Mark, life: Life) -> bool:
    return has_feedback(mark) and not life.is_open_for(mark.student.id)


def is_current(course: Course, assignment: str, mark: Mark, life: Life) -> bool:
    """Whether the student has a page that shows this very mark, and that may still be handed out."""
    stamp = Stamp.read(page_path(course, mark.student.id, assignment))
    return stamp is not None and is_due(mark, life) and stamp.is_true_of(course, assignment, mark, life)


def is_published(course: Course, assignment: str, mark: Mark, life: Life) -> bool:
    """The one rule, in every mode, for what a student's page shows as their mark and what a platform is sent."""
    return life.opens is None and is_current(course, assignment, mark, life)


def write_pages(
    course: Course, assignment: str, marks: list[Mark], extras: Extras, returned: Returned
) -> None:
    for start in range(0, len(marks), PAGES_PER_TRANSACTION):
        _write_some(course, assignment, marks[start : start + PAGES_PER_TRANSACTION], extras, returned)


def update_solutions(course: Course, name: str, marks: list[Mark], returned: Returned) -> list[Mark]:
    """A check may have been fixed since the solutions were written. What students were asked stays as it is."""
    recorded = [mark.student.id for mark in marks if record_path(course, mark.owner, name).exists()]
    try:
        assignment = load_assignment(course.source(name))
        orders = orders_for(course, assignment, recorded, redraw=False) if recorded else []
    except Problem as problem:
        orders = []
        for id in recorded:
            returned.fail(id, problem)
    for order in orders:
        try:
            if order.submitted:
                publish_one(course, assignment, course.secret, order)
        except Exception as error:
            for id in order.recipients:
                returned.fail(id, error)
    return [mark for mark in marks if mark.student.id not in returned.failed]


def _write_some(
    course: Course, assignment: str, marks: list[Mark], extras: Extras, returned: Returned
) -> None:
    """No page is written while the gradebook cannot record it. Drawing comes first, since markers wait for the lock."""
    pages = {}
    for mark in marks:
        try:
            stamp = Stamp.of(course, assignment, mark, extras)
            pages[mark.student.id] = feedback_page(course, assignment, mark, str(stamp), stamp.extras)
        except Exception as error:
            returned.fail(mark.student.id, error)
    with transaction(course, write=True) as db:
        recorded, now = set(in_force(db, assignment, "feedback")), datetime.now(UTC).isoformat()
        solutions_out = False
        for mark in marks:
            if (id := mark.student.id) not in pages:
                continue
            try:
                write_whole(page_path(course, id, assignment), pages[id])
            except Exception as error:
                returned.fail(id, error)
                continue
            returned.written.append(id)
            if mark.status in ("needs-marking", "grader-error"):
                returned.provisional.append(id)
            told = mark.owner if mark.questions else id  # one member's page shows the whole team's answers
            if told not in recorded and (mark.questions or mark.score is not None):
                decide(db, assignment, told, "feedback", now)
                recorded.add(told)
            if extras.solutions and mark.questions:
                solutions_out = True
        if solutions_out and not in_force(db, assignment, "solutions"):
            decide(db, assignment, CLASS, "solutions", now)


def _require_solutions_allowed(course: Course, assignment: str, life: Life) -> None:
    if not course.is_templated(assignment):
        raise Problem(Message("reports.plain-solutions", folder=course.source(assignment)))
    if not life.closed:
        raise Problem(
            Message("reports.solutions-too-early", assignment=assignment, reason=life.why_open(course))
        )
    load_assignment(course.source(assignment))  # so that a fault in it is told once
