"""The Python of ours that runs in the sandbox, among the student's cells."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np

from autograder.dialects.interface import FORM_CHECK
from autograder.dialects.python.embed import installer, standalone
from autograder.dialects.python.fingerprints import fingerprint, is_intact
from autograder.model.plain_data import Expression, Plain, to_plain

# Students' own cells may call the form check, or hold it whole, and it refuses to run under `nbgrader autograde`.
PRELUDE = f"def {FORM_CHECK}(*names): pass\ndel __import__('os').environ['NBGRADER_EXECUTION']"
GUARD = "_put_back_changed_data"
NUMPY = "__import__('numpy')"  # `np` may be anything by then


@cache
def reader(read: Callable[[Any], Any]) -> str:
    return "" if read is to_plain else standalone(read, "read")


def argument(value: Any) -> Any:
    """The sandbox cannot import an author's `Lambda` or a table's class, only the `Expression` that they extend."""
    return Expression(value.source) if isinstance(value, Expression) else value


def probe(inputs: Plain) -> Plain:
    return inputs


def setting(name: str, value: Any, labels: Sequence[str] | None = None) -> str:
    """A number or an array is as NumPy would have given it."""
    array = np.asarray(value)
    if labels:
        index = [int(label) if label.isdecimal() else label for label in labels]
        return f"{name} = __import__('pandas').Series({array.tolist()!r}, {index!r})"
    if array.ndim and array.dtype.kind != "U":
        return f"{name} = {NUMPY}.array({array.tolist()!r})"
    return (
        f"{name} = {NUMPY}.float64({array.item()!r})"
        if array.dtype.kind == "f"
        else f"{name} = {array.tolist()!r}"
    )


def defining_apart(name: str, code: str) -> str:
    return f"{name} = (lambda own: exec({code!r}, own) or own[{name!r}])({{}})"


def data_guard(names: list[str]) -> tuple[str, str]:
    """Lines added to a data cell may give the data another container, or a table new columns, but not other values.

    Only running them tells which, so these two cells run around them.
    """
    return installer("Data guard", GUARD, guard, names), f"{GUARD}()"


def guard(variables: dict[str, Any], names: list[str]) -> Callable[[], None]:
    sound = {name: deepcopy(variables[name]) for name in names}
    given = {name: fingerprint(sound[name]) for name in names}

    def put_back() -> None:
        for name in names:
            if is_intact(variables.get(name), given[name]):
                sound[name] = deepcopy(variables[name])
            else:
                variables[name] = deepcopy(sound[name])

    return put_back
