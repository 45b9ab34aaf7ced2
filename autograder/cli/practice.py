"""The command that makes ungraded notebooks."""

from typing import Annotated, Literal

import typer

from autograder.cli.app import AssignmentName, command, counted, current_course, progress_bar, say
from autograder.cli.following import showing


@command
def practice(
    assignment: AssignmentName,
    count: Annotated[
        int, typer.Option(min=1, max=1000, help="How many new notebooks to add to the batch.")
    ] = 5,
    lang: Annotated[
        Literal["en", "fr"] | None, typer.Option(help="The course's language unless told.")
    ] = None,
    kernel: Annotated[
        Literal["python", "r"] | None, typer.Option(help="The course's programming language unless told.")
    ] = None,
    missed: Annotated[
        bool, typer.Option("--missed", help="Instead, one for each student, on the exercises they missed.")
    ] = False,
) -> None:
    """Make ungraded notebooks with new data, which check each answer at once and give hints."""
    from autograder.services.practice import practice_batch, practice_for_missed

    course = current_course()
    with progress_bar(f"Practice for {assignment}") as progress:
        if missed:
            done = practice_for_missed(course, assignment, progress)
        else:
            done = practice_batch(course, assignment, count, lang, progress, kernel)
    with showing(done) as written:
        say(f"Wrote {counted(len(written), 'practice notebook')} in {course.step('practice')}.")
        if missed:
            say(f"`riskgrader feedback {assignment}` attaches each one to that student's page.")
