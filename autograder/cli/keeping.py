"""Commands that keep a course over time."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.app import command, current_course, progress_bar, say
from autograder.model.errors import Problem


@command
def backup(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Or a folder. In backups/ unless told.")
    ] = None,
    starter: Annotated[
        bool, typer.Option("--starter", help="Only the exercises and settings, to start another course from.")
    ] = False,
) -> None:
    """Write the whole course as one file, even while it is in use."""
    from autograder.services.backups import back_up, write_starter

    if starter:
        say(
            f"Wrote {write_starter(current_course(), file)}. It holds the solutions, but no student and no secret."
        )
    else:
        path = back_up(current_course(), file, progress_bar)
        say(f"Wrote {path}. It holds students' work and the secret: keep it private, on another machine.")


@command
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="What `backup` wrote.")],
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="A new or empty folder, or a course.")
    ] = Path(),
    replace: Annotated[
        bool, typer.Option("--replace", help="Restore over a course. What it was is kept in backups/.")
    ] = False,
) -> None:
    """Make a course what a backup holds, all or nothing. A backup holds code: restore only your own."""
    from autograder.model.course import Course
    from autograder.services.backups import restore_into, restore_over

    if not Course.is_at(folder):
        lines = restore_into(folder, file, progress_bar)
    elif replace:
        lines = restore_over(Course.at(folder), file, progress_bar)
    else:
        raise Problem(
            f"{folder.resolve()} is a course. Add --replace to restore over it, or name a new folder."
        )
    for line in lines:
        say(line)


@command
def update(
    also: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="This one too, though released or deleted. Repeatable."),
    ] = None,
    overwrite: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Take this one as bundled, without your edits. Repeatable."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would change.")] = False,
) -> None:
    """Take the newer bundled assignments of this riskgrader, and keep your edits."""
    from autograder.services.bundled import bundled_changes, report, update_bundled

    choices = current_course(), also or [], overwrite or []
    for line in report(bundled_changes(*choices), done=False) if dry_run else update_bundled(*choices):
        say(line)
