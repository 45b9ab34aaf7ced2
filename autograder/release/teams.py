"""Form teams from the roster, for the students who have no notebook yet, and give each member the team's."""

from dataclasses import replace
from pathlib import Path

from autograder.gradebook.teams import Teams
from autograder.model.course import Course
from autograder.model.student import Student
from autograder.model.team import Team, team_id
from autograder.release.rmarkdown import twin_of
from autograder.system.files import write_whole


def with_newcomers(course: Course, teams: Teams, roster: dict[str, Student]) -> Teams:
    """Nothing is recorded. A latecomer does not join a team that has handed in, whose mark they have not earned."""
    served = {*course.students_in("variants", teams.assignment), *teams.ever}
    formed = {id: replace(team, members=list(team.members)) for id, team in teams.all.items()}
    for student in roster.values():
        if student.enrolled and student.team and student.id not in served:
            id = team_id(student.team)
            if not (id in teams.all and teams.has_sent(course, id)):
                formed.setdefault(id, Team(id, student.team, [])).members.append(student.id)
    for team in formed.values():
        team.members.sort()
    return replace(teams, all=formed, by_member={id: team for team in formed.values() for id in team.members})


def misplaced(course: Course, teams: Teams, roster: dict[str, Student]) -> list[Student]:
    """Those who have a notebook, and whose team for it is not the one that the roster now gives."""
    served = set(course.students_in("variants", teams.assignment))
    return [
        student
        for id, student in roster.items()
        if (owner := teams.owner_of(id)) in served
        and owner != (team_id(student.team) if student.team else id)
    ]


def copy_to_members(course: Course, assignment: str, team: Team) -> None:
    def files_of(id: str) -> list[Path]:
        released, solved = (course.notebook(step, id, assignment) for step in ("release", "solutions"))
        return [twin_of(released), released, solved]

    for member in team.members:
        for original, copy in zip(files_of(team.id), files_of(member), strict=True):
            if not original.is_file():
                copy.unlink(missing_ok=True)
            elif not (copy.is_file() and copy.read_bytes() == original.read_bytes()):
                write_whole(copy, original.read_bytes())
