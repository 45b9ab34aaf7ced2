"""Which students a member of staff may see."""

from autograder.gradebook.database import transaction
from autograder.gradebook.students import read_student
from autograder.gradebook.teams import Teams
from autograder.model.course import Course
from autograder.model.person import Person


def may_see(course: Course, person: Person, id: str, assignment: str | None = None) -> bool:
    """False too if there is no such student. A team is seen by whoever looks after one of its members."""
    with transaction(course) as db:
        members = Teams.read(db, assignment).students_of(id) if assignment else [id]
        students = (read_student(db, member) for member in members)
        return any(student and person.looks_after(student) for student in students)
