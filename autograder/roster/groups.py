"""Find which team a platform's group is. Its groups and our teams are made apart, so they may differ."""

from dataclasses import dataclass

from sqlalchemy import Connection

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import decide, in_force
from autograder.gradebook.teams import Teams
from autograder.model.course import Course
from autograder.model.team import team_id
from autograder.spreadsheets.spelling import squashed

WHOLE_COURSE = ""  # in place of an assignment: a group keeps its id from one to the next


@dataclass(frozen=True)
class Groups:
    teams: Teams
    listed: dict[
        str, str
    ]  # by student, their group's name in the worksheet. Empty unless they submit in groups
    ids: dict[str, str]

    @classmethod
    def of(cls, course: Course, assignment: str) -> "Groups":
        with transaction(course) as db:
            listed, ids = in_force(db, assignment, "platform-group"), in_force(db, WHOLE_COURSE, "group-id")
            return cls(
                Teams.read(db, assignment),
                {student: made.value for student, made in listed.items()},
                {group: made.value for group, made in ids.items()},
            )

    def id_of(self, name: str) -> str | None:
        return self.ids.get(team_id(name))

    def owners_in(self, name: str) -> set[str]:
        """By the worksheet or, without one, by the teams' own names."""
        if not self.listed:
            return self.teams_called(name)
        return {self.teams.owner_of(student) for student in called(name, self.listed)}

    def teams_called(self, name: str) -> set[str]:
        if name in self.teams.all:
            return {name}
        return called(name, {id: team.name for id, team in self.teams.all.items()})


def called(name: str, names: dict[str, str]) -> set[str]:
    """The keys that have this name. In a file's name, platforms leave out punctuation, and even spaces."""
    wanted, letters = team_id(name), squashed(name)
    exact = {key for key, known in names.items() if team_id(known) == wanted}
    return exact or {key for key, known in names.items() if letters and squashed(known) == letters}


def remember_group_ids(db: Connection, ids: dict[str, str]) -> None:
    """`ids` is by the groups' names."""
    known = in_force(db, WHOLE_COURSE, "group-id")
    for name, id in ids.items():
        if (key := team_id(name)) not in known or known[key].value != id:
            decide(db, WHOLE_COURSE, key, "group-id", id)


def remember_groups(db: Connection, assignment: str, listed: dict[str, str]) -> None:
    """A worksheet may list only some of the class. One that lists no group takes them all back."""
    known = {student: made.value for student, made in in_force(db, assignment, "platform-group").items()}
    now: dict[str, str | None] = dict(listed) if listed else dict.fromkeys(known)
    for student, name in now.items():
        if name != known.get(student):
            decide(db, assignment, student, "platform-group", name)
