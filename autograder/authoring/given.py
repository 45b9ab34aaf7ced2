"""Drawn data as they are recorded, and recorded data as checks and templates get them."""

import json
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from autograder.authoring.tables.code import build, size_of
from autograder.authoring.tables.record import MARK, is_pandas, is_table, record_table
from autograder.model.submission import MB

MOST_VALUES, MOST_MB = 100_000, 2  # in one table
TOO_LARGE = (
    "a table may have up to {values:,} values and {mb} MB, and it has {found}. Draw fewer rows or columns, as with "
    "`vary(table, rng, rows=500)`, or keep the file in a shared data folder (`data_folders` in riskgrader.toml) "
    "and read it in given code"
)


def as_recorded(name: str, value: Any) -> Any:
    """Plain JSON. Raises ValueError for what a notebook cannot be given."""
    try:
        return json.loads(_table_as_json(value) if is_pandas(value) else _array_as_json(value))
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} cannot be given to students: {error}") from None


def _table_as_json(table: Any) -> str:
    # Counted before it is recorded too, so that a huge table is refused at once.
    recorded = record_table(table) if table.size <= MOST_VALUES else None
    size = size_of(recorded) if recorded else table.size
    if recorded is None or size > MOST_VALUES:
        raise ValueError(TOO_LARGE.format(values=MOST_VALUES, mb=MOST_MB, found=f"{size:,} values"))
    text = json.dumps(recorded, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    if (weight := len(text.encode()) / MB) > MOST_MB:
        raise ValueError(TOO_LARGE.format(values=MOST_VALUES, mb=MOST_MB, found=f"{weight:.1f} MB"))
    return text


def _array_as_json(value: Any) -> str:
    array = np.asarray(value)
    if array.dtype.kind == "f" and np.isinf(array).any():
        raise ValueError("it holds an infinite number")
    if array.dtype.kind == "f" and np.isnan(array).any():
        return json.dumps({MARK: "array", "values": np.where(np.isnan(array), None, array).tolist()})  # type: ignore[call-overload]
    try:
        return json.dumps(array.tolist(), allow_nan=False)
    except (TypeError, ValueError):
        raise ValueError(
            "give a number, a text, an array of one or the other, a Series or a DataFrame"
        ) from None


def as_given(recorded: Any) -> Any:
    """Recorded data as the notebook holds them. Arrays are read-only, so that one check cannot spoil the next."""
    if is_table(recorded):
        return build(recorded)
    if isinstance(recorded, dict) and recorded.get(MARK) == "array":
        if recorded["values"] is None:
            return math.nan
        array = np.array(recorded["values"], dtype=float)
    elif isinstance(recorded, list):
        array = np.array(recorded)
    else:
        return recorded
    array.flags.writeable = False
    return array


def fresh(value: Any) -> Any:
    """A table cannot be made read-only, so each reader gets a copy."""
    return value.copy() if is_pandas(value) else value


class Given(Mapping[str, Any]):
    """One draw's data by name. Each is built when it is first asked for."""

    def __init__(self, recorded: Mapping[str, Any]):
        self.recorded = recorded
        self._built: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        if name not in self._built:
            self._built[name] = as_given(self.recorded[name])
        return fresh(self._built[name])

    def __contains__(self, name: object) -> bool:
        return name in self.recorded

    def __iter__(self) -> Iterator[str]:
        return iter(self.recorded)

    def __len__(self) -> int:
        return len(self.recorded)
