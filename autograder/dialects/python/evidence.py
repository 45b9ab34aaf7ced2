"""What a student's code must show before a cause is named."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from autograder.dialects.python import syntax
from autograder.dialects.step import Body

ROUNDERS = frozenset({"round", "around", "rint", "floor", "ceil", "trunc", "int", "format", "quantize"})
MAY_ROUND = re.compile(r"round|floor|ceil|trunc|int\b|format|quantize|[:%]\d*\.\d")
DISPLAYS = ("print", "display")


@lru_cache(maxsize=256)
def rounded_names(source: str) -> frozenset[str]:
    """The variables and functions that this cell sets with code that rounds or formats a number."""
    parsed = syntax.statements(source) if MAY_ROUND.search(source) else None
    return frozenset(
        name
        for statement in parsed or ()
        if any(map(_rounds, _undisplayed(statement.tree)))
        for name in statement.alters
    )


def body_of(sources: Sequence[str], name: str) -> Body | None:
    """None unless the name was last set with `def`."""
    defining = [statement for source in sources for statement in syntax.assignments(source, name)]
    if not defining or not isinstance(tree := defining[-1].tree, ast.FunctionDef):
        return None
    own = []
    pending: list[ast.AST] = [*tree.body]
    while pending:
        own.append(node := pending.pop())
        if not isinstance(node, ast.FunctionDef | ast.Lambda):
            pending += ast.iter_child_nodes(node)
    given = [node.value for node in own if isinstance(node, ast.Return) and node.value]
    return Body(not all(map(_is_display, given)), any(map(_is_display, own)))


def _is_display(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in DISPLAYS


def _undisplayed(tree: ast.AST) -> Iterator[ast.AST]:
    pending = [tree]
    while pending:
        if not _is_display(node := pending.pop()):
            yield node
            pending += ast.iter_child_nodes(node)


def _rounds(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(attr="astype"), [ast.Name("int")]) | ast.BinOp(
            ast.Constant(str()), ast.Mod()
        ):
            return True
        case ast.Call(ast.Name(function) | ast.Attribute(attr=function)):
            return function in ROUNDERS
        case ast.FormattedValue(format_spec=style):
            return style is not None
    return False
