"""A new practice notebook, whenever a student whose mark is published asks for one."""

from pathlib import Path

from autograder.gradebook.teams import Teams
from autograder.intake.queues import Queue
from autograder.model.course import Course
from autograder.model.ipynb import as_file
from autograder.model.variant import VARIANT, record_path
from autograder.practice.notebook import Practice
from autograder.system.files import write_whole


def fresh_practice_path(course: Course, assignment: str, student: str) -> Path:
    return course.folder("practice", student, assignment) / "fresh.ipynb"


def is_being_drawn(course: Course, assignment: str, student: str) -> bool:
    return student in Queue(course, assignment, "practice").waiting()


def request_fresh_practice(course: Course, assignment: str, student: str) -> None:
    if not is_being_drawn(course, assignment, student):
        fresh_practice_path(course, assignment, student).unlink(missing_ok=True)
        Queue(course, assignment, "practice").add(student)


def write_fresh_practice(
    course: Course, assignment: str, practice: Practice, student: str, request: str
) -> None:
    """In a pool, on the exercises that they were asked."""
    owner = Teams.of(course, assignment).owner_of(student)
    variant = VARIANT.read(record_path(course, owner, assignment))
    exercises = practice.assignment.draws_in(variant) if variant.picked else None
    notebook = practice.notebook(
        f"fresh/{student}/{request}", variant.language, exercises, kernel=variant.kernel
    )
    write_whole(fresh_practice_path(course, assignment, student), as_file(notebook))
