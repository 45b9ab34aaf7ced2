"""The command that says how an assignment is taken."""

from typing import Annotated

import typer

from autograder.cli.app import AssignmentName, command, current_course, say, say_table
from autograder.cli.following import showing


@command
def mode(
    assignment: AssignmentName,
    name: Annotated[str | None, typer.Argument(metavar="[MODE]", help="homework, mastery or exam.")] = None,
    tries: Annotated[int | None, typer.Option(help="Of mastery. Any number unless told.")] = None,
    minutes: Annotated[int | None, typer.Option(help="Of an exam, from when the student starts.")] = None,
    student: Annotated[str | None, typer.Option(metavar="ID", help="Who gets extra time.")] = None,
    extra: Annotated[
        int | None, typer.Option(metavar="MINUTES", help="Their extra time; 0 for none.")
    ] = None,
    reason: Annotated[str, typer.Option(help="For the record.")] = "",
) -> None:
    """Set or show how students take an assignment under `serve`: homework, mastery or a timed exam."""
    from autograder.services import modes

    course = current_course()
    if (student is None) != (extra is None):
        raise typer.BadParameter("--student and --extra go together")
    if name is None and (tries, minutes) != (None, None):
        raise typer.BadParameter("--tries goes with `mastery`, and --minutes with `exam`")
    if name:
        with showing(modes.set_mode(course, assignment, name, tries=tries, minutes=minutes)):
            pass
    if student and extra is not None:
        with showing(modes.give_extra_time(course, assignment, student, extra, reason)):
            pass
    say(f"{assignment}: {modes.mode_in_words(modes.mode_of(course, assignment))}.")
    zone = course.settings.timezone
    rows = [
        (
            one.student.id,
            one.extra_minutes or None,
            *(moment and f"{moment.astimezone(zone):%Y-%m-%d %H:%M}" for moment in (one.started, one.ends)),
        )
        for one in modes.candidates(course, assignment)
        if one.started or one.extra_minutes
    ]
    if rows:
        say_table(("Student", "Extra minutes", "Started", "Ends"), rows)
