"""Copy functions of ours into a cell, with all that they use, so that a notebook needs nothing installed."""

import ast
import builtins
import dis
import inspect
import math
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from textwrap import dedent, indent
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from autograder.authoring.kind import Expected
from autograder.model.plain_data import Expression

ARGUMENTS_USE = ("globals", "float", "set", "frozenset")
KIND_MEMBERS = ("read", "conform", "holds_numbers")  # all that a notebook asks of a form's kind


def installer(title: str, name: str, function: Callable[..., Any], *arguments: Any) -> str:
    """A cell that sets `name` to `function(globals(), *arguments)` and leaves no other name behind.

    The arguments are data. They may also hold answer kinds and functions, and only those are copied.
    """
    needed = {function.__name__: function}
    call = f"return {function.__name__}(globals(), *{_written(list(arguments), needed)})"
    body = _definitions(tuple(needed.items()))
    return f"# @title {title}\ndef {name}():\n{_indented(_with_own_builtins(body))}\n    {call}\n\n\n{name} = {name}()"


def standalone(function: Callable[..., Any], name: str) -> str:
    """A module that defines the function as `name`."""
    return f"{_definitions(((_name_of(function), function),))}\n{name} = {_name_of(function)}"


def literal(value: Any) -> str:
    """Python source that gives the value back, with `np` in scope."""
    if isinstance(value, Expression):
        return value.source
    if isinstance(value, np.ndarray):
        return f"np.array({literal(value.tolist())})"
    if isinstance(value, tuple):
        return f"({''.join(f'{literal(item)}, ' for item in value)})"
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, float | np.floating) and not math.isfinite(value):
        return str(float(value)).replace("inf", "np.inf").replace("nan", "np.nan")
    return repr(value.item() if isinstance(value, np.generic) else value)


def _written(value: Any, needed: dict[str, Any]) -> str:
    """The value as source, with arrays as lists. The code that it names is added to `needed`."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return f"float('{value}')"
    if value is None or isinstance(value, str | int | float):
        return repr(value)
    if isinstance(value, dict):
        pairs = (f"{_written(key, needed)}: {_written(item, needed)}" for key, item in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(_written(item, needed) for item in value)}]"
    if isinstance(value, tuple):
        return f"({''.join(f'{_written(item, needed)}, ' for item in value)})"
    if isinstance(value, set | frozenset):
        return f"{type(value).__name__}({_written(sorted(value, key=repr), needed)})"
    if isinstance(value, re.Pattern):
        return f"__import__('re').compile({value.pattern!r}, {value.flags})"
    if isinstance(value, type | FunctionType):
        if needed.setdefault(_name_of(value), value) is not value:
            raise _clash(_name_of(value))
        return _name_of(value)
    raise TypeError(
        f"a {type(value).__name__} cannot be copied into a notebook: use numbers, text and containers"
    )


def _name_of(code: Any) -> str:
    """`Choice.conform` becomes a function of its own, `Choice_conform`."""
    return str(code.__qualname__).replace(".", "_")


def _clash(name: str) -> NameError:
    return NameError(
        f"two things that go into one notebook are both called {name}. Rename the answer kind's."
    )


@cache
def _with_own_builtins(source: str) -> str:
    """A student's `list = [...]` or `from numpy import *` would otherwise change what our code calls."""
    used = {*_outer_names(compile(source, "cell", "exec")), *ARGUMENTS_USE}
    names = sorted(name for name in used.intersection(vars(builtins)) if not name.startswith("__"))
    return f"from builtins import {', '.join(names)}\n{source}"


@cache
def _indented(source: str) -> str:
    return indent(source, "    ")


@cache
def _definitions(needed: tuple[tuple[str, Any], ...]) -> str:
    """Source that defines each of these names, and before it the names that it uses."""
    copied: dict[str, Any] = {}
    lines = []

    def copy(name: str, thing: Any, home: str) -> None:
        if name in copied:
            if copied[name] is not thing and repr(copied[name]) != repr(thing):
                raise _clash(name)
            return
        copied[name] = thing
        source, used = _definition(name, thing, home)
        for other, value in used.items():
            copy(other, value, getattr(thing, "__module__", home))
        lines.append(source)

    for name, thing in needed:
        copy(name, thing, thing.__module__)
    return "\n".join(lines)


def _definition(name: str, thing: Any, home: str) -> tuple[str, dict[str, Any]]:
    """The source that binds `name`, and what that source uses. `home` is the module that asks for it."""
    used: dict[str, Any] = {}
    if isinstance(thing, ModuleType):
        return f"import {_renamed(thing.__name__, name)}", used
    if not callable(thing):
        return f"{name} = {_written(thing, used)}", used
    if isinstance(thing, type) and issubclass(thing, Expected):
        members = [f"    {member} = {_written(getattr(thing, member), used)}" for member in KIND_MEMBERS]
        return "\n".join([f"class {name}:", *members]), used
    if thing.__module__.partition(".")[0] not in ("autograder", "reference", home.partition(".")[0]):
        return f"from {thing.__module__} import {_renamed(thing.__name__, name)}", used
    source = _bare_source(thing, name)
    outside = vars(sys.modules[thing.__module__])
    names = _outer_names(compile(source, name, "exec"))
    return source, {
        other: outside[other] for other in names if other in outside and not other.startswith("__")
    }


def _renamed(original: str, name: str) -> str:
    return name if name == original else f"{original} as {name}"


def _outer_names(code: CodeType) -> Iterator[str]:
    for step in dis.get_instructions(code):
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield step.argval
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _outer_names(inner)


@cache
def _bare_source(code: Any, name: str) -> str:
    """Without annotations, docstrings and comments, which students have no use for."""
    tree: Any = ast.parse(dedent(inspect.getsource(code))).body[0]
    tree.name = name
    tree.decorator_list = [found for found in tree.decorator_list if ast.unparse(found) != "staticmethod"]
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
            if ast.get_docstring(node):
                del node.body[0]
        elif isinstance(node, ast.arg):
            node.annotation = None
    return "\n".join(line for line in ast.unparse(tree).splitlines() if line.strip())
