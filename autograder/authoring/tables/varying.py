"""Make one student's table out of the author's."""

from collections.abc import Mapping
from typing import Any

import numpy as np

MOST_DECIMALS = 6


def vary(
    table: Any,
    rng: np.random.Generator,
    *,
    rows: int | None = None,
    noise: Mapping[str, float] | None = None,
    missing: Mapping[str, float] | None = None,
) -> Any:
    """A copy with `rows` rows picked at random, which keep their order.

    `noise` gives, by column, a share of its standard deviation. Values keep their type, their decimals and
    their column's range. `missing` gives, by column, the share of values to blank out.
    """
    noise, missing = noise or {}, missing or {}
    for name in (*noise, *missing):
        if name not in table.columns:
            raise ValueError(f"there is no column {name!r}. The columns are {list(table.columns)}")
    varied = table.copy() if rows is None else _sample(table, rng, rows)
    for name, share in noise.items():
        varied[name] = _perturbed(varied[name], table[name], share, rng)
    for name, share in missing.items():
        if not 0 <= share <= 1:
            raise ValueError(f"missing takes shares from 0 to 1, and {name!r} has {share!r}")
        varied[name] = varied[name].mask(rng.permutation(len(varied)) < round(share * len(varied)))
    return varied


def _sample(table: Any, rng: np.random.Generator, rows: int) -> Any:
    if not 0 < rows <= len(table):
        raise ValueError(f"rows must be from 1 to {len(table)}, the table's length, and not {rows!r}")
    picked = table.iloc[np.sort(rng.choice(len(table), rows, replace=False))].copy()
    only_numbered = table.index.names == [None] and table.index.dtype.kind in "iu"
    return picked.reset_index(drop=True) if only_numbered else picked


def _perturbed(column: Any, whole: Any, share: float, rng: np.random.Generator) -> Any:
    if column.dtype.kind not in "iuf":
        raise ValueError(f"noise needs numbers, and the column {column.name!r} is of type {column.dtype}")
    known = whole.dropna().to_numpy(float)
    if not known.size:
        return column
    exact = (count for count in range(MOST_DECIMALS) if (whole.round(count) == whole)[whole.notna()].all())
    moved = column.astype(float) + rng.normal(0, share * known.std(), len(column))
    return moved.clip(known.min(), known.max()).round(next(exact, MOST_DECIMALS)).astype(column.dtype)
