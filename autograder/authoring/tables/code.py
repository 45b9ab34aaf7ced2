"""The code that builds a recorded table. The notebook holds it and the checks run it, so both get one table."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.authoring.tables.record import MARK, NULLABLE, Recorded

MOST_READABLE = 300  # values; a larger table is packed
Spell = Callable[[list[Any]], str]  # gives the code for a list of values


def size_of(table: Recorded) -> int:
    return int(table["rows"]) * (len(table["columns"]) + len(table["index"].get("levels", ())))


def is_packed(table: Recorded) -> bool:
    return size_of(table) > MOST_READABLE


def build(table: Recorded) -> Any:
    import pandas as pd

    code, lists = code_and_lists(table)
    return eval(code, {"np": np, "pd": pd, "values": lists})


def code_and_lists(table: Recorded) -> tuple[str, list[list[Any]]]:
    """Code that takes each list of values from `values`, and those lists."""
    lists: list[list[Any]] = []

    def put_aside(values: list[Any]) -> str:
        lists.append(values)
        return f"values[{len(lists) - 1}]"

    return "\n".join(lines_of(table, put_aside)), lists


def lines_of(table: Recorded, spell: Spell) -> list[str]:
    """One expression that needs `np` and `pd`, with a line for each column."""
    index = _index(table["index"], table["rows"] if table["columns"] else 0, spell)
    closing = [f"    index={index},", ")"] if index else [")"]
    if table[MARK] == "series":
        [column] = table["columns"]
        name = [] if column["name"] is None else [f"    name={column['name']!r},"]
        return ["pd.Series(", f"    {_column(column, spell)},", *name, *closing]
    if table["heading"] is not None:
        closing[-1] += f".rename_axis(columns={table['heading']!r})"
    columns = [f"        {column['name']!r}: {_column(column, spell)}," for column in table["columns"]]
    return ["pd.DataFrame(", "    {", *columns, "    },", *closing]


def _index(index: Recorded, rows: int, spell: Spell) -> str:
    if "range" in index:
        if index["range"] == [0, rows, 1] and index["name"] is None:
            return ""
        return f"pd.RangeIndex({', '.join(str(int(end)) for end in index['range'])}{_name(index)})"
    first, *others = levels = index["levels"]
    if others:
        arrays = ", ".join(_column(level, spell) for level in levels)
        return f"pd.MultiIndex.from_arrays([{arrays}], names={[level['name'] for level in levels]!r})"
    if index["frequency"] and first["type"].startswith(("datetime", "timedelta")):
        kind = "DatetimeIndex" if first["type"].startswith("datetime") else "TimedeltaIndex"
        return f"pd.{kind}({_column(first, spell)}{_name(first)}, freq={index['frequency']!r})"
    return f"pd.Index({_column(first, spell)}{_name(first)})"


def _name(named: Recorded) -> str:
    return "" if named["name"] is None else f", name={named['name']!r}"


def _column(column: Recorded, spell: Spell) -> str:
    """A plain list wherever pandas finds the type by itself. Text is `object` in pandas 2, and `str` in 3."""
    kind = column["type"]
    if kind == "interval":
        ends = ", ".join(_column(column[end], spell) for end in ("left", "right"))
        return f"pd.arrays.IntervalArray.from_arrays({ends}, closed={column['closed']!r})"
    if kind == "category":
        return _categories(column, spell)
    values = column["values"]
    if kind.lower().startswith("float"):
        values = [float(value) if isinstance(value, str) else value for value in values]
    if kind.startswith((*NULLABLE, "string", "datetime", "timedelta", "period")):
        return f"pd.array({spell(values)}, dtype={kind!r})"
    listed = spell([math.nan if value is None else value for value in values])
    if kind == "text":
        has_text = any(value is not None for value in values)
        return listed if has_text else f"pd.Series({listed}, dtype='str').values"
    if values and kind in ("int64", "float64", "bool"):
        return listed
    return f"np.array({listed}, dtype={kind!r})"


def _categories(column: Recorded, spell: Spell) -> str:
    categories, codes = column["categories"], column["values"]
    settings = f"categories={_column(categories, spell)}"
    if column["ordered"]:
        settings += ", ordered=True"
    if categories["type"] not in ("text", "int64"):
        return f"pd.Categorical.from_codes({spell(codes)}, {settings})"
    values = [None if code < 0 else categories["values"][code] for code in codes]
    return f"pd.Categorical({spell(values)}, {settings})"
