"""The command for one student's personal data."""

import io
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.app import command, current_course, say
from autograder.services.wrong_call import WrongCall


@command
def personal(
    student: Annotated[str, typer.Argument(metavar="STUDENT", help="An id on the roster.")],
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Write their data to this zip.")] = None,
    erase: Annotated[
        bool, typer.Option("--erase", help="Remove their work, marks and name, for good.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask before erasing.")] = False,
) -> None:
    """Export or erase all that the course holds about one student."""
    from autograder.services.personal_data import erase_student, export_student
    from autograder.services.roster import student_with_id
    from autograder.system.files import write_whole

    if not (export or erase):
        raise WrongCall("Add --export FILE or --erase.")
    course = current_course()
    name = student_with_id(course, student).name
    if export:
        export_student(course, student, packed := io.BytesIO())
        write_whole(export, packed.getvalue(), private=True)
        say(
            f"Wrote {export}. It includes what is not yet published: look through it before you hand it over."
        )
    if erase:
        if not yes:
            typer.confirm(f"Erase the work, marks and history of {name}? This cannot be undone", abort=True)
        for line in erase_student(course, student):
            say(line)
