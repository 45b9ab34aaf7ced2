"""What stock `nbgrader release_assignment` and `release_feedback` do in a riskgrader course."""

from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, decide, in_force
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.marks.life import Life, require_unsealed
from autograder.gradebook.students import read_students
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.platforms.exchange.course_id import pin_course_id
from autograder.platforms.exchange.folders import hand_out
from autograder.platforms.exchange.follow import has_stock_page
from autograder.services.following import changes_course

Among = Callable[[Iterable[str]], list[str]]  # keeps the students whom the command names


@changes_course
def release_notebooks(
    course: Course, assignment: str, among: Among, release_as_stock: Callable[[], None]
) -> list[str]:
    """Gives notes."""
    with transaction(course) as db:
        Deadlines.read(db, assignment).require_opened()
        require_unsealed(Life.read(db, course, assignment))
    # This also refuses a student's id, whose folder of release/ stock nbgrader would publish.
    if not course.is_templated(assignment):
        release_as_stock()
        pin_course_id(course.root, course.course_id)
        return []
    with transaction(course) as db:
        students = among(read_students(db))
    return hand_out(course, assignment, students, feedback=False)


@changes_course
def release_feedback(
    course: Course, assignment: str, among: Among, release_stock_page: Callable[[str], None]
) -> list[str]:
    """Nobody gets a page before their deadline, whichever program wrote it. Gives notes."""
    step = "submitted" if course.is_templated(assignment) else "feedback"
    with transaction(course) as db:
        roster, life = read_students(db), Life.read(db, course, assignment)
    notes: list[str] = []
    with_our_page = []
    owners = filter(life.teams.is_owner, course.students_in(step, assignment))
    for student in among(id for owner in owners for id in life.teams.students_of(owner)):
        if not has_stock_page(course, student, assignment):
            if student in roster:
                with_our_page.append(student)
        elif life.is_open_for(student if student in roster else CLASS):
            notes.append(Message("services.held-back", student=student))
        else:
            release_stock_page(student)
            _record_feedback(course, assignment, student)
    if with_our_page:
        notes += hand_out(course, assignment, with_our_page, feedback=True)
    return notes


def _record_feedback(course: Course, assignment: str, student: str) -> None:
    with transaction(course, write=True) as db:
        if student not in in_force(db, assignment, "feedback"):
            decide(db, assignment, student, "feedback", datetime.now(UTC).isoformat())
