"""A DataFrame or a Series as JSON, which says the same under every version of pandas."""

import datetime
import math
from typing import Any

import numpy as np

Recorded = dict[str, Any]
MARK = "riskgrader"  # the key by which a recorded value is known from a plain dict
NULLABLE = ("Int", "UInt", "Float", "boolean")
SIMPLE = (str, bool, int, float)


def is_pandas(value: Any) -> bool:
    return any(
        kind.__module__.partition(".")[0] == "pandas" and kind.__name__ in ("DataFrame", "Series")
        for kind in type(value).__mro__
    )


def is_table(recorded: Any) -> bool:
    return isinstance(recorded, dict) and recorded.get(MARK) in ("table", "series")


def record_table(table: Any) -> Recorded:
    """Raises ValueError, with the column, for what cannot be recorded."""
    index = _index(table.index)
    if table.ndim == 1:
        return {MARK: "series", "rows": len(table), "index": index, "columns": [_named(table)]}
    if not table.columns.is_unique:
        twice = table.columns[table.columns.duplicated()][0]
        raise ValueError(f"two columns are called {twice!r}: rename one")
    return {
        MARK: "table",
        "rows": len(table),
        "index": index,
        "columns": [_named(column) for _, column in table.items()],
        "heading": _label(table.columns.name),
    }


def _index(index: Any) -> Recorded:
    if type(index).__name__ == "RangeIndex":
        return {"range": [index.start, index.stop, index.step], "name": _label(index.name)}
    levels = [_named(index.get_level_values(level)) for level in range(index.nlevels)]
    return {"levels": levels, "frequency": getattr(index, "freqstr", None)}


def _label(name: Any) -> Any:
    name = name.item() if isinstance(name, np.generic) else name
    if name is not None and not isinstance(name, SIMPLE):
        raise ValueError(f"{name!r} cannot name a column: use text or a number, on one level")
    return name


def _named(column: Any) -> Recorded:
    name = _label(column.name)
    try:
        return {"name": name, **_column(column)}
    except TypeError as error:
        raise ValueError(
            f"{'its index' if name is None and hasattr(column, 'nlevels') else f'the column {name!r}'} holds "
            f"{error}: give numbers, text, truth values, categories, dates or durations"
        ) from None


def _column(source: Any) -> Recorded:
    """Its `type`, and its `values` with None for those that are missing."""
    import pandas as pd

    column = pd.Series(source.array, dtype=source.dtype)
    dtype, kind = column.dtype, str(column.dtype)
    if isinstance(dtype, pd.CategoricalDtype):
        return {
            "type": "category",
            "values": column.cat.codes.tolist(),
            "categories": _column(dtype.categories),
            "ordered": bool(dtype.ordered),
        }
    if isinstance(dtype, pd.IntervalDtype):
        ends = {"left": _column(column.array.left), "right": _column(column.array.right)}
        return {"type": "interval", "closed": dtype.closed, **ends}
    if isinstance(dtype, pd.ArrowDtype | pd.SparseDtype) or dtype.kind == "c":
        raise TypeError(f"values of type {kind}")
    values = [None if gap else value for value, gap in zip(column.tolist(), column.isna(), strict=True)]
    if isinstance(dtype, pd.StringDtype):
        return {"type": "string" if dtype.na_value is pd.NA else "text", "values": values}
    if dtype.kind in "mM" or isinstance(dtype, pd.PeriodDtype):
        return {"type": kind, "values": [None if value is None else _moment(value) for value in values]}
    if dtype.kind == "O":
        return _objects(values)
    if dtype.kind == "f":
        if dtype.itemsize < 8:  # 0.1, and not 0.10000000149011612
            narrow = np.dtype(kind.lower()).type
            values = [None if value is None else float(str(narrow(value))) for value in values]
        values = [value if value is None or math.isfinite(value) else str(value) for value in values]
    return {"type": kind, "values": values}


def _moment(value: Any) -> str:
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime.datetime) else str(value)


def _objects(values: list[Any]) -> Recorded:
    import pandas as pd

    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    present = [value for value in values if value is not None]
    if present and all(isinstance(value, str) for value in present):
        return {"type": "text", "values": values}
    if present and all(type(value) is datetime.date for value in present):
        return _column(pd.to_datetime(values).as_unit("s"))
    for value in present:
        if not isinstance(value, SIMPLE) or value in (math.inf, -math.inf):
            raise TypeError(f"a {type(value).__name__} ({str(value)[:40]})")
    return {"type": "object", "values": values}
