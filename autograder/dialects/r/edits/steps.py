"""A step of the calculation that is missing, or one too many."""

from collections.abc import Iterator
from typing import NamedTuple

from autograder.dialects.edit import COMMON, FAR, RARE, USUAL, Edit, Sort
from autograder.dialects.r.edits.code import ARITHMETIC, PIPES, Code, names_of, set_in, ungrouped
from autograder.dialects.r.edits.rewriting import filled
from autograder.dialects.r.names import assignment, called, reads
from autograder.dialects.r.parser import Node


class Step(NamedTuple):
    template: str
    slip: str
    cost: float = COMMON
    not_on: Sort | None = None
    opposite: str = "extra_step"


STEPS = [
    Step("abs(A)", "no_absolute"),
    Step("A^2", "no_square", opposite="extra_square"),
    Step("sqrt(A)", "no_root", opposite="extra_root"),
    Step("-A", "sign", opposite=""),
    Step("1 - A", "complement", opposite=""),
    Step("A / 2", "factor", opposite=""),
    Step("2 * A", "factor", opposite=""),
    Step("A + 1", "off_by_one", opposite=""),
    Step("A - 1", "off_by_one", opposite=""),
    Step("mean(A)", "not_reduced", not_on="number"),
    Step("sum(A)", "not_reduced", not_on="number"),
    Step("A - mean(A)", "not_centred", COMMON + 0.3, "number"),
    Step("sort(A)", "not_sorted", not_on="number"),
    Step("cumsum(A)", "not_cumulated", RARE, "number"),
    Step("rev(A)", "reversed", USUAL + 0.5, "number", ""),
    Step("A[1]", "not_picked", not_on="number"),
    Step("A[2]", "not_picked", COMMON + 0.3, "number"),
    Step("unlist(A)", "still_a_list", not_on="number"),
    Step("as.numeric(A)", "not_numbers", RARE, "number"),
    Step("as.numeric(as.character(A))", "not_numbers", FAR, "number"),
    Step("t(A)", "axes", RARE, "number"),
    Step("length(A)", "not_counted", RARE, "number"),
]
OF_TABLES = [
    Step("na.omit(A)", "missing_values", not_on="number"),
    Step("nrow(A)", "not_counted", RARE, "number"),
]
OF_POSITIONS = ("off_by_one", "not_counted", "not_picked")
# By the function or operator that is there: the slip of having it, and that of leaving it out.
UNDONE = {
    "abs": ("extra_step", "no_absolute"),
    "sqrt": ("extra_root", "no_root"),
    "^": ("extra_square", "no_square"),
    "sort": ("extra_step", "not_sorted"),
    "rev": ("reversed", ""),
    "cumsum": ("extra_step", "not_cumulated"),
    **dict.fromkeys(("mean", "sum"), ("reduced", "not_reduced")),
    **dict.fromkeys(("round", "signif", "floor", "as.integer"), ("rounded", "missing_step")),
    **dict.fromkeys("+-", ("extra_term", "missing_term")),
    **dict.fromkeys("*/", ("extra_factor", "missing_factor")),
}
LARGEST_TERM = 4  # names and numbers in what is borrowed, so that no solution is pasted in
MOST_TERMS = 12


def step_edits(code: Code) -> Iterator[Edit]:
    terms = _terms(code)
    for node in code.values:
        if node.parts and _size(node) <= LARGEST_TERM:
            yield from (code.replace(node, name, "quantity", COMMON) for name in code.unused_names)
        yield from _one_step_fewer(code, node)
        if node.kind not in ("number", "string", "constant") and code.sort_of(node) != "function":
            yield from _one_step_more(code, node)
            yield from _picking(code, node)
            yield from _with_a_term(code, node, terms)
    yield from _missing_verbs(code)


def _one_step_more(code: Code, node: Node) -> Iterator[Edit]:
    sort, is_position, text = code.sort_of(node), code.is_position(node), code.text(node)
    remoteness = 0 if code.is_result(node) else 0.5
    for step in [*STEPS, *(OF_TABLES if code.scope.has_tables else ())]:
        if sort == step.not_on or (is_position and step.slip not in OF_POSITIONS):
            continue
        cost = step.cost + remoteness
        if step.slip == "off_by_one":
            if text.replace(" ", "").endswith("-1" if "+" in step.template else "+1"):
                continue  # taking it away reads better
            cost = (
                USUAL + 0.2 if is_position else FAR if called(node) == "length" or sort == "array" else cost
            )
        yield code.replace(node, filled(step.template, {"A": text}), step.slip, cost, opposite=step.opposite)


def _one_step_fewer(code: Code, node: Node) -> Iterator[Edit]:
    def keeping(part: Node, step: str, subject: str, cost: float = COMMON) -> Edit:
        slip, opposite = UNDONE.get(step, ("extra_step", "missing_step"))
        if subject == "1" and step in ("+", "-"):
            slip, opposite, cost = "off_by_one", "", USUAL if code.is_position(node) else cost
        return code.replace(node, code.text(ungrouped(part)), slip, cost, subject, opposite)

    function = called(node)
    if node.kind == "binary" and node.text in ARITHMETIC:
        left, right = node.parts
        symbol = node.text.replace("**", "^")
        yield keeping(left, symbol, code.text(node if symbol == "^" else right))
        if symbol == "-" and left.text == "1":
            yield code.replace(node, code.text(right), "complement", COMMON)
        elif symbol in ("+", "*"):
            yield keeping(right, symbol, code.text(left))
    elif node.kind == "binary" and node.text in PIPES:
        yield keeping(node.parts[0], called(node.parts[1]), code.text(node.parts[1]))
    elif node.kind == "binary" and node.text in ("&", "|", "&&", "||"):
        yield from (code.replace(node, code.text(part), "condition", RARE) for part in node.parts)
    elif node.kind == "unary":
        yield code.replace(
            node, code.text(node.parts[0]), "condition" if node.text == "!" else "sign", COMMON
        )
    elif node.kind == "index":
        yield code.replace(node, code.text(node.parts[0]), "part_only", RARE)
    elif len(node.parts) > 2 and (node.kind == "if" or function in ("ifelse", "min", "max", "pmin", "pmax")):
        yield from (code.replace(node, code.text(part), "one_case_only", RARE) for part in node.parts[-2:])
    elif function and function != "c" and len(node.parts) > 1:
        yield keeping(node.parts[1], function, function, COMMON if function in UNDONE else RARE)


def _picking(code: Code, node: Node) -> Iterator[Edit]:
    """A position where its entry was meant, or a whole vector where one entry was."""
    text, counters = code.text(node), code.counters(node)
    is_a_position = called(node).startswith("which") or text.startswith("order(")
    if is_a_position or (node.kind == "name" and (text in counters or code.is_result(node))):
        readable = {*code.scope.names, *set_in(code.tree)} - {text, code.scope.question}
        for name in dict.fromkeys([*set_in(code.tree), *names_of(code.tree), *names_of(code.guide)]):
            if name in readable and code.sort_of_name(name) in ("array", "unknown"):
                cost = USUAL if is_a_position else COMMON
                yield code.replace(node, f"{name}[{text}]", "position_for_value", cost)
    if node.kind == "name" and code.sort_of(node) != "number" and code.parent(node).kind != "index":
        for counter in counters:
            yield code.replace(node, f"{text}[{counter}]", "not_picked", COMMON, opposite="part_only")
    if node.kind == "index" and len(node.parts) == 2 and node.parts[1].kind in ("name", "call"):
        inside = code.text(node.parts[1])
        yield code.replace(node, inside, "value_for_position", COMMON + 0.5, opposite="position_for_value")


def _with_a_term(code: Code, node: Node, terms: dict[str, Sort]) -> Iterator[Edit]:
    text, is_result = code.text(node), code.is_result(node)
    is_reduced = (
        called(code.parent(node)) in ("sum", "mean", "abs", "sqrt") or code.parent(node).kind == "group"
    )
    read = names_of(code.tree)
    for term, sort in terms.items():
        # Data that the guide reads and the code never does are likely to be what is missing.
        is_unread = any(
            name in term and name not in read for name in code.scope.names.keys() & names_of(code.guide)
        )
        cost = (RARE if is_result else FAR) - 1.5 * is_unread
        for symbol in "+-*/" if is_result or is_reduced else "":
            opposite, slip = UNDONE[symbol]
            if symbol == "/" and term.startswith(("length(", "nrow(")):
                slip, cost = "not_averaged", min(cost, COMMON)
            yield code.replace(
                node, filled(f"A {symbol} B", {"A": text, "B": term}), slip, cost, opposite=opposite
            )
        if called(node) == "mean" and len(node.parts) == 2 and sort == "array":
            weighted = filled("sum(B * A)", {"A": code.text(node.parts[1]), "B": term})
            yield code.replace(node, weighted, "not_weighted", RARE - 1.5 * is_unread)
        pair = assignment(code.parent(node))
        is_whole = bool(pair and pair[0].text == code.scope.question)
        is_small = _size(node) <= LARGEST_TERM and not (node.kind == "name" and term in code.scope.names)
        is_alike = node.kind == "name" or {sort, code.sort_of(node)} != {"number", "array"}
        if is_small and is_alike and not (is_whole or term[0].isdigit()):
            yield code.replace(node, term, "quantity", FAR)


def _missing_verbs(code: Code) -> Iterator[Edit]:
    """In a pipeline."""
    for pipe in (node for node in code.nodes if node.kind == "binary" and node.text in PIPES):
        before = pipe.parts[0]
        for column in code.scope.columns:
            verbs = {f"group_by({column})": "not_grouped", f"filter(!is.na({column}))": "missing_values"}
            for verb, slip in verbs.items():
                yield code.replace(before, f"{code.text(before)} {pipe.text} {verb}", slip, COMMON)


def _terms(code: Code) -> dict[str, Sort]:
    """The lengths of the code's vectors, and the guide's small expressions of what the code can read."""
    parameters = [name for node in code.nodes if node.kind == "function" for name in node.names]
    readable = {*code.scope.names, *parameters} - {code.scope.question}
    whole = [pair[1] for tree in code.guide.parts[-1:] if (pair := assignment(tree))]
    while whole and whole[-1].kind in ("function", "block") and whole[-1].parts:
        whole.append(whole[-1].parts[-1])
    whole += [entry for answer in whole if called(answer) == "c" for entry in answer.parts]
    vectors = [name for name in names_of(code.tree) if name in readable]
    vectors = [name for name in vectors if code.sort_of_name(name) in ("array", "unknown")]
    terms: dict[str, Sort] = {f"length({name})": "number" for name in vectors[:2]}
    for node in code.guide.walk():
        is_term = node.kind in ("name", "call") or (node.kind == "binary" and node.text in ARITHMETIC)
        if is_term and node not in whole and _size(node) <= LARGEST_TERM and len(terms) < MOST_TERMS:
            values = reads(node)[0]
            if values and values <= readable and code.sort_of(node) != "function":
                terms[code.scope.guide[node.start : node.end]] = code.sort_of(node)
    factors = [node.text for node in code.guide.walk() if node.kind == "number" and node.text.isdecimal()]
    return terms | dict.fromkeys([text for text in factors if 2 < int(text) <= 1000][:2], "number")


def _size(node: Node) -> int:
    return sum(not part.parts for part in node.walk())
