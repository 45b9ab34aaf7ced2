"""Bring the roster up to date from a file. Either every row is understood, or nothing changes."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from autograder.gradebook.database import transaction
from autograder.gradebook.students import read_students
from autograder.language.lists import named
from autograder.language.message import Message, joined
from autograder.model.course import TEXTBOOK, Course
from autograder.model.errors import Problem
from autograder.model.kernel import Kernel
from autograder.model.student import Student
from autograder.roster.changes import RosterChange, save_change
from autograder.roster.directory import CANVAS_NAME, Directory, moodle_key
from autograder.roster.groups import remember_group_ids
from autograder.spreadsheets.listing import ANONYMOUS, Listed, read_listing, unused_titles
from autograder.spreadsheets.spelling import loose_id, words

SAFE_ID = re.compile(r"[^\W_][\w.@-]{0,99}(?<!\.)")
LANGUAGE_NAMES = {"en": "en", "english": "en", "anglais": "en", "fr": "fr", "french": "fr", "francais": "fr"}
KERNEL_NAMES: dict[str, Kernel] = {
    **dict.fromkeys(("python", "python3", "py"), "python"),
    **dict.fromkeys(("r", "ir", "rstudio"), "r"),
}
FAULTS_SHOWN = 20
# In the column group or team. Without this, all who have none would make one team.
NONE = ("none", "aucun", "aucune", "alone", "seul", "seule", "n/a", "#n/a", "na", "nan", "-", "–", "—", "?")


def update_roster(
    course: Course, path: Path, *, sync: bool = False, apply: bool = True, previewed: str | None = None
) -> RosterChange:
    """With `sync`, those absent from the file are no longer enrolled. `previewed` is a preview's digest."""
    sheet, rows = read_listing(path)
    distinct = {replace(person, line=0): person for person in reversed(rows)}
    people = sorted(distinct.values(), key=lambda person: person.line)
    if all(person.is_anonymous for person in people):
        raise Problem(Message("roster.nobody", path=path, anonymous=ANONYMOUS))
    with transaction(course, write=apply) as db:
        directory = Directory(read_students(db, with_leavers=True).values())
        listed, notes = _resolve(path, people, directory)
        change, before = RosterChange(directory.students, notes=notes), directory.students
        if unused := unused_titles(sheet):
            change.notes.append(Message("roster.unused", titles=named(unused)))
        change.added = [student for id, student in listed.items() if id not in before]
        change.updated = [student for id, student in listed.items() if before.get(id, student) != student]
        change.unchanged = len(listed) - len(change.added) - len(change.updated)
        if nameless := [student.id for student in change.added if student.name == student.id]:
            change.notes.append(Message("roster.nameless", number=len(nameless), nameless=nameless[0]))
        change.absent = [student for id, student in before.items() if student.enrolled and id not in listed]
        change.left = [replace(student, enrolled=False) for student in change.absent if sync]
        if previewed not in (None, change.digest):
            raise Problem(Message("people.stale-preview"))
        if not apply:
            return change
        save_change(db, change, path.name)
        remember_group_ids(db, {p.team: p.moodle_group_id for p in people if p.team and p.moodle_group_id})
    return change


def _resolve(path: Path, people: list[Listed], directory: Directory) -> tuple[dict[str, Student], list[str]]:
    matches = directory.match(people)
    listed: dict[str, Student] = {}
    lines: dict[str, int] = {}
    spelt = {id.casefold(): id for id in directory.students}
    faults = []
    notes: list[str] = []
    for person in people:
        try:
            if doubt := matches.doubts.get(person.line):
                raise ValueError(Message("roster.doubt", doubt=doubt))
            known = matches.students.get(person.line)
            student = _merged(known or Student(new_id(person, spelt)), person)
            if student.id in lines:
                raise ValueError(Message("roster.twice", lines=lines[student.id], student=student.id))
        except ValueError as fault:
            faults.append(Message("roster.fault", person=person, fault=fault))
            continue
        listed[student.id], lines[student.id], spelt[student.id.casefold()] = student, person.line, student.id
        if person.line in matches.by_name:
            notes.append(Message("roster.taken-to-be", person=person, student=student.id))
        elif not known and (namesakes := directory.named(person.name)):
            notes.append(Message("roster.namesake", student=student.id, namesakes=sorted(namesakes)))
        if known and not known.enrolled:
            listed[student.id] = replace(student, enrolled=True)
            notes.append(Message("roster.back", student=student.id))
    notes += _drop_shared_emails(listed, directory.students)
    if faults:
        more = (
            [Message("roster.more", number=len(faults) - FAULTS_SHOWN)] if len(faults) > FAULTS_SHOWN else []
        )
        raise Problem(joined("\n  ", [Message("roster.not-used", path=path), *faults[:FAULTS_SHOWN], *more]))
    return listed, notes


def _drop_shared_emails(listed: dict[str, Student], before: dict[str, Student]) -> list[str]:
    """Students who shared an address would be mailed each other's links."""
    owners = defaultdict(list)
    for student in (before | listed).values():
        if student.email:
            owners[student.email.casefold()].append(student.id)
    shared = {email: ids for email, ids in owners.items() if len(ids) > 1}
    for ids in shared.values():
        for id in listed.keys() & ids:
            listed[id] = replace(listed[id], email=before[id].email if id in before else "")
    return [Message("roster.shared-email", students=ids, email=email) for email, ids in shared.items()]


def new_id(person: Listed, spelt: dict[str, str]) -> str:
    """`spelt` holds the ids in use, by their lower case."""
    from_email = re.sub(r"[^\w.@-]", "", person.email.casefold())
    if (mailbox := from_email.partition("@")[0]) not in spelt:
        from_email = mailbox
    id = unicodedata.normalize(
        "NFC", person.id or person.number or person.username or from_email or person.canvas
    )
    if not id:
        raise ValueError(Message("roster.no-id"))
    if re.fullmatch(r"\d[.,]\d+E\+?\d+", id, re.IGNORECASE):
        raise ValueError(Message("roster.rounded", student=id))
    if not SAFE_ID.fullmatch(id) or id.casefold() == TEXTBOOK:
        raise ValueError(Message("roster.bad-id", student=repr(id), textbook=repr(TEXTBOOK)))
    if spelt.get(id.casefold(), id) != id:
        raise ValueError(Message("roster.letter-case", student=id, spelt=spelt[id.casefold()]))
    return id


def _merged(student: Student, person: Listed) -> Student:
    """An empty cell erases nothing."""
    first, last = person.names
    if not person.first_name and (student.first_name or student.last_name):
        first = last = ""  # a full name says less than the two parts already known
    if _kernel_in(person.language) and not person.kernel:  # "Language" is a fair title for either
        person = replace(person, language="", kernel=person.language)
    language = LANGUAGE_NAMES.get("".join(words(person.language)[:1]))
    if person.language and not language:
        raise ValueError(Message("roster.language", language=repr(person.language)))
    kernel = _kernel_in(person.kernel)
    if person.kernel and not kernel:
        raise ValueError(Message("r.bad-roster", kernel=repr(person.kernel)))
    if person.moodle_group_id and not person.moodle_group_id.isdecimal():
        raise ValueError(Message("roster.group-id", moodle_group_id=repr(person.moodle_group_id)))
    given = {
        "number": person.number or (person.id if loose_id(person.id) != loose_id(student.id) else ""),
        "username": person.username,
        "canvas": person.canvas,
        CANVAS_NAME: person.name if person.canvas else "",
        "brightspace": person.brightspace,
        moodle_key(None): person.moodle,
    }
    keys = dict(student.keys)
    for kind, value in given.items():
        if value and (loose_id(value) != loose_id(old := keys.get(kind, "")) or len(value) > len(old)):
            keys[kind] = value
    return replace(
        student,
        first_name=first or student.first_name,
        last_name=last or student.last_name,
        email=person.email or student.email,
        language=language or student.language,
        kernel=kernel or student.kernel,
        keys=keys,
        group=_grouping(person.group, student.group),
        team=_grouping(person.team, student.team),
    )


def _kernel_in(cell: str) -> Kernel | None:
    """As in `R (tidyverse)`, but not `R or Python`."""
    found = {KERNEL_NAMES[word] for word in words(cell) if word in KERNEL_NAMES}
    return found.pop() if len(found) == 1 else None


def _grouping(cell: str, known: str) -> str:
    """`none`, or a dash, takes the student out."""
    if not cell:
        return known
    return "" if cell.casefold() in NONE else cell
