"""A worked solution that the author keeps as a function, turned into the cell that a student would write."""

import ast
import inspect
import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from symtable import SymbolTable, symtable
from textwrap import dedent
from typing import Any

IN_EVERY_NOTEBOOK = ("np", "plt")


def solution_text(solution: str | Callable[..., Any], name: str, *, is_function: bool) -> str:
    """A function comes with the imports, constants and helpers of its file that it uses."""
    if isinstance(solution, str):
        return dedent(solution).strip()
    if not inspect.isfunction(solution) or solution.__name__ == "<lambda>":
        raise TypeError("solution must be text, or a function written with def")
    source = dedent(inspect.getsource(solution))
    (tree,) = ast.parse(source).body
    assert isinstance(tree, ast.FunctionDef)
    text = _renamed(source, tree, name) if is_function else _body(source, tree, name)
    file = Path(solution.__code__.co_filename).read_text(encoding="utf-8-sig")
    needed = _needed(source, file, {solution.__name__, *IN_EVERY_NOTEBOOK})
    return "\n\n".join([*(needed[line] for line in sorted(needed)), text]).strip()


def _renamed(source: str, tree: ast.FunctionDef, name: str) -> str:
    """Keyword-only parameters stand for the notebook's variables, so that a linter knows them."""
    text = re.sub(rf"(?<![\w.]){tree.name}(?=\()", name, source)
    if not tree.args.kwonlyargs:
        return text
    tree.args.kwonlyargs, tree.args.kw_defaults = [], []
    return "\n".join(
        [f"def {name}({ast.unparse(tree.args)}):", *text.splitlines()[_first_line(source, tree) :]]
    )


def _body(source: str, tree: ast.FunctionDef, name: str) -> str:
    """Its parameters are the notebook's variables, and what it returns is the answer."""
    last = tree.body[-1]
    if not (isinstance(last, ast.Return) and last.value) or last.lineno == tree.lineno:
        raise ValueError(f"the solution {tree.name} must end with a line that returns the answer")
    lines = source.splitlines()
    if ast.unparse(last.value) == name:
        del lines[last.lineno - 1 :]
    else:
        lines[last.lineno - 1] = lines[last.lineno - 1].replace("return", f"{name} =", 1)
    text = dedent("\n".join(lines[_first_line(source, tree) :]))
    try:
        compile(text, tree.name, "exec")
    except SyntaxError:
        raise ValueError(
            f"the solution {tree.name} becomes a cell, so only its last line may return"
        ) from None
    return text


def _first_line(source: str, tree: ast.FunctionDef) -> int:
    """Of the body, counted from 0, with the comments that open it."""
    lines, first = source.splitlines(), tree.body[0].lineno - 1
    while lines[first - 1].strip().startswith("#"):
        first -= 1
    return first


def _needed(source: str, file: str, known: set[str]) -> dict[int, str]:
    """The statements of the file that the source needs, by their line."""
    needed: dict[int, str] = {}
    for name in sorted(_global_names(symtable(source, "solution", "exec"))):
        if name in known or name not in _definitions(file):
            continue
        known.add(name)
        line, text = _definitions(file)[name]
        if re.match(r"(from|import) (\.|reference\b|autograder\b)|@\w+\.(question|function|derived)", text):
            raise ValueError(
                f"the solution uses {name}, which students do not have. Make it a parameter, or do without"
            )
        needed |= {line: text} | _needed(text, file, known)
    return needed


def _global_names(table: SymbolTable) -> set[str]:
    own = {
        symbol.get_name() for symbol in table.get_symbols() if symbol.is_global() and symbol.is_referenced()
    }
    return own.union(*map(_global_names, table.get_children()))


@lru_cache(maxsize=4)
def _definitions(file: str) -> dict[str, tuple[int, str]]:
    """For each name that the top of the file sets: its rank, and the source that sets it."""
    found: dict[str, tuple[int, str]] = {}
    lines = file.splitlines()
    for rank, tree in enumerate(ast.parse(file).body):
        if isinstance(tree, ast.Import | ast.ImportFrom):
            for place, alias in enumerate(list(tree.names)):
                tree.names = [alias]
                found[alias.asname or alias.name.partition(".")[0]] = 100 * rank + place, ast.unparse(tree)
            continue
        first = min(node.lineno for node in [tree, *getattr(tree, "decorator_list", ())])
        text = "\n".join(lines[first - 1 : tree.end_lineno])
        for symbol in symtable(text, "file", "exec").get_symbols():
            if symbol.is_assigned():
                found[symbol.get_name()] = 100 * rank, text
    return found
