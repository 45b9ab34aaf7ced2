"""Read marks and their history, and set one by hand."""

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import decide
from autograder.gradebook.history import Event, read_history
from autograder.gradebook.marks.by_hand import override_question, override_whole
from autograder.gradebook.marks.reading import Mark as Mark
from autograder.gradebook.marks.reading import read_marks
from autograder.gradebook.teams import find_student_or_team
from autograder.model.course import Course
from autograder.services.following import changes_course


def mark_of(course: Course, assignment: str, student: str) -> Mark:
    (mark,) = read_marks(course, assignment, [student])
    return mark


@changes_course
def override(
    course: Course,
    assignment: str,
    student: str,
    score: float | None,
    reason: str,
    *,
    question: str | None = None,
) -> Mark:
    """One question's score, or else the final mark. A score of None takes an override back."""
    mark = mark_of(course, assignment, student)
    if question:
        override_question(course, assignment, mark, question, score, reason)
    else:
        override_whole(course, assignment, mark, score, reason)
    return mark_of(course, assignment, student)


@changes_course
def excuse(course: Course, assignment: str, student: str, reason: str, *, undo: bool = False) -> Mark:
    course.source(assignment)
    with transaction(course, write=True) as db:
        decide(
            db,
            assignment,
            find_student_or_team(db, assignment, student),
            "excused",
            None if undo else True,
            reason,
        )
    return mark_of(course, assignment, student)


def history(course: Course, assignment: str, student: str | None = None) -> list[Event]:
    course.source(assignment)
    with transaction(course) as db:
        return read_history(db, assignment, student and find_student_or_team(db, assignment, student))
