"""A step of the calculation that is missing, or one too many."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from autograder.dialects.edit import COMMON, FAR, RARE, USUAL, Edit, Sort
from autograder.dialects.python.edits.code import (
    ATOM,
    CHOICE,
    LEVELS,
    MODULES,
    OPERATORS,
    POWER,
    PRODUCT,
    SIGN,
    SUM,
    Code,
    applied,
    bracketed,
    level_of,
    sides,
)


@dataclass(frozen=True)
class Step:
    template: str
    needs: int  # of what goes in it
    level: int
    slip: str
    cost: float
    not_on: Sort | None = None


STEPS = [
    Step("abs({})", CHOICE, ATOM, "no_absolute", COMMON),
    Step("{} ** 2", ATOM, POWER, "no_square", COMMON),
    Step("np.sqrt({})", CHOICE, ATOM, "no_root", COMMON),
    Step("-{}", SIGN, SIGN, "sign", COMMON),
    Step("1 - {}", PRODUCT, SUM, "complement", COMMON),
    Step("{} / 2", PRODUCT, PRODUCT, "factor", COMMON),
    Step("2 * {}", SIGN, PRODUCT, "factor", COMMON),
    Step("{} + 1", SUM, SUM, "off_by_one", COMMON, "array"),
    Step("{} - 1", SUM, SUM, "off_by_one", COMMON, "array"),
    Step("int({})", CHOICE, ATOM, "not_whole", FAR, "array"),
    Step("np.mean({})", CHOICE, ATOM, "not_reduced", COMMON, "number"),
    Step("np.sum({})", CHOICE, ATOM, "not_reduced", COMMON, "number"),
    Step("sorted({})", CHOICE, ATOM, "not_sorted", COMMON, "number"),
    Step("np.sort({})", CHOICE, ATOM, "not_sorted", COMMON + 0.1, "number"),
    Step("np.cumsum({})", CHOICE, ATOM, "not_cumulated", RARE, "number"),
    Step("{}[::-1]", ATOM, ATOM, "reversed", USUAL + 0.5, "number"),
    Step("{}[0]", ATOM, ATOM, "not_picked", COMMON, "number"),
    Step("{}[1]", ATOM, ATOM, "not_picked", RARE, "number"),
    Step("{}.copy()", ATOM, ATOM, "not_copied", COMMON, "number"),
    Step("np.array({})", CHOICE, ATOM, "list_for_array", COMMON, "number"),
    Step("list({})", CHOICE, ATOM, "not_a_list", RARE, "number"),
    Step("{}.ravel()", ATOM, ATOM, "shapes", COMMON, "number"),
    Step("{}[:, None]", ATOM, ATOM, "shapes", COMMON, "number"),
    Step("{}.T", ATOM, ATOM, "axes", RARE, "number"),
    Step("len({})", CHOICE, ATOM, "not_counted", RARE, "number"),
]
OF_TABLES = [Step("{}.dropna()", ATOM, ATOM, "missing_values", COMMON, "number")]
# By the function or operator that is there in the student's code, or in the solution.
UNDONE = {
    "abs": ("extra_step", "no_absolute"),
    "sqrt": ("extra_root", "no_root"),
    "square": ("extra_square", "no_square"),
    "**": ("extra_square", "no_square"),
    "sort": ("extra_step", "not_sorted"),
    "sorted": ("extra_step", "not_sorted"),
    "cumsum": ("extra_step", "not_cumulated"),
    "copy": ("extra_step", "not_copied"),
    "mean": ("reduced", "not_reduced"),
    "sum": ("reduced", "not_reduced"),
    "round": ("rounded", "missing_step"),
    "int": ("rounded", "missing_step"),
    "+": ("extra_term", "missing_term"),
    "-": ("extra_term", "missing_term"),
    "*": ("extra_factor", "missing_factor"),
    "/": ("extra_factor", "missing_factor"),
}
LARGEST_TERM = 4  # names, numbers and calls in what is borrowed, so that no solution is pasted in
MOST_TERMS, LARGEST_FACTOR = 14, 1000


def step_edits(code: Code) -> Iterator[Edit]:
    terms = _terms(code)
    unused = code.unused_names
    for node in code.values:
        if not isinstance(node, ast.Name | ast.Constant) and _size(node) <= LARGEST_TERM:
            yield from (code.replace(node, name, ATOM, "quantity", COMMON) for name in unused)
        yield from _one_step_fewer(code, node)
        yield from _picking(code, node)
        yield from _with_a_term(code, node, terms)
        if not isinstance(node, ast.Constant):
            yield from _one_step_more(code, node)
    for loop in code.nodes:
        if isinstance(loop, ast.For | ast.comprehension):
            yield from _other_turns(code, loop.iter)


def _one_step_more(code: Code, node: ast.expr) -> Iterator[Edit]:
    sort, position = code.sort_of(node), code.is_position(node)
    if sort == "function" or (isinstance(node, ast.Compare | ast.BoolOp) and not code.is_result(node)):
        return
    remoteness = 0 if code.is_result(node) else 0.5
    # Taking `- 1` away reads better than adding `+ 1` to it.
    undoing = (
        {"- 1": "{} + 1", "+ 1": "{} - 1"}.get(ast.unparse(node)[-3:])
        if isinstance(node, ast.BinOp)
        else None
    )
    for step in [*STEPS, *(OF_TABLES if code.has_tables else ())]:
        if step.template == undoing:
            continue
        if sort != step.not_on and not (position and step.slip in ("no_root", "no_square", "complement")):
            cost = step.cost + remoteness
            if step.slip == "off_by_one" and position:
                cost = USUAL
            elif step.slip == "off_by_one" and code.text(node).startswith("len("):
                cost = FAR  # another sample may well be one longer for everyone
            text = step.template.format(code.tight(node, step.needs))
            opposite = {"no_square": "extra_square", "no_root": "extra_root"}.get(step.slip, "extra_step")
            if step.slip in ("sign", "complement", "factor", "off_by_one", "reversed"):
                opposite = ""
            yield code.replace(node, text, step.level, step.slip, cost, opposite=opposite)


def _one_step_fewer(code: Code, node: ast.expr) -> Iterator[Edit]:
    def keeping(part: ast.expr, step: str, subject: str, cost: float = COMMON) -> Edit:
        slip, opposite = UNDONE.get(step, ("extra_step", "missing_step"))
        if step == "**" and not subject.endswith("2"):
            opposite = "missing_step"
        if subject == "1" and step in "+-":
            slip = opposite = "off_by_one"
            cost = USUAL if code.is_position(node) else cost
        return code.replace(node, code.tight(part, CHOICE), level_of(part), slip, cost, subject, opposite)

    match node:
        case ast.BinOp(left, op, right):
            symbol = OPERATORS[type(op)][0]
            yield keeping(left, symbol, code.text(node if symbol == "**" else right))
            if symbol == "-" and code.text(left) == "1":
                yield code.replace(node, code.text(right), level_of(right), "complement", COMMON)
            elif symbol in "+*":
                yield keeping(right, symbol, code.text(left))
        case ast.UnaryOp(op, operand):
            slip = "condition" if isinstance(op, ast.Not) else "sign"
            yield code.replace(node, code.text(operand), level_of(operand), slip, COMMON)
        case ast.BoolOp(_, values):
            for value in values:
                yield code.replace(node, code.text(value), level_of(value), "condition", RARE)
        case ast.Subscript(value):
            slip = "reversed" if code.text(node).endswith("[::-1]") else "part_only"
            yield code.replace(node, code.text(value), level_of(value), slip, RARE)
        case ast.List([value]) | ast.Tuple([value]):
            yield code.replace(node, code.text(value), level_of(value), "nested", RARE)
        case ast.IfExp(_, body, otherwise):
            for value in (body, otherwise):
                yield code.replace(node, code.text(value), level_of(value), "one_case_only", RARE)
    call = applied(node)
    if call and call.function in ("where", "minimum", "maximum", "min", "max") and len(call.call.args) > 1:
        for value in call.call.args[-2:]:
            yield code.replace(node, code.text(value), level_of(value), "one_case_only", RARE)
    elif call and not isinstance(call.operand, ast.GeneratorExp):
        yield keeping(call.operand, call.function, call.function, COMMON if call.function in UNDONE else RARE)


def _picking(code: Code, node: ast.expr) -> Iterator[Edit]:
    """A position where its entry was meant, or a whole array where one entry was."""
    names = dict.fromkeys(other.id for other in code.values if isinstance(other, ast.Name))
    names |= {name: None for name in _guide_names(code) if name in code.scope.names}
    call, counters = applied(node), _counters(code, node)
    if (call and call.function.startswith("arg")) or (
        isinstance(node, ast.Name) and code.sort_of(node) != "array"
    ):
        for name in names:
            if code.sort_of_name(name) in ("array", "unknown") and name != code.text(node):
                cost = (
                    USUAL if call else COMMON if code.is_result(node) or code.text(node) in counters else FAR
                )
                yield code.replace(node, f"{name}[{code.text(node)}]", ATOM, "position_for_value", cost)
    if isinstance(node, ast.Name) and code.sort_of(node) != "number":
        for counter in counters:
            if counter != node.id:
                yield code.replace(
                    node, f"{node.id}[{counter}]", ATOM, "not_picked", COMMON, opposite="part_only"
                )
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Name):
        yield code.replace(
            node, node.slice.id, ATOM, "value_for_position", RARE, opposite="position_for_value"
        )
    if isinstance(node, ast.Name) and isinstance(code.parents[node], ast.AugAssign | ast.BinOp):
        yield code.replace(node, f"[{node.id}]", ATOM, "not_a_list", FAR)


def _counters(code: Code, node: ast.AST) -> list[str]:
    """The variables of the loops that it is in."""
    loops: list[ast.For | ast.comprehension] = []
    for outer in code.around(node):
        if isinstance(outer, ast.For):
            loops.append(outer)
        elif isinstance(outer, ast.ListComp | ast.GeneratorExp):
            loops += outer.generators
    return [loop.target.id for loop in loops if isinstance(loop.target, ast.Name)]


def _other_turns(code: Code, turns: ast.expr) -> Iterator[Edit]:
    text = code.tight(turns, CHOICE)
    yield code.replace(turns, f"range({text})", ATOM, "loop_values", COMMON)
    yield code.replace(turns, f"range(len({text}))", ATOM, "loop_values", COMMON)
    yield code.replace(turns, f"enumerate({text})", ATOM, "loop_values", RARE)
    for node in ast.walk(code.guide):
        if isinstance(node, ast.For | ast.comprehension) and _reads(node.iter) <= {
            *code.scope.names,
            "range",
            "len",
        }:
            yield code.replace(turns, ast.unparse(node.iter), level_of(node.iter), "loop_values", RARE)


def _with_a_term(code: Code, node: ast.expr, terms: dict[str, tuple[int, Sort]]) -> Iterator[Edit]:
    parent = code.parents[node]
    is_result = code.is_result(node)
    reduced = (call := applied(parent)) is not None and call.operand is node
    counters = _counters(code, node)
    for term, (level, sort) in terms.items():
        # Data that the guide reads and the code never does are likely to be what is missing.
        is_unread = any(re.search(rf"\b{name}\b", term) for name in code.unread_names)
        cost = (RARE if is_result else FAR) - 1.5 * is_unread
        if is_result or (reduced and isinstance(node, ast.BinOp | ast.Name)):
            forms = [
                term,
                *(f"{term}[{counter}]" for counter in counters if sort == "array" and level == ATOM),
            ]
            for form in forms:
                for symbol in "+-*/":
                    needs_left, needs_right = sides(symbol)
                    text = f"{code.tight(node, needs_left)} {symbol} {bracketed(form, level, needs_right)}"
                    opposite, slip = UNDONE[symbol]
                    if symbol == "/" and term.startswith("len("):
                        slip = "not_averaged"
                    yield code.replace(node, text, LEVELS[symbol], slip, cost, opposite=opposite)
        is_whole = (
            is_result
            and isinstance(parent, ast.Assign)
            and code.scope.question in code.text(parent.targets[0])
        )
        is_small = _size(node) <= LARGEST_TERM and not (isinstance(node, ast.Name) and term.isidentifier())
        if (
            is_small
            and not (is_whole or term[0].isdigit())
            and (isinstance(node, ast.Name) or {sort, code.sort_of(node)} != {"number", "array"})
        ):
            yield code.replace(node, term, level, "quantity", FAR)


def _terms(code: Code) -> dict[str, tuple[int, Sort]]:
    """The guide's small expressions of what the code can read, and the lengths of its arrays."""
    parameters = {node.arg for node in code.nodes if isinstance(node, ast.arg)}
    readable = {*code.scope.names, *parameters} - {code.scope.question}
    answers = [node.value for node in ast.walk(code.guide) if isinstance(node, ast.Return)]
    answers += [node.value for node in code.guide.body[-1:] if isinstance(node, ast.Assign)]
    answers += [entry for whole in answers if isinstance(whole, ast.List | ast.Tuple) for entry in whole.elts]
    terms: dict[str, tuple[int, Sort]] = {}
    for node in ast.walk(code.guide):
        if isinstance(node, ast.Name | ast.BinOp | ast.Call) and node not in answers:
            names = _reads(node) - MODULES - {"len", "abs", "sum", "min", "max"}
            if (
                names
                and names <= readable
                and _size(node) <= LARGEST_TERM
                and code.sort_of(node) != "function"
            ):
                terms[ast.unparse(node)] = level_of(node), code.sort_of(node)
    arrays = [node.id for node in code.values if isinstance(node, ast.Name) and node.id in readable]
    sizes: dict[str, tuple[int, Sort]] = {
        f"len({name})": (ATOM, "number") for name in arrays if code.sort_of_name(name) in ("array", "unknown")
    }
    constants = (node.value for node in ast.walk(code.guide) if isinstance(node, ast.Constant))
    factors = (value for value in constants if isinstance(value, int | float) and 2 < value <= LARGEST_FACTOR)
    numbers: dict[str, tuple[int, Sort]] = {repr(value): (ATOM, "number") for value in factors}
    return dict([*sizes.items()][:2] + [*terms.items()][:MOST_TERMS] + [*numbers.items()][:3])


def _guide_names(code: Code) -> list[str]:
    return [node.id for node in ast.walk(code.guide) if isinstance(node, ast.Name)]


def _reads(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _size(node: ast.AST) -> int:
    return sum(isinstance(part, ast.Name | ast.Constant | ast.Call) for part in ast.walk(node))
