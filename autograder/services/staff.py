"""Who teaches the course. There is always an instructor, and nobody takes their own rights away."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import count

from sqlalchemy import Connection

from autograder.gradebook.accounts import next_generation, read_staff, remove_staff, save_staff
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import COURSE, record_change
from autograder.gradebook.students import read_students
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.person import Person
from autograder.services.accounts import LINK_LIFE, OWNER, sign_in_link
from autograder.spreadsheets.spelling import squashed, words

NO_GROUP = ""  # among an assistant's groups: the students who are in none
LONGEST_ID = 40


@dataclass(frozen=True)
class Invitation:
    person: Person
    link: str
    expires: datetime


def list_staff(course: Course) -> list[Person]:
    with transaction(course) as db:
        return sorted(read_staff(db).values(), key=lambda person: person.role != "instructor")


def find_member(course: Course, given: str) -> Person | None:
    """By id, name or email."""
    staff = list_staff(course)
    by_id = [person for person in staff if person.id == given]
    return next(iter(by_id or [person for person in staff if _is_known_as(person, given)]), None)


def add_member(course: Course, person: Person) -> Person:
    """Their id is made from their name."""
    with transaction(course, write=True) as db:
        stem, taken = "-".join(words(person.name))[:LONGEST_ID] or "member", {OWNER, *read_staff(db)}
        ids = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
        person = _checked(db, replace(person, id=next(id for id in ids if id not in taken)), ())
        save_staff(db, person)
        record_change(db, COURSE, Message("staff.added", name=person.label, rights=rights_of(person)))
    return person


def edit_member(course: Course, person: Person, *, by: Person | None = None) -> Person:
    with transaction(course, write=True) as db:
        before = _member(db, person.id)
        if person.role != "instructor":
            _require_dispensable(db, before, by)
            if person.id == OWNER:
                raise Problem(Message("staff.owner-stays", name=before.label))
        person = _checked(db, person, before.groups)
        if person != before:
            save_staff(db, person)
            now = [person.name, *filter(None, [person.email]), rights_of(person)]
            edited = Message("staff.edited", name=before.label, now=now)
            joined = Message("staff.added", name=person.name, rights=rights_of(person))
            record_change(db, COURSE, edited if before.name else joined)
    return person


def remove_member(course: Course, id: str, *, by: Person | None = None) -> None:
    """Their links and sessions end for good, even if their id is used again."""
    with transaction(course, write=True) as db:
        person = _member(db, id)
        _require_dispensable(db, person, by)
        remove_staff(db, id)
        next_generation(db, person.subject)
        record_change(db, COURSE, Message("staff.removed", name=person.label))


def invite(course: Course, person: Person, address: str) -> Invitation:
    with transaction(course, write=True) as db:
        record_change(db, COURSE, Message("staff.invited", name=person.label))
    return Invitation(
        person, sign_in_link(course, person, address), datetime.now(UTC) + LINK_LIFE[person.role]
    )


def rights_of(person: Person) -> Message:
    if person.role == "instructor":
        return Message("staff.instructor")
    groups = [group or Message("staff.no-group") for group in person.groups]
    return Message("staff.assistant", groups=groups)


def _member(db: Connection, id: str) -> Person:
    if person := read_staff(db).get(id):
        return person
    raise Problem(Message("staff.unknown", given=id))


def _is_known_as(person: Person, given: str) -> bool:
    if "@" in given:
        return given.casefold() == person.email.casefold()
    return bool(person.name) and squashed(given) == squashed(person.name)


def _checked(db: Connection, person: Person, had: Iterable[str]) -> Person:
    """The history names people, so no two share a name. A group that they `had` may have left the roster."""
    if not squashed(person.name):
        raise Problem(Message("staff.nameless"))
    for other in read_staff(db).values():
        for given in filter(None, (person.name, person.email)):
            if other.id != person.id and _is_known_as(other, given):
                raise Problem(Message("staff.taken", given=given))
    if person.role == "instructor":
        return replace(person, groups=())
    if not person.groups:
        raise Problem(Message("staff.needs-group"))
    known = {NO_GROUP, *had, *(student.group for student in read_students(db).values())}
    if unknown := set(person.groups) - known:
        listed = sorted(known - {NO_GROUP}) or "–"
        raise Problem(Message("staff.unknown-group", group=min(unknown), known=listed))
    return replace(person, groups=tuple(sorted(set(person.groups))))


def _require_dispensable(db: Connection, person: Person, by: Person | None) -> None:
    """Another instructor may never have had a link, so whoever is signed in must stay."""
    instructors = [id for id, member in read_staff(db).items() if member.role == "instructor"]
    if instructors == [person.id]:
        raise Problem(Message("staff.last-instructor", name=person.label))
    if by and by.id == person.id:
        raise Problem(Message("staff.not-yourself"))
