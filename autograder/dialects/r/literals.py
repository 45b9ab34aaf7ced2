"""Values as R source."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from autograder.authoring.arguments import TableArgument
from autograder.authoring.tables.record import MARK, Recorded, is_pandas, is_table, record_table
from autograder.dialects.r.parser import CONSTANTS, KEYWORDS
from autograder.dialects.r.translation import as_r_function
from autograder.model.plain_data import Expression

PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9._]*")
MIDNIGHT = re.compile(r"\d{4}-\d\d-\d\d")


def literal(value: Any) -> str:
    """As an R user would hold it. A tuple is a list, as the arguments of a call are."""
    if isinstance(value, TableArgument):
        return literal(value.table)
    if isinstance(value, Expression):
        return getattr(value, "r", "") or as_r_function(value.source)
    if is_pandas(value):
        value = record_table(value)
    if is_table(value):
        return " ".join(line.strip() for line in table_lines(value))
    if isinstance(value, Mapping):
        return f"list({named((str(key), literal(item)) for key, item in value.items())})"
    if isinstance(value, np.ndarray) and value.ndim > 1:
        flat = vector(value.ravel().tolist())
        if value.ndim == 2:
            return f"matrix({flat}, nrow = {len(value)}, byrow = TRUE)"
        return f"aperm(array({flat}, {vector(value.shape[::-1])}))"
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, set | frozenset | range):
        value = sorted(value)
    if isinstance(value, list) and is_vector(value):
        return vector(value)
    if isinstance(value, list | tuple):
        return f"list({', '.join(map(literal, value))})"
    return "NULL" if value is None else single(value)


def is_vector(items: list[Any]) -> bool:
    known = [item for item in items if item is not None]
    return all(isinstance(item, int | float | np.number) for item in known) or all(
        isinstance(item, str) for item in known
    )


def single(value: Any) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, str):
        return json.dumps(value.replace("\0", ""), ensure_ascii=False)
    if value is None:
        return "NA"
    raise TypeError(f"a {type(value).__name__} cannot be written in R")


def vector(items: Iterable[Any], labels: Iterable[Any] | None = None) -> str:
    entries = [single(item) for item in items]
    inside = ", ".join(entries) if labels is None else named(zip(map(str, labels), entries, strict=True))
    return f"c({inside})" if entries else "numeric(0)"


def symbol(name: str) -> str:
    is_plain = PLAIN_NAME.fullmatch(name) and name not in KEYWORDS | CONSTANTS
    return name if is_plain else "`" + name.replace("\\", "\\\\").replace("`", "\\`") + "`"


def named(pairs: Iterable[tuple[str, str]]) -> str:
    return ", ".join(f"{symbol(name)} = {code}" if name else code for name, code in pairs)


def table_lines(table: Recorded) -> list[str]:
    """A Series is a vector, named by its labels. The labels of a table's rows become its first columns."""
    levels = table["index"].get("levels", [])
    # Row numbers that a selection left are no labels.
    levels = [level for level in levels if level["name"] is not None or not level["type"].startswith("int")]
    if table[MARK] == "series":
        code = _column(table["columns"][0])
        return [f"setNames({code}, {_column(levels[0])})" if len(levels) == 1 else code]
    settings = []
    if len(levels) == 1 and levels[0]["name"] is None and len(set(cells_of(levels[0]))) == table["rows"]:
        settings.append(f"row.names = {_column(levels.pop())}")
    columns = {str(column["name"]): _column(column) for column in [*levels, *table["columns"]]}
    if any(symbol(name) != name for name in columns):
        settings.append("check.names = FALSE")
    parts = [*(named([pair]) for pair in columns.items()), *settings]
    return ["data.frame(", *(f"  {part}," for part in parts[:-1]), *(f"  {part}" for part in parts[-1:]), ")"]


def cells_of(column: Recorded) -> list[Any]:
    if column["type"] == "category":
        categories = cells_of(column["categories"])
        return [None if code < 0 else categories[code] for code in column["values"]]
    if column["type"] == "interval":
        brackets = {"left": "[)", "right": "(]", "both": "[]", "neither": "()"}[column["closed"]]
        ends = zip(cells_of(column["left"]), cells_of(column["right"]), strict=True)
        return [
            None if left is None else f"{brackets[0]}{left}, {right}{brackets[1]}" for left, right in ends
        ]
    if column["type"].lower().startswith("float"):
        return [float(value) if isinstance(value, str) else value for value in column["values"]]
    return list(column["values"])


def _column(column: Recorded) -> str:
    cells = cells_of(column)
    if column["type"] == "category":
        ordered = ", ordered = TRUE" if column["ordered"] else ""
        return f"factor({vector(cells)}, levels = {vector(cells_of(column['categories']))}{ordered})"
    if column["type"].startswith("datetime"):
        if all(cell is None or MIDNIGHT.fullmatch(cell) for cell in cells):
            return f"as.Date({vector(cells)})"
        moments = [cell and f"{cell} 00:00:00"[:19] for cell in cells]
        return f'as.POSIXct({vector(moments)}, tz = "UTC")'
    return vector(cells)
