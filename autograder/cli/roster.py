"""The command that keeps the list of students."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import command, counted, current_course, say, say_table
from autograder.cli.following import showing

if TYPE_CHECKING:
    from autograder.model.student import Student
    from autograder.services.roster import Imported, RosterChange


@command
def roster(
    file: Annotated[
        Path | None,
        typer.Argument(help="CSV, TSV, xlsx or ods: a platform's export, or id,first_name,last_name,email."),
    ] = None,
    sync: Annotated[
        bool, typer.Option("--sync", help="Those absent from FILE have left. Their work and marks are kept.")
    ] = False,
    preview: Annotated[
        bool, typer.Option("--preview", help="Show what FILE would change, and change nothing.")
    ] = False,
) -> None:
    """Add or update students from a file, or list them. A second file adds what the first lacks."""
    from autograder.services.roster import import_roster, list_students, preview_roster

    course = current_course()
    if file and preview:
        _say_preview(preview_roster(course, file, sync=sync))
    elif file:
        with showing(import_roster(course, file, sync=sync)) as imported:
            _say_imported(imported, file, sync)
    elif sync or preview:
        raise typer.BadParameter(f"{'--sync' if sync else '--preview'} needs a FILE")
    else:
        _say_students(list_students(course, with_leavers=True), course.settings.language)


def _say_students(students: list["Student"], usual_language: str) -> None:
    used = [column for column in ("group", "team", "kernel") if any(getattr(s, column) for s in students)]
    rows = [
        (
            s.id,
            s.name,
            s.email or None,
            s.language or usual_language,
            "yes" if s.enrolled else "no",
            *(getattr(s, column) or None for column in used),
        )
        for s in students
    ]
    say_table(("Id", "Name", "Email", "Language", "Enrolled", *map(str.capitalize, used)), rows)
    say(f"{counted(sum(student.enrolled for student in students), 'student')} enrolled.")


def _say_preview(change: "RosterChange") -> None:
    rows = [(student.id, student.name, "new") for student in change.added]
    rows += [(s.id, s.name, "; ".join(change.differences(s))) for s in change.updated]
    rows += [(s.id, s.name, "leaves" if change.left else "not in the file; stays") for s in change.absent]
    if rows:
        say_table(("Id", "Name", "Change"), rows)
    for note in change.notes:
        say(f"  {note}")
    say(f"{counted(change.unchanged, 'student')} unchanged. Nothing was saved: run this without --preview.")


def _say_imported(imported: "Imported", file: Path, sync: bool) -> None:
    change = imported.change
    say(
        f"Added {counted(len(change.added), 'student')} from {file}; "
        f"{len(change.updated)} updated, {change.unchanged} unchanged."
    )
    for note in change.notes:
        say(f"  {note}")
    absent = ", ".join(student.id for student in change.absent)
    if absent and sync:
        say(f"No longer enrolled, with their work and marks kept: {absent}.")
    elif absent:
        say(
            f"{counted(len(change.absent), 'student')} not in this file stayed. If they have left, add --sync."
        )
    if released := ", ".join(imported.to_release):
        say(f"To give the newcomers their notebooks, run `riskgrader release` again for {released}.")
    for assignment in imported.to_rematch:
        say(f"To try its unmatched files again, run `riskgrader collect {assignment} --rematch`.")
