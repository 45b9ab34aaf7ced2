"""The command that lists the assignments, and adds or removes one."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import command, current_course, progress_bar, say, say_table
from autograder.cli.following import showing

if TYPE_CHECKING:
    from autograder.model.course import Course


@command
def library(
    assignment: Annotated[
        str | None, typer.Argument(help="With --add, the zip names it unless told.")
    ] = None,
    add: Annotated[
        Path | None, typer.Option(metavar="ZIP", help="Add the assignment in this zip, if it is sound.")
    ] = None,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="With --add: it is a new version. The old one goes to versions/."),
    ] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Move an unused assignment to versions/.")] = False,
) -> None:
    """List the assignments, add one from a zip, or remove one."""
    from autograder.services import library as assignments
    from autograder.services.library_tasks import installed_in_words

    course = current_course()
    if add and not remove:
        name = assignment or assignments.name_for([add])
        with showing(
            assignments.install(course, name, [add], replace=replace, stages=progress_bar)
        ) as installed:
            say("\n".join(installed_in_words(name, installed)))
    elif assignment and remove and not (add or replace):
        assignments.remove(course, assignment)
        say(f"Removed {assignment}. Its last version is in versions/{assignment}/.")
    elif assignment or replace or remove:
        raise typer.BadParameter("give --add ZIP, or an ASSIGNMENT with --remove, or nothing")
    else:
        _say_library(course)


def _say_library(course: "Course") -> None:
    from autograder.services.outlines import in_use, outlines

    used, every = in_use(course), outlines(course)
    rows = (
        (o.name, o.title(course.settings.language), o.points, "yes" if o.name in used else "no")
        for o in every
    )
    say_table(("Assignment", "Title", "Points", "In use"), rows)
    for outline in every:
        if outline.fault:
            say(outline.fault)
