"""The command that goes from an archive to the files to upload."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from autograder.cli.app import AssignmentName, command, counted, current_course, progress_bar, say
from autograder.cli.export import Format
from autograder.cli.following import showing
from autograder.cli.grading import Jobs, Unconfined


@command
def cycle(
    assignment: AssignmentName,
    archive: Annotated[Path, typer.Argument(metavar="ZIP_OR_DIR", help="A platform's archive or a folder.")],
    to: Annotated[Format, typer.Option(help="The format of the marks.")] = "csv",
    worksheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Moodle's grading worksheet, or Canvas's gradebook.")
    ] = None,
    scale: Annotated[float | None, typer.Option(help="Mark out of this, such as 20.")] = None,
    column: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The assignment's title in Canvas.")
    ] = None,
    missing: Annotated[
        Literal["empty", "zero"], typer.Option(help="For those who handed in nothing by their deadline.")
    ] = "empty",
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Add the worked solution, once the assignment is closed.")
    ] = False,
    url: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Give feedback by private links, served there.")
    ] = "",
    jobs: Jobs = None,
    unconfined: Unconfined = False,
) -> None:
    """Collect, grade and publish feedback, then write the marks and the feedback files to upload."""
    from autograder.services.concerns import needs_a_person
    from autograder.services.cycle import Cycle, run_cycle
    from autograder.services.grading import Running
    from autograder.services.status import read_standing

    course = current_course()
    done = run_cycle(
        Cycle(course, assignment, progress_bar, Running(jobs, unconfined)),
        archive,
        to,
        worksheet=worksheet,
        scale=scale,
        column=column,
        zero_for_missing=missing == "zero",
        solutions=solutions,
        url=url,
    )
    with showing(done) as uploads:
        for line in uploads.lines:
            say(line)
        say(f"\nMarks: {uploads.marks}")
        say(f"Feedback: {uploads.feedback.next_step if uploads.feedback else 'none is due yet.'}")
        standing = read_standing(course, assignment)
        if standing.to_mark:
            waiting = counted(standing.to_mark, "student")
            say(f"Answers of {waiting} wait for `riskgrader mark {assignment}`. Then run this again.")
        if any(concern.kind != "repair" for concern in needs_a_person(course, standing)):
            say(f"`riskgrader status {assignment}` lists what needs a person.")
