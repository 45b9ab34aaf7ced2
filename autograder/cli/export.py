"""The command that gives marks back."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from autograder.cli.app import AssignmentName, command, current_course


@command
def export(
    assignment: AssignmentName,
    to: Annotated[Literal["json"], typer.Option(help="The format.")],
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Standard output unless told.")] = None,
) -> None:
    """Write the marks. Unmarked, missing or failed work has no score, and is never 0."""
    from autograder.files import write_whole
    from autograder.marks.reading import read_marks
    from autograder.platforms.as_json import as_json

    text = as_json(read_marks(current_course(), assignment))
    write_whole(output, text) if output else print(text, end="")
