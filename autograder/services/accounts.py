"""Sign-in links, and whose session a cookie is. Both are signed with the course's secret, and neither is stored."""

import hmac
from datetime import timedelta

from itsdangerous import BadData, URLSafeTimedSerializer
from sqlalchemy import Connection

from autograder.gradebook.accounts import generation_of, next_generation, read_staff, save_staff
from autograder.gradebook.actors import acting_as as acting_as
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import COURSE, record_change
from autograder.gradebook.students import read_student
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.person import Person, Role

OWNER = "instructor"  # the account of whoever runs `serve`
LINK_LIFE: dict[Role, timedelta] = {
    "instructor": timedelta(days=2),
    "assistant": timedelta(days=7),
    "student": timedelta(days=180),
}


def signing_key(course: Course, purpose: str) -> bytes:
    return hmac.digest(course.secret, f"web {purpose}".encode(), "sha256")


def owner(course: Course) -> Person:
    """Made on first use. Whoever can run commands in the course is an instructor already."""
    with transaction(course, write=True) as db:
        person = read_staff(db).get(OWNER)
        if person is None or person.role != "instructor":
            save_staff(db, person := Person("instructor", OWNER))
        return person


def session_of(course: Course, person: Person) -> str:
    with transaction(course) as db:
        return f"{generation_of(db, person.subject)}:{person.subject}"


def person_in_session(course: Course, session: str) -> Person | None:
    """None once they have been revoked or removed, or have left the roster."""
    generation, _, subject = session.partition(":")
    with transaction(course) as db:
        return _person(db, subject) if generation == str(generation_of(db, subject)) else None


def sign_in_link(course: Course, person: Person, address: str) -> str:
    return link_to_session(course, session_of(course, person), address)


def link_to_session(course: Course, session: str, address: str) -> str:
    return f"{address.rstrip('/')}/sign-in/{_links(course).dumps(session)}"


def person_with_link(course: Course, token: str) -> Person | None:
    """A link works many times until it expires, because mail programs open it before its reader does."""
    links = _links(course)
    try:
        if person := person_in_session(course, links.loads(token)):
            links.loads(token, max_age=int(LINK_LIFE[person.role].total_seconds()))
    except BadData:
        return None
    return person


def revoke(course: Course, person: Person) -> None:
    """Ends all their links and sessions. A link made afterwards works."""
    with transaction(course, write=True) as db:
        next_generation(db, person.subject)
        record_change(db, COURSE, Message("accounts.revoked", name=person.label))


def find_person(course: Course, subject: str) -> Person | None:
    with transaction(course) as db:
        return _person(db, subject)


def _person(db: Connection, subject: str) -> Person | None:
    side, _, id = subject.partition(":")
    if side == "staff":
        return read_staff(db).get(id)
    student = read_student(db, id)
    if not (student and student.enrolled):
        return None
    return Person("student", student.id, student.name, student.email, language=student.language)


def _links(course: Course) -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(signing_key(course, "links"))
