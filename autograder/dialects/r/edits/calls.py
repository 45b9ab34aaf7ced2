"""Slips with the functions of R and of the tidyverse: the wrong one, or the wrong arguments."""

import re
from collections.abc import Iterator
from itertools import combinations, permutations

from rapidfuzz import fuzz

from autograder.dialects.edit import COMMON, RARE, USUAL, Edit, Splice
from autograder.dialects.r.common_errors import NEAR, PACKAGE_OF
from autograder.dialects.r.edits.code import PIPES, Code, names_of, set_in
from autograder.dialects.r.edits.rewriting import Rule, rewritten
from autograder.dialects.r.names import called
from autograder.dialects.r.parser import Node

# By slip, groups of functions of which any may be typed for any other.
CONFUSED = {
    "sum_or_mean": "sum mean, rowSums rowMeans, colSums colMeans",
    "mean_or_median": "mean median",
    "variance_or_deviation": "var sd",
    "min_or_max": "min max, pmin pmax, which.min which.max, slice_min slice_max",
    "position_or_value": "min which.min, max which.max, sort order, min order",
    "whole_or_entrywise": "min pmin, max pmax, sum cumsum, sum rowSums, sum colSums, mean rowMeans, mean colMeans",
    "axis": "rowSums colSums, rowMeans colMeans",
    "axes": "nrow ncol, rbind cbind",
    "size": "length nrow",
    "logarithm": "log log10 log2",
    "still_a_list": "lapply sapply, map map_dbl, list c, select pull",
    "truncated": "as.integer round, trunc round",
    "function": """cov cor, all any, order rank, length sum, length ncol, floor ceiling round, head tail, exp log,
        fitted residuals, fitted resid, predict residuals, rnorm runif, rnorm dnorm pnorm qnorm, runif dunif,
        is.na is.null, mutate summarise, mutate summarize, filter select, seq_along seq_len, rep replicate,
        sqrt abs, sum prod, which which.max, n sum""",
}
MEANT: dict[str, list[tuple[str, str]]] = {}
for _slip, _groups in CONFUSED.items():
    for _group in _groups.split(","):
        for _typed, _meant in permutations(_group.split(), 2):
            MEANT.setdefault(_typed, []).append((_meant, _slip))
# What other languages call R's functions.
FOREIGN = {
    **{"len": "length", "size": "length", "std": "sd", "stdev": "sd", "average": "mean", "avg": "mean"},
    **{"argmin": "which.min", "argmax": "which.max", "argsort": "order", "sorted": "sort", "ln": "log"},
    **{"array": "c", "where": "ifelse", "minimum": "pmin", "maximum": "pmax", "zeros": "numeric"},
    **{"int": "as.integer", "float": "as.numeric", "variance": "var", "moyenne": "mean", "somme": "sum"},
}
KNOWN = (
    *MEANT,
    *PACKAGE_OF,
    *(
        "coef",
        "lm",
        "poly",
        "data.frame",
        "return",
        "ifelse",
        "apply",
        "tapply",
        "seq",
        "integrate",
        "optimize",
    ),
    *("matrix", "numeric", "as.numeric", "unname", "na.omit", "quantile", "table", "function"),
)
SKIP_MISSING = {"mean", "sum", "median", "var", "sd", "min", "max", "quantile", "weighted.mean", "tapply"}
SKIP_MISSING |= {"colMeans", "rowMeans", "colSums", "rowSums", "sapply", "apply"}
TAKE_ONE_VECTOR = {"mean", "median", "var", "sd", "return", "sort", "abs", "length", "which.min", "which.max"}
# By function: an argument that may be missing, and the slip.
OPTIONS = {
    "matrix": ("byrow = TRUE", "filled_by_column"),
    "sort": ("decreasing = TRUE", "direction"),
    "order": ("decreasing = TRUE", "direction"),
    "sample": ("replace = TRUE", "missing_option"),
    "poly": ("raw = TRUE", "orthogonal"),
    "cor": ('use = "complete.obs"', "missing_values"),
    "cov": ('use = "complete.obs"', "missing_values"),
}
LABELS = {
    "seq": ("by", "length.out"),
    "rep": ("each", "times"),
    "matrix": ("nrow", "ncol"),
    "rnorm": ("mean", "sd"),
}
RULES = [
    Rule("var(A, ...)", "mean((A - mean(A, ...))^2, ...)", "divisor"),
    Rule("sd(A, ...)", "sqrt(mean((A - mean(A, ...))^2, ...))", "divisor"),
    Rule("var(A)", "mean(A^2)", "divisor", COMMON),
    Rule("cov(A, B)", "mean((A - mean(A)) * (B - mean(B)))", "divisor"),
    Rule("var(A)", "sum((A - mean(A))^2)", "sum_or_mean", COMMON),
    Rule("cov(A, B)", "sum((A - mean(A)) * (B - mean(B)))", "sum_or_mean", COMMON),
    Rule("mean((A - mean(A))^2)", "var(A)", "divisor", COMMON),
    Rule("A / (B - 1)", "A / B", "divisor"),
    Rule("A / (B - 2)", "A / B", "divisor", USUAL + 0.5),
    Rule("A / length(B)", "A / (length(B) - 1)", "divisor", COMMON),
    Rule("abs(A)", "A^2", "absolute_or_square", USUAL + 0.5),
    Rule("A^2", "abs(A)", "absolute_or_square", COMMON + 0.1),  # after dropping the square alone
    Rule("sqrt(A)", "A^2", "function", COMMON),
    Rule("A^2", "sqrt(A)", "function", COMMON, subject="A"),
    Rule("e^A", "exp(A)", "foreign_name", subject="A"),
    Rule("apply(A, 1, ...)", "apply(A, 2, ...)", "axis"),
    Rule("apply(A, 2, ...)", "apply(A, 1, ...)", "axis"),
    Rule("sweep(A, 1, ...)", "sweep(A, 2, ...)", "axis"),
    Rule("sweep(A, 2, ...)", "sweep(A, 1, ...)", "axis"),
    *(
        Rule(f"{function}(A)", f"apply(A, {margin}, {function})", "whole_or_entrywise", COMMON + 0.5)
        for function in ("max", "min", "which.max", "which.min", "median")
        for margin in (1, 2)
    ),
    Rule("sum(A)", "colSums(A)", "whole_or_entrywise", COMMON),
    Rule("range(A)", "1:A", "foreign_name"),
    Rule("range(A)", "0:(A - 1)", "foreign_name"),
    Rule("range(A, B)", "A:B", "foreign_name"),
    Rule("range(A, B)", "A:(B - 1)", "foreign_name"),
    Rule("pow(A, B)", "A^B", "foreign_name"),
    Rule("seq(A, B, C)", "seq(A, B, length.out = C)", "argument_name"),
    Rule("rep(A, B)", "rep(A, each = B)", "argument_name", COMMON),
    Rule("rep(A, B)", "replicate(B, A)", "one_draw", COMMON),
    *(Rule(f"{draw}(1, ...)", f"{draw}(n, ...)", "one_draw") for draw in ("rnorm", "runif")),
    *(Rule(f"{draw}(1, ...)", f"{draw}(length(x), ...)", "one_draw") for draw in ("rnorm", "runif")),
    Rule("rnorm(A, B)", "rnorm(A, sd = B)", "argument_name"),
    Rule("A %>% B", "A %>% B %>% pull()", "still_a_list", RARE, subject="A"),
]


def call_edits(code: Code) -> Iterator[Edit]:
    calls = [node for node in code.nodes if node.kind == "call"]
    yield from _not_loaded(code)
    yield from _unknown_function(code, calls)
    yield from _missing_values(code, [call for call in calls if called(call) in SKIP_MISSING])
    for call in calls:
        yield from _other_arguments(code, call)
        yield from _missing_arguments(code, call)
        yield from _not_a_call(code, call)
        yield from _fewer_rows_dropped(code, call)
    # A function may also be passed to another, as in `apply(m, 1, max)`.
    functions = [
        node for node in code.nodes if node.kind == "name" and node.text in MEANT and code.is_read(node)
    ]
    for node in functions:
        if code.is_called(node) or node.text not in (*set_in(code.tree), *code.scope.names):
            same = [other for other in functions if other.text == node.text]
            for meant, slip in MEANT[node.text]:
                cost = COMMON if slip == "function" else USUAL
                yield code.replace(node, meant, slip, cost)
                if len(same) > 1 and node is same[0]:
                    splices = tuple(Splice(other.start, other.end, meant) for other in same)
                    yield Edit(slip, cost + 0.5, splices, node.text, meant, "everywhere")
    yield from rewritten(code, RULES)


def _not_loaded(code: Code) -> Iterator[Edit]:
    """`filter` is found without dplyr, but it is then another function."""
    own = {*set_in(code.tree), *code.scope.names}
    for node in code.nodes if code.scope.error else ():
        name = called(node) or (node.text if node.text in PIPES else "")
        is_blamed = f'"{name}"' in code.scope.error or name == "filter"
        if name in PACKAGE_OF and name not in own and is_blamed:
            line = f"library({PACKAGE_OF[name]})"
            yield Edit(
                "not_loaded",
                0.5,
                (Splice(node.start, node.start, ""), Splice(0, 0, f"{line}\n")),
                name,
                line,
                "add",
            )


def _unknown_function(code: Code, calls: list[Node]) -> Iterator[Edit]:
    heads = [call.parts[0] for call in calls if call.parts[0].kind == "name"]
    own = [*set_in(code.tree), *code.scope.names]
    for name in dict.fromkeys(head.text for head in heads if head.text not in own):
        places = [head for head in heads if head.text == name]
        owner, _, last = name.rpartition(".")
        meant = {}
        if owner in ("np", "numpy", "math") or (name in FOREIGN and name != "array"):
            meant[FOREIGN.get(last, last)] = "foreign_name"
        elif owner in own:  # as in `x.mean()`
            for call in map(code.parent, places):
                arguments = ", ".join([owner, *map(code.text, call.parts[1:])])
                yield code.replace(call, f"{FOREIGN.get(last, last)}({arguments})", "foreign_name", 0.5, name)
        elif f'function "{name}"' in code.scope.error and name not in PACKAGE_OF:
            known = dict.fromkeys([*own, *names_of(code.guide), *KNOWN])
            meant = {
                other: "misspelt" for other in known if fuzz.ratio(name.lower(), other.lower()) >= NEAR - 10
            }
        for other, slip in meant.items():
            splices = tuple(Splice(head.start, head.end, other) for head in places)
            yield Edit(slip, 0, splices, name, other, "everywhere" if places[1:] else "replace")


def _with_argument(call: Node, argument: str) -> Splice:
    return Splice(call.end - 1, call.end - 1, f", {argument}" if call.parts[1:] else argument)


def _missing_values(code: Code, calls: list[Node]) -> Iterator[Edit]:
    calls = [call for call in calls if "na.rm" not in call.names]
    if not (code.scope.has_tables or "na.rm" in code.scope.guide or "is.na" in code.scope.guide):
        return
    for call in calls:
        yield code.within(call, _with_argument(call, "na.rm = TRUE"), "missing_values", USUAL)
    if len(calls) > 1:
        splices = tuple(_with_argument(call, "na.rm = TRUE") for call in calls)
        old, new = ", ".join(map(code.text, calls)), ", ".join(map(code.with_splice, calls, splices))
        yield Edit("missing_values", COMMON, splices, old, new)


def _other_arguments(code: Code, call: Node) -> Iterator[Edit]:
    function, arguments = called(call), call.parts[1:]
    head = code.text(call.parts[0])
    plain = [argument for argument, label in zip(arguments, call.names, strict=True) if not label]
    if function in OPTIONS:
        yield code.within(call, _with_argument(call, OPTIONS[function][0]), OPTIONS[function][1], USUAL, head)
    if function in TAKE_ONE_VECTOR and len(plain) > 1:
        start, end = plain[0].start, plain[-1].end
        yield code.within(call, Splice(start, end, f"c({code.source[start:end]})"), "not_combined", 0.5, head)
    if function in ("c", "list", "data.frame", "tibble"):
        return
    for first, second in combinations(plain[:4], 2):
        yield code.exchange(first, second, "order_of_arguments", USUAL + 0.2)
    for at, (label, argument) in enumerate(zip(call.names, arguments, strict=True)):
        if at and function not in ("ifelse", "min", "max", "pmin", "pmax"):
            slip = {"log": "logarithm", "matrix": "filled_by_column"}.get(function, "argument")
            slip = "reversed" if label == "decreasing" else slip
            yield code.within(call, Splice(arguments[at - 1].end, argument.end, ""), slip, COMMON, head)
        if not label:
            continue
        others = list(LABELS.get(function, ())) if label in (*LABELS.get(function, ()), "length") else []
        others += ["na.rm"] if re.fullmatch(r"(?i)na.?(rm|omit|remove)|rm.?na|skipna", label) else []
        others += [other for other in ("decreasing", "length.out") if fuzz.ratio(label, other) >= NEAR]
        others += ["decreasing"] if label in ("reverse", "descending", "desc") else []
        for other in others:
            yield code.within(call, code.label_of(call, at, other), "argument_name", USUAL, head)
        if function in ("filter", "subset", "which", "sum", "mean", "ifelse"):
            sign = code.source.rfind("=", 0, argument.start)
            yield code.within(call, Splice(sign, sign + 1, "=="), "equals_signs", USUAL)


def _missing_arguments(code: Code, call: Node) -> Iterator[Edit]:
    """The names and numbers that the guide gives the same function, after as many arguments."""
    given = len(call.parts)
    for model in (
        node for node in code.guide.walk() if called(node) == called(call) not in ("", "c", "list")
    ):
        extra = model.parts[given:]
        if given > 1 and extra and not any(argument.parts for argument in extra):
            text = code.scope.guide[model.parts[given - 1].end : extra[-1].end].lstrip(", \n")
            yield code.within(call, _with_argument(call, text), "missing_option", COMMON, called(call))


def _fewer_rows_dropped(code: Code, call: Node) -> Iterator[Edit]:
    function = called(call)
    for column in code.scope.columns if function in ("na.omit", "drop_na", "complete.cases") else ():
        if function == "drop_na":
            yield code.within(call, _with_argument(call, column), "too_many_dropped", COMMON, function)
        elif len(call.parts) == 2:
            table = code.text(call.parts[1])
            kept = f"!is.na({table}${column})"
            text = f"{table}[{kept}, ]" if function == "na.omit" else kept
            yield code.replace(call, text, "too_many_dropped", COMMON, function)
        else:
            yield code.replace(call, f"subset(!is.na({column}))", "too_many_dropped", COMMON, function)


def _not_a_call(code: Code, call: Node) -> Iterator[Edit]:
    head = call.parts[0]
    is_a_value = head.kind != "name" or head.text in (*set_in(code.tree), *code.scope.names)
    if is_a_value and len(call.parts) > 1 and code.sort_of(head) != "function" and code.scope.error:
        inside = code.source[call.parts[1].start : call.parts[-1].end]
        yield code.replace(call, f"{code.text(head)}[{inside}]", "round_brackets", USUAL)
        splice = Splice(head.end, head.end, " * ")
        yield code.within(call, splice, "implicit_product", USUAL)
