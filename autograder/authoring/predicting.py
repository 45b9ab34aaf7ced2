"""Ask a fitted model for predictions, whichever library made it.

A probe is {"columns": {name: cells}, "features": [...], "is_named": bool, "dates": [...]}. The features are the
columns that the right model uses, in its order, for a model that knows no names.
"""

import sys
from importlib import import_module
from typing import Any

import numpy as np

from autograder.authoring.cells import plain_cell


def read_model(model: Any, probe: Any = None) -> Any:
    if probe is None or isinstance(model, type) or not (hasattr(model, "predict") or callable(model)):
        return None
    if hasattr(model, "exog_names"):  # of statsmodels, before `fit()`
        return {"unfitted": True}
    try:
        predicted = np.asarray(predictions_of(model, probe))
        count = len(probe["columns"][probe["features"][0]])
        cells = predicted.ravel().tolist() if predicted.size <= count else []
        return {"predictions": [plain_cell(cell) for cell in cells]}
    except Exception as error:
        sys.last_value = error  # for the sandbox, which holds the answer if a missing package is the cause
        if type(error).__name__ == "NotFittedError":
            return {"unfitted": True}
        return {"error": f"{type(error).__name__}: {error}"[:200]}


def predictions_of(model: Any, probe: Any) -> Any:
    columns, features = probe["columns"], probe["features"]
    design: Any = getattr(model, "model", None)
    if getattr(design, "formula", None) is not None:
        return model.predict(probe_table(probe, list(columns)))
    if hasattr(design, "exog_names"):
        constant = design.data.const_idx
        names = [name for at, name in enumerate(design.exog_names) if at != constant]
        matrix = probe_matrix(probe, names if set(names) <= columns.keys() else features)
        return model.predict(matrix if constant is None else np.insert(matrix, constant, 1, axis=1))
    if names := list(getattr(model, "feature_names_in_", ())):
        if set(names) <= columns.keys() or probe["is_named"]:
            return model.predict(probe_table(probe, list(columns))[names])
        return model.predict(probe_table(probe, features).set_axis(names, axis=1))
    if hasattr(model, "predict"):
        return model.predict(probe_matrix(probe, features))
    if len(features) == 1 and not probe["is_named"]:
        return model(probe_matrix(probe, features)[:, 0])
    return model(probe_table(probe, features) if probe["is_named"] else probe_matrix(probe, features))


def probe_matrix(probe: Any, names: list[str]) -> Any:
    rows = list(zip(*(probe["columns"][name] for name in names), strict=True))
    has_text = any(isinstance(cell, str) for row in rows for cell in row)
    return np.array(rows, dtype=object if has_text else float)


def probe_table(probe: Any, names: list[str]) -> Any:
    pandas = import_module("pandas")
    table = pandas.DataFrame({n: [np.nan if c is None else c for c in probe["columns"][n]] for n in names})
    for name in set(names).intersection(probe["dates"]):
        table[name] = pandas.to_datetime(table[name], format="ISO8601")
    return table


def error_text(text: str) -> str:
    """For a code span."""
    return " ".join(text.replace("`", "'").split())[:200]
