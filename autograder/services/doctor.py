"""Try each protection against student code on this machine."""

from autograder import sandbox
from autograder.gradebook.database import transaction
from autograder.gradebook.students import read_students
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.sandbox.host.doctor import Protection, try_protections


def check_protections(course: Course | None) -> list[Protection]:
    """Given a course, this also tries to read its private files."""
    if reason := sandbox.why_unconfinable():
        raise Problem(reason)
    no_r = sandbox.why_no_r()
    found = try_protections(course.private_paths if course else [], in_r=no_r is None)
    if no_r and course and _uses_r(course):
        found.append(Protection("R is installed", False, no_r))
    return found


def _uses_r(course: Course) -> bool:
    with transaction(course) as db:
        kernels = {student.kernel for student in read_students(db).values()}
    return "r" in {course.settings.kernel, *kernels}
