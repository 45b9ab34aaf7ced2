"""The student whose data are sought."""

from dataclasses import dataclass
from functools import cached_property

from sqlalchemy import select

from autograder.gradebook import tables as t
from autograder.gradebook.database import transaction
from autograder.gradebook.students import find_student, read_students
from autograder.gradebook.teams import Teams
from autograder.model.course import Course
from autograder.model.student import Student
from autograder.privacy.mentions import Mentions


@dataclass(frozen=True)
class Subject:
    student: Student
    classmates: list[Student]
    owners: frozenset[str]  # their id, and that of any team which never had another member
    shared: frozenset[str]  # their other teams

    @classmethod
    def find(cls, course: Course, id: str) -> "Subject":
        with transaction(course) as db:
            student = find_student(db, id)
            classmates = [one for one in read_students(db, with_leavers=True).values() if one.id != id]
            in_teams = db.scalars(select(t.decision.c.assignment).filter_by(kind="team").distinct()).all()
            moves = [move for name in in_teams for move in Teams.read(db, name).ever.items()]
        theirs = {team for member, teams in moves if member == id for team in teams}
        others = {team for member, teams in moves if member != id for team in teams}
        return cls(student, classmates, frozenset({id} | (theirs - others)), frozenset(theirs & others))

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions([self.student], self.classmates)
