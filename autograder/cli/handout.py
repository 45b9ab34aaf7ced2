"""The command that gets notebooks and feedback to students."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from autograder.cli.app import AssignmentName, Students, command, counted, current_course, say


@command
def handout(
    assignment: AssignmentName,
    to: Annotated[Literal["moodle", "links", "exchange", "gradescope"], typer.Option(help="The way out.")],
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
) -> None:
    """Pack each student's notebook or feedback for Moodle, private links, the exchange or Gradescope."""
    from autograder.files import write_whole
    from autograder.platforms.handout import prepare, require_someone, to_links, to_moodle
    from autograder.platforms.worksheet import read_worksheet

    misplaced = {
        "--worksheet": worksheet and to != "moodle",
        "--url": url and to != "links",
        "--unconfined": unconfined and to != "gradescope",
        "--feedback": feedback and to == "gradescope",
        "--output": output and to == "exchange",
    }
    if option := next(filter(misplaced.get, misplaced), None):
        raise typer.BadParameter(f"{option} does not go with --to {to}")
    course = current_course()
    home = course.step("handout") / assignment
    with course.working_on(assignment):
        notes = read_worksheet(course, assignment, worksheet).notes if worksheet else []
        out = prepare(course, assignment, student, feedback)
        if to == "moodle":
            to_moodle(out, path := output or home / f"moodle-{out.what}.zip")
            next_step = f'In Moodle, choose "Upload multiple feedback files in a zip" and give {path}.'
        elif to == "links":
            site, sheet = to_links(out, output or home / "links", url, everyone=not student)
            next_step = f"Serve {site} and nothing above it. Mail each student their link from {sheet}."
            notes += [] if url else ["The links are relative. For whole ones, add --url ADDRESS"]
        elif to == "gradescope":
            from autograder.platforms.gradescope.bundle import as_bundle

            path = output or home / "gradescope.zip"
            write_whole(path, as_bundle(out, confined=not unconfined), private=True)
            next_step = f'In Gradescope, upload {path} under "Configure Autograder". It holds the checks.'
        else:
            from autograder.bridge.exchange import hand_out

            require_someone(out)
            notes += hand_out(course, assignment, [student.id for student in out.students], feedback=feedback)
            next_step = "Unless noted below, they can now fetch."
    say(f"{assignment}, {out.what}: ready for {counted(len(out.students), 'student')}. {next_step}")
    for note in out.notes + notes:
        say(f"  {note}.")
