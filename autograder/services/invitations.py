"""Students' sign-in links: one, or the class's for a mail merge."""

from urllib.parse import urlsplit

from autograder.gradebook.accounts import access_key, generations
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, COURSE, decide, has_decision
from autograder.gradebook.students import find_student, read_students
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.person import Person
from autograder.model.student import Student
from autograder.services.accounts import find_person, link_to_session, revoke, sign_in_link
from autograder.services.wrong_call import WrongCall
from autograder.spreadsheets.sheets import as_csv, titles

COLUMNS = ("id", "first_name", "last_name", "email", "language", "group", "link")


def invitation(course: Course, student: str, address: str) -> str:
    link = sign_in_link(course, _person(course, student), _checked(address))
    _note_invited(course)
    return link


def mail_merge(course: Course, address: str, language: str = "en") -> str:
    """As CSV. Whoever holds it can sign in as any student."""
    _checked(address)
    with transaction(course) as db:
        roster, revoked = read_students(db), generations(db)
    if not roster:
        raise Problem(Message("invitations.empty-roster"))
    rows = []
    for student in roster.values():
        subject = Person("student", student.id).subject
        link = link_to_session(course, f"{revoked.get(access_key(subject), 0)}:{subject}", address)
        theirs = student.language or course.settings.language
        rows.append(
            (student.id, student.first_name, student.last_name, student.email, theirs, student.group, link)
        )
    _note_invited(course)
    return as_csv([titles(COLUMNS, language), *rows], language)


def revoke_invitation(course: Course, student: str) -> None:
    revoke(course, _person(course, student))


def identify(course: Course, typed: str) -> Student:
    """The one student on the roster who has this id, email or name."""
    with transaction(course) as db:
        roster = read_students(db)
    wanted = " ".join(typed.split())
    if wanted in roster:
        return roster[wanted]
    found = [
        student
        for student in roster.values()
        if wanted and wanted.casefold() in map(str.casefold, (student.id, student.email, student.name))
    ]
    if len(found) != 1:
        raise Problem(Message("invitations.several" if found else "invitations.nobody", typed=wanted))
    return found[0]


def _note_invited(course: Course) -> None:
    """Links are not stored, and the week's page needs to know that students have a way in."""
    with transaction(course, write=True) as db:
        if not has_decision(db, COURSE, "invited"):
            decide(db, COURSE, CLASS, "invited", True)


def _person(course: Course, student: str) -> Person:
    with transaction(course) as db:
        id = find_student(db, student).id
    if (person := find_person(course, Person("student", id).subject)) is None:
        raise Problem(Message("invitations.has-left", student=id))
    return person


def _checked(address: str) -> str:
    try:
        parts = urlsplit(address)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.query or parts.fragment:
        raise WrongCall(Message("invitations.bad-address"))
    return address
