"""What a student's code says, read without running it."""

import ast
import builtins
import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal

from autograder.dialects.python import cell_text
from autograder.sandbox.statement import Statement, describe

ASSIGNMENT = re.compile(r"^[ \t]*(?:def[ \t]+(\w+)|([\w, \t()]{1,200})=(?!=))", re.MULTILINE)
PACKED = re.compile(r"(?<=b64decode\(['\"])[A-Za-z0-9+/=]+")
PRELOADED = frozenset({"np", "plt"})
MODULES = PRELOADED | {"numpy", "math", "pd", "pandas"}
BUILTINS = frozenset(dir(builtins))


@lru_cache(maxsize=256)
def statements(source: str) -> tuple[Statement, ...] | None:
    """The top-level statements, or None if the cell does not parse."""
    body = cell_text.parse(source)
    try:
        return None if body is None else tuple(map(describe, body))
    except (RecursionError, MemoryError):
        return None


@lru_cache(maxsize=256)
def bound_names(source: str) -> frozenset[str]:
    """The variables and functions that a cell defines or, if it does not parse, tries to."""
    if (parsed := statements(source)) is not None:
        return frozenset(name for statement in parsed for name in statement.binds)
    targets = (match[1] or match[2] for match in ASSIGNMENT.finditer(source))
    return frozenset(name for target in targets for name in re.findall(r"\w+", target))


def stubs(source: str, questions: Collection[str]) -> list[Statement]:
    parsed = statements(source) if "..." in source else None
    return [statement for statement in parsed or () if cell_text.is_stub(statement.tree, questions)]


def how_set(source: str, name: str) -> Literal["assigned", "looped", None]:
    return cell_text.how_set(source, name)


def cause_of(fault: str, sources: Sequence[str], name: str, form: dict[str, Any]) -> str:
    return cell_text.slip_behind(fault, cell_text.answering_cell(sources, name), name, form)


def has_commas(sources: Sequence[str], name: str) -> bool:
    """`[-2,9, -3,4]` is well formed where four numbers are asked."""
    return cell_text.has_decimal_comma(cell_text.answering_cell(sources, name), name, 0)


def function_defined(statement: Statement) -> str | None:
    match statement.tree:
        case ast.FunctionDef(name) | ast.Assign([ast.Name(name)], ast.Lambda()):
            return name
    return None


def imported_modules(source: str) -> Iterator[str]:
    for statement in statements(source) or ():
        for node in ast.walk(statement.tree):
            match node:
                case ast.Import(aliases):
                    yield from (alias.name for alias in aliases)
                case ast.ImportFrom(str(module), aliases, 0):
                    yield module
                    yield from (f"{module}.{alias.name}" for alias in aliases)  # some are modules too


def literals(source: str, names: Collection[str]) -> dict[str, Any]:
    """Those of `names` that the cell sets to a literal or to an array or Series of one, with their values.

    For a table or an array with gaps, the value is the code that spells it out, whatever its layout.
    """
    found = {}
    # A packed table may be too long to parse, and its digest tells it from another just as well.
    shortened = PACKED.sub(lambda text: hashlib.sha256(text[0].encode()).hexdigest(), source)
    for statement in statements(shortened) or ():
        match statement.tree:
            case ast.Assign([ast.Name(name)], value) if name in names:
                with suppress(ValueError, TypeError, RecursionError):
                    found[name] = _literal(value, statement.reads)
    return found


def _literal(value: ast.expr, reads: frozenset[str]) -> Any:
    attributes = {node.attr for node in ast.walk(value) if isinstance(node, ast.Attribute)}
    spelt_out = reads <= {"np", "pd"} and any(isinstance(node, ast.List) for node in ast.walk(value))
    packed = reads <= {"np", "pd", "values", "__import__"} and "b64decode" in attributes
    match value:
        case ast.Call(ast.Attribute(attr="array" | "Series"), [listed]):
            with suppress(ValueError):
                return ast.literal_eval(listed)
    if (spelt_out or packed) and not attributes.isdisjoint({"DataFrame", "Series", "nan"}):
        return ast.unparse(value)
    return ast.literal_eval(value)


def outer_reads(statement: Statement) -> frozenset[str]:
    """What a statement takes from earlier cells: not a function's own variables, nor what a loop sets itself."""
    nodes = list(ast.walk(statement.tree))
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    if not isinstance(statement.tree, ast.Assign | ast.AugAssign | ast.AnnAssign):
        own |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return statement.reads - own


def assignments(source: str, name: str) -> list[Statement]:
    """The statements that assign or define this name outside any loop, in order."""
    found = []
    pending = [statement.tree for statement in reversed(statements(source) or ())]
    while pending:
        tree = pending.pop()
        if isinstance(tree, ast.If | ast.With | ast.Try):
            pending += reversed(
                [child for child in ast.iter_child_nodes(tree) if isinstance(child, ast.stmt)]
            )
        elif not isinstance(tree, ast.For | ast.While) and name in (statement := describe(tree)).binds:
            found.append(statement)
    return found
