"""Slips of name: another variable, other data, two names exchanged, a misspelling, a missing import."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations

import numpy as np
from rapidfuzz import fuzz, process

from autograder.dialects.edit import COMMON, FAR, RARE, USUAL, Edit, Splice
from autograder.dialects.python.edits.code import ATOM, MODULES, Code

ALIKE = 65  # out of 100, for a misspelling
IMPORTS = {"pd": "import pandas as pd", "stats": "from scipy import stats"}
IMPORTS |= {module: f"import {module}" for module in ("math", "numpy", "statistics", "random", "itertools")}
MOST_EXCHANGED = 12  # names, of which every pair is tried


def name_edits(code: Code) -> Iterator[Edit]:
    uses: defaultdict[str, list[ast.Name]] = defaultdict(list)
    for node in code.nodes:
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            uses[node.id].append(node)
    known = dict.fromkeys([*_set_in(code.tree), *code.scope.names])
    in_guide = {node.id for node in ast.walk(code.guide) if isinstance(node, ast.Name)}
    undefined = []
    for name, nodes in uses.items():
        if name in known:
            yield from _other_variable(code, nodes, list(known), in_guide)
        elif name not in ("np", "plt") and not hasattr(builtins, name):
            yield from _undefined(code, nodes, list(known))
            undefined += nodes
    yield from _unquoted(code, undefined)
    variables = {name: nodes for name, nodes in uses.items() if name in known}
    yield from _exchanged(code, variables)
    yield from _other_data(code, variables)
    yield from _typed_for_named(code, list(known), in_guide)
    yield from _misspelt(code, uses)


def _set_in(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name) | ast.FunctionDef(name):
                yield name
            case ast.alias(name, other):
                yield other or name.partition(".")[0]


def _renamed(code: Code, nodes: list[ast.Name], names: Mapping[str, str]) -> tuple[Splice, ...]:
    return tuple(sorted(Splice(*code.span(node), names[node.id]) for node in nodes))


def _other_variable(
    code: Code, nodes: list[ast.Name], known: list[str], in_guide: set[str]
) -> Iterator[Edit]:
    name = nodes[0].id
    if name in MODULES:
        return
    function = code.function_of(nodes[0])
    local = set(_set_in(function)) if function else set()
    own, sort = set(_set_in(code.tree)), code.sort_of_name(name)
    is_function = sort == "function" or any(
        getattr(code.parents[node], "func", None) is node for node in nodes
    )
    if function and name not in local and sort != "array" and not is_function:
        for parameter in function.args.args:
            size = f"len({parameter.arg})"
            yield Edit("global_in_function", USUAL, _renamed(code, nodes, {name: size}), name, size)
    for other in known:
        other_sort = code.sort_of_name(other)
        if other in (name, code.scope.question) or other in MODULES:
            continue
        if other_sort != "unknown" and is_function != (other_sort == "function"):
            continue
        related = other in own or other in in_guide
        if not (related or (sort == other_sort and fuzz.ratio(name, other) > ALIKE / 2)):
            continue
        cost = COMMON if related and (sort == other_sort or "unknown" in (sort, other_sort)) else RARE
        if function and name not in local and other in local:
            slip, cost = "global_in_function", USUAL
        elif {name, other} <= code.scope.data and sort == other_sort == "array":
            slip, cost = "other_data", cost - 0.5 * (other in in_guide)
        else:
            slip = "variable"
        if other in code.unused_names:
            cost -= 0.5
        for node in nodes:
            price = FAR if _is_changed(code, node) else cost
            yield Edit(slip, price, _renamed(code, [node], {name: other}), name, other)
        for line in sorted({node.lineno for node in nodes}):
            if 1 < len(group := [node for node in nodes if node.lineno == line]) < len(nodes):
                yield Edit(
                    slip, cost + 0.5, _renamed(code, group, {name: other}), name, other, "in-that-line"
                )
        if len(nodes) > 1 and (name not in own or other not in own):
            yield Edit(slip, cost, _renamed(code, nodes, {name: other}), name, other, "everywhere")


def _is_changed(code: Code, node: ast.Name) -> bool:
    """As `a` is in `a[0] = 1`. Changing something else would only cancel that line."""
    targets = (outer for outer in code.around(node) if isinstance(getattr(outer, "ctx", None), ast.Store))
    return any(
        code.span(target)[0] == code.span(node)[0] for target in targets if isinstance(target, ast.expr)
    )


def _undefined(code: Code, nodes: list[ast.Name], known: list[str]) -> Iterator[Edit]:
    name = nodes[0].id
    guides = {
        alias.asname or alias.name: ast.unparse(node)
        for node in ast.walk(code.guide)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    if line := (IMPORTS | guides).get(name):
        start, _ = code.span(nodes[0])
        splices = (Splice(start, start, ""), Splice(0, 0, f"{line}\n"))
        yield Edit("not_imported", 0, splices, name, line, "add")
    if hasattr(np, name):
        yield Edit("not_imported", 0, _renamed(code, nodes, {name: f"np.{name}"}), name, f"np.{name}")
    for other in (*known, "np", "True", "False", "len", "range", "return"):
        alike = fuzz.ratio(name.lower(), other.lower()) > ALIKE
        if alike or other in known:
            slip, cost = ("misspelt", 0) if alike else ("undefined", COMMON)
            yield Edit(slip, cost, _renamed(code, nodes, {name: other}), name, other)
            if not alike and code.sort_of_name(other) in ("array", "unknown"):
                size = f"len({other})"
                yield Edit(slip, cost, _renamed(code, nodes, {name: size}), name, size)


def _exchanged(code: Code, variables: Mapping[str, list[ast.Name]]) -> Iterator[Edit]:
    """In the whole answer, or in one line."""
    names = [name for name in variables if name not in MODULES][:MOST_EXCHANGED]
    for one, other in combinations(names, 2):
        nodes = variables[one] + variables[other]
        lines = {node.lineno for node in variables[one]} & {node.lineno for node in variables[other]}
        groups = [[node for node in nodes if node.lineno == line] for line in sorted(lines)]
        cost = COMMON if code.sort_of_name(one) == code.sort_of_name(other) else RARE
        for group in [*groups, *([] if nodes in groups else [nodes])]:
            splices = _renamed(code, group, {one: other, other: one})
            yield Edit("exchanged", cost, splices, one, other, "exchange")
    for node in code.nodes:
        if isinstance(node, ast.arguments):
            for first, second in combinations(node.args, 2):
                splices = (Splice(*code.span(first), second.arg), Splice(*code.span(second), first.arg))
                yield Edit("order_of_arguments", COMMON, splices, first.arg, second.arg, "exchange")


def _other_data(code: Code, variables: Mapping[str, list[ast.Name]]) -> Iterator[Edit]:
    """Two columns of one sample for those of another, as `train_x, train_y` for `test_x, test_y`."""
    used = [name for name in variables if name in code.scope.data and code.sort_of_name(name) == "array"]
    samples = list(_pairs_of_columns(code))
    for pair in combinations(used, 2):
        nodes = variables[pair[0]] + variables[pair[1]]
        lines = sorted({node.lineno for node in nodes})
        groups = [
            nodes,
            *([node for node in nodes if node.lineno == line] for line in lines if len(lines) > 1),
        ]
        for meant in samples:
            if set(meant).isdisjoint(pair):
                for group in groups:
                    splices = _renamed(code, group, dict(zip(pair, meant, strict=True)))
                    slip = "global_in_function" if code.function_of(group[0]) else "other_data"
                    yield Edit(slip, COMMON, splices, ", ".join(pair), ", ".join(meant))


def _pairs_of_columns(code: Code) -> Iterator[tuple[str, str]]:
    in_guide = [node.id for node in ast.walk(code.guide) if isinstance(node, ast.Name)]
    arrays = [name for name in dict.fromkeys(in_guide) if code.scope.names.get(name) == "array"]
    parameters = [node.arg for node in code.nodes if isinstance(node, ast.arg)]
    for names in (arrays, parameters):
        for first, second in combinations(names[:4], 2):
            yield first, second
            yield second, first


def _typed_for_named(code: Code, known: list[str], in_guide: set[str]) -> Iterator[Edit]:
    """A number where a variable or a length was meant, and the reverse."""
    mentioned = in_guide | {node.id for node in code.nodes if isinstance(node, ast.Name)}
    mentioned |= {node.arg for node in code.nodes if isinstance(node, ast.arg)}
    names = [name for name in known if name in mentioned - MODULES - {code.scope.question}]
    numbers = [node.value for node in (*ast.walk(code.guide), *code.nodes) if isinstance(node, ast.Constant)]
    counters = {name for loop in code.nodes if isinstance(loop, ast.For) for name in _set_in(loop.target)}
    for node in code.values:
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            for name in names:
                sort = code.sort_of_name(name)
                if sort in ("number", "unknown"):
                    yield code.replace(node, name, ATOM, "fixed_number", COMMON, opposite="variable")
                if sort in ("array", "unknown"):
                    cost = COMMON if node.value > 2 else RARE
                    yield code.replace(node, f"len({name})", ATOM, "fixed_number", cost, opposite="variable")
        elif isinstance(node, ast.Name) and (
            code.scope.names.get(node.id) == "number" or (node.id in counters and _is_a_divisor(code, node))
        ):
            for number in dict.fromkeys([*numbers, 0, 1]):
                if type(number) in (int, float):
                    yield code.replace(node, repr(number), ATOM, "variable", RARE, opposite="fixed_number")


def _is_a_divisor(code: Code, node: ast.Name) -> bool:
    parent = code.parents[node]
    return isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Div) and parent.right is node


def _unquoted(code: Code, nodes: list[ast.Name]) -> Iterator[Edit]:
    """Words that were meant as text."""
    if nodes and all(
        isinstance(code.parents[node], ast.List | ast.Tuple | ast.Assign | ast.Subscript) for node in nodes
    ):
        quoted = {node.id: f'"{node.id}"' for node in nodes}
        yield Edit(
            "unquoted", USUAL, _renamed(code, nodes, quoted), ", ".join(quoted), ", ".join(quoted.values())
        )


def _misspelt(code: Code, uses: Mapping[str, list[ast.Name]]) -> Iterator[Edit]:
    """The answer's own name, or an attribute."""
    question = code.scope.question
    if question not in (own := list(dict.fromkeys(_set_in(code.tree)))):
        for name in own:
            places = [
                code.span(node) for node in code.nodes if isinstance(node, ast.Name) and node.id == name
            ]
            for node in code.nodes:
                if isinstance(node, ast.FunctionDef) and node.name == name:
                    start = code.source.index(name, code.span(node)[0] + len("def"))
                    places.append((start, start + len(name)))
            if places:
                splices = tuple(Splice(*place, question) for place in sorted(places))
                yield Edit("answer_name", COMMON - fuzz.ratio(name, question) / 50, splices, name, question)
    for node in code.nodes:
        if isinstance(node, ast.Attribute):
            of_numpy = isinstance(node.value, ast.Name) and node.value.id == "np"
            offered = dir(np) if of_numpy else [*dir(np.ndarray), *dir(list)]
            if node.attr not in offered and not (
                code.text(node).partition(".")[0] in MODULES and not of_numpy
            ):
                _, end = code.span(node)
                for other, _, _ in process.extract(
                    node.attr, offered, scorer=fuzz.ratio, limit=2, score_cutoff=ALIKE
                ):
                    yield Edit(
                        "misspelt", USUAL, (Splice(end - len(node.attr), end, other),), node.attr, other
                    )
