"""List an assignment's teams, and move a student on purpose."""

import shutil
from dataclasses import dataclass

from autograder.authoring.assignment import Assignment
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import decide
from autograder.gradebook.students import find_student, read_students
from autograder.gradebook.teams import Teams, record_team
from autograder.grading.submissions import submission_of
from autograder.intake.admission import gather_loose_work
from autograder.intake.attempts import Attempts, digests
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.student import Student
from autograder.model.team import Team, team_id
from autograder.release.publish import orders_for, publish_one
from autograder.release.teams import misplaced
from autograder.services.authoring import load_templated
from autograder.services.following import changes_course

ALONE = "none"


@dataclass(frozen=True)
class Lineup:
    teams: list[Team]
    alone: list[str]
    misplaced: list[Student]  # the roster now gives them another team, or none


@dataclass(frozen=True)
class Moved:
    owners: dict[str, str]  # by student: their team's id now, or their own
    left: list[str]  # not moved, as work has come from the team that they would leave or join


def lineup(course: Course, assignment: str) -> Lineup:
    in_teams = load_templated(course, assignment).teams
    with transaction(course) as db:
        teams, roster = Teams.read(db, assignment), read_students(db)
    alone = [id for id in course.students_in("variants", assignment) if id in roster and teams.is_owner(id)]
    return Lineup(list(teams.all.values()), alone, misplaced(course, teams, roster) if in_teams else [])


@changes_course
def move(course: Course, assignment: str, student: str, team: str, reason: str) -> Moved:
    """`team` is a name, an id or `ALONE`. They get its notebook and its mark, and leave their work behind."""
    loaded = load_templated(course, assignment)
    with course.working_on(assignment):
        with transaction(course) as db:
            find_student(db, student)
            teams, roster = Teams.read(db, assignment), read_students(db)
        name = None if team == ALONE else _name_of(team, teams, roster)
        if teams.owner_of(student) == (team_id(name) if name else student):
            raise Problem(
                Message("services.already-in-team", student=student, team=name)
                if name
                else Message("services.already-alone", student=student)
            )
        return Moved(_move(course, loaded, {student: name}, reason), [])


@changes_course
def follow_roster(course: Course, assignment: str, reason: str) -> Moved:
    """Only where no work has come yet, so that it moves no mark."""
    loaded = load_templated(course, assignment)
    with course.working_on(assignment):
        with transaction(course) as db:
            teams, roster = Teams.read(db, assignment), read_students(db)
        moves: dict[str, str | None] = {}
        left = []
        for student in misplaced(course, teams, roster):
            owners = (teams.owner_of(student.id), team_id(student.team) if student.team else student.id)
            if any(teams.has_sent(course, owner) for owner in owners):
                left.append(student.id)
            else:
                moves[student.id] = student.team or None
        return Moved(_move(course, loaded, moves, reason) if moves else {}, left)


def team_names(course: Course, assignment: str) -> dict[str, str]:
    """Those that a student can move to, by id."""
    with transaction(course) as db:
        return _known(Teams.read(db, assignment), read_students(db))


def _known(teams: Teams, roster: dict[str, Student]) -> dict[str, str]:
    known = {team_id(student.team): student.team for student in roster.values() if student.team}
    return dict(sorted((known | {id: team.name for id, team in teams.all.items()}).items()))


def _name_of(given: str, teams: Teams, roster: dict[str, Student]) -> str:
    known = _known(teams, roster)
    if name := known.get(given) or known.get(team_id(given)):
        return name
    raise Problem(
        Message("services.no-such-team", assignment=teams.assignment, given=repr(given), alone=ALONE)
    )


def _move(course: Course, loaded: Assignment, moves: dict[str, str | None], reason: str) -> dict[str, str]:
    name = loaded.name
    if any(moves.values()) and not loaded.teams:
        raise Problem(Message("services.not-for-teams", folder=loaded.folder))
    if not course.students_in("variants", name):
        raise Problem(Message("services.teams-not-released", name=name))
    gather_loose_work(course, name)
    before = Teams.of(course, name)
    for student in moves:
        _leave_behind(course, before, student)
    with transaction(course, write=True) as db:
        for student, team in moves.items():
            record_team(db, name, student, team, reason)
            # What they sent while they worked alone is on other data, so it is no attempt of their new team's.
            decide(db, name, student, "gathered", submission_of(course, name, student).digest)
        after = Teams.read(db, name)
    concerned = [*moves, *(owner for owner in before.owners_of(moves) if owner in after.all)]
    for order in orders_for(course, loaded, concerned, redraw=False):
        publish_one(course, loaded, course.secret, order)
    return {student: after.owner_of(student) for student in moves}


def _leave_behind(course: Course, teams: Teams, student: str) -> None:
    """Their old notebook and, once the team has it among its attempts, what they handed in for that team."""
    for step in ("release", "solutions"):
        course.notebook(step, student, teams.assignment).unlink(missing_ok=True)
    own = submission_of(course, teams.assignment, student)
    if own.files and (team := teams.team_of(student)):
        digest, _ = digests(own)
        if any(attempt.digest == digest for attempt in Attempts(course, team.id, teams.assignment).all):
            shutil.rmtree(own.folder)
