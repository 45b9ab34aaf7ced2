"""Read a table from CSV, TSV, xlsx or ods, and write one as CSV."""

import csv
import io
import json
import re
import subprocess
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.language.message import Message, worded
from autograder.model.errors import Problem
from autograder.model.submission import MB
from autograder.spreadsheets import workbook
from autograder.spreadsheets.spelling import squashed
from autograder.system.files import decode

MAX_MB = 50
TITLE_LINES = 30  # how far down the header may be
TITLE_LENGTH = 100
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
INVISIBLE = "\ufeff\u200b"  # the byte order mark, and the space of no width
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


@dataclass(frozen=True)
class Candidate:
    """A line that may be the header."""

    grid: Grid
    line: int  # from 1
    known: int  # how many known titles it holds


def read_sheet(path: Path, known: Collection[str]) -> Sheet:
    """The header is the line with the most `known` titles, whichever worksheet or separator gives it."""
    candidates = [
        Candidate(grid, line, known=len({squashed(cell[:TITLE_LENGTH]) for cell in row} & set(known)))
        for grid in grids_of(path)
        for line, row in enumerate(grid[:TITLE_LINES], 1)
    ]
    best = max(candidates, key=lambda candidate: (candidate.known, -candidate.line), default=None)
    if best is None or not best.known:
        raise Problem(Message("spreadsheets.no-header", path=path))
    grid, line = best.grid, best.line
    if grid[-1]:
        raise Problem(Message("spreadsheets.open-quote", path=path, number=len(grid)))
    header, rows = grid[line - 1], {}
    for number, row in enumerate(grid[line:], line + 1):
        if any(row[len(header) :]):
            raise Problem(Message("spreadsheets.extra-cells", path=path, number=number))
        if any(row) and row != header:
            rows[number] = (row + [""] * len(header))[: len(header)]
    return Sheet(path, header, rows)


def as_csv(rows: Iterable[Sequence[Cell]], language: str = "en") -> str:
    """No cell is a formula when a spreadsheet opens it. A French one expects semicolons and decimal commas."""
    separator, point = (";", ",") if language == "fr" else (",", ".")

    def shown(cell: Cell) -> str:
        if isinstance(cell, str):
            return f"'{cell}" if FORMULA.match(cell) and cell != "-" else cell
        return "" if cell is None else f"{cell:.6f}".rstrip("0").rstrip(".").replace(".", point)

    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator="\n")
    writer.writerows([shown(cell) for cell in row] for row in rows)
    return text.getvalue()


def in_sheet(said: Message, language: str) -> str:
    """Scripts read the English, so it has the terminal's words."""
    return worded(said, language) if language == "fr" else str(said)


def titles(names: Iterable[str], language: str) -> list[str]:
    """Of our own columns."""
    return [in_sheet(Message(f"columns.{name}"), language) for name in names]


def grids_of(path: Path) -> Iterator[Grid]:
    """Each ends with an empty row, unless an open quote has swallowed it."""
    if path.stat().st_size > MAX_MB * MB:
        raise Problem(Message("spreadsheets.too-large", path=path, max_mb=MAX_MB))
    content = path.read_bytes()
    if content.startswith(WORKBOOK_SIGNATURES):
        for rows in _workbook_sheets(path, content):
            yield [[_text(cell) for cell in row] for row in rows] + [[]]
        return
    _require_one_encoding(path, content)
    text = decode(content) + "\n\n"
    csv.field_size_limit(MAX_MB * MB)  # a worksheet holds all the text that students typed online
    try:
        for separator in ",;\t|":
            lines = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
            yield [[_text(cell) for cell in row] for row in lines]
    except csv.Error as error:
        raise _unreadable(path, str(error)) from error


def _workbook_sheets(path: Path, content: bytes) -> list[list[list[object]]]:
    reader = subprocess.run([sys.executable, "-P", workbook.__file__], input=content, capture_output=True)
    if reader.returncode == workbook.UNREADABLE:
        raise _unreadable(path, decode(reader.stderr).strip().rpartition("\n")[2])
    if reader.returncode:
        raise Problem(Message("spreadsheets.too-wide", path=path, max_cells=f"{workbook.MAX_CELLS:,}"))
    sheets: list[list[list[object]]] = json.loads(reader.stdout)
    return sheets


def _require_one_encoding(path: Path, content: bytes) -> None:
    """Whichever of its two encodings such a file is read in, some names come out wrong."""
    if b"\0" in content:  # UTF-16
        return
    text = content.decode(errors="surrogateescape")
    stray_byte = re.search(r"[\udc80-\udcff]", text)
    if stray_byte and re.search(r"[^\0-\x7f\udc80-\udcff]", text):
        line = len(re.split(r"\r\n?|\n", text[: stray_byte.start()]))
        raise Problem(Message("spreadsheets.mixed-encoding", path=path, line=line))


def _unreadable(path: Path, cause: str) -> Problem:
    return Problem(Message("spreadsheets.unreadable", path=path, cause=cause))


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    text = str(cell).strip().strip(INVISIBLE)
    # The two ways to keep a cell as text: ="007", and a quote before a formula's first character.
    return re.sub(r"""^="(.*)"$|^'(?=[=+\-@\d])""", r"\1", text)
