"""List and find the students, and bring the list up to date from a file or by hand."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from autograder.gradebook.database import transaction
from autograder.gradebook.students import find_student, read_students
from autograder.intake.unmatched import Unmatched
from autograder.model.course import Course
from autograder.model.student import Student
from autograder.roster.by_hand import add_one, edit_one
from autograder.roster.changes import RosterChange as RosterChange
from autograder.roster.update import update_roster
from autograder.services.following import Done, change_then_follow
from autograder.spreadsheets.spelling import squashed, words


@dataclass(frozen=True)
class Imported:
    change: RosterChange
    to_release: list[str]  # assignments of which the newcomers have no notebook
    to_rematch: list[str]  # assignments whose unmatched files may now match


def list_students(course: Course, *, with_leavers: bool = False) -> list[Student]:
    with transaction(course) as db:
        return list(read_students(db, with_leavers=with_leavers).values())


def student_with_id(course: Course, id: str) -> Student:
    with transaction(course) as db:
        return find_student(db, id)


def search_students(course: Course, query: str) -> list[Student]:
    """Those whose name, email or ids hold each word, whatever its accents and case. Leavers come last."""
    wanted, found = words(query), []
    for student in list_students(course, with_leavers=True):
        known_as = (student.name, student.email, student.id, *student.keys.values()) if wanted else ()
        text = " ".join(map(squashed, known_as))
        if all(word in text for word in wanted):
            found.append(student)
    return sorted(found, key=in_class_order)


def in_class_order(student: Student) -> tuple[bool, str, str]:
    return not student.enrolled, squashed(student.last_name or student.name), squashed(student.first_name)


def groups_of(students: Iterable[Student]) -> list[str]:
    return sorted({student.group for student in students} - {""})


def preview_roster(course: Course, file: Path, *, sync: bool = False) -> RosterChange:
    return update_roster(course, file, sync=sync, apply=False)


def import_roster(
    course: Course, file: Path, *, sync: bool = False, previewed: str | None = None
) -> Done[Imported]:
    """With `sync`, those absent from the file are no longer enrolled. `previewed` is a preview's digest."""
    return change_then_follow(
        course,
        None,
        lambda: _with_next_steps(course, update_roster(course, file, sync=sync, previewed=previewed)),
    )


def add_student(course: Course, student: Student) -> Done[Imported]:
    return change_then_follow(course, None, lambda: _with_next_steps(course, add_one(course, student)))


def edit_student(course: Course, student: Student) -> Done[Imported]:
    """Unlike an empty cell of a file, an empty field erases."""
    return change_then_follow(course, None, lambda: _with_next_steps(course, edit_one(course, student)))


def _with_next_steps(course: Course, change: RosterChange) -> Imported:
    assignments = course.assignments()
    to_release, to_rematch = [], []
    if change.added:
        to_release = [name for name in assignments if course.students_in("variants", name)]
    if change.added or change.updated:
        to_rematch = [name for name in assignments if Unmatched(course, name).waiting]
    return Imported(change, to_release, to_rematch)
