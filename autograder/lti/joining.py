"""Find which student a platform's user is. A join signs one in as the other, so a name alone never makes it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from autograder.language.message import Message, either
from autograder.model.course import TEXTBOOK
from autograder.model.lti import PlatformUser
from autograder.model.student import Student
from autograder.roster.directory import Directory, known_names
from autograder.roster.update import SAFE_ID
from autograder.spreadsheets.spelling import loose_id, same_name


@dataclass(frozen=True)
class Match:
    """With neither a student nor a doubt, they are nobody on the roster."""

    student: Student | None = None
    doubt: str = ""
    near: tuple[str, ...] = ()  # the students whom a person should consider


@dataclass
class RosterPlan:
    """What the platform's roster would change in ours."""

    added: list[tuple[PlatformUser, Student]] = field(default_factory=list)
    joined: list[tuple[PlatformUser, Student]] = field(default_factory=list)
    updated: list[Student] = field(default_factory=list)  # a blank is filled, or they are back
    unchanged: int = 0
    doubts: list[tuple[PlatformUser, str]] = field(default_factory=list)
    left_out: list[PlatformUser] = field(default_factory=list)  # teachers, and those whom staff set aside
    absent: list[Student] = field(default_factory=list)


class Joiner:
    def __init__(self, students: Iterable[Student], users: Iterable[PlatformUser]):
        self.directory, self.users = Directory(students), list(users)
        self.taken = {user.student for user in self.users if user.student}
        self._ids = {loose_id(id) for id in self.directory.students} | {TEXTBOOK}
        self._rivals = Counter(
            label for user in self.users if user.listed and not user.teaches for label in _labels(user)
        )

    def match(self, user: PlatformUser) -> Match:
        by_number = self.directory.having(user.number, "id", "number")
        by_email = self.directory.having(user.email, "id", "email")
        found = by_number | by_email
        if user.teaches:
            return Match(doubt=Message("lti.doubt-teacher"), near=tuple(sorted(found)))
        if any(self._rivals[label] - user.listed for label in _labels(user)):
            return Match(doubt=Message("lti.doubt-shared"), near=tuple(sorted(found)))
        if not found:
            return self._stranger(user)
        near = tuple(sorted(found))
        student = self.directory.students[near[0]]
        if len(near) > 1:
            return Match(doubt=Message("lti.doubt-several", students=either(near)), near=near)
        if student.id in self.taken:
            return Match(doubt=Message("lti.already-joined", student=student.id))
        if not by_number and _has_other_number(user, student):
            return Match(doubt=Message("lti.doubt-number", student=student.id), near=near)
        if not by_email and _is_contradicted(user, student):
            return Match(doubt=Message("lti.doubt-details", student=student.id), near=near)
        return Match(student, near=near)

    def _stranger(self, user: PlatformUser) -> Match:
        alike = self.directory.named(user.name) | self.directory.having(user.username, "id", "username")
        near = tuple(
            id
            for id in sorted(alike - self.taken)
            if not _has_other_number(user, self.directory.students[id])
        )
        if near:
            return Match(doubt=Message("lti.doubt-name", students=either(near)), near=near)
        if not (user.number or user.email):
            return Match(doubt=Message("lti.doubt-anonymous"))
        return Match()

    def newcomer(self, user: PlatformUser) -> Student:
        """Under an id that no student has, nor any earlier newcomer."""
        wishes = [user.number, user.username, user.email.partition("@")[0].casefold()]
        spare = (f"lti-{number}" for number in range(1, len(self._ids) + 2))
        id = next(id for ids in (wishes, spare) for id in ids if self._is_free(id))
        self._ids.add(loose_id(id))
        return self.completed(Student(id), user)

    def _is_free(self, id: str) -> bool:
        return bool(SAFE_ID.fullmatch(id)) and loose_id(id) not in self._ids and not self.directory.called(id)

    def completed(self, student: Student, user: PlatformUser) -> Student:
        """The platform fills blanks, with nothing that is another student's."""
        if not (student.first_name or student.last_name):
            student = replace(student, first_name=user.first_name, last_name=user.last_name)
        if not (student.email or self.directory.called(user.email)):
            student = replace(student, email=user.email)
        given = {"number": user.number, "username": user.username}
        keys = {kind: key for kind, key in given.items() if key and not self.directory.called(key)}
        return replace(student, keys=keys | student.keys, enrolled=True)

    def plan(self) -> RosterPlan:
        plan, students = RosterPlan(), self.directory.students
        listed = sorted((user for user in self.users if user.listed), key=lambda user: user.label.casefold())
        matches = {user.id: self.match(user) for user in listed if not (user.student or user.by_hand)}
        wanted = Counter(match.student.id for match in matches.values() if match.student)
        present: set[str] = set()
        for user in listed:
            if (match := matches.get(user.id)) and not user.teaches:
                present.update(match.near)
            if user.student in students:
                present.add(user.student)
                if (student := self.completed(students[user.student], user)) == students[user.student]:
                    plan.unchanged += 1
                else:
                    plan.updated.append(student)
            elif user.teaches or not match:
                plan.left_out.append(user)
            elif match.doubt:
                plan.doubts.append((user, match.doubt))
            elif not match.student:
                plan.added.append((user, self.newcomer(user)))
            elif wanted[match.student.id] > 1:
                plan.doubts.append((user, Message("lti.doubt-shared")))
            else:
                plan.joined.append((user, self.completed(match.student, user)))
        plan.absent = [student for id, student in students.items() if student.enrolled and id not in present]
        return plan


def _labels(user: PlatformUser) -> set[str]:
    return {loose_id(label) for label in (user.number, user.email) if label}


def _has_other_number(user: PlatformUser, student: Student) -> bool:
    own_id_is_one = student.id.isdigit() and student.id != student.keys.get("canvas")
    number = student.keys.get("number", student.id if own_id_is_one else "")
    return bool(user.number and number) and loose_id(user.number) != loose_id(number)


def _is_contradicted(user: PlatformUser, student: Student) -> bool:
    """Two lists may each be numbered from 1. People have two addresses, so the same name outweighs another email."""
    if user.name and (names := known_names(student)):
        return not any(same_name(user.name, name) for name in names)
    return bool(user.email and student.email)
