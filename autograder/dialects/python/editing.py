"""Python, as the search for a repair sees it."""

import ast
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from autograder.authoring.arguments import TableArgument
from autograder.authoring.tables.code import lines_of
from autograder.authoring.tables.record import record_table
from autograder.dialects.edit import Edit, Scope
from autograder.dialects.python import cell_text, syntax, writing
from autograder.dialects.python.common_errors import ERROR, UNDEFINED, common_error
from autograder.dialects.python.embed import installer
from autograder.dialects.python.trials import trial_bench

__all__ = [
    "AS_IT_IS",
    "ERROR",
    "POWER",
    "UNDEFINED",
    "as_typed",
    "bench",
    "common_error",
    "edits",
    "essentials",
    "imports",
    "lightened",
    "names_in",
    "numbers_in",
    "order",
    "outline",
    "renumbered",
    "spelt",
    "tokens",
]

AS_IT_IS = "def read(value): return value"
POWER = "**"
TOKEN = re.compile(r"#.*|\bnp\.|(\w+(?:\.\d+)?|\*\*|//|[<>=!+-]=|[^\s\w.,])")
NUMBER = re.compile(r"(?<![\w.])[0-9]+(?:\.[0-9]+)?(?![\w.])")
LARGE_COUNT = re.compile(r"(?<![\w.])\d[\d_]{3,}(?![\w.])")
DISPLAY = re.compile(r"\s*(print|display|check_form|assert|plt\.|ax\.|fig\b|[%!])")


@cache
def bench(name: str, read: Callable[[Any], Any]) -> str:
    return installer("Trials", name, trial_bench, read)


def order(*details: Any) -> tuple[Any, ...]:
    return details


def as_typed(argument: Any) -> str:
    if isinstance(argument, TableArgument):
        lines = lines_of(record_table(argument.table), writing.literal)
        return "".join(line.strip() for line in lines).replace(",}", "}").replace(",)", ")")
    return writing.literal(argument)


def spelt(value: str) -> str:
    return value


def edits(source: str, scope: Scope) -> list[Edit]:
    from autograder.dialects.python.edits import edits  # which only `feedback` needs

    return edits(source, scope)


def tokens(source: str) -> list[str]:
    return [token for token in TOKEN.findall(source) if token]


def outline(source: str) -> str:
    trees = [statement.tree for statement in syntax.statements(source) or ()]
    try:
        return "\n".join(ast.dump(tree) for tree in trees if not isinstance(tree, ast.Expr))
    except (RecursionError, ValueError):
        return ""


def names_in(source: str) -> set[str]:
    return set(re.findall(r"(?<![\w.])[^\W\d]\w*", re.sub(r"#.*", "", source)))


def numbers_in(source: str) -> set[float]:
    return {float(text) for text in NUMBER.findall(re.sub(r"#.*", "", source))}


def renumbered(source: str, replacements: Mapping[float, float]) -> str:
    def replaced(found: re.Match[str]) -> str:
        return f"({replacements[float(found[0])]})" if float(found[0]) in replacements else found[0]

    return NUMBER.sub(replaced, source) if replacements else source


def lightened(source: str, factor: int) -> str:
    def smaller(found: re.Match[str]) -> str:
        count = int(found[0].replace("_", ""))
        return str(count // factor if count >= 1000 else count)

    return LARGE_COUNT.sub(smaller, source)


def imports(source: str) -> list[str]:
    trees = (tree for statement in syntax.statements(source) or () for tree in ast.walk(statement.tree))
    return [ast.unparse(tree) for tree in trees if isinstance(tree, ast.Import | ast.ImportFrom)]


def essentials(source: str, name: str) -> str:
    lines = source.split("\n")
    statements = syntax.statements(source) or ()
    setting = [at for at, statement in enumerate(statements) if name in statement.alters]
    spare = {number for number, line in enumerate(lines) if re.match(r"[%!]", line)}
    needed: set[int] = set()
    for at, statement in enumerate(statements):
        later = bool(setting) and at > setting[-1]
        # A function may use a helper or a constant that is defined below it.
        serves = (
            later
            and name not in statement.reads
            and not statement.alters.isdisjoint(statements[setting[-1]].reads)
        )
        shows = bool(setting) and DISPLAY.match(lines[statement.lines.start])
        is_stub = cell_text.is_stub(statement.tree, [name])
        calls_it = bool(setting) and isinstance(statements[setting[-1]].tree, ast.FunctionDef)
        if shows or is_stub or (later and not (serves and calls_it)):
            spare.update(statement.lines)
        else:
            needed.update(statement.lines)
    return "\n".join(
        " " * len(line) if number in spare - needed else line for number, line in enumerate(lines)
    )
