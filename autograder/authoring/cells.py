"""Single values, as tables and containers hold them: numbers, text, dates and missing values."""

import math
import numbers
import unicodedata
from datetime import date, timedelta
from typing import Any

import numpy as np

from autograder.authoring.rule import Rule
from autograder.language.code_span import code_span

LONGEST_CELL = 10_000  # characters
OVERSIZED = {"type": "oversized"}


def plain_cell(value: Any) -> Any:
    """None if it is missing, and ISO text for a date. Raises TypeError for what is no single value."""
    kind = type(value).__name__
    if value is None or value is ... or kind in ("NAType", "NaTType"):
        return None
    if isinstance(value, str):
        if len(value) > LONGEST_CELL:
            raise OverflowError
        return unicodedata.normalize("NFC", value)
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, np.datetime64 | np.timedelta64):
        return plain_cell(value.astype(f"{value.dtype.kind}8[us]").item())
    if isinstance(value, date):
        return value.isoformat().replace("T", " ").removesuffix(" 00:00:00")
    if isinstance(value, timedelta):
        return str(timedelta(seconds=value.total_seconds()))
    if kind in ("Interval", "Period"):
        return str(value)
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**53:
        return int(value)
    number = float(value)
    return None if math.isnan(number) else float(f"{number:.12g}")


def is_cell(plain: Any) -> bool:
    return plain is None or isinstance(plain, str | int | float)


def same_cell(right: Any, given: Any, rule: Rule, slack: float) -> bool:
    """A float is a measure, within the rule's tolerance. All else must be equal."""
    if isinstance(right, float) and isinstance(given, int | float) and math.isfinite(right):
        margin = max(rule["relative"] * abs(right), rule["absolute"], 1e-9)
        return bool(abs(given - right) <= slack * margin)
    if isinstance(right, int) and isinstance(given, int | float):
        return bool(abs(given - right) <= max(slack * rule["absolute"], 1e-9))
    return bool(right == given)


def cell_label(cell: Any) -> str:
    """As a key or the label of a row, where 2020, 2020.0 and "2020" are one."""
    return format(cell + 0.0, ".12g") if isinstance(cell, int | float) else str(cell)


def cell_order(cell: Any) -> tuple[int, float, str]:
    """To sort cells of any types."""
    if isinstance(cell, int | float):
        return 0, cell, ""
    return 1, 0, str(cell)


def cell_code(cell: Any) -> str:
    return format(cell, ".6g") if isinstance(cell, float) else repr(cell)


def cell_shown(cell: Any) -> str:
    return code_span("NaN" if cell is None else cell_code(cell))
