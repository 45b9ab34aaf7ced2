"""Export or erase all that the course holds about one student."""

from dataclasses import replace
from typing import IO

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import COURSE, record_change
from autograder.gradebook.students import save_students
from autograder.intake.uploads import take_in
from autograder.keeping.contents import standing_still
from autograder.language.message import Message, message_of
from autograder.model.course import Course
from autograder.privacy import files, rows
from autograder.privacy.export import write_export
from autograder.privacy.mentions import ERASED
from autograder.privacy.subject import Subject
from autograder.services.following import follow
from autograder.services.tasks import Outcome, task
from autograder.system.progress import Stages

MOST_LISTED = 20


def export_student(course: Course, id: str, file: IO[bytes]) -> None:
    write_export(course, Subject.find(course, id), file)
    with transaction(course, write=True) as db:
        record_change(db, COURSE, Message("privacy.exported"), id)


def erase_student(course: Course, id: str) -> list[str]:
    """Their roster row goes last, so what is cut short can be run again. Gives lines that name nobody."""
    subject = Subject.find(course, id)
    files.require_settled(course, subject)
    with transaction(course, write=True) as db:  # they can no longer sign in, and are owed nothing
        save_students(db, [replace(subject.student, enrolled=False)])
    with standing_still(course):
        for assignment in course.assignments():
            take_in(course, assignment)  # their last upload may be their team's
        files.erase_files(course, subject)
    followed = follow(course)
    if followed.failure:
        raise followed.failure
    with standing_still(course):
        files.erase_files(course, subject)  # what the server was still grading
        files.erase_class_files(course, subject)
        with transaction(course, write=True) as db:
            rows.erase_rows(db, subject)
            record_change(db, COURSE, Message("privacy.erased"))
    lines = _finish(course)
    if left := files.still_naming(course, subject):
        lines.append(Message("privacy.left", count=len(left), files=left[:MOST_LISTED]))
    return lines


@task
def erase_personal_data(course: Course, assignment: str, stages: Stages, *, student: str) -> Outcome:
    if student == ERASED:  # from this task's own row too, just before a kill
        return Outcome(_finish(course))
    return Outcome(erase_student(course, student))


def _finish(course: Course) -> list[str]:
    rows.drop_old_copies(course)
    failure = follow(course).failure  # a classmate's feedback may have quoted a comment that named them
    lines: list[str] = [Message("privacy.erased"), Message("privacy.out-of-reach")]
    return [*lines, message_of(failure)] if failure else lines
