"""The command that gives students their sign-in links."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.app import SheetLanguage, command, current_course, say


@command
def invite(
    student: Annotated[str | None, typer.Argument(metavar="[STUDENT]", help="An id on the roster.")] = None,
    url: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Where students reach `serve`.")] = None,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the whole class's links, for a mail merge.")
    ] = None,
    revoke: Annotated[bool, typer.Option("--revoke", help="End their earlier links and sessions.")] = False,
    lang: SheetLanguage = None,
) -> None:
    """Print a student's sign-in link, or write the class's in a CSV file."""
    from autograder.services import invitations
    from autograder.system.files import write_whole

    course = current_course()
    if bool(student) == bool(sheet) or (sheet and revoke):
        raise typer.BadParameter("give a STUDENT, or --sheet FILE for the whole class")
    if not (url or revoke):
        raise typer.BadParameter("give --url, such as https://grader.example.edu")
    if student and revoke:
        invitations.revoke_invitation(course, student)
    if sheet and url:
        write_whole(sheet, "\ufeff" + invitations.mail_merge(course, url, lang or "en"), private=True)
        say(f"Wrote {sheet}. Each link signs in as its student: send each their own, then delete the file.")
    elif student and url:
        say(invitations.invitation(course, student, url))
    else:
        say(
            f"The links and sessions of {student} no longer work. With --url, this command prints a new link."
        )
