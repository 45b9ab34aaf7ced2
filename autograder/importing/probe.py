"""Run a notebook's statements one by one, and note what each does. The sandbox gets this file's text."""

import functools
import hashlib
import inspect
import os
import pickle
import random
import sys
import types
from collections.abc import Callable
from typing import Any

import numpy as np

MOST_CALLS = 8  # kept for one function
LONGEST_CALL = 3000  # characters
LONGEST_TEXT_ANSWER = 40
GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)


class Probe:
    def __init__(self, files: list[str]):
        self.files = {os.path.abspath(name): name for name in files}  # noqa: PTH100
        self.variables: dict[str, Any] = {"__name__": "__main__", "display": print}
        self.states = {name: state_of(value) for name, value in self.variables.items()}
        self.seen: list[dict[str, Any]] = []
        self.opened: set[str] = set()
        sys.addaudithook(self.notice)

    def notice(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(arguments[0], str) and not arguments[2] & os.O_WRONLY:
            self.opened.add(os.path.abspath(arguments[0]))  # noqa: PTH100

    def run(self, code: str, assigned: list[str]) -> None:
        self.opened.clear()
        error, streams = "", random_streams()
        try:
            exec(code, self.variables)
        except Exception as raised:
            error = f"{type(raised).__name__}: {raised}"[:200]
        files = sorted(self.files[path] for path in self.opened & self.files.keys())
        is_random = streams != random_streams()
        values = {}
        for name, value in list(self.variables.items()):
            before, state = self.states.get(name), state_of(value)
            if name.startswith("__") or (state == before and (error or name not in assigned)):
                continue
            values[name] = described(value)
            if isinstance(before, set) and isinstance(state, set):
                values[name]["only_grew"] = before <= state
            if isinstance(value, GENERATORS) and name not in assigned:
                is_random = is_random or state != before
            if values[name]["kind"] == "function" and value.__globals__ is self.variables:
                self.variables[name] = recording(value, values[name])
            self.states[name] = state_of(self.variables[name])
        self.seen.append({"error": error, "files": files, "is_random": is_random, "values": values})


def random_streams() -> bytes:
    return pickle.dumps((np.random.get_state(), random.getstate()))  # noqa: NPY002


def state_of(value: Any) -> Any:
    """It differs once the value is replaced or, for data, changed in place. A table has one for each column."""
    try:
        if hasattr(value, "iloc") and not isinstance(value, type):
            hashed = sys.modules["pandas"].util.hash_pandas_object
            columns = value.items() if value.ndim == 2 else [(None, value)]
            return {(name, hashlib.sha1(hashed(column).to_numpy()).digest()) for name, column in columns}
        if isinstance(value, (np.ndarray, list, dict, set, *GENERATORS)):
            return hashlib.sha1(pickle.dumps(value)).digest()
        if type(value).__module__ == "__main__":  # of a class of the notebook's
            return id(value), repr(vars(value))
    except Exception:
        pass
    return repr(value) if isinstance(value, float | str) else id(value)


def described(value: Any) -> dict[str, Any]:
    if isinstance(value, int | float | np.integer | np.floating) and not isinstance(value, bool):
        number = float(value) if -1e300 < value < 1e300 else None
        return {"kind": "number", "number": number, "is_float": isinstance(value, float | np.floating)}
    if isinstance(value, np.ndarray | list):
        try:
            array = np.asarray(value)
        except Exception:
            return {"kind": "container"}
        is_text = array.dtype.kind == "U" and np.asarray(value, dtype=object).tolist() == array.tolist()
        if array.dtype.kind in "biuf" or is_text:
            kind = "list" if isinstance(value, list) else "array"
            is_float = array.dtype.kind == "f"
            is_labels = array.dtype.kind in "bU" or (not is_float and 2 * len(np.unique(array)) <= array.size)
            return {"kind": kind, "shape": list(array.shape), "is_float": is_float, "is_labels": is_labels}
        return {
            "kind": kind_of(array.flat[0]) if array.size and kind_of(array.flat[0]) == "tool" else "container"
        }
    kind = kind_of(value)
    return {"kind": kind, "shape": list(value.shape)} if kind == "table" else {"kind": kind}


def kind_of(value: Any) -> str:
    """A tool is never an answer. An object is one that cannot be compared."""
    library = type(value).__module__.partition(".")[0]
    if (
        value is None
        or isinstance(value, (types.ModuleType, *GENERATORS))
        or library in ("matplotlib", "seaborn", "_io")
    ):
        return "tool"
    if isinstance(value, types.FunctionType):
        return "function"
    if isinstance(value, str):
        return "text" if len(value) <= LONGEST_TEXT_ANSWER else "long text"
    if isinstance(value, type):
        return "object"
    if hasattr(value, "iloc"):
        return "table"
    if type(value) in (bool, np.bool_, tuple, dict, set, frozenset) or library in ("sympy", "collections"):
        return "container"
    return "model" if hasattr(value, "predict") else "object"


def recording(function: Callable[..., Any], description: dict[str, Any]) -> Callable[..., Any]:
    """The same function, which adds to its description the arguments that it answers."""
    signature = inspect.signature(function)
    if any(parameter.kind != parameter.POSITIONAL_OR_KEYWORD for parameter in signature.parameters.values()):
        return function
    calls: list[list[str]] = []
    description |= {"parameters": list(signature.parameters), "calls": calls}

    @functools.wraps(function)
    def recorded(*arguments: Any, **keywords: Any) -> Any:
        call = None
        if len(calls) < MOST_CALLS:
            bound = signature.bind(*arguments, **keywords)
            bound.apply_defaults()
            try:
                call = [as_code(argument) for argument in bound.arguments.values()]
            except TypeError:
                call = None
        returned = function(*arguments, **keywords)
        if call and call not in calls and len(calls) < MOST_CALLS and sum(map(len, call)) <= LONGEST_CALL:
            calls.append(call)
        return returned

    return recorded


def as_code(value: Any) -> str:
    """Raises TypeError for what cannot be passed to a student's function."""
    if (
        isinstance(value, np.ndarray | list | tuple)
        and np.size(np.asarray(value, dtype=object)) > LONGEST_CALL
    ):
        raise TypeError("too long")
    if isinstance(value, np.ndarray):
        return f"numpy.array({as_code(value.tolist())})"
    if isinstance(value, list | tuple):
        items = ", ".join(map(as_code, value))
        return f"[{items}]" if isinstance(value, list) else f"tuple([{items}])"
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
    if value is None or isinstance(value, int | float | str):
        return repr(value)
    raise TypeError(type(value).__name__)
