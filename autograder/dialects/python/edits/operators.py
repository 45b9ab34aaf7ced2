"""Slips of operator, of brackets, of comparison, of order and of number."""

import ast
import json
from collections.abc import Iterator
from itertools import combinations

from autograder.dialects.edit import COMMON, FAR, RARE, USUAL, Edit, Splice
from autograder.dialects.python.edits.code import (
    AND,
    ATOM,
    COMPARISON,
    LEVELS,
    NOT,
    OPERATORS,
    OR,
    PRODUCT,
    SIGN,
    SUM,
    Code,
    bracketed,
    level_of,
    sides,
)

# For each operator: what may have been meant, the slip, and its cost.
MEANT = {
    "+": [("-", "plus_or_minus", USUAL), ("*", "operator", RARE)],
    "-": [("+", "plus_or_minus", USUAL), ("/", "operator", RARE), ("*", "operator", FAR)],
    "*": [
        ("**", "power", USUAL),
        ("/", "operator", COMMON),
        ("@", "entrywise", COMMON),
        ("+", "operator", RARE),
    ],
    "/": [("*", "operator", COMMON), ("//", "division", COMMON), ("-", "operator", RARE)],
    "//": [("/", "floor_division", USUAL), ("%", "operator", RARE)],
    "%": [("/", "operator", RARE), ("//", "operator", RARE)],
    "**": [("*", "operator", COMMON)],
    "@": [("*", "entrywise", COMMON)],
    "&": [("|", "and_or", COMMON)],
    "|": [("&", "and_or", COMMON)],
}
COMPARISONS: dict[type[ast.AST], tuple[str, tuple[str, ...], tuple[str, ...]]] = {
    # Its symbol, those that differ only where both sides are equal, and the others.
    ast.Lt: ("<", ("<=",), (">", ">=", "==")),
    ast.LtE: ("<=", ("<",), (">=", ">", "==")),
    ast.Gt: (">", (">=",), ("<", "<=", "==")),
    ast.GtE: (">=", (">",), ("<=", "<", "==")),
    ast.Eq: ("==", (), ("!=", "<=", ">=", "<", ">", "in")),
    ast.NotEq: ("!=", (), ("==", "<", ">", "not in")),
    ast.In: ("in", (), ("not in", "==")),
    ast.NotIn: ("not in", (), ("in", "!=")),
    ast.Is: ("is", (), ("==", "is not", "in")),
    ast.IsNot: ("is not", (), ("!=", "is", "not in")),
}
LONGEST_CHAIN, LONGEST_LIST, LONGEST_LABEL = 8, 5, 40


def operator_edits(code: Code) -> Iterator[Edit]:
    for node in code.nodes:
        match node:
            case ast.BinOp():
                yield from _other_operator(code, node)
                yield from _other_brackets(code, node)
            case ast.AugAssign(target, op, value):
                for symbol, slip, cost in MEANT.get(OPERATORS[type(op)][0], ()):
                    text = f"{code.text(target)} {symbol}= {code.text(value)}"
                    subject = f"{OPERATORS[type(op)][0]}="
                    yield Edit(
                        slip, cost, (Splice(*code.span(node), text),), code.text(node), text, subject=subject
                    )
            case ast.Compare():
                yield from _other_comparison(code, node)
            case ast.BoolOp(op, values):
                words = [("or", OR), ("&", SUM)] if isinstance(op, ast.And) else [("and", AND), ("|", SUM)]
                for word, level in words:
                    text = f" {word} ".join(code.tight(value, level + 1) for value in values)
                    yield code.replace(node, text, OR, "and_or", COMMON)
            case ast.IfExp(_, body, otherwise):
                yield code.exchange(body, otherwise, "branches", USUAL)
            case ast.Tuple(items) | ast.List(items) if len(items) <= LONGEST_LIST:
                slip = "axes" if isinstance(code.parents[node], ast.Subscript) else "order_of_results"
                for first, second in combinations(items, 2):
                    yield code.exchange(first, second, slip, USUAL)
            case ast.Constant():
                yield from _other_constant(code, node)
            case ast.Subscript(value, ast.Slice() as part):
                yield from _other_slice(code, node, code.tight(value, ATOM), part)
        if isinstance(node, ast.If | ast.While):
            yield code.replace(node.test, f"not {code.tight(node.test, NOT)}", NOT, "condition", RARE)
    yield from _every_caret(code)


def _other_operator(code: Code, node: ast.BinOp) -> Iterator[Edit]:
    symbol, level = OPERATORS[type(node.op)]
    for meant, slip, cost in MEANT.get(symbol, ()):
        if meant == "**" and not isinstance(node.right, ast.Constant):
            cost = FAR
        opposite = {"power": "operator", "division": "floor_division"}.get(slip, "")
        if symbol == "**":
            opposite = "power"
        text = code.joined(node.left, meant, node.right)
        yield code.replace(node, text, LEVELS[meant], slip, cost, symbol, opposite)
        if meant == "**" and isinstance(node.left, ast.BinOp):  # as typed, `a * b * 2` is `a * b ** 2`
            splice = _symbol_splice(code, node, meant)
            yield Edit(slip, cost, (splice,), symbol, meant, subject=symbol)
    if symbol in ("-", "/", "//", "@"):
        slip = {"-": "reversed_subtraction", "@": "entrywise"}.get(symbol, "upside_down")
        yield code.replace(node, code.joined(node.right, symbol, node.left), level, slip, USUAL)
    # As typed, `a - b - c` hides the subtraction `b - c`, and `a * b / c` the division.
    if isinstance(node.left, ast.BinOp) and level_of(node.left) == level and symbol in ("-", "/"):
        yield code.exchange(node.left.right, node.right, "exchanged", RARE)


def _symbol_splice(code: Code, node: ast.BinOp, meant: str) -> Splice:
    symbol = OPERATORS[type(node.op)][0]
    start = code.source.index(symbol, code.span(node.left)[1])
    return Splice(start, start + len(symbol), meant)


def _every_caret(code: Code) -> Iterator[Edit]:
    """`^` binds more loosely than `**`, so the symbol is replaced and not the expression."""
    carets = [node for node in code.nodes if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitXor)]
    if carets:
        splices = tuple(sorted(_symbol_splice(code, node, "**") for node in carets))
        yield Edit("caret", 0, splices, "^", "**")


def _other_brackets(code: Code, node: ast.BinOp) -> Iterator[Edit]:
    """Add a pair round any run of operands, take one away, or move one."""
    if isinstance(code.parents[node], ast.BinOp) and not _is_enclosed(code, node):
        return
    operands, symbols = _chain(code, node)
    if len(operands) > LONGEST_CHAIN:
        return
    texts = [_as_typed(code, operand) for operand in operands]
    yield from _regrouped(code, node, texts, symbols, USUAL)
    for at, symbol in enumerate(symbols):
        if symbol in "*/" and 0 < at < len(symbols) - 1:  # as in `y2 - y1 / x2 - x1`
            left, right = (
                _written(texts[: at + 1], symbols[:at]),
                _written(texts[at + 1 :], symbols[at + 1 :]),
            )
            yield code.replace(node, f"({left}) {symbol} ({right})", PRODUCT, "brackets", USUAL + 0.5)
    for at, operand in enumerate(operands):
        if isinstance(operand, ast.BinOp):
            inner, between = _chain(code, operand)
            opened = [*texts[:at], *(_as_typed(code, part) for part in inner), *texts[at + 1 :]]
            joints = [*symbols[:at], *between, *symbols[at:]]
            level = min(LEVELS[symbol] for symbol in joints)
            yield code.replace(node, _written(opened, joints), level, "brackets", USUAL)
            if len(opened) <= LONGEST_CHAIN:
                yield from _regrouped(code, node, opened, joints, COMMON)


def _regrouped(
    code: Code, node: ast.BinOp, texts: list[str], symbols: list[str], cost: float
) -> Iterator[Edit]:
    for first, last in combinations(range(len(texts)), 2):
        if outside := [*symbols[:first], *symbols[last:]]:
            group = _written(texts[first : last + 1], symbols[first:last])
            loosest = min(LEVELS[symbol] for symbol in symbols[first:last])
            before = sides(symbols[first - 1])[1] if first else 0
            after = sides(symbols[last])[0] if last < len(symbols) else 0
            if loosest < max(before, after):  # or the brackets would change nothing
                text = _written([*texts[:first], f"({group})", *texts[last + 1 :]], outside)
                yield code.replace(node, text, min(LEVELS[symbol] for symbol in outside), "brackets", cost)


def _chain(code: Code, node: ast.BinOp) -> tuple[list[ast.expr], list[str]]:
    """The operands and operators that are typed with no bracket between them."""
    operands: list[ast.expr] = []
    symbols: list[str] = []
    for side in (node.left, node.right):
        if isinstance(side, ast.BinOp) and not _is_enclosed(code, side):
            inner, between = _chain(code, side)
            operands += inner
            symbols += between
        else:
            operands.append(side)
        if side is node.left:
            symbols.append(OPERATORS[type(node.op)][0])
    return operands, symbols


def _is_enclosed(code: Code, node: ast.expr) -> bool:
    start, end = code.span(node)
    return code.source[:start].rstrip().endswith("(") and code.source[end:].lstrip().startswith(")")


def _as_typed(code: Code, node: ast.expr) -> str:
    return bracketed(code.text(node), level_of(node), ATOM if _is_enclosed(code, node) else SIGN)


def _written(texts: list[str], symbols: list[str]) -> str:
    return texts[0] + "".join(f" {symbol} {text}" for symbol, text in zip(symbols, texts[1:], strict=True))


def _other_comparison(code: Code, node: ast.Compare) -> Iterator[Edit]:
    symbols = [COMPARISONS[type(op)][0] for op in node.ops]
    texts = [code.tight(side, COMPARISON + 1) for side in (node.left, *node.comparators)]
    for at, op in enumerate(node.ops):
        symbol, borderline, others = COMPARISONS[type(op)]
        for meant in (*borderline, *others):
            text = _written(texts, [*symbols[:at], meant, *symbols[at + 1 :]])
            slip = "borderline" if meant in borderline else "comparison"
            yield code.replace(
                node, text, COMPARISON, slip, USUAL if meant in (*borderline, others[0]) else COMMON, symbol
            )


def _other_constant(code: Code, node: ast.Constant) -> Iterator[Edit]:
    value = node.value
    if isinstance(value, str):  # the label of a column, or an option
        for label in dict.fromkeys(_texts_of(code)):
            if label != value:
                yield code.replace(node, json.dumps(label, ensure_ascii=False), ATOM, "label", USUAL + 0.5)
    if isinstance(value, bool):
        yield code.replace(node, str(not value), ATOM, "truth", USUAL)
    if isinstance(value, bool) or value is None:
        yield code.replace(node, "0", ATOM, "number", RARE)
    elif isinstance(value, int | float) and not _is_a_seed(code, node):
        parent = code.parents[node]
        of_axis = isinstance(parent, ast.keyword) and parent.arg == "axis"
        slip = "axis" if of_axis else "position" if code.is_position(node) else "number"
        others: dict[str, float] = {"0": COMMON, "1": COMMON, "2": RARE, "-1": RARE, "0.5": RARE}
        others |= {repr(number): COMMON for number in _numbers_of(code.guide)}
        if isinstance(value, int):
            others |= {repr(value + step): COMMON if slip == "number" else USUAL for step in (1, -1)}
        if isinstance(parent, ast.Assign) and any(isinstance(other, ast.Compare) for other in code.nodes):
            slip, others = "starting_value", others | {"float('inf')": COMMON, "-float('inf')": COMMON}
        if isinstance(parent, ast.BinOp):  # these would cancel a term, which other edits do more plainly
            del others["0"]
            if not isinstance(parent.op, ast.Add | ast.Sub) and (
                node is parent.right or isinstance(parent.op, ast.Mult)
            ):
                del others["1"]
        elif isinstance(parent, ast.Call) and len(parent.args) == 1 and slip == "position":
            del others["0"], others["1"]  # which would cancel a loop
        for text, cost in others.items():
            if text != repr(value) and (not of_axis or text in ("0", "1")):
                level = SIGN if text[0] == "-" else ATOM
                if slip in ("position", "axis"):  # which a student finds by what it is in
                    whole = next(
                        outer for outer in code.around(node) if isinstance(outer, ast.Call | ast.Subscript)
                    )
                    yield code.replace(whole, code.with_part(whole, node, text, level), ATOM, slip, cost)
                else:
                    yield code.replace(node, text, level, slip, cost)


def _is_a_seed(code: Code, node: ast.Constant) -> bool:
    """Another seed may happen to land in a simulation's band."""
    calls = (outer for outer in code.around(node) if isinstance(outer, ast.Call))
    return any(code.text(call.func).endswith(("seed", "default_rng", "RandomState")) for call in calls)


def _texts_of(code: Code) -> list[str]:
    values = (node.value for node in (*ast.walk(code.guide), *code.nodes) if isinstance(node, ast.Constant))
    return [value for value in values if isinstance(value, str) and len(value) <= LONGEST_LABEL]


def _numbers_of(tree: ast.AST) -> list[float]:
    values = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [value for value in values if isinstance(value, int | float) and not isinstance(value, bool)]


def _other_slice(code: Code, node: ast.Subscript, whole: str, part: ast.Slice) -> Iterator[Edit]:
    lower, upper = (code.text(bound) if bound else "" for bound in (part.lower, part.upper))
    if not part.step and (bound := part.upper or part.lower):
        one, negated = code.text(bound), f"-{code.tight(bound, SIGN)}".removeprefix("--")
        for text in (f":{one}", f"{one}:", f"{negated}:", f":{negated}", f"{lower}:"):
            if text != f"{lower}:{upper}":
                yield code.replace(node, f"{whole}[{text}]", ATOM, "slice", COMMON)
