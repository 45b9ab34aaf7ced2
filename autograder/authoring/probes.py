"""The hidden inputs on which a model is tried: new rows, like those that the right model was fitted on."""

import re
from typing import Any

import numpy as np

from autograder.authoring.cells import plain_cell
from autograder.authoring.kind import Setting

ROWS = 200
FEW_VALUES = 12  # a column with no more is made of codes or counts, and gets no value in between


def probe_of(inputs: Any, model: Any) -> dict[str, Any]:
    """These very rows."""
    if hasattr(inputs, "columns"):
        columns = {str(name): inputs[name] for name in inputs.columns}
    else:
        matrix = np.asarray(inputs).reshape(len(inputs), -1)
        columns = {f"x{at + 1}": column for at, column in enumerate(matrix.T)}
    used = [name for name in _names_used(model) if name in columns] if hasattr(inputs, "columns") else []
    return {
        "columns": {name: [plain_cell(cell) for cell in column] for name, column in columns.items()},
        "features": used or list(columns),
        "is_named": hasattr(inputs, "columns"),
        "dates": [name for name, column in columns.items() if column.dtype.kind == "M"],
    }


def new_rows(probe: dict[str, Any], rng: np.random.Generator, *, missing: bool) -> dict[str, Any]:
    """Each column is drawn apart from the others, so no row is a known one and the target tells nothing."""
    columns = {}
    for name, cells in probe["columns"].items():
        known = [cell for cell in cells if cell is not None] or cells
        drawn = [known[at] for at in rng.integers(len(known), size=ROWS)]
        if len(set(known)) > FEW_VALUES and all(isinstance(cell, float) for cell in known):
            drawn = [float(f"{value:.6g}") for value in np.quantile(known, rng.uniform(size=ROWS))]
        if missing and len(known) < len(cells):
            drawn = [None if lost else cell for cell, lost in zip(drawn, rng.random(ROWS) < 0.1, strict=True)]
        columns[name] = drawn
    return probe | {"columns": columns}


def first_rows(probe: dict[str, Any], count: int) -> dict[str, Any]:
    return probe | {"columns": {name: cells[:count] for name, cells in probe["columns"].items()}}


def training_inputs(model: Any, setting: Setting) -> Any:
    """What it was fitted on, where there is no doubt. The check's own arguments come before other data."""
    design: Any = getattr(model, "model", None)
    if getattr(design, "formula", None) is not None:
        return design.data.frame
    names = _names_used(model)
    for values in (setting.arguments.values(), setting.data.values()):
        for table in values:
            if names and set(names) <= set(getattr(table, "columns", ())):
                return table
    if hasattr(design, "exog_names"):
        exog, constant = design.data.orig_exog, design.data.const_idx
        if hasattr(exog, "columns"):
            return exog[names]
        return design.exog if constant is None else np.delete(design.exog, constant, axis=1)
    width = getattr(model, "n_features_in_", 1)
    arrays = [value for value in setting.arguments.values() if isinstance(value, np.ndarray) and value.ndim]
    fitting = [array for array in arrays if array[0].size == width]
    if names or len(fitting) != 1:
        raise ValueError(
            "say what the model predicts from: return Model(fitted, x), where x is what it was fitted on"
        )
    return fitting[0]


def _names_used(model: Any) -> list[str]:
    design: Any = getattr(model, "model", None)
    if getattr(design, "formula", None) is not None:
        terms = str(design.formula).partition("~")[2]
        places = {
            name: re.search(rf"(?<!\w){re.escape(str(name))}(?!\w)", terms) for name in design.data.frame
        }
        return [name for _, name in sorted((found.start(), name) for name, found in places.items() if found)]
    if hasattr(design, "exog_names"):
        return [name for at, name in enumerate(design.exog_names) if at != design.data.const_idx]
    return list(getattr(model, "feature_names_in_", ()))
