"""A Series or a DataFrame as plain data, and how two of them are lined up.

A table is {"names": [...], "columns": [[...], ...], "keys": n, "numbers": [...]}. Its first n columns are the
levels of its index, so `reset_index()` changes only n. An index of mere row numbers is in "numbers" instead.
"""

from typing import Any, TypeAlias

import numpy as np

from autograder.authoring.cells import OVERSIZED, cell_label, cell_order, is_cell, plain_cell

PlainTable: TypeAlias = dict[str, Any]

MOST_CELLS = 20_000


def read_table(value: Any) -> Any:
    if not hasattr(value, "iloc"):
        return read_bare_table(value)
    if value.size > MOST_CELLS or len(value.index) > MOST_CELLS:
        return OVERSIZED
    frame = value.to_frame(value.name or "") if value.ndim == 1 else value
    index = frame.index
    numbered = index.nlevels == 1 and index.name is None and (index.dtype.kind in "iu" or not len(index))
    levels = [] if numbered else [index.get_level_values(level) for level in range(index.nlevels)]
    columns = [*levels, *(frame.iloc[:, at] for at in range(frame.shape[1]))]
    return {
        "names": [column_name(name) for name in [*(level.name for level in levels), *frame.columns]],
        "columns": [[plain_cell(cell) for cell in column.tolist()] for column in columns],
        "keys": len(levels),
        "numbers": index.tolist() if numbered else None,
    }


def read_bare_table(value: Any) -> Any:
    """A list or an array has neither names nor labels."""
    if not isinstance(value, list | tuple) and not hasattr(value, "tolist"):
        return None
    if len(value) > MOST_CELLS or (array := np.array(value, dtype=object)).size > MOST_CELLS:
        return OVERSIZED
    columns = [[plain_cell(cell) for cell in column] for column in array.reshape(len(array), -1).T]
    return {"names": [""] * len(columns), "columns": columns, "keys": 0, "numbers": list(range(len(array)))}


def column_name(name: Any) -> str:
    parts = name if isinstance(name, tuple) else (name,)
    return " ".join(cell_label(plain_cell(part)) for part in parts if part is not None).strip()


def is_plain_table(plain: Any) -> bool:
    match plain:
        case {"names": list(names), "columns": [list(first), *_], "keys": int(keys), "numbers": numbers}:
            lists = [*plain["columns"], first if numbers is None else numbers]
            return (
                0 <= keys <= len(names) == len(plain["columns"])
                and all(isinstance(name, str) for name in names)
                and all(isinstance(cells, list) and len(cells) == len(first) for cells in lists)
                and all(is_cell(cell) and cell == cell for cells in lists for cell in cells)
            )
    return False


def lined_up(right: PlainTable, given: PlainTable) -> tuple[list[Any], list[str]]:
    """For each column of the right table, theirs or None. Then the names of theirs that are left over.

    Columns go by name. Where as many are left on both sides, those go by their order, whatever their names.
    """
    columns: list[Any] = [None] * len(right["names"])
    left = list(range(len(given["names"])))
    for place, name in enumerate(right["names"]):
        if name and (at := next((at for at in left if given["names"][at] == name), None)) is not None:
            columns[place] = given["columns"][at]
            left.remove(at)
    lacking = [place for place, column in enumerate(columns) if column is None]
    if len(left) > len(lacking):
        # What `reset_index()` makes of row numbers, or an index that the right table does not have.
        left = [
            at
            for at in left
            if given["names"][at] not in ("index", "level_0") and (right["keys"] or at >= given["keys"])
        ]
    keys = list(range(right["keys"]))
    if keys and not given["keys"] and lacking[: len(keys)] == keys and len(lacking) == len(keys) + len(left):
        # Their rows have no labels, unless their row numbers are the labels.
        labels = right["columns"][: len(keys)]
        if len(keys) == 1 and set(given["numbers"] or ()) == set(labels[0]):
            labels = [given["numbers"]]
        if len(labels[0]) == len(given["columns"][0]):
            columns[: len(keys)], lacking = labels, lacking[len(keys) :]
    if len(left) == len(lacking):
        for place, at in zip(lacking, left, strict=True):
            columns[place] = given["columns"][at]
        left = []
    return columns, [given["names"][at] for at in left]


def row_labels(columns: list[Any]) -> list[tuple[str, ...]]:
    return [tuple(map(cell_label, row)) for row in zip(*columns, strict=True)]


def key_count(table: PlainTable) -> int:
    """How many of the first columns tell its rows apart: those of its index, or else those that hold no measure."""
    columns = table["columns"]
    for count in range(max(1, table["keys"]), len(columns)):
        if count > table["keys"] and any(isinstance(cell, float) for cell in columns[count - 1]):
            break
        if len(set(row_labels(columns[:count]))) == len(columns[0]):
            return count
    return 0


def rows_by_content(columns: list[Any], model: list[Any]) -> list[int]:
    """The order that sorts the rows. The measures of the `model` come last, since they may have been rounded."""
    places = sorted(range(len(model)), key=lambda at: any(isinstance(cell, float) for cell in model[at]))
    return sorted(range(len(columns[0])), key=lambda row: [cell_order(columns[at][row]) for at in places])
