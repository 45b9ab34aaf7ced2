"""Read a table from CSV, TSV, xlsx or ods, and write one as CSV."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from autograder.errors import Problem
from autograder.files import decode
from autograder.grading.submission import MB
from autograder.platforms.spelling import squashed

MAX_MB = 50
TITLE_LINES = 30  # how far down the header may be
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")

Grid = list[list[str]]
Cell = str | float | None


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]
    rows: dict[int, list[str]]  # by line, from 1; each as long as the header

    def column(self, *names: str) -> int | None:
        """The column of the first of these squashed headers that the sheet has."""
        found = [squashed(title) for title in self.header]
        return next((found.index(name) for name in names if name in found), None)


def read_sheet(path: Path, known: Collection[str]) -> Sheet:
    """The header is the line with the most `known` titles, whichever worksheet or separator gives it."""
    headers = [
        (len({squashed(cell) for cell in row} & set(known)), line, grid)
        for grid in _grids(path)
        for line, row in enumerate(grid[:TITLE_LINES], 1)
    ]
    score, line, grid = max(headers, key=lambda header: (header[0], -header[1]), default=(0, 0, []))
    if not score:
        raise Problem(
            f"{path} has no header that names students. Give a CSV, TSV, xlsx or ods file as your platform "
            "exports it, or one that starts with id,first_name,last_name,email."
        )
    if grid[-1]:
        raise Problem(
            f"{path}, line {len(grid)}: a quote is never closed, and hides the rows below. Close it."
        )
    header, rows = grid[line - 1], {}
    for number, row in enumerate(grid[line:], line + 1):
        if any(row[len(header) :]):
            raise Problem(
                f"{path}, line {number}: there are more cells than the header has. "
                "Put quotes around a cell that holds the separator."
            )
        if any(row) and row != header:
            rows[number] = (row + [""] * len(header))[: len(header)]
    return Sheet(path, header, rows)


def as_csv(rows: Iterable[Sequence[Cell]]) -> str:
    """No cell is a formula when a spreadsheet opens it."""

    def shown(cell: Cell) -> str:
        if isinstance(cell, str):
            return f"'{cell}" if FORMULA.match(cell) and cell != "-" else cell
        return "" if cell is None else f"{cell:.6f}".rstrip("0").rstrip(".")

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([shown(cell) for cell in row] for row in rows)
    return text.getvalue()


def _grids(path: Path) -> Iterator[Grid]:
    """Each ends with an empty row, unless an open quote has swallowed it."""
    if path.stat().st_size > MAX_MB * MB:
        raise Problem(
            f"{path} is over the limit of {MAX_MB} MB for a list of students. Is it the right file?"
        )
    content = path.read_bytes()
    try:
        if content.startswith(WORKBOOK_SIGNATURES):
            book = CalamineWorkbook.from_filelike(io.BytesIO(content))
            for name in book.sheet_names:
                rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                yield [[_text(cell) for cell in row] for row in rows] + [[]]
        else:
            text = decode(content) + "\n\n"
            for separator in ",;\t|":
                lines = csv.reader(
                    io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True
                )
                yield [[_text(cell) for cell in row] for row in lines]
    except (CalamineError, csv.Error) as error:
        raise Problem(f"{path} cannot be read as a table ({error}). Export or save it again.") from error


def _text(cell: object) -> str:
    text = (
        str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
        .strip()
        .strip("\ufeff\u200b")
    )
    # The two ways to keep a cell as text: ="007", and a quote before a formula's first character.
    return re.sub(r"""^="(.*)"$|^'(?=[=+\-@\d])""", r"\1", text)
