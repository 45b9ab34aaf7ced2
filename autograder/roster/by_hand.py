"""Add or edit one student, under the rules that a file's rows obey."""

from dataclasses import replace

from autograder.gradebook.accounts import next_generation
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import COURSE, record_change
from autograder.gradebook.students import find_student, read_students
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.person import Person
from autograder.model.student import Student
from autograder.roster.changes import RosterChange, save_change
from autograder.roster.update import new_id
from autograder.spreadsheets.listing import Listed
from autograder.spreadsheets.spelling import loose_id


def add_one(course: Course, student: Student) -> RosterChange:
    with transaction(course, write=True) as db:
        roster = read_students(db, with_leavers=True)
        for other in roster.values():
            if loose_id(student.id) in map(loose_id, (other.id, other.keys.get("number", other.id))):
                raise Problem(Message("people.id-taken", id=student.id, name=other.name))
        try:
            student = replace(student, id=new_id(Listed(0, id=student.id), {}))
        except ValueError as fault:
            raise Problem(Message("people.not-added", fault=fault)) from None
        _require_own_email(student, roster)
        save_change(db, change := RosterChange(roster, added=[student]))
    return change


def edit_one(course: Course, student: Student) -> RosterChange:
    with transaction(course, write=True) as db:
        before, roster = find_student(db, student.id), read_students(db, with_leavers=True)
        student = replace(student, keys=before.keys)
        if student.email != before.email:
            _require_own_email(student, roster)
        save_change(db, change := RosterChange(roster, updated=[] if student == before else [student]))
        if before.email and student.email.casefold() != before.email.casefold():
            # Their link may have been mailed to someone else.
            next_generation(db, Person("student", student.id).subject)
            record_change(db, COURSE, Message("accounts.revoked", name=student.name))
    return change


def _require_own_email(student: Student, roster: dict[str, Student]) -> None:
    """Students who shared an address would be mailed each other's links."""
    for other in roster.values():
        if student.email and other.id != student.id and other.email.casefold() == student.email.casefold():
            raise Problem(Message("people.email-taken", email=student.email, name=other.name))
