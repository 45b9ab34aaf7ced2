"""Which names one statement reads and sets. The grader and the process that runs a cell both ask."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

MUTATORS = {"add", "append", "extend", "fill", "fit", "insert", "put", "resize", "reverse", "sort", "update"}


@dataclass(frozen=True)
class Statement:
    lines: range  # counted from 0
    binds: frozenset[str]
    alters: frozenset[str]  # bound, or changed through an index or a method
    reads: frozenset[str]
    tree: Any  # as its dialect parses it
    calls: frozenset[str] = frozenset()  # in R, the names that it reads only to call them


def describe(tree: ast.stmt) -> Statement:
    outer = list(_outside_functions([tree]))
    binds = {node.id for node in outer if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    binds |= {node.name for node in outer if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    binds |= {node.asname or node.name for node in outer if isinstance(node, ast.alias)}
    reads = {
        node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)
    }
    altered = set()
    for node in outer:
        match node:
            case ast.Subscript(target, ctx=ast.Store()) | ast.Attribute(target, ctx=ast.Store()):
                altered |= _root(target)
            case ast.Expr(ast.Call(ast.Attribute(target, method))) if method in MUTATORS:
                altered |= _root(target)
            case ast.AugAssign(ast.Name(name)):
                reads.add(name)
    first = min([tree.lineno, *(decorator.lineno for decorator in getattr(tree, "decorator_list", ()))])
    lines = range(first - 1, tree.end_lineno or first)
    return Statement(lines, frozenset(binds), frozenset(binds | altered), frozenset(reads), tree)


def _root(target: ast.expr) -> set[str]:
    while isinstance(target, ast.Subscript | ast.Attribute):
        target = target.value
    return {target.id} if isinstance(target, ast.Name) else set()


def _outside_functions(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    pending = list(nodes)
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Lambda | ast.comprehension):
            pending += ast.iter_child_nodes(node)
