"""Slips with formulas, `predict`, and the parts of what `lm`, `optimize` and `integrate` return."""

from collections.abc import Iterator

from rapidfuzz import fuzz

from autograder.dialects.edit import COMMON, RARE, USUAL, Edit, Splice
from autograder.dialects.r.common_errors import NEAR
from autograder.dialects.r.edits.code import Code, names_of, set_in, ungrouped
from autograder.dialects.r.edits.rewriting import Rule, rewritten
from autograder.dialects.r.literals import symbol
from autograder.dialects.r.names import called
from autograder.dialects.r.parser import Node

# The parts of one kind of result.
PARTS = (
    ("minimum", "objective", "maximum"),
    ("par", "value"),
    ("value", "abs.error"),
    ("root", "f.root"),
    ("coefficients", "residuals", "fitted.values"),
    ("r.squared", "adj.r.squared", "sigma"),
)
# By function, the part that is usually wanted of its result.
WANTED = {
    "integrate": "value",
    "optimize": "minimum",
    "optimise": "minimum",
    "optim": "par",
    "uniroot": "root",
}
RULES = [
    Rule("lm(A, B)", "lm(B ~ A)", "not_a_formula"),
    Rule("lm(A, B)", "lm(A ~ B)", "not_a_formula"),
    Rule("lm(A ~ B, ...)", "coef(lm(A ~ B, ...))", "result_part", COMMON),
    Rule("predict(A, data = B)", "predict(A, newdata = B)", "new_data", 0.5),
    Rule("A ~ B - 1", "A ~ B", "intercept"),
    Rule("A ~ B + 0", "A ~ B", "intercept"),
    Rule("A ~ 0 + B", "A ~ B", "intercept"),
    Rule("A ~ B", "A ~ B - 1", "intercept", RARE),
    Rule("A ~ B * C", "A ~ B + C", "formula_terms"),
    Rule("A ~ B + C", "A ~ B", "formula_terms", COMMON),
    Rule("A ~ B + C", "A ~ C", "formula_terms", COMMON),
    Rule("A ~ I(B^C)", "A ~ poly(B, C)", "formula_terms"),
    Rule("A ~ B + I(B^C)", "A ~ poly(B, C)", "formula_terms"),
    Rule("A ~ B^C", "A ~ poly(B, C)", "formula_power"),
    Rule("A ~ B + B^C", "A ~ poly(B, C)", "formula_power", USUAL + 0.5),
    Rule("A ~ poly(B, ...)", "B ~ poly(A, ...)", "formula_sides"),
    Rule("A ~ B", "B ~ A", "formula_sides", 0.8),
    Rule("lm(A$Y ~ A$X)", "lm(Y ~ X, data = A)", "new_data", COMMON),
    Rule("lm(A$Y ~ poly(A$X, ...))", "lm(Y ~ poly(X, ...), data = A)", "new_data", COMMON),
    Rule("integrate(G, ...)", "integrate(Vectorize(G), ...)", "whole_or_entrywise", RARE),
]


def model_edits(code: Code) -> Iterator[Edit]:
    yield from _powers_in_formulas(code)
    for node in code.nodes:
        function = called(node)
        if function == "predict" and len(node.parts) > 1:
            yield from _other_new_data(code, node)
        elif function in ("data.frame", "tibble", "list"):
            yield from _other_column_names(code, node)
        elif node.kind == "binary" and node.text == "$":
            yield from _other_part(code, node)
        elif node.kind == "binary" and node.text == "~":
            for column in code.scope.columns:
                if column not in names_of(node):
                    yield code.replace(node, f"{code.text(node)} + {symbol(column)}", "formula_terms", COMMON)
    parts = dict.fromkeys(WANTED[called(node)] for node in code.nodes if called(node) in WANTED)
    for node in code.values:
        is_own = node.kind == "name" and node.text in set_in(code.tree) and code.sort_of(node) == "unknown"
        if (called(node) in WANTED or is_own) and code.parent(node).text != "$":
            yield from (
                code.replace(node, f"{code.text(node)}${part}", "result_part", USUAL) for part in parts
            )
        if is_own and "lm(" in code.source:
            yield code.replace(node, f"coef({node.text})", "result_part", COMMON)
    yield from rewritten(code, RULES)


def _powers_in_formulas(code: Code) -> Iterator[Edit]:
    for formula in (node for node in code.nodes if node.kind == "binary" and node.text == "~"):
        powers = [node for node in formula.walk() if node.text in ("^", "**") and code.is_in_formula(node)]
        if powers := [node for node in powers if code.parent(node).text not in ("^", "**")]:
            text = code.text(formula)
            for power in reversed(powers):
                start, end = power.start - formula.start, power.end - formula.start
                text = f"{text[:start]}I({code.text(power)}){text[end:]}"
            yield code.replace(formula, text, "formula_power", 0.5)


def _inputs(code: Code) -> list[str]:
    """The variables on the right of the code's formulas or, if it has none, of the guide's."""
    for tree in (code.tree, code.guide):
        sides = [node.parts[-1] for node in tree.walk() if node.kind == "binary" and node.text == "~"]
        found = [name for side in sides for name in names_of(side) if name not in ("poly", "I", "TRUE")]
        if found:
            return list(dict.fromkeys(found))[:4]
    return [name for name, sort in code.scope.names.items() if sort == "array"][:8]


def _other_new_data(code: Code, call: Node) -> Iterator[Edit]:
    fit = code.text(call.parts[1])
    if len(call.parts) > 2:
        given = ungrouped(call.parts[2])
        values = [code.text(given.parts[1] if called(given) == "data.frame" and given.parts[1:] else given)]
    else:
        values = [name for name in names_of(code.guide) if name in code.scope.data]
    for value in values:
        yield code.replace(call, f"predict({fit}, {value})", "new_data", COMMON + 0.5)
        for name in _inputs(code):
            cost = USUAL + 0.2 if len(call.parts) > 2 else COMMON
            yield code.replace(
                call, f"predict({fit}, data.frame({symbol(name)} = {value}))", "new_data", cost
            )


def _other_column_names(code: Code, table: Node) -> Iterator[Edit]:
    if "predict" not in code.source:
        return
    for at, (label, value) in enumerate(zip(table.names, table.parts[1:], strict=True)):
        for name in (name for name in _inputs(code) if name not in table.names):
            splice = (
                code.label_of(table, at, name) if label else Splice(value.start, value.start, f"{name} = ")
            )
            yield code.within(table, splice, "new_data", USUAL)


def _other_part(code: Code, node: Node) -> Iterator[Edit]:
    whole, part = node.parts
    known = {other for parts in PARTS for other in parts}
    others = {other: "result_part" for parts in PARTS if part.text in parts for other in parts}
    if part.text not in known:
        others |= dict.fromkeys(code.columns, "label")
    if part.text not in (*known, *code.columns):
        alike = (
            other
            for other in [*sorted(known), *code.columns]
            if fuzz.ratio(part.text.lower(), other.lower()) >= NEAR
        )
        others |= dict.fromkeys(alike, "misspelt")
    for other, slip in others.items():
        if slip == "misspelt":
            yield Edit(slip, 0.5, (Splice(part.start, part.end, symbol(other)),), part.text, symbol(other))
        else:
            yield code.within(node, Splice(part.start, part.end, symbol(other)), slip, USUAL)
    if "$ operator" in code.scope.error:
        for index in (f'"{part.text}"', f', "{part.text}"', "1", "2"):
            yield code.replace(node, f"{code.text(whole)}[{index}]", "dollar", USUAL)
