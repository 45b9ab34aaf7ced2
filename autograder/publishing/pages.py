"""Keep the pages in feedback/ true. Only `riskgrader feedback` adds a page, or puts solutions or edits on one."""

from collections.abc import Callable

from autograder.gradebook.database import transaction
from autograder.gradebook.marks.life import Life
from autograder.gradebook.marks.reading import Mark, read_marks
from autograder.gradebook.students import read_students
from autograder.grading.running import USUAL
from autograder.language.lists import named
from autograder.language.message import Message, message_of
from autograder.model.course import Course
from autograder.platforms.shared.changes import Changes
from autograder.reports.feedback import (
    Returned,
    is_due,
    page_path,
    update_solutions,
    with_explanations,
    write_pages,
)
from autograder.reports.feedback_page import Extras
from autograder.reports.stamp import Stamp

READ_AT_ONCE = 25  # students. On SQLite, a marker's save waits for the transaction that reads them


def follow_pages(
    course: Course, assignment: str, life: Life, tell: Callable[[str], None]
) -> tuple[set[str], list[str]]:
    """Gives who has a true page afterwards, and what could not be done."""
    pages = {id: page_path(course, id, assignment) for id in course.students_in("feedback", assignment)}
    stamps = {id: stamp for id, page in pages.items() if (stamp := Stamp.read(page))}
    marks = _marks_of(course, assignment, set(stamps))
    due = {mark.student.id: mark for mark in marks if is_due(mark, life)}
    stale = [mark for id, mark in due.items() if not stamps[id].is_true_of(course, assignment, mark, life)]

    solved = {id for id, stamp in stamps.items() if stamp.extras.solutions}
    returned = Returned()
    stale = with_explanations(course, assignment, stale, returned, USUAL.get()) if stale else []
    for extras in {stamps[mark.student.id].extras for mark in stale}:
        group = [mark for mark in stale if stamps[mark.student.id].extras == extras]
        still = Extras(extras.solutions and life.closed, extras.edits and group[0].discloses)
        if still.solutions:
            group = update_solutions(course, assignment, group, returned)
        write_pages(course, assignment, group, still, returned)

    changes = Changes(
        sorted(returned.written), [id for id in stamps if id not in due or id in returned.failed]
    )
    failures = []
    for id in changes.withdrawn:
        try:
            pages[id].unlink()
        except OSError as error:
            failures.append(message_of(error))
    if solved and not life.closed:
        tell(
            Message(
                "publishing.solutions-withdrawn",
                assignment=assignment,
                why=life.why_open(course),
                students=named(sorted(solved)),
            )
        )
    if changes:
        again = Message("publishing.once-due", assignment=assignment) if changes.withdrawn else ""
        tell(
            Message(
                "publishing.pages",
                assignment=assignment,
                feedback=course.step("feedback"),
                changes=changes,
                again=again,
            )
        )
    for id, cause in returned.failed.items():
        tell(Message("publishing.page-failed", student=id, cause=cause))
    return set(stamps) - set(changes.withdrawn), failures


def _marks_of(course: Course, assignment: str, students: set[str]) -> list[Mark]:
    """Of those whom the gradebook still knows."""
    with transaction(course) as db:
        known = [id for id in read_students(db, with_leavers=True) if id in students]
    batches = (known[start : start + READ_AT_ONCE] for start in range(0, len(known), READ_AT_ONCE))
    return [mark for batch in batches for mark in read_marks(course, assignment, batch)]
