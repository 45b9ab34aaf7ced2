"""Find who on the roster a platform means. A match that could be another student is never made."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.gradebook.database import transaction
from autograder.gradebook.students import read_students
from autograder.language.message import Message, either
from autograder.model.course import Course
from autograder.model.student import Student
from autograder.spreadsheets.listing import Listed
from autograder.spreadsheets.spelling import loose_id, same_name, squashed, words

MOODLE_NAME = "moodle-name"  # where `Student.keys` holds the name that a worksheet gave
CANVAS_NAME = "canvas-name"  # and the one that Canvas's gradebook gave


def moodle_key(assignment: str | None) -> str:
    """Where `Student.keys` holds a participant id. `roster` is not told whose worksheet it reads."""
    return f"moodle:{assignment}" if assignment else "moodle"


@dataclass
class Matches:
    """By line. A row in none of these is nobody on the roster."""

    students: dict[int, Student] = field(default_factory=dict)
    by_name: set[int] = field(default_factory=set)  # matched on nothing else
    doubts: dict[int, str] = field(default_factory=dict)


class Directory:
    def __init__(self, students: Iterable[Student]):
        self.students = {student.id: student for student in students}
        self._index: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for student in self.students.values():
            labels = [("id", student.id), ("email", student.email), *student.keys.items()]
            for kind, value in labels:
                if value:
                    self._index[kind, loose_id(value)].add(student.id)
            for spelling in _spellings(student.first_name, student.last_name):
                self._index["name", spelling].add(student.id)

    @classmethod
    def of(cls, course: Course) -> "Directory":
        with transaction(course) as db:
            return cls(read_students(db, with_leavers=True).values())

    def having(self, value: str, *kinds: str) -> set[str]:
        if "id" in kinds and value in self.students:
            return {value}
        return {id for kind in kinds for id in self._index.get((kind, loose_id(value)), ())}

    def called(self, label: str) -> set[str]:
        """By anything that is the student's alone, whichever platform shows it."""
        return self.having(label, "id", "number", "username", "email")

    def named(self, name: str) -> set[str]:
        return {id for spelling in _spellings(name, "") for id in self._index.get(("name", spelling), ())}

    def match(self, people: list[Listed], assignment: str | None = None) -> Matches:
        matches = Matches()
        listed_ids = {person.id or person.number for person in people}
        for person in people:
            found = self._by_keys(person, assignment)
            if (own := person.id or person.number) and own not in self.students:
                # Those whom the file lists under their own id are not also this row.
                found = [others for ids in found if (others := {id for id in ids if id not in listed_ids})]
            if found:
                self._settle(person, found, matches)
        taken = {student.id for student in matches.students.values()}
        settled = {*matches.students, *matches.doubts}
        rest = [person for person in people if person.line not in settled]
        candidates = {
            person: {id for id in self.named(person.name) - taken if not self._differs(person, id)}
            for person in rest
        }
        wanted = Counter(id for ids in candidates.values() for id in ids)
        for person, ids in candidates.items():
            student = self.students[min(ids)] if ids else None
            if student and len(ids) == 1 and wanted[student.id] == 1 and not _other_email(person, student):
                matches.students[person.line] = student
                matches.by_name.add(person.line)
            elif student:
                matches.doubts[person.line] = Message("roster.only-name", students=either(sorted(ids)))
        return matches

    def _by_keys(self, person: Listed, assignment: str | None) -> list[set[str]]:
        found = [
            self.called(person.id),
            self.having(person.number, "id", "number"),
            self.having(person.username, "id", "username", "email"),
            self.having(person.email, "id", "email", "username"),
            self.having(person.canvas, "canvas"),
            self.having(person.brightspace, "brightspace"),
            self.having(person.moodle, moodle_key(assignment), moodle_key(None)),
        ]
        return [ids for ids in found if ids]

    def _settle(self, person: Listed, found: list[set[str]], matches: Matches) -> None:
        agreed = set.intersection(*found)
        if len(agreed) != 1:
            matches.doubts[person.line] = Message("roster.could-be", found=either(sorted(set.union(*found))))
            return
        student = self.students[agreed.pop()]
        if conflict := _conflict(person, student):
            matches.doubts[person.line] = conflict
            return
        own, known = person.id or person.number, set(words(f"{student.first_name} {student.last_name}"))
        is_new_id = own and own not in (student.id, *student.keys.values())
        if is_new_id and known and person.name and student.id not in self.named(person.name):
            same_email = person.email and person.email.casefold() == student.email.casefold()
            if not (same_email and known & set(words(person.name))):
                matches.doubts[person.line] = Message(
                    "roster.other-name", own=own, student=student.id, name=student.name
                )
                return
        matches.students[person.line] = student

    def _differs(self, person: Listed, id: str) -> bool:
        """Whether the row is plainly a namesake."""
        keys = self.students[id].keys
        number = keys.get("number", id if id.isdigit() and id != keys.get("canvas") else "")
        pairs = [
            (person.id, id),
            (person.number, number),
            (person.username, keys.get("username")),
            (person.canvas, keys.get("canvas")),
        ]
        has_own_id = person.number or person.username
        return any(ours and theirs and loose_id(ours) != loose_id(theirs) for ours, theirs in pairs) or bool(
            has_own_id and _other_email(person, self.students[id])
        )


def _conflict(person: Listed, student: Student) -> str:
    """A shared number is not enough, since two lists may each be numbered from 1."""
    vouching = [
        (person.email, student.email),
        (person.username, student.keys.get("username", "")),
        (person.canvas, student.keys.get("canvas", "")),
    ]
    compared = [(ours, theirs) for ours, theirs in vouching if ours and theirs]
    if any(loose_id(ours) == loose_id(theirs) for ours, theirs in compared):
        return ""
    names = known_names(student)
    if not (person.name and names):
        if not (compared and (person.id or person.number)):
            return ""
        ours, theirs = compared[0]
        return Message("roster.same-id-other-details", student=student.id, theirs=theirs, ours=ours)
    if any(same_name(person.name, name) for name in names):
        return ""
    found = Message("roster.same-id", student=student.id, name=student.name)
    if person.email and student.email and person.email.casefold() != student.email.casefold():
        return Message("roster.name-and-email", found=found, email=student.email)
    if all(person.names) and set(words(person.name)).isdisjoint(words(" ".join(names))):
        return Message("roster.both-names", found=found)
    return ""


def known_names(student: Student) -> list[str]:
    names = [f"{student.first_name} {student.last_name}".strip()]
    names += [student.keys.get(kind, "") for kind in (MOODLE_NAME, CANVAS_NAME)]
    return [name for name in names if name]


def _other_email(person: Listed, student: Student) -> bool:
    return bool(person.email and student.email)  # the same one would have matched already


def _spellings(first: str, last: str) -> set[str]:
    """Its words in any order, and run together as Canvas writes them."""
    return {" ".join(sorted(words(f"{first} {last}"))), squashed(first + last), squashed(last + first)} - {""}
