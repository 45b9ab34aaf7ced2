"""The roster, as the gradebook holds it."""

import json
from collections.abc import Collection, Iterable
from difflib import get_close_matches

from sqlalchemy import Connection, delete, insert, select, update

from autograder.gradebook.queries import STUDENTS, plain_rows
from autograder.gradebook.tables import enrolment, student
from autograder.language.message import Message
from autograder.model.course import TEXTBOOK, Course
from autograder.model.errors import Problem
from autograder.model.student import Student
from autograder.model.team import is_team

MOST_NAMED = 500  # students in one query; past that, the whole class is read
EVERYONE = select(
    student, *enrolment.c["language", "enrolled", "keys", "tutorial_group", "team", "kernel"]
).outerjoin(enrolment, enrolment.c.id == student.c.id)
NAMED = EVERYONE.where(student.c.id.in_(STUDENTS))


def read_students(db: Connection, *, with_leavers: bool = False) -> dict[str, Student]:
    """By id, in order."""
    return {person.id: person for person in _read(db) if person.enrolled or with_leavers}


def enrolled_ids(db: Connection, among: Collection[str] | None = None) -> list[str]:
    """The keys of `read_students`, at a fraction of its cost."""
    if among is not None and not among:
        return []
    leavers = select(enrolment.c.id).where(enrolment.c.enrolled.is_(False))
    query = select(student.c.id).where(student.c.id.not_in(leavers))
    ids = db.scalars(query if among is None else query.where(student.c.id.in_(among))).all()
    return sorted(id for id in ids if not is_team(id))


def read_student(db: Connection, id: str) -> Student | None:
    return next(iter(_read(db, [id])), None)


def read_groups(db: Connection) -> dict[str, str]:
    """Each enrolled student's tutorial group, far quicker than the whole roster."""
    query = select(student.c.id, enrolment.c.tutorial_group).outerjoin(
        enrolment, enrolment.c.id == student.c.id
    )
    rows = plain_rows(db, query.where(enrolment.c.enrolled.is_not(False)))
    return {id: group or "" for id, group in rows if not is_team(id)}


def _read(db: Connection, ids: list[str] | None = None) -> list[Student]:
    rows = db.execute(EVERYONE) if ids is None else db.execute(NAMED, {"students": ids})
    return [
        Student(
            id,
            first_name or "",
            last_name or "",
            email or "",
            language,
            enrolled is not False,  # None for a student whom stock nbgrader added
            json.loads(keys or "{}"),
            group or "",
            team or "",
            kernel,
        )
        for id, first_name, last_name, email, language, enrolled, keys, group, team, kernel in sorted(rows)
        if not is_team(id)
    ]


def require_roster(db: Connection, course: Course, assignment: str) -> None:
    """Notebooks are released to the roster, so with notebooks and no roster the gradebook was lost."""
    if db.scalar(select(student.c.id).limit(1)) is not None:
        return
    if set(course.students_in("variants", assignment)) - {TEXTBOOK}:
        raise Problem(Message("gradebook.lost", variants=course.step("variants"), assignment=assignment))


def find_student(db: Connection, id: str) -> Student:
    return find_students(db, [id])[0]


def find_students(db: Connection, ids: Iterable[str]) -> list[Student]:
    ids = list(ids)
    if len(ids) <= MOST_NAMED:
        named = {person.id: person for person in _read(db, ids)}
        if named.keys() >= set(ids):
            return [named[id] for id in ids]
    everyone = read_students(db, with_leavers=True)
    return [_find(everyone, id) for id in ids]


def _find(everyone: dict[str, Student], id: str) -> Student:
    if id not in everyone:
        close = get_close_matches(id, everyone, 1)
        advice = (
            Message("gradebook.did-you-mean", close=close[0]) if close else Message("gradebook.add-student")
        )
        raise Problem(Message("gradebook.no-such-student", student=repr(id), advice=advice))
    return everyone[id]


def save_students(db: Connection, students: Iterable[Student]) -> None:
    known = set(db.scalars(select(student.c.id)))
    for person in students:
        names = {"first_name": person.first_name, "last_name": person.last_name, "email": person.email}
        if person.id in known:
            db.execute(update(student).where(student.c.id == person.id), names)
            db.execute(delete(enrolment).where(enrolment.c.id == person.id))
        else:
            db.execute(insert(student), {"id": person.id, **names})
        ours = {"language": person.language, "enrolled": person.enrolled, "keys": json.dumps(person.keys)}
        db.execute(
            insert(enrolment),
            {
                "id": person.id,
                "tutorial_group": person.group,
                "team": person.team,
                "kernel": person.kernel,
                **ours,
            },
        )
