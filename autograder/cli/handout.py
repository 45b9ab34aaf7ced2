"""The command that gets notebooks and feedback to students."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from autograder.cli.app import AssignmentName, Students, command, counted, current_course, say
from autograder.cli.following import showing
from autograder.services.destinations import handout_routes

if TYPE_CHECKING:
    Route = str
else:
    Route = Literal[handout_routes()]


@command
def handout(
    assignment: AssignmentName,
    to: Annotated[Route, typer.Option(help="The way out.")],
    feedback: Annotated[
        bool, typer.Option("--feedback", help="Feedback pages instead of notebooks.")
    ] = False,
    worksheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Moodle: the assignment's grading worksheet.")
    ] = None,
    url: Annotated[str, typer.Option(metavar="ADDRESS", help="Links: where you will serve the folder.")] = "",
    output: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The zip or the folder. Under handout/ unless told.")
    ] = None,
    student: Students = None,
    unconfined: Annotated[
        bool,
        typer.Option("--unconfined", help="Gradescope: let student code read the checks and set its mark."),
    ] = False,
    minutes: Annotated[
        int | None, typer.Option(min=2, max=40, help="Gradescope: its timeout, if you changed it from 10.")
    ] = None,
) -> None:
    """Pack each student's notebook or feedback for Moodle, private links, the exchange, Gradescope or a zip."""
    from autograder.services.handout import hand_out

    done = hand_out(
        current_course(),
        assignment,
        to,
        only=student,
        feedback=feedback,
        worksheet=worksheet,
        url=url,
        output=output,
        unconfined=unconfined,
        minutes=minutes,
    )
    with showing(done) as out:
        say(f"{assignment}, {out.what}: ready for {counted(len(out.students), 'student')}. {out.next_step}")
        for note in out.notes:
            say(f"  {note}.")
