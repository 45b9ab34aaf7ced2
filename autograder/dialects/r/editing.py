"""R, as the search for a repair sees it."""

import ast
import re
from collections.abc import Callable, Mapping
from typing import Any

from autograder.dialects.edit import Edit, Scope
from autograder.dialects.r import names, running, syntax
from autograder.dialects.r.common_errors import ERROR, UNDEFINED, common_error
from autograder.dialects.r.literals import literal, named, single, symbol
from autograder.model.plain_data import Expression
from autograder.sandbox.statement import Statement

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

AS_IT_IS = "identity"
POWER = "^"
TOKEN = re.compile(r"#.*|([\w.]+|<-|%[^%\s]*%|[<>=!]=|[^\s\w.,{}])")
NAME = re.compile(r"(?<![\w.$@])(?!c\()[^\W\d_][\w.]*")
NUMBER = re.compile(r"(?<![\w.])[0-9]+(?:\.[0-9]+)?(?![\w.])")
LARGE_COUNT = re.compile(r"(?<![\w.])(?:[0-9]{4,}|[0-9]e\+?[3-9]|10\^[3-9])(?![\w.])")
LOADERS = ("library", "require")


def bench(name: str, read: Callable[[Any], Any]) -> str:
    """sandbox/guest/r/trials.R has the code."""
    return f"{symbol(name)} <- .riskgrader_bench({single(running.reader(read) or 'to_plain')})"


def order(*details: Any) -> tuple[Expression, ...]:
    return tuple(Expression(_as_lists(detail)) for detail in details)


def _as_lists(detail: Any) -> str:
    match detail:
        case Expression(source):
            return source
        case dict():
            return f"list({named((name, _as_lists(item)) for name, item in detail.items())})"
        case list() | tuple():
            return f"list({', '.join(map(_as_lists, detail))})"
    return literal(detail)


def as_typed(argument: Any) -> str:
    return re.sub(r"(?<=\d)\.0\b", "", literal(argument))


def spelt(value: str) -> str:
    try:
        return as_typed(ast.literal_eval(value))
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return re.sub(r"\bnan\b", "NA", value).replace("[", "c(").replace("]", ")")


def edits(source: str, scope: Scope) -> list[Edit]:
    from autograder.dialects.r.edits import edits  # which only `feedback` needs

    return edits(source, scope)


def tokens(source: str) -> list[str]:
    return ["<-" if token == "=" else token for token in TOKEN.findall(source) if token]


def outline(source: str) -> str:
    trees = [statement.tree for statement in syntax.statements(source) or () if statement.alters]
    nodes = (node for tree in trees for node in tree.walk())
    return " ".join(f"{node.kind} {node.text} {node.names} {len(node.parts)}" for node in nodes)


def names_in(source: str) -> set[str]:
    return set(NAME.findall(re.sub(r"#.*", "", source)))


def numbers_in(source: str) -> set[float]:
    return {float(text) for text in NUMBER.findall(re.sub(r"#.*", "", source))}


def renumbered(source: str, replacements: Mapping[float, float]) -> str:
    def replaced(found: re.Match[str]) -> str:
        return f"({single(replacements[float(found[0])])})" if float(found[0]) in replacements else found[0]

    return NUMBER.sub(replaced, source) if replacements else source


def lightened(source: str, factor: int) -> str:
    def smaller(found: re.Match[str]) -> str:
        count = float(found[0].replace("10^", "1e")[:15])
        return str(int(count // factor)) if count >= 1000 else found[0]

    return LARGE_COUNT.sub(smaller, source)


def imports(source: str) -> list[str]:
    nodes = (node for statement in syntax.statements(source) or () for node in statement.tree.walk())
    return [source[node.start : node.end] for node in nodes if names.called(node) in LOADERS]


def essentials(source: str, name: str) -> str:
    """A stub above the answer stays, since it may be the start of a vector that grows."""
    statements = syntax.statements(source) or ()
    stubs = [stub.tree for stub in syntax.stubs(source, [name])]
    setting = [found for found in statements if name in found.alters and found.tree not in stubs]
    for statement in statements:
        tree = statement.tree
        is_spare = tree in stubs or names.called(tree) in syntax.OURS
        if setting and tree.start > (last := setting[-1]).tree.start:
            # A function may use a helper or a constant that is defined below it.
            serves = name not in statement.reads and not statement.alters.isdisjoint(last.reads)
            is_spare = not (serves and syntax.function_defined(last)) and not _may_be_dropped(statement, name)
        elif setting:
            is_spare = names.called(tree) in syntax.DISPLAYS | syntax.DRAWING | syntax.OURS
        if is_spare:
            end = tree.end + len(re.match(r"(?: *;)?", source[tree.end :])[0])  # type: ignore[index]
            source = source[: tree.start] + re.sub(r".", " ", source[tree.start : end]) + source[end:]
    return source


def _may_be_dropped(statement: Statement, name: str) -> bool:
    """It goes on with the answer, and stores nothing: the rest of a line that was cut, or a last step."""
    tree = statement.tree
    if statement.alters:
        return False
    if any(node.kind == "unary" and node.start == tree.start for node in tree.walk()):
        return True
    is_shown = not statement.calls.isdisjoint(syntax.DISPLAYS | syntax.DRAWING | syntax.OURS | {name})
    return name in statement.reads and bool(tree.parts) and not is_shown
