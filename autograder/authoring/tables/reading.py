"""Read an author's table, however it was saved. What reads two ways is refused, with the option that settles it."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal
from unicodedata import normalize

from autograder.authoring.exercise import caller
from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.model.submission import MB
from autograder.spreadsheets import sheets

MAX_MB = 20
MISSING = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>")
TRUTHS = {"true": True, "false": False, "vrai": True, "faux": False}
TOTALS = ("total", "totals", "totaux", "grand total", "total général", "sum", "somme")
MOSTLY = 0.9  # a column with this share of numbers was meant to hold numbers
GROUPING = r"\s'’"  # between thousands, besides the point or the comma
NUMBER = {
    mark: re.compile(
        rf"[-+−]?(?:(?:0|[1-9]\d*|[1-9]\d{{0,2}}(?:[{GROUPING}{other}]\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][-+]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
CLOCK = r"(?:[T ]\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AP]M)?(?P<zone>Z|[-+]\d\d:?\d\d)?)?"
YEAR_FIRST = re.compile(rf"\d{{4}}[-/]\d\d?[-/]\d\d?{CLOCK}")
YEAR_LAST = re.compile(rf"(?P<first>\d\d?)[-/.](?P<second>\d\d?)[-/.]\d{{4}}{CLOCK}")

Column = dict[int, str]  # by line, without the missing values


@dataclass(frozen=True)
class Options:
    decimal: str | None
    day_first: bool | None
    missing: tuple[str, ...]
    text: tuple[str, ...]


def read_table(
    file: str | Path,
    *,
    decimal: Literal[".", ","] | None = None,
    day_first: bool | None = None,
    missing: Collection[str] = (),
    text: Collection[str] = (),
) -> Any:
    """A DataFrame, from a CSV, TSV, xlsx or ods file that is kept beside the exercise.

    `missing` lists further marks of a missing value, and `text` the columns to leave as they are written.
    """
    path = caller()[0].parent / file
    if not path.is_file():
        raise Problem(Message("authoring.table-missing", file=path))
    if path.stat().st_size > MAX_MB * MB:
        raise Problem(Message("authoring.table-too-large", file=path, limit=MAX_MB))
    if decimal not in (None, *NUMBER):
        raise ValueError(f'decimal is "." or ",", not {decimal!r}')
    options = Options(decimal, day_first, _texts(missing), _texts(text))
    return _read(path, path.read_bytes(), options).copy()


def _texts(items: Collection[str]) -> tuple[str, ...]:
    return (items,) if isinstance(items, str) else tuple(map(str, items))


@lru_cache(maxsize=8)
def _read(path: Path, content: bytes, options: Options) -> Any:
    """Each draw asks again. `content` is there so that an edited file is read anew."""
    import pandas as pd

    header, rows = _header_and_rows(path)
    if unknown := [name for name in options.text if name not in header]:
        raise Problem(
            Message("authoring.no-such-column", file=path, column=repr(unknown[0]), known=", ".join(header))
        )
    gaps = {*MISSING, *options.missing}
    columns = {
        name: {line: row[at] for line, row in rows.items() if row[at] not in gaps}
        for at, name in enumerate(header)
    }
    typed = {name: column for name, column in columns.items() if name not in options.text}
    marks = (options.decimal,) if options.decimal else _decimal_marks(typed.values())
    table = {}
    for name, column in columns.items():
        if name in typed:
            values = _typed(column, marks, options.day_first, f"{path}, column {name!r}")
        else:
            values = pd.Series({line: row[header.index(name)] or None for line, row in rows.items()})
        table[name] = values.reindex(list(rows))
    return pd.DataFrame(table).reset_index(drop=True)


def _header_and_rows(path: Path) -> tuple[list[str], dict[int, list[str]]]:
    grid: sheets.Grid = max(sheets.grids_of(path), key=_fitness, default=[[]])
    if grid[-1]:
        raise Problem(Message("authoring.open-quote", file=path, line=len(grid)))
    rows = {line: [normalize("NFC", cell) for cell in row] for line, row in enumerate(grid, 1) if any(row)}
    used = sorted({at for row in rows.values() for at, cell in enumerate(row) if cell})
    # A title fills one cell of its line.
    first = next((line for line, row in rows.items() if sum(map(bool, row)) > 1), min(rows, default=0))
    header = rows.get(first, [])
    rows = {line: row for line, row in rows.items() if line > first and row != header}
    if not rows or _are_numbers(header):
        raise Problem(Message("authoring.no-header", file=path))
    for line, row in rows.items():
        if any(row[len(header) :]) or len(row) <= max(at for at, name in enumerate(header) if name):
            raise Problem(
                Message(
                    "authoring.uneven-row",
                    file=path,
                    line=line,
                    cells=len(row),
                    header_line=first,
                    columns=len(header),
                )
            )
    if rows[max(rows)][0].casefold().rstrip(" :") in TOTALS:
        raise Problem(Message("authoring.totals-row", file=path, line=max(rows)))
    kept = [at for at in used if at < len(header)]
    names = [header[at] or f"Unnamed: {at}" for at in kept]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise Problem(Message("authoring.column-twice", file=path, line=first, column=repr(twice[0])))
    return names, {line: [row[at] if at < len(row) else "" for at in kept] for line, row in rows.items()}


def _fitness(grid: sheets.Grid) -> tuple[bool, int, int]:
    """The right separator gives a header of names, and the most lines of one width."""
    rows = [row for row in grid if any(row)]
    header = next((row for row in rows[: sheets.TITLE_LINES] if sum(map(bool, row)) > 1), None)
    unsplit = -sum(cell.count(";") + cell.count("\t") for row in rows[: sheets.TITLE_LINES] for cell in row)
    if header is None or _are_numbers(header):
        return False, sum(len(row) == 1 for row in rows), unsplit
    return True, sum(len(row) == len(header) for row in rows), unsplit


def _are_numbers(row: list[str]) -> bool:
    cells = (cell for part in row for cell in re.split(r"[;\t]", part) if cell)
    return all(re.fullmatch(r"[-+−]?[\d.,]+", cell) for cell in cells)


def _decimal_marks(columns: Iterable[Column]) -> tuple[str, ...]:
    """Those that the file's numbers call for, or both."""
    fitting = [_marks_that_fit(column, NUMBER) for column in columns]
    return tuple(sorted({marks[0] for marks in fitting if len(marks) == 1})) or tuple(NUMBER)


def _marks_that_fit(column: Column, marks: Iterable[str]) -> list[str]:
    return [mark for mark in marks if all(map(NUMBER[mark].fullmatch, column.values()))]


def _typed(column: Column, marks: tuple[str, ...], day_first: bool | None, where: str) -> Any:
    import pandas as pd

    if not column:
        return pd.Series(dtype=float)
    if fitting := _marks_that_fit(column, marks) or _marks_that_fit(column, NUMBER):
        with_comma = [line for line, cell in column.items() if "," in cell]
        if len(fitting) > 1 and with_comma:
            raise Problem(
                Message(
                    "authoring.unclear-comma", where=where, line=with_comma[0], cell=column[with_comma[0]]
                )
            )
        mark = "." if len(fitting) > 1 else fitting[0]
        return pd.Series({line: _number(cell, mark) for line, cell in column.items()})
    if all(cell.casefold() in TRUTHS for cell in column.values()):
        return pd.Series({line: TRUTHS[cell.casefold()] for line, cell in column.items()})
    if all(YEAR_FIRST.fullmatch(cell) or YEAR_LAST.fullmatch(cell) for cell in column.values()):
        return _dates(column, day_first, where)
    _refuse_stray_text(column, where)
    return pd.Series(column)


def _number(cell: str, mark: str) -> int | float:
    digits = re.sub(rf"[^-\deE{mark}]", "", cell.replace("−", "-")).replace(mark, ".")
    return int(digits) if digits.lstrip("-").isdecimal() else float(digits)


def _refuse_stray_text(column: Column, where: str) -> None:
    if any(re.fullmatch(r"0\d+", cell) for cell in column.values()):
        return  # codes, such as postal ones
    strays = min(
        ([line for line, cell in column.items() if not number.fullmatch(cell)] for number in NUMBER.values()),
        key=len,
    )
    is_one_mark = len({column[line] for line in strays}) == 1 and len(strays) < len(column) / 2
    if is_one_mark or len(strays) <= (1 - MOSTLY) * len(column):
        cell = column[strays[0]]
        raise Problem(Message("authoring.not-a-number", where=where, line=strays[0], cell=repr(cell)))


def _dates(column: Column, day_first: bool | None, where: str) -> Any:
    import pandas as pd

    found = {line: match for line, cell in column.items() if (match := YEAR_LAST.fullmatch(cell))}
    if found and day_first is None:
        day_first = any(int(match["first"]) > 12 for match in found.values())
        if day_first == any(int(match["second"]) > 12 for match in found.values()):
            raise Problem(
                Message("authoring.unclear-date", where=where, line=min(found), cell=column[min(found)])
            )
    order = r"\3-\2-\1" if day_first else r"\3-\1-\2"
    moments = {}
    for line, cell in column.items():
        try:
            moments[line] = pd.Timestamp(re.sub(r"^(\d\d?)\D(\d\d?)\D(\d{4})", order, cell))
        except ValueError:
            raise Problem(Message("authoring.not-a-date", where=where, line=line, cell=cell)) from None
    zoned = any(moment.tzinfo for moment in moments.values())
    return pd.to_datetime(pd.Series(moments), utc=zoned).dt.as_unit("us")
