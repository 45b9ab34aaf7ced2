"""Turn a cell into code, one top-level statement at a time.

Parsing is most of what a short cell costs, so the grader does it once for the cells that the course wrote.
Their code travels in the job, as their text does. A student's cell is only ever compiled in the sandbox.
"""

import ast
import copy
import marshal
import warnings
from collections.abc import Iterable, Iterator
from functools import lru_cache
from importlib.util import MAGIC_NUMBER
from types import CodeType
from typing import Any

from autograder.sandbox.wire import CELL_NAME

Compiled = tuple[CodeType, bool]  # a statement, and whether its value is displayed

_STEADY_MARSHAL = (
    2  # later versions give other bytes for equal code, and a job's bytes are its kept run's key
)
_NEEDS_THE_SHELL = ("await", "async", "__future__", "\r")


def statements_of(tree: ast.Module) -> list[ast.stmt]:
    return list(_one_import_each(tree.body))


def compile_statement(node: ast.stmt, source: str, name: str, flags: int, *, may_show: bool) -> Compiled:
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    if may_show and isinstance(node, ast.Expr):
        code = compile(ast.Expression(node.value), name, "eval", flags, dont_inherit=True, optimize=0)
        return code, not _ends_in_semicolon(node, source)
    return compile(ast.Module([node], []), name, "exec", flags, dont_inherit=True, optimize=0), False


def may_be_a_command(node: ast.stmt) -> bool:
    """`ls -l` and `cd /content` are valid Python, but subtract and divide names that do not exist."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Name | ast.BinOp)


@lru_cache(maxsize=4096)
def precompile(source: str, step: int) -> bytes:
    """For `Run.compiled`. Empty unless the cell is plain Python that the sandbox would compile just the same."""
    if any(word in source for word in _NEEDS_THE_SHELL):
        return b""
    name = CELL_NAME.format(step)
    try:
        with warnings.catch_warnings(action="error"):  # a warning belongs among the cell's outputs
            tree = ast.parse(source, name)
            nodes = statements_of(tree)
            compiled = [
                compile_statement(node, source, name, 0, may_show=node is nodes[-1]) for node in nodes
            ]
        if any(map(_depends_on_the_shell, nodes)):
            return b""
        return MAGIC_NUMBER + marshal.dumps(compiled, _STEADY_MARSHAL)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return b""


def unpack(precompiled: bytes) -> list[Compiled]:
    """Nothing if another version of Python made it, as a cluster's grader may have."""
    if not precompiled.startswith(MAGIC_NUMBER):
        return []
    compiled: list[Compiled] = marshal.loads(precompiled.removeprefix(MAGIC_NUMBER))
    return compiled


def _depends_on_the_shell(node: ast.stmt) -> bool:
    """The shell looks into a `try` for failed imports, and a set of constants would come back in another order."""
    has_a_set = any(isinstance(part, ast.Set) for part in ast.walk(node))
    return may_be_a_command(node) or isinstance(node, ast.Try) or has_a_set


def _one_import_each(nodes: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """So that one missing name does not take the others on its line with it."""
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom) and len(node.names) > 1:
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                yield single
        else:
            yield node


def _ends_in_semicolon(node: Any, source: str) -> bool:
    line: str = source.split("\n")[node.end_lineno - 1]
    return line.encode()[node.end_col_offset :].lstrip().startswith(b";")
