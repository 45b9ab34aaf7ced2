"""Slips of name: another variable or column, other data, two names exchanged, a misspelling."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, permutations

from rapidfuzz import fuzz

from autograder.dialects.edit import COMMON, RARE, USUAL, Edit, Splice
from autograder.dialects.r.edits.calls import KNOWN
from autograder.dialects.r.edits.code import Code, names_of, set_in
from autograder.dialects.r.literals import symbol
from autograder.dialects.r.names import assignment, bound_by, called
from autograder.dialects.r.parser import Node
from autograder.dialects.r.syntax import BUILTINS

ALIKE = 65  # out of 100, for a misspelling
MOST_EXCHANGED = 10  # names, of which every pair is tried
FOREIGN = {"True": "TRUE", "False": "FALSE", "true": "TRUE", "false": "FALSE", "None": "NULL", "inf": "Inf"}
FOREIGN |= {"np.inf": "Inf", "np.pi": "pi", "math.pi": "pi"}

Uses = Mapping[str, list[Node]]


def variable_edits(code: Code) -> Iterator[Edit]:
    uses: defaultdict[str, list[Node]] = defaultdict(list)
    known = list(dict.fromkeys([*set_in(code.tree), *code.scope.names, *code.columns]))
    for node in code.nodes:
        is_own_function = code.is_called(node) and code.sort_of_name(node.text) == "function"
        if node.kind == "name" and code.is_read(node) and (is_own_function or not code.is_called(node)):
            uses[node.text].append(node)
    undefined = []
    for name, nodes in uses.items():
        if name in known:
            yield from _other_variable(code, nodes, known)
        # With dplyr, `n` is a function, so no error names it.
        elif name not in (*BUILTINS, *KNOWN) or name == "n" or f"'{name}'" in code.scope.error:
            yield from _undefined(code, nodes, known)
            undefined += nodes
        if name in code.scope.columns and f"'{name}' not found" in code.scope.error:
            yield from _without_its_table(code, nodes, known)
    if undefined:
        quoted = {node.text: f'"{node.text}"' for node in undefined}
        yield Edit(
            "unquoted", USUAL, _renamed(undefined, quoted), ", ".join(quoted), ", ".join(quoted.values())
        )
    variables = {name: nodes for name, nodes in uses.items() if name in known}
    yield from _exchanged(code, variables)
    yield from _other_data(code, variables)
    yield from _typed_for_named(code, known)
    yield from _answer_name(code)


def _renamed(nodes: Sequence[Node], names: Mapping[str, str]) -> tuple[Splice, ...]:
    return tuple(sorted(Splice(node.start, node.end, names[node.text]) for node in nodes))


def _each(nodes: list[Node], meant: str, slip: str, cost: float) -> Edit:
    name = nodes[0].text
    return Edit(
        slip, cost, _renamed(nodes, {name: meant}), name, meant, "everywhere" if nodes[1:] else "replace"
    )


def _by_line(code: Code, nodes: list[Node]) -> list[list[Node]]:
    lines = defaultdict(list)
    for node in nodes:
        lines[code.line_of(node)].append(node)
    return [group for group in lines.values() if 1 < len(group) < len(nodes)]


def _other_variable(code: Code, nodes: list[Node], known: list[str]) -> Iterator[Edit]:
    name, own, in_guide = nodes[0].text, set_in(code.tree), names_of(code.guide)
    function = code.function_of(nodes[0])
    local, sort = set_in(function) if function else [], code.sort_of_name(name)
    is_global = bool(function) and name not in local and name not in code.columns
    if function and is_global and sort not in ("array", "function"):
        for parameter in function.names:
            yield _each(nodes, f"length({parameter})", "global_in_function", USUAL)
    for other in known:
        other_sort = code.sort_of_name(other)
        if other == name or (
            other == code.scope.question and other not in [node.text for node in code.variables]
        ):
            continue
        if "unknown" not in (sort, other_sort) and (sort == "function") != (other_sort == "function"):
            continue
        are_columns = name in code.columns and other in code.columns
        related = other in own or other in in_guide or are_columns
        if not (related or (sort == other_sort and fuzz.ratio(name, other) > ALIKE / 2)):
            continue
        cost = COMMON if related and (sort == other_sort or "unknown" in (sort, other_sort)) else RARE
        slip = "label" if are_columns else "variable"
        if (
            is_global
            and other in local
            and (function and bound_by(code.parent(function)) == code.scope.question)
        ):
            slip, cost = "global_in_function", USUAL
        elif {name, other} <= code.scope.data and sort == other_sort == "array":
            slip, cost = "other_data", cost - 0.5 * (other in in_guide)
        if other in code.unused_names:
            cost -= 0.5
        meant = symbol(other)
        yield from (_each([node], meant, slip, cost) for node in nodes)
        for group in _by_line(code, nodes):
            yield Edit(slip, cost + 0.5, _renamed(group, {name: meant}), name, meant, "in-that-line")
        if len(nodes) > 1 and (name not in own or other not in own):
            yield _each(nodes, meant, slip, cost)


def _undefined(code: Code, nodes: list[Node], known: list[str]) -> Iterator[Edit]:
    name = nodes[0].text
    if name in FOREIGN:
        yield _each(nodes, FOREIGN[name], "foreign_name", 0)
        return
    table, _, column = name.partition(".")
    if table in known and column in code.columns:
        yield _each(nodes, f"{table}${column}", "foreign_name", 0)
    for other in (*known, "TRUE", "FALSE", "Inf"):
        if fuzz.ratio(name.lower(), other.lower()) > ALIKE:
            yield _each(nodes, symbol(other), "misspelt", 1 - fuzz.ratio(name.lower(), other.lower()) / 100)
        elif other in known:
            yield _each(nodes, symbol(other), "undefined", COMMON)
            if code.sort_of_name(other) in ("array", "unknown"):
                yield _each(nodes, f"length({other})", "undefined", COMMON)
                yield _each(nodes, f"mean({other})", "undefined", RARE)


def _without_its_table(code: Code, nodes: list[Node], known: list[str]) -> Iterator[Edit]:
    name = nodes[0].text
    for table in (other for other in known if other not in code.columns):
        for group in ([node] for node in nodes):
            yield _each(group, f"{table}${symbol(name)}", "column_alone", USUAL)
        yield _each(nodes, f"{table}${symbol(name)}", "column_alone", USUAL)
        for call in (outer for outer in code.around(nodes[0]) if called(outer) == "lm"):
            yield code.within(
                call, Splice(call.end - 1, call.end - 1, f", data = {table}"), "column_alone", USUAL, name
            )


def _exchanged(code: Code, variables: Uses) -> Iterator[Edit]:
    """In the whole answer, or in one line."""
    for one, other in combinations(list(variables)[:MOST_EXCHANGED], 2):
        nodes = variables[one] + variables[other]
        cost = COMMON if code.sort_of_name(one) == code.sort_of_name(other) else RARE
        for group in (*_by_line(code, nodes), nodes):
            if len({node.text for node in group}) == 2:
                yield Edit(
                    "exchanged", cost, _renamed(group, {one: other, other: one}), one, other, "exchange"
                )
    for function in (node for node in code.nodes if node.kind == "function"):
        pairs = zip(function.names, function.parts, strict=False)
        places = {name: blank.end - len(name) for name, blank in pairs if blank.kind == "empty"}
        for one, other in combinations(places, 2):
            splices = tuple(Splice(places[a], places[a] + len(a), b) for a, b in ((one, other), (other, one)))
            yield Edit("order_of_arguments", COMMON, splices, one, other, "exchange")


def _other_data(code: Code, variables: Uses) -> Iterator[Edit]:
    """Two columns of one sample for those of another, as `train_x, train_y` for `test_x, test_y`."""
    used = [name for name in variables if name in code.scope.data and code.sort_of_name(name) == "array"]
    arrays = [name for name in names_of(code.guide) if code.scope.names.get(name) == "array"]
    parameters = [name for node in code.nodes if node.kind == "function" for name in node.names]
    samples = [*permutations(arrays[:4], 2), *permutations(parameters[:4], 2)]
    for pair in combinations(used, 2):
        nodes = variables[pair[0]] + variables[pair[1]]
        for meant in (sample for sample in samples if set(sample).isdisjoint(pair)):
            for group in (nodes, *_by_line(code, nodes)):
                slip = "global_in_function" if meant[0] in parameters else "other_data"
                splices = _renamed(group, dict(zip(pair, meant, strict=True)))
                yield Edit(slip, COMMON, splices, ", ".join(pair), ", ".join(meant))


def _typed_for_named(code: Code, known: list[str]) -> Iterator[Edit]:
    """A number where a variable or a length was meant, and the reverse."""
    mentioned = {*names_of(code.guide), *names_of(code.tree), *set_in(code.tree)} - {code.scope.question}
    numbers = dict.fromkeys(node.text for node in code.guide.walk() if node.kind == "number")
    for node in code.values:
        if node.kind == "number":
            for name in (name for name in known if name in mentioned):
                sort = code.sort_of_name(name)
                if sort in ("number", "unknown"):
                    yield code.replace(node, name, "fixed_number", COMMON, opposite="variable")
                if sort in ("array", "unknown") and node.text not in ("0", "1"):
                    cost = RARE if node.text == "2" else COMMON
                    yield code.replace(node, f"length({name})", "fixed_number", cost, opposite="variable")
        elif node.kind == "name" and code.sort_of(node) == "number":
            for number in numbers:
                yield code.replace(node, number, "variable", RARE, opposite="fixed_number")


def _answer_name(code: Code) -> Iterator[Edit]:
    question = code.scope.question
    own = dict.fromkeys(
        bound_by(node) for node in code.nodes if assignment(node) and not code.function_of(node)
    )
    for name in () if question in own else filter(None, own):
        if nodes := [node for node in code.nodes if node.kind == "name" and node.text == name]:
            cost = COMMON - fuzz.ratio(name, question) / 50
            yield Edit("answer_name", cost, _renamed(nodes, {name: question}), name, question)
