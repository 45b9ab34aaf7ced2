"""Commands that write what people read."""

from typing import Annotated

import typer

from autograder.cli.app import AssignmentName, Students, command, counted, current_course, say, warn

NAMED = 12  # students on one line


@command
def feedback(
    assignment: AssignmentName,
    student: Students = None,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Add the worked solution, once every deadline has passed.")
    ] = False,
) -> None:
    """Write each student's feedback page. None is written while that student's deadline is open."""
    from autograder.reports.feedback import write_feedback

    course = current_course()
    returned = write_feedback(course, assignment, only=student, solutions=solutions)
    say(
        f"Wrote {counted(len(returned.written), 'feedback page')} of {assignment}, in {course.step('feedback')}."
    )
    notes = {
        "No final mark yet, so run this again after marking": returned.provisional,
        "Held back, because their deadline is still open": returned.held,
        f"No page until you run `riskgrader grade {assignment}`": returned.not_graded,
        "Earlier page removed": returned.removed,
    }
    for note, ids in notes.items():
        if ids:
            more = f" and {len(ids) - NAMED} more" if len(ids) > NAMED else ""
            say(f"{note}: {', '.join(ids[:NAMED])}{more}.")
    for id, cause in returned.failed.items():
        warn(f"The page of {id} could not be written: {cause}")
    if returned.failed:
        raise typer.Exit(1)
