"""A formula as a tree of allowed operations, and its value at a point. Nothing here evaluates text.

The tree is flat, in postfix order: `2 * x` is [["Number", 2], ["Symbol", "x"], ["Mul", 2]], where an operation
has the count of its operands. So its size is its length, and it has no depth to overflow.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

Tree: TypeAlias = tuple[str, Any]  # an operation and its operands, or a leaf and its value

MOST_NODES, DEEPEST_FORMULA = 500, 40
MOST_STEPS = 5_000  # at one point. Only sums can take a tree so far.
# How many operands each takes. 0 is any number.
OPERANDS = {
    **dict.fromkeys(("Add", "Mul", "Max", "Min", "Indexed"), 0),
    **dict.fromkeys(("exp", "log", "Abs", "sign", "floor", "ceiling", "factorial", "gamma", "erf"), 1),
    **dict.fromkeys(("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"), 1),
    **dict.fromkeys(("Pow", "binomial"), 2),
    **dict.fromkeys(("Sum", "Product"), 4),  # the term, the index, and its first and last values
}


def read_formula(value: Any) -> Any:
    """SymPy's objects are known by their names, so that nothing is imported."""
    if isinstance(value, dict) and len(value) == 1:
        value = list(value.values())
    if isinstance(value, list | tuple | set) or type(value).__name__ == "FiniteSet":
        return read_formula(next(iter(value))) if len(value) == 1 else None  # as `solve` gives it
    if type(value).__name__ == "Equality" and value.lhs.is_Symbol:
        value = value.rhs
    if not (isinstance(value, int | float) or hasattr(value, "free_symbols")):
        return None
    tokens: list[list[Any]] = []

    def add(node: Any, depth: int) -> None:
        name = type(node).__name__
        if len(tokens) > MOST_NODES or depth > DEEPEST_FORMULA:
            raise OverflowError
        if isinstance(node, int | float) or node.is_Number or node.is_NumberSymbol:
            tokens.append(["Float" if name.lower().startswith("float") else "Number", float(node)])
        elif name in ("Symbol", "Dummy", "Idx", "IndexedBase"):
            tokens.append(["Symbol", str(node.name)[:40]])
        elif name in ("Sum", "Product"):
            add(node.args[0], depth + 1)
            for limits in node.args[1:]:
                for part in limits:
                    add(part, depth + 1)
                tokens.append([name, len(limits) + 1])
        elif name in OPERANDS:
            for part in node.args:
                add(part, depth + 1)
            tokens.append([name, len(node.args)])
        else:
            raise LookupError(name)

    try:
        add(value, 0)
    except OverflowError:
        return {"type": "oversized"}
    except LookupError as unknown:
        return {"operation": str(unknown)[:40]}
    return {"tokens": tokens}


def parsed_formula(tokens: Any) -> Tree | None:
    """None unless they make one tree, within our limits."""
    if not isinstance(tokens, list) or len(tokens) > 2 * MOST_NODES:
        return None
    stack: list[tuple[Tree, int]] = []  # with its depth
    for token in tokens:
        match token:
            case ["Number" | "Float" as name, float(leaf)] | ["Symbol" as name, str(leaf)]:
                stack.append(((name, leaf), 0))
            case [str(name), int(count)] if 0 < count <= len(stack) and OPERANDS.get(name) in (0, count):
                operands, depths = zip(*stack[-count:], strict=True)
                symbol = {"Indexed": 0, "Sum": 1, "Product": 1}.get(name)
                if max(depths) > 2 * DEEPEST_FORMULA or (
                    symbol is not None and operands[symbol][0] != "Symbol"
                ):
                    return None
                stack[-count:] = [((name, operands), max(depths) + 1)]
            case _:
                return None
    return stack[0][0] if len(stack) == 1 else None


def formula_value(tree: Tree, value_of: Callable[[str, tuple[float, ...]], float]) -> float:
    """`value_of(name, indices)` gives the symbols. NaN where it has no real value, or takes too many steps."""
    steps = iter(range(MOST_STEPS))
    functions: dict[str, Callable[..., Any]] = {
        "Add": lambda *terms: math.fsum(terms),
        "Mul": lambda *factors: math.prod(factors),
        "Max": lambda *values: max(values),
        "Min": lambda *values: min(values),
        "Pow": math.pow,
        "Abs": abs,
        "sign": lambda x: (x > 0) - (x < 0),
        "ceiling": math.ceil,
        "factorial": lambda n: math.gamma(n + 1),
        "binomial": lambda n, k: math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1),
    }

    def value(node: Tree, bound: dict[str, float]) -> float:
        name, content = node
        if next(steps, None) is None:
            raise OverflowError
        if name in ("Number", "Float"):
            return float(content)
        if name == "Symbol":
            return bound[content] if content in bound else value_of(content, ())
        if name == "Indexed":
            return value_of(content[0][1], tuple(value(index, bound) for index in content[1:]))
        if name in ("Sum", "Product"):
            term, index, first, last = content
            turns = range(round(value(first, bound)), round(value(last, bound)) + 1)
            terms = [value(term, bound | {index[1]: float(turn)}) for turn in turns]
            return math.fsum(terms) if name == "Sum" else math.prod(terms)
        return float((functions.get(name) or getattr(math, name))(*(value(part, bound) for part in content)))

    try:
        return value(tree, {})
    except (ArithmeticError, ValueError):
        return math.nan


def free_names(tree: Tree) -> set[str]:
    name, content = tree
    if name not in OPERANDS:
        return {content} if name == "Symbol" else set()
    names = set().union(*map(free_names, content))
    return names - {content[1][1]} if name in ("Sum", "Product") else names


def formula_text(tree: Tree, tightness: int = 0) -> str:
    """As SymPy would read it. `tightness` is that of the operator around it."""
    name, content = tree
    own = 3
    if name == "Symbol":
        text = content
    elif name not in OPERANDS:
        text, own = format(content, ".6g"), 1 if content < 0 else 3
    elif name == "Add":
        text, own = " + ".join(map(formula_text, content)).replace("+ -", "- "), 0
    elif name == "Mul":
        below = [part[1][0] for part in content if part[0] == "Pow" and part[1][1] == ("Number", -1)]
        above = [part for part in content if part[0] != "Pow" or part[1][1] != ("Number", -1)]
        text = "*".join(formula_text(part, 1) for part in above) or "1"
        text = "-" + text[3:] if text.startswith("-1*") else text
        text, own = "/".join([text, *(formula_text(part, 2) for part in below)]), 1
    elif name == "Pow":
        text, own = "**".join(formula_text(part, 3) for part in content), 2
    else:
        first, *others = map(formula_text, content)
        if name == "Indexed":
            text = f"{first}[{', '.join(others)}]"
        elif name in ("Sum", "Product"):
            text = f"{name}({first}, ({', '.join(others)}))"
        else:
            text = f"{name}({', '.join([first, *others])})"
    return f"({text})" if own < tightness else str(text)
