"""The whole class's marks, for pages."""

from autograder.gradebook.marks.reading import Mark, read_marks
from autograder.model.course import Course


def current_marks(course: Course, assignment: str) -> list[Mark]:
    return read_marks(course, assignment)
