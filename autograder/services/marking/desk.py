"""Whose answers a marker may see, in which order, and by what names."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from sqlalchemy import Connection

from autograder.gradebook.decisions import in_force
from autograder.gradebook.layout import Layout, read_layout
from autograder.gradebook.marks.answers import Answer, read_answers
from autograder.gradebook.marks.questions import Question, questions_of
from autograder.gradebook.marks.standings import Standing, read_standings
from autograder.gradebook.scores import Stamps, read_stamps
from autograder.gradebook.students import read_groups, read_student, read_students
from autograder.gradebook.teams import Teams
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.person import Person
from autograder.model.student import Student
from autograder.services.accounts import signing_key

ANONYMOUS = "~"  # begins an address that names nobody. No id does


class NotFound(Problem):
    """There is no such thing, or it is not this marker's to see."""


@dataclass(frozen=True)
class Marker:
    person: Person
    language: str = "en"
    hides_names: bool = False


@dataclass
class Desk:
    """It lasts one transaction."""

    db: Connection
    course: Course
    assignment: str
    marker: Marker
    _students: dict[str, Student | None] = field(default_factory=dict)

    @cached_property
    def layout(self) -> Layout:
        return read_layout(self.db, self.assignment) or Layout(self.assignment, "", {}, [])

    @cached_property
    def questions(self) -> dict[str, Question]:
        return questions_of(self.layout, templated=self.course.is_templated(self.assignment))

    @cached_property
    def teams(self) -> Teams:
        return Teams.read(self.db, self.assignment)

    @cached_property
    def _stamps(self) -> Stamps:
        return read_stamps(self.db, self.assignment)

    @cached_property
    def addresses(self) -> dict[str, str]:
        """By owner, of all whom the marker looks after."""
        groups = read_groups(self.db)
        theirs = {
            group
            for group in set(groups.values())
            if self.marker.person.looks_after(Student("", group=group))
        }
        seen = (id for id, group in groups.items() if group in theirs)
        return {owner: self.address_of(owner) for owner in self.teams.owners_of(seen)}

    @cached_property
    def _settled(self) -> set[str]:
        return {
            *in_force(self.db, self.assignment, "override"),
            *in_force(self.db, self.assignment, "excused"),
        }

    @cached_property
    def _key(self) -> bytes:
        return signing_key(self.course, f"marking {self.assignment}")

    def question(self, name: str) -> Question:
        if name not in self.questions:
            raise NotFound(Message("marking.no-such-question", assignment=self.assignment, question=name))
        return self.questions[name]

    def address_of(self, owner: str) -> str:
        return self._pseudonym(owner) if self.marker.hides_names else owner

    def owner_at(self, address: str) -> str:
        """Of a student's id, a team's, or an address that names nobody."""
        if address.startswith(ANONYMOUS):
            owner = next((id for id in self.addresses if self._pseudonym(id) == address), None)
        else:
            owner = self.teams.owner_of(address)
        if owner is None or not any(map(self.marker.person.looks_after, self.members(owner))):
            raise NotFound(Message("marking.no-such-answer"))
        return owner

    def read_roster(self) -> None:
        """Before naming many students, who would each cost a query."""
        self._students.update(read_students(self.db, with_leavers=True))

    def members(self, owner: str) -> list[Student]:
        ids = self.teams.students_of(owner)
        self._students.update({id: read_student(self.db, id) for id in ids if id not in self._students})
        return [student for id in ids if (student := self._students[id]) and student.enrolled]

    def name_of(self, owner: str) -> str:
        if self.marker.hides_names:
            return ""
        names = ", ".join(student.name for student in self.members(owner))
        return f"{team.name} ({names})" if (team := self.teams.all.get(owner)) else names

    def standings(self, question: Question) -> list[Standing]:
        """With names hidden, the order says nothing of them either."""
        everyone, addresses = read_standings(self.db, self.layout, question, self._stamps), self.addresses
        return sorted((it for it in everyone if it.owner in addresses), key=lambda it: addresses[it.owner])

    def waits(self, standing: Standing) -> bool:
        """An answer need not be marked if an override or an excuse has settled its students' marks."""
        if standing.score is not None or standing.owner in self._settled:
            return False
        return not self._settled.issuperset(self.teams.students_of(standing.owner))

    def answers(self, question: Question, owners: list[str]) -> dict[str, Answer]:
        return read_answers(self.db, self.course, self.layout, self.teams, question, owners)

    def answer(self, question: Question, address: str) -> Answer:
        owner = self.owner_at(address)
        if answer := self.answers(question, [owner]).get(owner):
            return answer
        raise NotFound(Message("marking.no-such-answer"))

    def _pseudonym(self, owner: str) -> str:
        digest = hashlib.blake2b(owner.encode(), key=self._key, digest_size=8).hexdigest()
        return f"{ANONYMOUS}{digest}"
