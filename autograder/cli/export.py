"""The command that gives marks back."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from autograder.cli.app import AssignmentName, SheetLanguage, command, current_course, warn
from autograder.cli.following import showing
from autograder.services.destinations import export_formats

if TYPE_CHECKING:
    Format = str
else:
    Format = Literal[export_formats()]


@command
def export(
    assignment: AssignmentName,
    to: Annotated[Format, typer.Option(help="The format.")] = "csv",
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Standard output unless told.")] = None,
    scale: Annotated[
        float | None,
        typer.Option(help="Mark out of this, such as 20. Else the platform's maximum, or the points."),
    ] = None,
    missing: Annotated[
        Literal["empty", "zero"], typer.Option(help="For those who handed in nothing by their deadline.")
    ] = "empty",
    worksheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Moodle's grading worksheet, or Canvas's gradebook.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(metavar="TITLE", help="The assignment's title in Canvas.")
    ] = None,
    lang: SheetLanguage = None,
) -> None:
    """Write the marks. Unmarked, missing or failed work has no score, and is never 0."""
    from autograder.services.export import export_marks

    done = export_marks(
        current_course(),
        assignment,
        to,
        scale=scale,
        zero_for_missing=missing == "zero",
        worksheet=worksheet,
        column=column,
        lang=lang,
        output=output,
    )
    with showing(done, warn) as exported:
        if not output:
            print(exported.text, end="")
        for note in exported.notes:
            warn(f"{note}.")
