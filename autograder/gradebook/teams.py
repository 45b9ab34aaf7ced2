"""Who works with whom on an assignment, as recorded at release. The roster's `team` column has no say here.

The owner of a notebook, its attempts and its result is a team, or a student who works alone. A team has a row among
nbgrader's students, so that the formgrader lists its work once.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection, insert, select

from autograder.gradebook import tables as t
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import decide, every_decision, in_force
from autograder.gradebook.students import find_students, read_students
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.student import Student
from autograder.model.submission import Submission
from autograder.model.team import PREFIX, Team, is_team, team_id


@dataclass(frozen=True)
class Teams:
    assignment: str
    all: dict[str, Team]  # those that have a member, by id
    by_member: dict[str, Team]
    ever: dict[str, set[str]]  # by student: each team that they have been in
    gathered: dict[
        str, str
    ]  # by member: a digest of what their own submitted/ folder held when it was last seen

    @classmethod
    def read(cls, db: Connection, assignment: str) -> "Teams":
        if not (moves := every_decision(db, assignment, "team")):
            return cls(assignment, {}, {}, {}, {})
        rows = db.execute(select(t.student).where(t.student.c.id.startswith(PREFIX)))
        names = {row.id: row.last_name for row in rows}
        ever: dict[str, set[str]] = {}
        for move in moves:
            if move.value:
                ever.setdefault(move.student, set()).add(move.value)
        teams: dict[str, Team] = {}
        for student, id in sorted({move.student: move.value for move in moves}.items()):
            if id:
                teams.setdefault(id, Team(id, names.get(id) or id, [])).members.append(student)
        by_member = {member: team for team in teams.values() for member in team.members}
        gathered = {id: made.value for id, made in in_force(db, assignment, "gathered").items()}
        return cls(assignment, dict(sorted(teams.items())), by_member, ever, gathered)

    @classmethod
    def of(cls, course: Course, assignment: str) -> "Teams":
        with transaction(course) as db:
            return cls.read(db, assignment)

    def team_of(self, id: str) -> Team | None:
        """Of a student, or of a team's own id."""
        return self.by_member.get(id) or self.all.get(id)

    def owner_of(self, id: str) -> str:
        return self.by_member[id].id if id in self.by_member else id

    def owners_of(self, ids: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(map(self.owner_of, ids)))

    def students_of(self, owner: str) -> list[str]:
        return self.all[owner].members if owner in self.all else [owner]

    def is_owner(self, id: str) -> bool:
        """Not a member, whose own folders no longer count, nor a team that all its members have left."""
        return id in self.all if is_team(id) else id not in self.by_member

    def loose_work(self, course: Course, owner: str) -> list[Submission]:
        """What was put by hand in the members' own submitted/ folders, and is not yet among the team's attempts."""
        members = self.all[owner].members if owner in self.all else []
        folders = (
            Submission.at(course.folder("submitted", id, self.assignment), id, course.settings.limits)
            for id in members
        )
        return [work for work in folders if work.files and work.digest != self.gathered.get(work.student)]

    def has_sent(self, course: Course, owner: str) -> bool:
        folders = (course.folder(step, owner, self.assignment) for step in ("submitted", "attempts"))
        return any(folder.is_dir() for folder in folders) or bool(self.loose_work(course, owner))

    def find(self, db: Connection, ids: Iterable[str]) -> list[Student]:
        """Students, or teams in their stead. Raises Problem for any other id."""
        ids = list(ids)
        found = {student.id: student for student in find_students(db, (id for id in ids if not is_team(id)))}
        if asked := [id for id in ids if is_team(id)]:
            roster = read_students(db, with_leavers=True)
            for id in asked:
                if id not in self.all:
                    raise Problem(
                        Message("gradebook.no-such-team", assignment=self.assignment, student=repr(id))
                    )
                found[id] = Student(id, last_name=title_of(self.all[id], roster))
        return [found[id] for id in ids]


def title_of(team: Team, roster: dict[str, Student]) -> str:
    """Its name with its members', for the top of a notebook or a page."""
    return f"{team.name} ({', '.join(roster[id].name if id in roster else id for id in team.members)})"


def find_student_or_team(db: Connection, assignment: str, id: str) -> str:
    return Teams.read(db, assignment).find(db, [id])[0].id


def find_owner(db: Connection, assignment: str, id: str) -> str:
    return Teams.read(db, assignment).owner_of(find_student_or_team(db, assignment, id))


def record_team(db: Connection, assignment: str, student: str, name: str | None, reason: str) -> None:
    """With no name, they work alone from now on."""
    id = team_id(name) if name else None
    if id and db.scalar(select(t.student.c.id).where(t.student.c.id == id)) is None:
        db.execute(insert(t.student), {"id": id, "first_name": "", "last_name": name, "email": ""})
    decide(db, assignment, student, "team", id, reason)
