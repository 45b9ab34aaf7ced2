"""Commands that release an assignment and set its deadlines."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from autograder.cli.app import (
    AssignmentName,
    StudentOrTeam,
    Students,
    command,
    counted,
    current_course,
    progress_bar,
    say,
)
from autograder.cli.following import showing

if TYPE_CHECKING:
    from autograder.services.release import Released

WHEN = "In the course's time zone, as 2026-10-12 or '2026-10-12 18:00'; or `none`."


@command
def release(
    assignment: AssignmentName,
    student: Students = None,
    redraw: Annotated[
        bool, typer.Option("--redraw", help="Give new data to those who have not submitted.")
    ] = False,
    kernel: Annotated[
        Literal["python", "r"] | None,
        typer.Option(help="Give everyone this edition, whatever the roster says."),
    ] = None,
) -> None:
    """Write each student's notebook and worked solution. Releasing again changes nobody's data."""
    from autograder.services import release as releasing

    done = releasing.release(
        current_course(), assignment, only=student, redraw=redraw, kernel=kernel, stages=progress_bar
    )
    with showing(done) as released:
        say_released(released)


def say_released(released: "Released") -> None:
    students = counted(released.outcomes.total(), "student")
    detail = ", ".join(f"{count} {outcome}" for outcome, count in released.outcomes.items())
    say(f"Released {released.assignment} to {students} ({detail}), in {released.folder}.")
    _say_teams(released)
    if released.not_redrawn:
        say(f"{counted(released.not_redrawn, 'student')} had submitted, and kept their data.")
    if released.latecomers:
        name = released.assignment
        say(
            f"The deadline has already passed for {', '.join(released.latecomers)}: their work would be late, and "
            f"they get no zero for sending none. Run `riskgrader extend {name} STUDENT WHEN`, or "
            f"`riskgrader excuse {name} STUDENT --reason WHY`."
        )


def _say_teams(released: "Released") -> None:
    from autograder.language.lists import named

    listing = f"`riskgrader team {released.assignment}`"
    if released.teams:
        say(f"It has {counted(released.teams, 'team')}, which {listing} lists.")
    elif released.teams == 0 and not released.misplaced:
        say(
            "It is for teams, but the roster gives nobody one, so all work alone. Add a `team` column to the roster."
        )
    if released.misplaced:
        say(f"Not in the team that the roster now gives them: {named(released.misplaced)}. See {listing}.")
    if released.across_groups:
        say(
            f"These teams have members in several groups: {named(released.across_groups)}. If each group numbers "
            f"its teams from 1, give them distinct names on the roster, and see {listing}."
        )


@command
def deadline(
    assignment: AssignmentName,
    when: Annotated[str | None, typer.Argument(help=WHEN)] = None,
    penalty: Annotated[
        float | None, typer.Option(min=0, max=100, help="Percent of the points lost per day started.")
    ] = None,
    opens: Annotated[
        str | None, typer.Option(metavar="WHEN", help="Nothing is handed out before this time; or `none`.")
    ] = None,
    grace: Annotated[
        int | None, typer.Option(metavar="MINUTES", help="Work this little late is on time.")
    ] = None,
    cut_off: Annotated[
        str | None,
        typer.Option(
            metavar="WHEN", help="No work is taken after this time or a later extension; or `none`."
        ),
    ] = None,
) -> None:
    """Set or show an assignment's opening time, deadline, late penalty and cut-off."""
    from autograder.language.dates import in_words
    from autograder.services.deadlines import due_in_words, schedule

    course = current_course()
    done = schedule(course, assignment, when=when, penalty=penalty, opens=opens, cut_off=cut_off, grace=grace)
    with showing(done) as due:
        zone = course.settings.timezone
        if due.opens:
            say(f"{assignment} opens {in_words(due.opens.astimezone(zone), 'en')}.")
        say(
            f"{assignment} {due_in_words(course, due.common)}. "
            f"Each day started after it costs {due.percent_per_day:g}% of the points."
        )
        if due.grace:
            say(f"Work up to {counted(due.grace, 'minute')} late is on time.")
        if due.cut_off:
            say(f"Late work is taken until {in_words(due.cut_off.astimezone(zone), 'en')}.")
        for id, moment in due.personal.items():
            say(f"For {id}, it {due_in_words(course, moment)}.")
        if due.notebooks_outdated:
            say(
                f"Marks already follow this. To print it in the notebooks, run `riskgrader release {assignment}`."
            )


@command
def extend(
    assignment: AssignmentName,
    student: StudentOrTeam,
    when: Annotated[str, typer.Argument(help=WHEN)],
    reason: Annotated[str, typer.Option(help="For the record.")] = "",
) -> None:
    """Give one student or team a later deadline, before or after they submit."""
    from autograder.services import deadlines

    course = current_course()
    with showing(deadlines.extend(course, assignment, student, when, reason)) as extended:
        say(f"For {student}, {assignment} {deadlines.due_in_words(course, extended.deadline)}.")
        for warning in extended.warnings:
            say(warning)
        if extended.team:
            say(
                "Their teammates keep their own deadlines, and are late if the team's work comes after those. "
                f"To give them all this one, run `riskgrader extend {assignment} {extended.team} WHEN`."
            )
        if extended.set_by_platform:
            say(
                "That is their deadline in Moodle. To shorten it, change it there and give a fresh worksheet."
            )
