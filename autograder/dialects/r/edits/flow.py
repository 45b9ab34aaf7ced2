"""Slips of loops, of the order of lines, and of what a function returns."""

from collections.abc import Iterator
from itertools import pairwise

from autograder.dialects.edit import COMMON, RARE, USUAL, Edit, Splice
from autograder.dialects.r.edits.code import Code, names_of, set_in, ungrouped
from autograder.dialects.r.edits.rewriting import filled
from autograder.dialects.r.names import LOOPS, assignment, bound_by, called, root_of
from autograder.dialects.r.parser import Node


def flow_edits(code: Code) -> Iterator[Edit]:
    for node in (code.tree, *code.nodes):
        if node.kind == "block":
            yield from _other_lines(code, node)
        elif node.kind == "function":
            yield from _other_result(code, node)
        elif node.kind in LOOPS:
            yield from _other_loop(code, node)
        elif node.kind == "if":
            yield from _best_not_kept(code, node)
        elif node.kind == "constant" and node.text in ("break", "next"):
            yield code.replace(node, "next" if node.text == "break" else "break", "loop_exit", COMMON)
        elif assignment(node):
            yield from _other_assignment(code, node)
        if called(node) in ("cat", "message", "paste", "paste0", "sprintf"):
            for shown in (part for part in node.parts[1:] if part.kind != "string"):
                yield code.replace(node, code.text(shown), "shown_only", USUAL, called(node))


def _lines(body: Node) -> tuple[Node, ...]:
    return body.parts if body.kind == "block" else (body,)


def _heading(code: Code, node: Node) -> str:
    return code.text(node).partition("\n")[0].rstrip("{ ")


def _new_line(code: Code, node: Node) -> str:
    line = code.source[code.source.rfind("\n", 0, node.start) + 1 :]
    return "\n" + line[: len(line) - len(line.lstrip(" \t"))]


def _removed(code: Code, line: Node) -> Splice:
    start = code.source.rfind("\n", 0, line.start)
    is_alone = start >= 0 and not code.source[start : line.start].strip()
    return Splice(start if is_alone else line.start, line.end, "")


def _above(code: Code, node: Node, text: str) -> Splice:
    return Splice(node.start, node.start, text + _new_line(code, node))


def _below(code: Code, node: Node, text: str) -> Splice:
    return Splice(node.end, node.end, _new_line(code, node) + text)


def _at_the_end(code: Code, body: Node, text: str) -> Splice:
    if body.kind == "block" and body.parts:
        return _below(code, body.parts[-1], text)
    return Splice(body.start, body.end, f"{{ {code.text(body)}; {text} }}")


def _moved(code: Code, line: Node, to: Splice, slip: str, cost: float, advice: str, beside: Node) -> Edit:
    splices = (Splice(line.start, line.start, ""), _removed(code, line), to)
    return Edit(slip, cost, splices, _heading(code, line), _heading(code, beside), advice)


def _other_lines(code: Code, block: Node) -> Iterator[Edit]:
    for line in block.parts:
        text = code.text(line)
        if len(block.parts) > 1 and assignment(line):
            yield Edit(
                "extra_line",
                RARE,
                (Splice(line.start, line.end, ""),),
                text,
                "",
                "remove",
                opposite="missing_step",
            )
        if line.kind == "binary" and line.text == "==":
            yield code.within(line, code.operator_of(line, "<-"), "equals_signs", USUAL)
        elif line.kind == "binary" and line.text == "<" and code.text(line.parts[1]).startswith("-"):
            yield code.replace(
                line,
                f"{code.text(line.parts[0])} <- {code.text(line.parts[1])[1:].lstrip()}",
                "split_arrow",
                USUAL,
            )
        elif line.kind in ("call", "binary", "index") and not assignment(line) and called(line) != "return":
            is_returned = line is block.parts[-1] and code.parent(block).kind == "function"
            known = {*set_in(code.tree), *code.scope.names}
            for name in [] if is_returned else [name for name in names_of(line) if name in known][:2]:
                yield code.replace(line, f"{name} <- {text}", "result_dropped", USUAL)
    for first, second in pairwise(block.parts):
        one, other = code.text(first), code.text(second)
        if other[0] in "+-":
            cut = (Splice(second.start, second.start + 1, other[0]), Splice(first.end, second.start, " "))
            yield Edit("broken_line", 0, cut, other, "", "join")
        if first.kind in LOOPS:
            to = _at_the_end(code, first.parts[-1], other)
            yield _moved(code, second, to, "outside_loop", COMMON, "into-end", first)
        elif second.kind not in LOOPS and (assignment(first) or first.kind == "if"):
            splices = (Splice(first.start, first.end, other), Splice(second.start, second.end, one))
            yield Edit(
                "order_of_lines", RARE, splices, _heading(code, first), _heading(code, second), "exchange"
            )
        name, pair = bound_by(first), assignment(first)
        if name and pair and bound_by(second) and name in names_of(pair[1]) and name in names_of(second):
            text = f"new_{name} <- {code.text(pair[1])}; {other}; {name} <- new_{name}"
            splice = Splice(first.start, second.end, text)
            yield Edit("one_after_the_other", COMMON, (splice,), one, text, "together", name)


def _other_loop(code: Code, loop: Node) -> Iterator[Edit]:
    body = loop.parts[-1]
    for line in _lines(body) if len(_lines(body)) > 1 else ():
        text = code.text(line)
        if bound_by(line) or called(line) == "set.seed":
            slip = "reset_in_loop" if bound_by(line) else "reseeded"
            is_constant = set(names_of(line)) <= {bound_by(line), "c", "numeric", "set.seed"}
            yield _moved(
                code, line, _above(code, loop, text), slip, USUAL if is_constant else COMMON, "before", loop
            )
        if line is body.parts[-1]:
            slip, cost = ("return_in_loop", USUAL) if called(line) == "return" else ("inside_loop", COMMON)
            yield _moved(code, line, _below(code, loop, text), slip, cost, "after", loop)
    changed = dict.fromkeys(root_of(pair[0]) for node in body.walk() if (pair := assignment(node)))
    siblings = code.parent(loop).parts if code.parent(loop).kind == "block" else ()
    for line in (line for line in siblings if line.end < loop.start and bound_by(line) in changed):
        if body.kind == "block" and body.parts:
            to = _above(code, body.parts[0], code.text(line))
            yield _moved(code, line, to, "not_reset", COMMON, "into-start", loop)
    started = {bound_by(node) for node in code.nodes if node.end < loop.start}
    for name in (name for name in changed if name and name not in started):
        slip = "carried_over" if name in code.scope.names else "not_started"
        for start in ("0", "c()"):
            text = f"{name} <- {start}"
            yield Edit(
                slip, USUAL + 0.5, (_above(code, loop, text),), _heading(code, loop), text, "add-above", name
            )
    if loop.kind == "for":
        yield from _other_turns(code, loop.parts[1])


def _other_turns(code: Code, turns: Node) -> Iterator[Edit]:
    text, inner = code.text(turns), ungrouped(turns)
    if inner.text != ":":
        yield code.replace(turns, filled("1:A", {"A": text}), "one_turn", USUAL)
        yield code.replace(turns, f"seq_along({text})", "loop_values", USUAL)
    elif inner.parts[1].kind == "name":
        yield code.replace(turns, f"seq_along({inner.parts[1].text})", "loop_values", USUAL)
    for node in inner.walk():
        if called(node) in ("length", "seq_along") and len(node.parts) == 2:
            yield code.replace(turns, code.text(node.parts[1]), "loop_values", USUAL + 0.5)
    for loop in (node for node in code.guide.walk() if node.kind == "for"):
        yield code.replace(
            turns, code.scope.guide[loop.parts[1].start : loop.parts[1].end], "loop_values", RARE
        )


def _other_assignment(code: Code, line: Node) -> Iterator[Edit]:
    pair, name = assignment(line), bound_by(line)
    assert pair
    target, value = pair
    if line.text == "<-" and name and code.function_of(line):
        yield code.within(line, code.operator_of(line, "<<-"), "local_change", RARE, name)
    if code.parent(line).kind in ("if", "while", "index", "call") and code.source[value.start - 1] == "-":
        yield code.replace(line, f"{code.text(target)} < -{code.text(value)}", "split_arrow", USUAL)
    if not any(outer.kind in LOOPS for outer in code.around(line)):
        return
    found = {"A": code.text(target), "B": code.text(value)}
    if name and name not in names_of(value):
        for template in ("A + B", "c(A, B)", "A - B"):
            yield code.within(
                line, code.splice(value, filled(template, found)), "overwritten", USUAL + 0.3, name
            )
        for counter in code.counters(line):
            for index in (counter, f"{counter} + 1"):
                splice = Splice(target.end, target.end, f"[{index}]")
                yield code.within(line, splice, "overwritten", USUAL + 0.3, name)
    if target.kind == "index" and len(target.parts) == 2:
        # Its counter takes values that are no positions, as in `for (degree in c(1, 3, 5))`.
        vector = code.text(target.parts[0])
        yield code.replace(
            line, f"{vector} <- c({vector}, {found['B']})", "value_as_index", COMMON, found["A"]
        )


def _best_not_kept(code: Code, test: Node) -> Iterator[Edit]:
    condition = ungrouped(test.parts[0])
    if condition.kind == "binary" and condition.text in ("<", "<=", ">", ">="):
        for best, candidate in (condition.parts, condition.parts[::-1]):
            if best.kind == "name" and best.text in set_in(code.tree) and best.text not in set_in(test):
                text = f"{best.text} <- {code.text(candidate)}"
                splices = (Splice(test.start, test.start, ""), _at_the_end(code, test.parts[1], text))
                yield Edit(
                    "best_not_kept", COMMON, splices, _heading(code, test), text, "add-under", best.text
                )


def _other_result(code: Code, function: Node) -> Iterator[Edit]:
    body = function.parts[-1]
    if body.kind != "block" or not body.parts or called(last := body.parts[-1]) == "return":
        return
    if not (last.kind in (*LOOPS, "if") or assignment(last)):
        return
    own = [name for name in set_in(body) if name not in function.names]
    results = [
        *reversed(own),
        *(f"c({one}, {other})" for one in own[:6] for other in own[:6] if one != other),
    ]
    for at, result in enumerate(results):
        splices = (Splice(last.start, last.start, ""), _below(code, last, result))
        yield Edit("no_result", USUAL if at < len(own) else COMMON, splices, "", result, "add-at-end")
