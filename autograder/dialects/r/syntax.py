"""What a student's R says, read without running it."""

import hashlib
import re
from bisect import bisect_right
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, Literal

from autograder.dialects.r import names
from autograder.dialects.r.parser import LONGEST_SOURCE, Node, parse
from autograder.sandbox.statement import Statement

ASSIGNMENT = re.compile(r"^[ \t]*([^\W\d][\w.]*)[ \t]*(?:<<?-|=(?!=))|->[ \t]*([\w.]+)[ \t]*$", re.MULTILINE)
DECIMAL_COMMA = re.compile(r"(?<![\w.])(?<!\d,)(\d+),(\d+)(?![\d.]|,\d)")
PRELOADED: frozenset[str] = frozenset()
MODULES: frozenset[str] = frozenset()
# R's constants, and the functions that are commonly passed to others. Those that are called need no list.
BUILTINS = frozenset(
    {
        *("pi", "T", "F", "letters", "LETTERS", ".", ".x", ".y", "_", "..."),
        *("abs", "c", "length", "max", "mean", "median", "min", "sd", "sum", "var", "which.max", "which.min"),
    }
)
DISPLAYS = frozenset({"print", "cat", "message", "show", "str", "writeLines"})
DRAWING = frozenset({"plot", "lines", "points", "abline", "legend", "hist", "barplot", "curve", "ggplot"})
SETTINGS = frozenset(
    {"library", "require", "attach", "source", "load", "options", "set.seed", "install.packages"}
)
OURS = frozenset({"check", "check_form", "hint"})
WORDS = {"TRUE": True, "FALSE": False}


@lru_cache(maxsize=256)
def statements(source: str) -> tuple[Statement, ...] | None:
    trees = parse(source)
    if trees is None:
        return None
    breaks = [found.start() for found in re.finditer("\n", source)]

    def lines(tree: Node) -> range:
        return range(bisect_right(breaks, tree.start - 1), bisect_right(breaks, tree.end - 1) + 1)

    return tuple(_described(tree, lines(tree)) for tree in trees)


def _described(tree: Node, lines: range) -> Statement:
    binds, altered = set(), set()
    for node in names.outside_functions(tree):
        if node.kind == "for":
            binds.add(node.parts[0].text)
        elif name := names.bound_by(node):
            binds.add(name)
        elif pair := names.assignment(node):
            altered.add(names.root_of(pair[0]))
    values, calls = names.reads(tree)
    return Statement(
        lines, frozenset(binds), frozenset(binds | altered - {""}), values | calls, tree, calls - values
    )


@lru_cache(maxsize=256)
def bound_names(source: str) -> frozenset[str]:
    if (parsed := statements(source)) is not None:
        return frozenset(name for statement in parsed for name in statement.binds)
    return frozenset(found[1] or found[2] for found in ASSIGNMENT.finditer(source))


def literals(source: str, wanted: Collection[str], /) -> dict[str, Any]:
    """For a table, a named vector or an array with gaps, the value is a digest of the code that spells it out."""
    if not any(name in source for name in wanted):
        return {}
    if len(source) > LONGEST_SOURCE:
        table = re.search(r"(?m)^([\w.]+) <- data\.frame\(", source)
        return {table[1]: _digest(source[table.end() :])} if table and table[1] in wanted else {}
    found = {}
    for statement in statements(source) or ():
        if (name := names.bound_by(statement.tree)) in wanted and (pair := names.assignment(statement.tree)):
            with suppress(ValueError, RecursionError):
                found[name] = _literal(pair[1])
                continue
            if statement.reads == statement.calls and "c" in statement.calls and _is_spelt_out(pair[1]):
                found[name] = _digest(source[pair[1].start : pair[1].end])
    return found


def _is_spelt_out(value: Node) -> bool:
    return names.called(value) in ("c", "data.frame", "matrix", "aperm")


def _digest(code: str) -> str:
    """With commas, which count as so many numbers where a classmate's data are looked for."""
    return ",".join(hashlib.sha256("".join(code.split()).encode(errors="replace")).hexdigest()[:32])


def _literal(node: Node) -> Any:
    match node:
        case Node("number", text):
            return int(text) if text.isdecimal() else float(text)
        case Node("string", text):
            return text
        case Node("constant", text) if text in WORDS:
            return WORDS[text]
        case Node("unary", "-", (Node("number") as number,)):
            return -_literal(number)
        case Node("call", _, (Node("name", "c"), *entries), labels) if not any(labels):
            return [_literal(entry) for entry in entries]
        case Node("call", _, (Node("name", "matrix"), Node("call") as flat, rows, _), ("", "nrow", "byrow")):
            cells, count = _literal(flat), _literal(rows)
            if isinstance(count, int) and 0 < count <= len(cells):
                width = len(cells) // count
                return [cells[start : start + width] for start in range(0, len(cells), width)]
    raise ValueError


def stubs(source: str, questions: Collection[str]) -> list[Statement]:
    parsed = statements(source) if "NULL" in source else None
    return [statement for statement in parsed or () if _is_stub(statement.tree, questions)]


def _is_stub(tree: Node, questions: Collection[str]) -> bool:
    match tree:
        case Node("binary", "<-", (Node("name", name), value)) if name in questions:
            if (
                value.kind == "function"
                and value.parts[-1].kind == "block"
                and len(value.parts[-1].parts) == 1
            ):
                value = value.parts[-1].parts[0]
            return (value.kind, value.text) == ("constant", "NULL")
    return False


def assignments(source: str, name: str) -> list[Statement]:
    return [
        statement if node is statement.tree else _described(node, statement.lines)
        for statement in statements(source) or ()
        for node in names.outside_functions(statement.tree, in_loops=False)
        if name and names.bound_by(node) == name
    ]


def how_set(source: str, name: str) -> Literal["assigned", "looped", None]:
    if name not in source:
        return None
    if (parsed := statements(source)) is None:
        return "assigned" if name in bound_names(source) else None
    how: Literal["assigned", "looped", None] = None
    for tree in (statement.tree for statement in parsed if not _is_stub(statement.tree, [name])):
        for node in names.outside_functions(tree):
            if node.kind == "for" and node.parts[0].text == name:
                how = "looped"
            elif names.bound_by(node) == name:
                how = "assigned"
    return how


def outer_reads(statement: Statement) -> frozenset[str]:
    try:
        return frozenset(names.needs(statement.tree, set()))
    except RecursionError:
        return statement.reads


def function_defined(statement: Statement) -> str | None:
    pair = names.assignment(statement.tree)
    return names.bound_by(statement.tree) or None if pair and pair[1].kind == "function" else None


def cause_of(fault: str, sources: Sequence[str], name: str, form: dict[str, Any]) -> str:
    if fault not in ("missing", "shape") or "call" in form:
        return fault
    source = _answering_cell(sources, name)
    if form["kind"].holds_numbers and _has_decimal_comma(source, name, form["shape"]):
        return "comma"
    return "printed" if fault == "missing" and _only_shows(source) else fault


def has_commas(sources: Sequence[str], name: str) -> bool:
    return _has_decimal_comma(_answering_cell(sources, name), name, [])


def _answering_cell(sources: Sequence[str], name: str) -> str:
    return next((source for source in reversed(sources) if how_set(source, name)), "".join(sources[-1:]))


def _has_decimal_comma(source: str, name: str, shape: list[int]) -> bool:
    """Whether decimal points would make the cell parse, or make `name` a plausible vector."""

    def entries(text: str) -> int:
        value = literals(text, [name]).get(name)
        return len(value) if isinstance(value, list) else 1

    pointed, commas = DECIMAL_COMMA.subn(r"\1.\2", source)
    mended = re.sub(r"(?<=\d) *; *(?=-?\d)", ", ", pointed)
    if not commas or statements(mended) is None:
        return False
    if statements(source) is None:
        return True
    before, after = entries(source), entries(mended)
    return after < before and ([after] == shape or before == 2 * after > 2)


def _only_shows(source: str) -> bool:
    """R prints every value that is not assigned."""
    return any(
        not statement.alters
        and statement.tree.kind not in ("string", "constant")
        and statement.calls.isdisjoint(DRAWING | SETTINGS | OURS)
        and any(
            node.kind in ("number", "name") and node.text not in DISPLAYS for node in statement.tree.walk()
        )
        for statement in statements(source) or ()
    )


def packages_in(source: str) -> set[str]:
    loaded = re.findall(r"\b(?:library|require)\([\"']?([\w.]+)|\b([A-Za-z][\w.]{0,40})::", source)
    return {first or second for first, second in loaded}
