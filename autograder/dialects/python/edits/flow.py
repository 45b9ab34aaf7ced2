"""Slips of whole statements: a missing `return`, a line inside or outside a loop, the state of a loop."""

import ast
import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from autograder.dialects.edit import COMMON, FAR, RARE, USUAL, Edit, Splice
from autograder.dialects.python.edits.code import Code, applied
from autograder.sandbox.statement import describe

Loop = ast.For | ast.While
IN_PLACE = {"append", "extend", "sort", "reverse", "remove", "insert"}
EMPTY_RESULTS = ("0", "[]", "False", "True")


def flow_edits(code: Code) -> Iterator[Edit]:
    for node in code.nodes:
        for block in (getattr(node, "body", None), getattr(node, "orelse", None)):
            if isinstance(block, list) and block and all(_has_its_own_lines(code, line) for line in block):
                yield from _rearranged(code, node, block)
        match node:
            case ast.FunctionDef():
                yield from _unreturned(code, node)
            case ast.For() | ast.While():
                yield from _not_started_again(code, node)
                yield from _else_of_a_loop(code, node)
            case ast.If():
                yield from _of_a_test(code, node)
        if isinstance(node, ast.stmt):
            yield from _rewritten(code, node)


# Whole lines


def _has_its_own_lines(code: Code, statement: ast.stmt) -> bool:
    return not code.lines[statement.lineno - 1][: statement.col_offset].strip()


def _indentation(code: Code, statement: ast.stmt) -> str:
    line = code.lines[statement.lineno - 1]
    return line[: len(line) - len(line.lstrip())]


def _start(code: Code, statement: ast.stmt) -> int:
    return code.line_starts[statement.lineno - 1]


def _end(code: Code, statement: ast.stmt) -> int:
    """Before the line break."""
    return code.line_starts[statement.end_lineno or 0] - 1


def _level_with(code: Code, statement: ast.stmt, model: ast.stmt) -> str:
    """Its lines, indented as `model` is."""
    own, wanted = _indentation(code, statement), _indentation(code, model)
    lines = code.source[_start(code, statement) : _end(code, statement)].split("\n")
    return "\n".join(wanted + line.removeprefix(own) for line in lines)


def _removal(code: Code, statement: ast.stmt, block: list[ast.stmt]) -> Splice:
    if len(block) == 1:
        return Splice(*code.span(statement), "pass")
    return Splice(max(0, _start(code, statement) - 1), _end(code, statement), "")


def _before(code: Code, statement: ast.stmt, lines: str) -> Splice:
    return Splice(_start(code, statement), _start(code, statement), f"{lines}\n")


def _after(code: Code, statement: ast.stmt, lines: str) -> Splice:
    return Splice(_end(code, statement), _end(code, statement), f"\n{lines}")


def _at(code: Code, statement: ast.stmt) -> Splice:
    """It changes nothing, and says where the slip is."""
    start, _ = code.span(statement)
    return Splice(start, start, "")


def _head(code: Code, statement: ast.stmt) -> str:
    return code.lines[statement.lineno - 1].strip()


# Moves


def _rearranged(code: Code, owner: ast.AST, block: list[ast.stmt]) -> Iterator[Edit]:
    for at, statement in enumerate(block):
        removal, head = _removal(code, statement, block), _head(code, statement)
        if not isinstance(statement, ast.FunctionDef | ast.Import | ast.ImportFrom | ast.Pass):
            yield Edit("extra_line", RARE, (removal,), head, advice="remove", opposite="missing_step")
        if isinstance(owner, ast.stmt):
            yield from _moved_out(code, statement, block)
        for other in block[at + 1 :]:
            if isinstance(other, Loop) and isinstance(statement, ast.Assign):
                splice = _before(code, other.body[0], _level_with(code, statement, other.body[0]))
                yield Edit("not_reset", COMMON, (removal, splice), head, _head(code, other), "into-start")
    for first, second in pairwise(block):
        last = first
        while isinstance(last, Loop | ast.If):
            holder, last = last, last.body[-1]
            if last.end_lineno == first.end_lineno:
                splice = Splice(_start(code, second), _end(code, second), _level_with(code, second, last))
                slip = "outside_loop" if isinstance(holder, Loop) else "outside_test"
                yield Edit(slip, COMMON, (splice,), _head(code, second), _head(code, holder), "into-end")
        if not _feeds(first, second):
            texts = [code.text(first), code.text(second)]
            splices = (Splice(*code.span(first), texts[1]), Splice(*code.span(second), texts[0]))
            yield Edit("order_of_lines", RARE, splices, _head(code, first), _head(code, second), "exchange")
        if isinstance(owner, Loop) and (one := _update(code, first)) and (other_one := _update(code, second)):
            text = f"{one[0]}, {other_one[0]} = {one[1]}, {other_one[1]}"
            splice = Splice(code.span(first)[0], code.span(second)[1], text)
            yield Edit("one_after_the_other", COMMON, (splice,), "", text, "together", subject=one[0])


def _moved_out(code: Code, statement: ast.stmt, block: list[ast.stmt]) -> Iterator[Edit]:
    removal, head = _removal(code, statement, block), _head(code, statement)
    parent = code.parents[statement]
    if isinstance(parent, ast.If) and block == parent.orelse == [statement] and not head.startswith("elif"):
        removal = Splice(_end(code, parent.body[-1]), _end(code, statement), "")  # with its `else`
    at_the_line = Splice(removal.end, removal.end, "")
    for outer in code.around(statement):
        if not isinstance(outer, Loop | ast.If):
            break
        if _head(code, outer).startswith("elif"):
            continue
        lines, holder = _level_with(code, statement, outer), _head(code, outer)
        if statement is block[-1]:
            slip = "inside_loop" if isinstance(outer, Loop) else "inside_test"
            if isinstance(statement, ast.Return) and isinstance(outer, Loop):
                slip = "return_in_loop"
            cost = USUAL if slip == "return_in_loop" else COMMON
            yield Edit(slip, cost, (at_the_line, removal, _after(code, outer, lines)), head, holder, "after")
        if isinstance(outer, Loop) and _is_a_start(statement):
            slip = "reseeded" if "seed" in head or "default_rng" in head else "reset_in_loop"
            yield Edit(
                slip, USUAL, (at_the_line, removal, _before(code, outer, lines)), head, holder, "before"
            )


def _not_started_again(code: Code, loop: Loop) -> Iterator[Edit]:
    """Totals that carry on from an earlier question, or from the last turn of the loop around."""
    starts = {}
    for node in ast.walk(loop):
        match node:
            case ast.AugAssign(ast.Name(name)):
                starts[name] = f"{name} = 0"
            case ast.Call(ast.Attribute(ast.Name(name), "append")):
                starts[name] = f"{name} = []"
    latest: dict[
        str, bool
    ] = {}  # by name, whether an assignment was the last thing above the loop to touch it
    for statement in takewhile(lambda statement: statement is not loop, code.tree.body):
        latest |= dict.fromkeys(describe(statement).alters, isinstance(statement, ast.Assign))
    if isinstance(code.parents[loop], ast.Module):
        slip, names = "carried_over", [name for name in starts if not latest.get(name)]
    else:
        slip, names = "total_not_reset", list(starts)
    if names:
        lines = "; ".join(starts[name] for name in names)
        splice = _before(code, loop, _indentation(code, loop) + lines)
        yield Edit(
            slip, USUAL + 0.5, (splice,), _head(code, loop), lines, "add-above", subject=", ".join(names)
        )


def _else_of_a_loop(code: Code, loop: Loop) -> Iterator[Edit]:
    if loop.orelse and isinstance(test := loop.body[-1], ast.If) and not test.orelse:
        start, end = _end(code, test) + 1, _end(code, loop)
        step = _indentation(code, test).removeprefix(_indentation(code, loop))
        text = "\n".join(step + line for line in code.source[start:end].split("\n"))
        yield Edit(
            "else_of_the_loop", USUAL, (Splice(start, end, text),), "else:", _head(code, test), "level-with"
        )


def _feeds(first: ast.stmt, second: ast.stmt) -> bool:
    """Whether the second needs a new variable of the first, and would otherwise find one left by earlier code."""
    one, other = describe(first), describe(second)
    return not (one.binds - one.reads).isdisjoint(other.reads)


def _is_a_start(statement: ast.stmt) -> bool:
    """Whether it gives the same value at each turn."""
    if not isinstance(statement, ast.Assign | ast.Expr):
        return False
    names = {node.id for node in ast.walk(statement.value) if isinstance(node, ast.Name)}
    return names <= {"np", "random", "float", "list", "default_rng", "seed"}


def _update(code: Code, statement: ast.stmt) -> tuple[str, str] | None:
    match statement:
        case ast.Assign([ast.Name(name)], value):
            return name, code.tight(value, 1)
        case ast.AugAssign(ast.Name(name) as target, op, value):
            return name, ast.unparse(ast.BinOp(target, op, value))
    return None


# Statements that are written otherwise


def _rewritten(code: Code, statement: ast.stmt) -> Iterator[Edit]:
    def as_text(text: str, slip: str, cost: float, subject: str = "") -> Edit:
        splice = Splice(*code.span(statement), text)
        return Edit(slip, cost, (splice,), code.text(statement), text, subject=subject)

    in_function = code.function_of(statement) is not None
    in_loop = any(isinstance(outer, Loop) for outer in code.around(statement))
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"), [*_, shown] as every)):
            start = "return" if in_function else f"{code.scope.question} ="
            for text in dict.fromkeys([code.text(shown), ", ".join(map(code.text, every))]):
                yield as_text(f"{start} {text}", "printed", USUAL)
        case ast.Expr(ast.Compare(target, [ast.Eq()], [value])):
            yield as_text(f"{code.text(target)} = {code.text(value)}", "equals_signs", USUAL)
        case ast.Expr(value):
            if in_function:
                yield as_text(f"return {code.text(value)}", "no_return", USUAL)
            elif not in_loop:
                yield as_text(f"{code.scope.question} = {code.text(value)}", "result_dropped", COMMON)
            call = applied(value)
            meant = call.operand if call else value.left if isinstance(value, ast.BinOp) else None
            if isinstance(meant, ast.Name | ast.Subscript):
                yield as_text(f"{code.text(meant)} = {code.text(value)}", "result_dropped", USUAL)
            if isinstance(value, ast.Attribute):
                yield as_text(f"{code.text(value)}()", "not_called", USUAL)
        case ast.Assign([ast.Name(name)], value):
            if re.match(rf"{name} *=[+-] ", typed := code.text(statement)):
                yield as_text(re.sub(r"=([+-])", r"\1=", typed, count=1), "overwritten", USUAL / 2, name)
            if in_loop:
                yield as_text(f"{name} += {code.text(value)}", "overwritten", USUAL, name)
                yield as_text(f"{name}.append({code.text(value)})", "overwritten", COMMON, name)
            if (call := applied(value)) and call.function in IN_PLACE and call.is_method:
                yield as_text(code.text(value), "in_place", USUAL, call.function)
        case ast.AugAssign(target, _, value):
            yield as_text(f"{code.text(target)} = {code.text(value)}", "accumulated", RARE, code.text(target))
            yield as_text(
                f"{code.text(target)}.append({code.text(value)})", "not_a_list", RARE, code.text(value)
            )
        case ast.Return(value):
            if value and (call := applied(value)) and call.function in IN_PLACE and call.is_method:
                text = f"{code.text(value)}\n{_indentation(code, statement)}return {code.text(call.operand)}"
                yield as_text(text, "in_place", USUAL, call.function)
            if in_loop:
                yield as_text("continue", "return_in_loop", RARE)
        case ast.Break():
            yield as_text("continue", "loop_exit", COMMON)
        case ast.Continue():
            yield as_text("break", "loop_exit", COMMON)


def _of_a_test(code: Code, test: ast.If) -> Iterator[Edit]:
    last, head = test.body[-1], _head(code, test)
    at_the_test = _at(code, test)
    indentation = _indentation(code, last)
    if any(isinstance(outer, Loop) for outer in code.around(test)):
        yield Edit(
            "loop_exit",
            RARE,
            (at_the_test, _after(code, last, f"{indentation}break")),
            head,
            "break",
            "add-under",
        )
        if isinstance(test.test, ast.Compare):
            pair = test.test.left, test.test.comparators[0]
            for best, tried in (pair, pair[::-1]):
                if isinstance(best, ast.Name):
                    line = f"{best.id} = {code.text(tried)}"
                    splices = (at_the_test, _after(code, last, indentation + line))
                    yield Edit("best_not_kept", USUAL, splices, head, line, "add-under", subject=best.id)
    match test.body, test.orelse:
        case [ast.Return(ast.expr() as one) | ast.Assign(_, one)], [
            ast.Return(ast.expr() as other) | ast.Assign(_, other)
        ]:
            yield code.exchange(one, other, "branches", COMMON)
    start = code.span(test)[0]
    for old, new in (("elif", "if"), ("if", "elif"), ("if", "while")):
        if head.startswith(old):
            yield Edit("condition", FAR, (Splice(start, start + len(old), new),), old, new, subject=head)


def _unreturned(code: Code, function: ast.FunctionDef) -> Iterator[Edit]:
    """What is returned at the end, or for an empty argument."""
    first, last = function.body[0], function.body[-1]
    indentation, parameters = _indentation(code, first), [argument.arg for argument in function.args.args]
    if not isinstance(last, ast.Return):
        stored = [
            node.id
            for node in ast.walk(function)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        ]
        recent = list(dict.fromkeys(reversed(stored)))[:4]
        pairs = [f"{one}, {other}" for one in recent for other in recent if one != other]
        results = [*recent, *parameters, *(f"len({name})" for name in parameters), *EMPTY_RESULTS, *pairs]
        returns = any(isinstance(node, ast.Return) for node in ast.walk(function))
        slip = "falls_off" if returns else "no_return"
        for result in results:
            splice = _after(code, last, f"{indentation}return {result}")
            yield Edit(
                slip, USUAL, (_at(code, function), splice), function.name, f"return {result}", "add-at-end"
            )
    for name in parameters:
        for result in EMPTY_RESULTS:
            line = f"if len({name}) == 0: return {result}"
            splice = _before(code, first, indentation + line)
            yield Edit(
                "empty_case",
                RARE,
                (_at(code, function), splice),
                name,
                line,
                "add-at-start",
            )
