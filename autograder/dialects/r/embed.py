"""Copy R of ours into a cell, with all that it uses, so that a notebook needs nothing installed."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from autograder import sandbox
from autograder.dialects.r import syntax
from autograder.dialects.r.literals import literal, named
from autograder.dialects.r.rules import Code

FOLDERS = (Path(sandbox.__file__).parent / "guest" / "r" / "readers", Path(__file__).with_name("notebook"))


def installer(title: str, name: str, function: str, *arguments: Any) -> str:
    """A cell that sets `name` to what the function returns. Our code sees base R, and nothing of the student's."""
    used = {function}
    call = f"{function}({', '.join(_written(argument, used) for argument in arguments)})"
    body = _definitions(frozenset(used))
    apart = "envir = base::new.env(parent = base::baseenv())"
    return f"# @title {title}\n{name} <- base::local({apart}, {{\n{body}\n{call}\n}})"


def _written(value: Any, used: set[str]) -> str:
    if isinstance(value, Code):
        used.add(value.source)
        return value.source
    if isinstance(value, dict):
        return f"list({named((str(key), _written(item, used)) for key, item in value.items())})"
    if isinstance(value, tuple):
        return f"list({', '.join(_written(item, used) for item in value)})"
    return literal(value)


@cache
def _definitions(names: Iterable[str]) -> str:
    library, needed, pending = _library(), set(), list(names)
    while pending:
        if (name := pending.pop()) in library and name not in needed:
            needed.add(name)
            pending += library[name][1]
    return "\n".join(source for name, (source, _) in library.items() if name in needed)


@cache
def _library() -> dict[str, tuple[str, frozenset[str]]]:
    """For each name that our files define: its source, without comments, and the names that it reads."""
    found: dict[str, tuple[str, frozenset[str]]] = {}
    for path in (path for folder in FOLDERS for path in sorted(folder.glob("*.R"))):
        text = path.read_text(encoding="utf-8")
        for statement in syntax.statements(text) or ():
            source = re.sub(r"(?m)^ *#.*\n", "", text[statement.tree.start : statement.tree.end])
            found |= dict.fromkeys(statement.binds, (source, syntax.outer_reads(statement)))
    return found
