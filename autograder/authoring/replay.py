"""Run a worked solution again with some of its intermediate values rounded, as a student would copy them.

Only the author's code runs here, and only the statements that the answer depends on.
"""

import ast
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from types import CodeType
from typing import Any

import numpy as np

from autograder.authoring.tables.record import is_pandas

HOOK, MEAN = "_riskgrader_value", "_riskgrader_mean"
MOST_VALUES = 5_000  # a run that computes more is a simulation or a long descent
MOST_REPEATS = 8  # nobody copies a value by hand at each of more turns of a loop
MOST_ENTRIES = 50  # nor a longer array
DISPLAYS = {"print", "display", "plt"}

Rounder = Callable[[float], float]


@dataclass(frozen=True)
class Intermediate:
    """A variable, or a subexpression of one statement. Wherever it has the same value, it is rounded alike."""

    text: str
    entries: tuple[float, ...]

    @property
    def is_variable(self) -> bool:
        return self.text.isidentifier()


class TooLong(Exception):
    """The solution computes too many values to be run many times."""


class Replay:
    def __init__(
        self, sources: tuple[str, ...], name: str, data: Mapping[str, Any], earlier: Mapping[str, Any]
    ):
        """`sources` end with the solution that sets `name`. `earlier` replaces answers that they compute.

        Raises whatever the solution raises.
        """
        self._name, self._data, self._earlier = name, data, earlier
        self._program = _compiled(sources, name, frozenset(data), frozenset(earlier))
        seen: dict[tuple[int, int], tuple[float, ...]] = {}
        turns: Counter[int] = Counter()

        def note(node: int, turn: int, value: Any) -> Any:
            turns[node] += 1
            if turn < MOST_REPEATS and (entries := _copyable(value)):
                seen[node, turn] = entries
            return value

        self.variables = self._run(note)
        self.answer = self.variables[name]
        self._at = {
            (node, turn): Intermediate(self._program.texts[node], entries)
            for (node, turn), entries in seen.items()
            if turns[node] <= MOST_REPEATS
        }
        self.intermediates = list(dict.fromkeys(self._at.values()))
        self.own = {value for (node, _), value in self._at.items() if node >= self._program.first_own}

    def answer_with(self, rounders: Mapping[Intermediate, Rounder]) -> Any:
        chosen = {at: rounders[value] for at, value in self._at.items() if value in rounders}

        def copy(node: int, turn: int, value: Any) -> Any:
            rounder = chosen.get((node, turn))
            return _copied(value, rounder) if rounder else value

        return self._run(copy)[self._name]

    def _run(self, meet: Callable[[int, int, Any], Any]) -> dict[str, Any]:
        turns: dict[int, int] = {}
        budget = iter(range(MOST_VALUES))

        def hook(node: int, value: Any) -> Any:
            if next(budget, None) is None:
                raise TooLong(f"it computes more than {MOST_VALUES} values")
            turn = turns[node] = turns.get(node, -1) + 1
            return meet(node, turn, value)

        def mean(node: int, values: Any) -> Any:
            """By hand, a mean goes through a sum."""
            if isinstance(values, np.ndarray) and values.size <= MOST_ENTRIES:
                return hook(node, values.sum()) / values.size
            return values.mean() if hasattr(values, "mean") else np.mean(values)

        variables = {"np": np, HOOK: hook, MEAN: mean} | _writable(self._data)
        if any(map(is_pandas, variables.values())):
            variables["pd"] = import_module("pandas")  # as the cell that gives a table does
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            for statement in self._program.statements:
                variables |= _writable(self._earlier)
                exec(statement, variables)
        return variables


def _writable(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value.copy() if isinstance(value, np.ndarray) else value for name, value in values.items()}


def _copyable(value: Any) -> tuple[float, ...]:
    """The entries of a number or a short sequence of them. Counts and indices are never rounded."""
    if isinstance(value, float):
        return (float(value),)
    if isinstance(value, list | tuple) and len(value) <= MOST_ENTRIES:
        return tuple(map(float, value)) if all(isinstance(item, float) for item in value) else ()
    is_array = isinstance(value, np.ndarray) or hasattr(type(value), "to_numpy")
    if is_array and np.size(value) <= MOST_ENTRIES and np.asarray(value).dtype.kind == "f":
        return tuple(np.ravel(value).tolist())
    return ()


def _copied(value: Any, rounder: Rounder) -> Any:
    entries = [rounder(entry) for entry in _copyable(value)]
    if isinstance(value, float):
        return np.float64(entries[0])
    if isinstance(value, list | tuple):
        return entries if isinstance(value, list) else tuple(entries)
    return value * 0 + np.reshape(entries, np.shape(value))  # a Series keeps its labels


@dataclass(frozen=True)
class Program:
    statements: list[CodeType]
    texts: list[str]  # of each expression that goes through the hook, by its number
    first_own: int  # the first of them that is in the last solution


@lru_cache(maxsize=512)
def _compiled(sources: tuple[str, ...], name: str, data: frozenset[str], earlier: frozenset[str]) -> Program:
    bodies = [ast.parse(source).body for source in sources]
    hooker, compiled, first_own = _Hooker(data), [], 0
    for statement in _needed([statement for body in bodies for statement in body], name, earlier):
        module = ast.fix_missing_locations(ast.Module([hooker.visit(statement)], []))
        compiled.append(compile(module, "<solution>", "exec"))
        if statement not in bodies[-1]:
            first_own = len(hooker.texts)
    return Program(compiled, hooker.texts, first_own)


def _needed(statements: list[ast.stmt], name: str, earlier: frozenset[str]) -> list[ast.stmt]:
    wanted, kept = {name, "*"}, []  # `from math import *` may bind any name
    for statement in reversed(statements):
        if wanted.isdisjoint(_changed(statement)):
            continue
        kept.append(statement)
        if isinstance(statement, ast.Assign):
            wanted -= {target.id for target in statement.targets if isinstance(target, ast.Name)}
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        wanted |= {node.id for node in names if isinstance(node.ctx, ast.Load)} - earlier
    return kept[::-1]


def _changed(statement: ast.stmt) -> Iterator[str]:
    """The names that a statement may bind, or whose object it may alter."""
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        yield statement.name
        return
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", None), ast.Store):
            yield _root(node)
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            yield _root(node.value)


def _root(node: ast.expr) -> str:
    """`a` in `a.b[0].c()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


class _Hooker(ast.NodeTransformer):
    """Turns each computed value `v` into `HOOK(number, v)`, but for those that are about to be altered."""

    def __init__(self, data: frozenset[str]):
        self.exact = data | {"np"}
        self.texts: list[str] = []
        self.statement = 0

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.stmt):
            self.statement += 1
        if isinstance(node, ast.Expr):
            return self._statement(node)
        if isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            return node
        if isinstance(node, ast.Name) and node.id in self.exact:
            return node
        if not isinstance(node, ast.Name | ast.BinOp | ast.Call | ast.Subscript | ast.Attribute):
            return self.generic_visit(node)
        text = (
            node.id if isinstance(node, ast.Name) else f"{ast.unparse(node)}, in statement {self.statement}"
        )
        match node:
            case ast.Call(ast.Attribute(ast.Name("np"), "mean"), [values], []) | ast.Call(
                ast.Attribute(values, "mean"), [], []
            ):
                return self._through(
                    HOOK, text, self._through(MEAN, f"the sum in {text}", self.visit(values))
                )
        return self._through(HOOK, text, self.generic_visit(node))

    def _through(self, function: str, text: str, node: Any) -> ast.Call:
        self.texts.append(text)
        return ast.Call(ast.Name(function, ast.Load()), [ast.Constant(len(self.texts) - 1), node], [])

    def _statement(self, node: ast.Expr) -> ast.stmt:
        """A call made for its effect, as in `values.sort()`, must get the object itself and not a copy."""
        if _root(node.value) in DISPLAYS:
            return ast.Pass()
        if isinstance(call := node.value, ast.Call):
            call.args = [item if isinstance(item, ast.Name) else self.visit(item) for item in call.args]
        return node
