"""The command that adds the term up."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from autograder.cli.app import SheetLanguage, command, counted, current_course, warn


@command
def term(
    to: Annotated[Literal["csv", "json"], typer.Option(help="The format.")] = "csv",
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Standard output unless told.")] = None,
    scale: Annotated[float | None, typer.Option(help="Total out of this. Else term.toml's, or 100.")] = None,
    lang: SheetLanguage = None,
) -> None:
    """Write each student's marks and weighted total. term.toml holds the weights."""
    from autograder.services.term import read_term, term_as_csv, term_as_json
    from autograder.system.files import write_whole

    read = read_term(current_course(), scale=scale)
    text = term_as_csv(read, lang or "en") if to == "csv" else term_as_json(read)
    if output:
        write_whole(output, text)
    else:
        print(text, end="")
    for note in read.notes:
        warn(note)
    for name in read.assignments:
        if waiting := sum(name in row.waits_for for row in read.rows):
            warn(
                f"{name} leaves {counted(waiting, 'student')} with no total. See `riskgrader status {name}`."
            )
