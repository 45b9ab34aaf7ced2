"""Slips in a call: the wrong function, its arguments, or what its brackets take in."""

import ast
from collections.abc import Iterator
from itertools import combinations

from autograder.dialects.edit import COMMON, FAR, RARE, USUAL, Edit
from autograder.dialects.python.edits.code import (
    ATOM,
    CHOICE,
    ENTRYWISE,
    OPERATORS,
    PRODUCT,
    REDUCTIONS,
    Applied,
    Code,
    applied,
    level_of,
    sides,
)

# Functions that get taken for one another, and the slip. A pair counts where it first appears.
CONFUSED = [
    ("sum_or_mean", "sum mean"),
    ("mean_or_median", "mean median"),
    ("variance_or_deviation", "var std"),
    ("min_or_max", "min max"),
    ("min_or_max", "argmin argmax"),
    ("min_or_max", "minimum maximum"),
    ("position_or_value", "max argmax"),
    ("position_or_value", "min argmin"),
    ("position_or_value", "sort argsort"),
    ("position_or_value", "max idxmax"),
    ("position_or_value", "min idxmin"),
    ("position_or_value", "argmax idxmax"),
    ("position_or_value", "argmin idxmin"),
    ("min_or_max", "idxmin idxmax"),
    ("whole_or_entrywise", "min minimum"),
    ("whole_or_entrywise", "max maximum"),
    ("whole_or_entrywise", "sum cumsum"),
    ("function", "sum mean median var std min max len prod"),
    ("function", "abs sqrt square"),
    ("function", "log log2 log10 exp"),
    ("function", "floor ceil round int float"),
    ("function", "any all"),
    ("function", "count size nunique sum"),
    ("function", "isna notna"),
    ("function", "head tail"),
    ("function", "sort_values sort_index"),
    ("function", "zeros ones"),
    ("function", "append extend"),
    ("function", "pop remove"),
    ("function", "sort reverse"),
    ("function", "sorted reversed"),
    ("function", "index count"),
    ("function", "arange linspace"),
    ("function", "normal uniform"),
]
BUILT_IN = {"sum", "min", "max", "len", "abs", "round", "int", "float", "any", "all", "sorted", "reversed"}
NOT_METHODS = {"median", "len", "minimum", "maximum", "argsort"}
OF_TABLES = {
    "idxmin",
    "idxmax",
    "size",
    "nunique",
    "isna",
    "notna",
    "head",
    "tail",
    "sort_values",
    "sort_index",
}
ALONG_AN_AXIS = (REDUCTIONS | {"cumsum", "sort", "argsort", "any", "all"}) - {"len"}
OPTIONS = {
    "var": ["ddof=0", "ddof=1"],
    "std": ["ddof=0", "ddof=1"],
    "cov": ["ddof=0"],
    "sort": ["reverse=True"],
    "sorted": ["reverse=True"],
    "sort_values": ["ascending=False"],
    "value_counts": ["normalize=True"],
}
MOST_ARGUMENTS = 4


def call_edits(code: Code) -> Iterator[Edit]:
    for node in code.nodes:
        if isinstance(node, ast.Call):
            yield from _other_arguments(code, node)
            yield from _not_a_call(code, node)
        if call := applied(node):
            yield from _other_function(code, call)
            if call.function in REDUCTIONS | ENTRYWISE:
                yield from _narrower(code, call)
        if isinstance(node, ast.BinOp):
            yield from _wider(code, node)
        if isinstance(node, ast.Attribute) and node in code.values:
            yield code.replace(node, f"{code.text(node)}()", ATOM, "not_called", USUAL)


def _other_function(code: Code, call: Applied) -> Iterator[Edit]:
    meant: dict[str, str] = {}
    for slip, family in CONFUSED:
        if call.function in (names := family.split()):
            meant = {name: slip for name in names if name != call.function} | meant
    for name, slip in meant.items():
        cost = RARE if slip == "function" else USUAL
        if name in OF_TABLES and not (call.is_method and code.has_tables):
            continue
        yield code.replace(call.call, _calling(code, call, name), ATOM, slip, cost, call.function)
    if call.function in ("int", "astype"):
        text = code.with_part(call.call, call.operand, f"np.round({code.text(call.operand)})", ATOM)
        yield code.replace(call.call, text, ATOM, "truncated", USUAL)
    if call.function in ("min", "max") and not call.is_method:
        match call.call.args:
            case [ast.List([first, second]) | ast.Tuple([first, second])]:
                text = f"np.{call.function}imum({code.text(first)}, {code.text(second)})"
                yield code.replace(call.call, text, ATOM, "whole_or_entrywise", USUAL, call.function)
    match call.call.func:
        case ast.Name("sum" | "min" | "max" | "round") | ast.Attribute(ast.Name("math")):
            text = code.with_part(call.call, call.call.func, f"np.{call.function}", ATOM)
            yield code.replace(call.call, text, ATOM, "not_numpy", COMMON, code.text(call.call.func))
        case ast.Attribute() if call.is_method and not call.call.args:
            name = {"sort": "sorted", "size": "len", "length": "len"}.get(call.function, call.function)
            text = _as_function(code, call, name if name in BUILT_IN else f"np.{name}")
            slip = "in_place" if name == "sorted" else "no_such_method"
            yield code.replace(call.call, text, ATOM, slip, COMMON, call.function)


def _calling(code: Code, call: Applied, name: str) -> str:
    head = call.call.func
    if (
        isinstance(head, ast.Attribute)
        and not (call.is_method and name in NOT_METHODS and not code.has_tables)
        and name != "len"
    ):
        return code.with_part(call.call, head, f"{code.tight(head.value, ATOM)}.{name}", ATOM)
    return _as_function(code, call, name if name in BUILT_IN else f"np.{name}")


def _as_function(code: Code, call: Applied, function: str) -> str:
    arguments = _arguments(code, call.call)
    if call.is_method:
        arguments.insert(0, code.tight(call.operand, CHOICE))
    elif isinstance(call.operand, ast.GeneratorExp):
        arguments[0] = f"[{arguments[0][1:-1]}]"
    return f"{function}({', '.join(arguments)})"


def _arguments(code: Code, call: ast.Call) -> list[str]:
    return [*map(code.text, call.args), *map(code.text, call.keywords)]


def _other_arguments(code: Code, call: ast.Call) -> Iterator[Edit]:
    arguments, function = _arguments(code, call), code.text(call.func).rpartition(".")[2]
    if len(arguments) > MOST_ARGUMENTS:
        return

    def given(texts: list[str], slip: str, cost: float) -> Edit:
        return code.replace(call, f"{code.text(call.func)}({', '.join(texts)})", ATOM, slip, cost, function)

    for first, second in combinations(call.args, 2):
        if function == "reshape":
            yield given(arguments[::-1], "shapes", COMMON)
        else:
            yield code.exchange(
                first, second, "branches" if function == "where" else "order_of_arguments", USUAL
            )
    for at, text in enumerate(arguments):
        if len(arguments) > 1 or call.keywords or function == "default_rng":
            slip = "position" if function == "range" else "axis" if text.startswith("axis") else "argument"
            yield given(arguments[:at] + arguments[at + 1 :], slip, FAR if slip == "argument" else COMMON)
    options = [*OPTIONS.get(function, ())]
    if function in ALONG_AN_AXIS and isinstance(call.func, ast.Attribute):
        options += ["axis=0", "axis=1", "keepdims=True"]
    for option in options:
        if option.partition("=")[0] not in (keyword.arg for keyword in call.keywords):
            slip = {"d": "divisor", "r": "direction", "n": "not_averaged"}.get(
                option[0], "direction" if "ascending" in option else "axis"
            )
            yield given([*arguments, option], slip, COMMON)
    if function == "range" and len(arguments) == 1:
        yield given(["1", *arguments], "position", COMMON)
        yield given(["1", f"{arguments[0]} + 1"], "position", COMMON)
    if function in ("range", "arange") and len(arguments) == 2:
        yield given([*arguments, "2"], "position", RARE)
    if function in ("normal", "uniform") and len(arguments) == 2:
        arrays = (
            node.id for node in code.nodes if isinstance(node, ast.Name) and code.sort_of(node) != "number"
        )
        for name in dict.fromkeys(arrays):
            yield given([*arguments, f"len({name})"], "one_draw", COMMON)


def _not_a_call(code: Code, call: ast.Call) -> Iterator[Edit]:
    """`2(x + 1)` for a product, and `x(i)` for an entry."""
    if len(call.args) == 1 and not call.keywords:
        head, inside = code.tight(call.func, ATOM), code.text(call.args[0])
        if code.sort_of(call.func) in ("number", "array") or isinstance(call.func, ast.BinOp | ast.Call):
            yield code.replace(call, f"{head} * ({inside})", PRODUCT, "implicit_product", USUAL)
        if isinstance(call.func, ast.Name) and call.func.id not in BUILT_IN | {"range"}:
            yield code.replace(call, f"{head}[{inside}]", ATOM, "round_brackets", RARE)


def _narrower(code: Code, call: Applied) -> Iterator[Edit]:
    """`f(a - b)` for `f(a) - b`, and `f(g(a))` for `g(f(a))`."""

    def of(node: ast.expr) -> str:
        return code.with_part(call.call, call.operand, code.text(node), level_of(node))

    if isinstance(inside := call.operand, ast.BinOp):
        symbol, level = OPERATORS[type(inside.op)]
        left, right = (
            code.tight(*pair) for pair in zip((inside.left, inside.right), sides(symbol), strict=True)
        )
        for first, second in (
            (of(inside.left), right),
            (left, of(inside.right)),
            (of(inside.left), of(inside.right)),
        ):
            yield code.replace(
                call.call, f"{first} {symbol} {second}", level, "order_of_steps", COMMON, call.function
            )
    elif (inner := applied(inside)) and inner.function in REDUCTIONS | ENTRYWISE:
        text = code.with_part(inner.call, inner.operand, of(inner.operand), ATOM)
        yield code.replace(call.call, text, ATOM, "order_of_steps", USUAL, call.function)


def _wider(code: Code, node: ast.BinOp) -> Iterator[Edit]:
    """`f(a) - b` or `f(a) - f(b)` for `f(a - b)`."""
    symbol, level = OPERATORS[type(node.op)]
    left, right = applied(node.left), applied(node.right)
    choices = []
    if left:
        choices.append((left, left.operand, node.right))
    if right:
        choices.append((right, node.left, right.operand))
    if left and right and left.function == right.function:
        choices.append((left, left.operand, right.operand))
    for call, first, second in choices:
        if call.function in (REDUCTIONS | ENTRYWISE) - {"len"}:
            text = code.with_part(call.call, call.operand, code.joined(first, symbol, second), level)
            yield code.replace(node, text, ATOM, "order_of_steps", USUAL, call.function)
