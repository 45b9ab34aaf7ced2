"""The command that lists an assignment's teams, or moves a student."""

from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import AssignmentName, command, current_course, say, say_table
from autograder.cli.following import showing

if TYPE_CHECKING:
    from autograder.services.teams import Lineup, Moved


@command
def team(
    assignment: AssignmentName,
    student: Annotated[str | None, typer.Argument(help="The id of a student to move.")] = None,
    team: Annotated[
        str | None, typer.Argument(help="Their new team's name or id, or `none` to work alone.")
    ] = None,
    from_roster: Annotated[
        bool,
        typer.Option(
            "--from-roster", help="Move all whom the roster puts elsewhere, where no work has come."
        ),
    ] = False,
    reason: Annotated[str, typer.Option(help="For the record.")] = "",
) -> None:
    """List an assignment's teams, or move a student, who then has the new team's notebook and mark."""
    from autograder.services import teams

    if bool(student) != bool(team) or (student and from_roster):
        raise typer.BadParameter("give both STUDENT and TEAM, or --from-roster, or neither")
    course = current_course()
    if student and team:
        done = teams.move(course, assignment, student, team, reason)
    elif from_roster:
        done = teams.follow_roster(course, assignment, reason or "as on the roster")
    else:
        _say_lineup(teams.lineup(course, assignment), assignment)
        return
    with showing(done) as moved:
        _say_moved(moved, assignment)


def _say_lineup(lineup: "Lineup", assignment: str) -> None:
    say_table(
        ("Id", "Team", "Members"), ((team.id, team.name, ", ".join(team.members)) for team in lineup.teams)
    )
    if lineup.alone:
        say(f"Working alone: {', '.join(lineup.alone)}.")
    for student in lineup.misplaced:
        say(f"The roster now gives {student.id} {f'the team {student.team}' if student.team else 'no team'}.")
    if lineup.misplaced:
        say(f"To move them, run `riskgrader team {assignment} --from-roster`.")


def _say_moved(moved: "Moved", assignment: str) -> None:
    for student, owner in moved.owners.items():
        say(f"{student} now works {'alone' if owner == student else f'in {owner}'}.")
    if moved.owners:
        say("Those who moved have another notebook, with other data. Tell them to fetch it.")
    if moved.left:
        say(
            f"Not moved, since that could change their mark: {', '.join(moved.left)}. "
            f"To move one all the same, run `riskgrader team {assignment} STUDENT TEAM`."
        )
    elif not moved.owners:
        say("The teams are already those of the roster.")
