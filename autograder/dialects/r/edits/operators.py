"""Slips of operator, of brackets, of comparison, of position and of number."""

from collections.abc import Iterator
from itertools import combinations

from autograder.dialects.edit import COMMON, RARE, USUAL, Edit, Splice, edited
from autograder.dialects.r.edits.code import ARITHMETIC, COMPARISONS, Code, level_of, needed_of
from autograder.dialects.r.edits.rewriting import Rule, rewritten
from autograder.dialects.r.literals import single
from autograder.dialects.r.names import assignment, called
from autograder.dialects.r.parser import Node

BORDERLINE = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
OPPOSITE = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "!=", "!=": "=="}
RULES = [
    Rule("A + B", "A - B", "plus_or_minus"),
    Rule("A - B", "A + B", "plus_or_minus"),
    Rule("A - B", "B - A", "reversed_subtraction"),
    Rule("A / B", "B / A", "upside_down"),
    Rule("A * 2", "A^2", "power", opposite="operator"),
    Rule("A^B", "A * B", "operator", COMMON, "power"),
    Rule("A * B", "A / B", "operator", COMMON),
    Rule("A / B", "A * B", "operator", COMMON),
    Rule("A * B", "A + B", "operator", RARE),
    Rule("A + B", "A * B", "operator", RARE),
    Rule("A - B", "A / B", "operator", RARE),
    Rule("A / B", "A - B", "operator", RARE),
    Rule("A * B", "A %*% B", "entrywise"),
    Rule("A %*% B", "A * B", "entrywise"),
    Rule("A %*% B", "B %*% A", "entrywise"),
    Rule("A %/% B", "A / B", "whole_division"),
    Rule("A %% B", "A / B", "operator", COMMON),
    Rule("A %% B", "A %/% B", "operator", COMMON),
    Rule("A / B", "A %/% B", "division", RARE),
    Rule("A - B", "outer(B, A, '-')", "recycled", RARE),
    Rule("A - B", "outer(A, B, '-')", "recycled", RARE),
    *(Rule(f"A {sign} B", f"sweep(A, 2, B, '{sign}')", "recycled", RARE - 0.5) for sign in "-*/"),
    Rule("A * B", "sweep(B, 2, A, '*')", "recycled", RARE - 0.5),
    # Tests
    Rule("A && B", "A & B", "first_entry_only", 0.5),
    Rule("A || B", "A | B", "first_entry_only", 0.5),
    *(
        Rule(f"A {one} B", f"A {other} B", "and_or")
        for one, other in ("&|", "|&", ("&&", "||"), ("||", "&&"))
    ),
    *(Rule(f"A {one} B", f"A {other} B", "borderline") for one, other in BORDERLINE.items()),
    *(Rule(f"A {one} B", f"A {other} B", "comparison") for one, other in OPPOSITE.items()),
    *(Rule(f"A {one} B", f"A {other} B", "comparison", RARE) for one in COMPARISONS for other in COMPARISONS),
    *(Rule(test, f"!{test}", "condition") for test in ("is.na(A)", "complete.cases(A)")),
    Rule("A == B", "A %in% B", "recycled", COMMON),
    *(Rule(f"A == {blank}", "is.na(A)", "compared_with_na", 0) for blank in ("NA", "'NA'", "NULL")),
    *(Rule(f"A != {blank}", "!is.na(A)", "compared_with_na", 0) for blank in ("NA", "'NA'", "NULL")),
    Rule("if (A) B else C", "ifelse(A, B, C)", "first_entry_only", subject="A"),
    Rule("ifelse(A, B, C)", "if (A) B else C", "function", RARE),
    # Steps in the wrong order
    *(Rule(f"F(A) {sign} B", f"F(A {sign} B)", "order_of_steps", USUAL + 0.3) for sign in "^*/+-"),
    *(Rule(f"F(A {sign} B)", f"F(A) {sign} B", "order_of_steps", USUAL + 0.3) for sign in "^*/+-"),
    *(Rule(f"F(A) {sign} F(B)", f"F(A {sign} B)", "order_of_steps", USUAL + 0.3) for sign in "*/-"),
    *(Rule(f"F(A {sign} B)", f"F(A) {sign} F(B)", "order_of_steps", COMMON) for sign in "*/-"),
    *(Rule(f"A {sign} F(B)", f"F(A {sign} B)", "order_of_steps", COMMON) for sign in "*-"),
    Rule("F(G(A))", "G(F(A))", "order_of_steps", USUAL + 0.3),
    Rule("A^2 - B^2", "(A - B)^2", "order_of_steps", COMMON),
    Rule("(A * B)^2", "A * B^2", "brackets"),
    Rule("-A^B", "(-A)^B", "brackets"),
    # Positions
    Rule("A[-1]", "A[length(A)]", "negative_index"),
    Rule("A[B]", "A[[B]]", "single_bracket"),
    Rule("A[[B]]", "A[B]", "single_bracket"),
    Rule("A[B]", "A[B, ]", "rows_or_columns"),
    Rule("A[B]", "A[, B]", "rows_or_columns", USUAL + 0.2),
    Rule("A[B, ]", "A[B]", "rows_or_columns"),
    Rule("A[B, ]", "A[, B]", "axes"),
    Rule("A[, B]", "A[B, ]", "axes"),
    Rule("A[B, C]", "A[C, B]", "axes"),
    Rule("A[B, C]", "A[c(B, C)]", "not_combined", COMMON, subject="A"),
    Rule("A[B, C]", "A[B:C]", "slice", COMMON),
    Rule("A[B]", "A[1:B]", "slice", COMMON),
    Rule("A[1:B]", "A[B]", "slice", COMMON),
    Rule("A[B]", "A[-B]", "slice", RARE),
    Rule("A[-B]", "A[B]", "slice", COMMON),
    Rule("F(A[B])", "F(A)[B]", "order_of_steps", USUAL + 0.5),
    Rule("F(A)[B]", "F(A[B])", "order_of_steps", USUAL + 0.5),
    Rule("0:(A - 1)", "1:A", "counted_from_zero"),
    Rule("0:A", "1:(A + 1)", "counted_from_zero", COMMON),
    Rule("c(A, B)", "A:B", "loop_values", RARE),
]
LONGEST_CHAIN, LONGEST_LIST, LONGEST_LABEL = 8, 5, 40


def operator_edits(code: Code) -> Iterator[Edit]:
    yield from _counted_from_zero(code)
    for node in code.nodes:
        if _is_arithmetic(node) and not _is_arithmetic(code.parent(node)) and not code.is_in_formula(node):
            yield from _other_brackets(code, node)
        if node.kind == "number":
            yield from _other_number(code, node)
        elif node.kind == "string":
            yield from _other_text(code, node)
        elif node.text in ("TRUE", "FALSE", "T", "F") and not node.parts:
            yield code.replace(node, "FALSE" if node.text[0] == "T" else "TRUE", "truth", USUAL + 0.5)
        elif node.text == "Inf":
            yield code.replace(node, "-Inf", "starting_value", COMMON)
        elif (node.kind == "if" or called(node) in ("ifelse", "if_else")) and len(node.parts) > 2:
            yield code.exchange(node.parts[-2], node.parts[-1], "branches", USUAL + 0.1)
        elif called(node) in ("c", "list") and len(node.parts) <= LONGEST_LIST + 1:
            for first, second in combinations(node.parts[1:], 2):
                yield code.exchange(first, second, "order_of_results", USUAL)
        elif node.text == "*" and len(node.parts) == 2 and node.parts[1].text == "2":
            yield code.within(node, code.operator_of(node, "^"), "power", USUAL + 0.1, "*")
        if node.kind in ("if", "while"):
            test = code.text(node.parts[0])
            yield code.replace(node.parts[0], f"!({test})", "condition", RARE)
            for word in ("all", "any"):
                yield code.replace(node.parts[0], f"{word}({test})", "first_entry_only", COMMON, test)
    yield from rewritten(code, RULES)


def _is_arithmetic(node: Node) -> bool:
    return node.kind == "binary" and node.text in (*ARITHMETIC, ":")


def _operands(node: Node, opened: Node | None = None) -> list[Node]:
    """Those that are typed with no bracket between them, once the brackets of `opened` are gone."""
    if node is opened:
        return _operands(node.parts[0])
    return [one for part in node.parts for one in _operands(part, opened)] if _is_arithmetic(node) else [node]


def _other_brackets(code: Code, node: Node) -> Iterator[Edit]:
    """Add a pair round any run of operands, take one away, or move one."""
    operands = _operands(node)
    if len(operands) > LONGEST_CHAIN:
        return
    has_colon = any(code.parent(operand).text == ":" for operand in operands)
    slip = "sequence_bounds" if has_colon else "brackets"
    spans = {(part.start, part.end) for part in node.walk()}

    def having(splices: list[Splice], cost: float) -> Edit:
        shifted = tuple(Splice(start - node.start, end - node.start, text) for start, end, text in splices)
        text = edited(code.text(node), [Edit(slip, cost, shifted)])
        return code.replace(node, text, slip, cost - 0.3 * has_colon)

    def pair(first: Node, last: Node) -> list[Splice]:
        return [Splice(first.start, first.start, "("), Splice(last.end, last.end, ")")]

    for first, last in combinations(operands, 2):
        if (first.start, last.end) not in spans:
            yield having(pair(first, last), USUAL)
    for at in range(1, len(operands) - 2):  # as in `y2 - y1 / x2 - x1`
        if code.source[operands[at].end : operands[at + 1].start].strip() in ("*", "/"):
            yield having(
                [*pair(operands[0], operands[at]), *pair(operands[at + 1], operands[-1])], USUAL + 0.5
            )
    for group in (operand for operand in operands if operand.kind == "group"):
        if level_of(group.parts[0]) < needed_of(group, code.parent(group)):
            gone = [Splice(group.start, group.start + 1, ""), Splice(group.end - 1, group.end, "")]
            yield having(gone, USUAL)
            if len(opened := _operands(node, group)) <= LONGEST_CHAIN:
                yield from (having([*gone, *pair(*ends)], COMMON) for ends in combinations(opened, 2))


def _counted_from_zero(code: Code) -> Iterator[Edit]:
    """Every index that is typed as a number, in the whole answer or for one vector."""
    indices = [node for node in code.nodes if node.text.isdecimal() and code.parent(node).kind == "index"]
    indices = [node for node in indices if node.kind == "number" and len(node.text) < 9]
    zeros = [node for node in indices if node.text == "0"]
    for vector in dict.fromkeys(code.text(code.parent(zero).parts[0]) for zero in zeros):
        own = [node for node in indices if code.text(code.parent(node).parts[0]) == vector]
        for group in (own, indices):
            splices = tuple(Splice(node.start, node.end, str(int(node.text) + 1)) for node in group)
            wholes = [code.parent(node) for node in group]
            old = ", ".join(dict.fromkeys(map(code.text, wholes)))
            new = ", ".join(dict.fromkeys(map(code.with_splice, wholes, splices)))
            yield Edit("counted_from_zero", 0.5, splices, old, new)


def _other_number(code: Code, node: Node) -> Iterator[Edit]:
    parent, is_position = code.parent(node), code.is_position(node)
    if called(parent) in ("set.seed", "apply", "sweep"):
        return
    others = {"0": COMMON, "1": COMMON, "2": RARE, "0.5": RARE}
    others |= {number.text: COMMON for number in code.guide.walk() if number.kind == "number"}
    if node.text.isdecimal() and len(node.text) < 9:
        others |= {str(int(node.text) + step): USUAL if is_position else COMMON for step in (1, -1)}
    slip = "position" if is_position else "number"
    if assignment(parent) and any(other.kind == "for" for other in code.nodes):
        slip, others = "starting_value", others | {"Inf": COMMON, "-Inf": COMMON}
    if parent.kind == "binary" and parent.text in ARITHMETIC:  # other edits cancel a term more plainly
        others = {text: cost for text, cost in others.items() if text not in ("0", "1")} | (
            {"1": COMMON} if parent.text in "+-" or (parent.text == "/" and parent.parts[0] is node) else {}
        )
    if parent.kind == "index" and "coef" in code.text(parent.parts[0]):
        slip = "coefficient"
    for text, cost in others.items():
        if is_position:
            if text.isdecimal() and not (text == "0" and parent.kind == "index"):
                from_zero = (node.text, text) == ("0", "1") and any(
                    outer.kind == "index" for outer in code.around(node)
                )
                yield code.within(
                    parent, code.splice(node, text), "counted_from_zero" if from_zero else slip, cost
                )
        else:
            yield code.replace(node, text, slip, cost)
    if parent.text == ":" and parent.parts[0] is node and all(end.text.isdecimal() for end in parent.parts):
        for step in (1, -1):
            shifted = ":".join(str(int(end.text[:9]) + step) for end in parent.parts)
            yield code.replace(parent, shifted, "off_by_one", USUAL + 0.5)


def _other_text(code: Code, node: Node) -> Iterator[Edit]:
    """The label of a column, an option, or what should not be text at all."""
    texts = [other.text for other in (*code.guide.walk(), *code.nodes) if other.kind == "string"]
    for label in dict.fromkeys([*code.columns, *texts]):
        if len(label) <= LONGEST_LABEL:
            yield code.replace(node, single(label), "label", USUAL + 0.5)
    if node.text in (*code.columns, *code.scope.names) or node.text.replace(".", "", 1).isdecimal():
        yield code.replace(node, node.text, "quoted", USUAL)
