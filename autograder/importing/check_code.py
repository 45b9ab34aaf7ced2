"""Write a question's check: the statements of the instructor's notebook that its answer depends on."""

import ast
from dataclasses import replace
from textwrap import indent

from autograder.importing.answers import Answer
from autograder.importing.sources import Sources
from autograder.importing.statements import PLOTTING, PRINTERS, Statement


def check_code(answer: Answer, answers: list[Answer], sources: Sources) -> tuple[str, str]:
    """What must be defined first, and the function to decorate."""
    parameters, lines = _computation(answer, answers, sources)
    body = indent("\n".join([*lines, f"return {_returned(answer, sources)}"]), "    ")
    picked = ", ".join(parameters)
    if answer.value.kind != "function":
        return "", f"def {answer.name}({picked}):\n{body}"
    arguments = ", ".join(answer.value.parameters)
    signature = f"{arguments}, *, {picked}" if picked else arguments
    helpers = f"def {answer.name}_as_written({picked}):\n{body}\n\n\n{_inputs(answer)}"
    return (
        helpers,
        f"def {answer.name}({signature}):\n    return {answer.name}_as_written({picked})({arguments})",
    )


def _returned(answer: Answer, sources: Sources) -> str:
    """A model is tried on rows like those that it was last fitted on."""
    behind = sources.program.behind(answer.last, [answer.variable], instead=sources.instead)
    for statement in reversed(behind if answer.value.kind == "model" else []):
        for node in ast.walk(statement.tree):
            match node:
                case ast.Call(ast.Attribute(attr="fit"), [inputs, *_]):
                    return f"Model({answer.variable}, {ast.unparse(inputs)})"
    return answer.variable


def _computation(answer: Answer, answers: list[Answer], sources: Sources) -> tuple[list[str], list[str]]:
    """Earlier answers are parameters where they can be, so that a right method on a wrong one keeps its points."""
    program, instead = sources.program, sources.instead
    taken: dict[Statement, list[Answer]] = {}
    for earlier in answers if answer.value.kind != "function" else ():
        if earlier.can_stand_in and program.place[earlier.last] < program.place[answer.last]:
            taken.setdefault(earlier.last, []).append(earlier)
    taken = {last: found for last, found in taken.items() if last.step.changes == {a.variable for a in found}}
    instead |= {last: replace(last.step, needs=frozenset(), replaces=last.step.changes) for last in taken}
    statements = program.behind(answer.last, [answer.variable], instead=instead)
    computing = [each for each in statements if each not in taken and each not in sources.data]
    read = {answer.variable}.union(
        *(each.step.needs | each.step.needs_later | each.step.changes for each in computing)
    )
    parameters, lines = [], []
    for statement in statements:
        if statement in sources.data:
            data = [datum for datum in sources.data[statement] if datum.variable in read]
            parameters += [datum.name for datum in data]
            lines += [datum.unpacking for datum in data if datum.unpacking]
        elif statement in taken:
            used = [earlier for earlier in taken[statement] if earlier.variable in read]
            parameters += [earlier.name for earlier in used]
            lines += [f"{each.variable} = {each.name}" for each in used if each.variable != each.name]
        else:
            lines.append(as_inner_code(statement, statements))
    return parameters, [line for line in lines if line]


def _inputs(answer: Answer) -> str:
    """The calls that the notebook and its tests make, then the last of them on other values."""
    calls = answer.value.calls
    others = [_otherwise(argument, is_alone=len(calls) == 1) for argument in calls[-1]]
    every = [*calls, others] if others != calls[-1] or len(calls) == 1 else calls
    lines = [f"    yield ({', '.join(call)}{',' if len(call) == 1 else ''})" for call in every]
    return "\n".join([f"def {answer.name}_inputs(rng):", *lines])


def _otherwise(argument: str, is_alone: bool) -> str:
    """Scaling could break what ties the arguments together, so it is only for a function that is called once."""
    if is_alone and argument.startswith(("numpy.array([", "[")):
        return f"{argument}[::-1]" if "." not in argument.removeprefix("numpy.") else _scaled(argument)
    if is_alone and argument.isdecimal():
        return f"{argument} + 1"
    return f"{argument} * 0.9" if is_alone and argument.replace(".", "").lstrip("-").isdecimal() else argument


def _scaled(argument: str) -> str:
    return f"numpy.multiply({argument}, 0.9){'.tolist()' if argument.startswith('[') else ''}"


def as_inner_code(statement: Statement, among: list[Statement]) -> str:
    """As it must be written inside a function that prints and plots nothing."""
    tree = statement.tree
    if isinstance(tree, ast.ImportFrom) and tree.names[0].name == "*":
        read = {name for each in among for name in each.step.needs | each.step.needs_later}
        tree.names = [ast.alias(name) for name in sorted(read & statement.step.changes)]
        return ast.unparse(tree) if tree.names else ""
    quiet = ast.unparse(_Quietener().visit(statement.tree))
    # The instructor's own layout, unless indenting it would change a string.
    is_kept = quiet == ast.unparse(tree) and not any(
        mark in statement.code for mark in ('"""', "'''", "\\\n")
    )
    return f"{statement.code}{statement.remark}" if is_kept else quiet


class _Quietener(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        code = ast.unparse(node)
        is_shown = code.partition("(")[0] in PRINTERS or (
            isinstance(node.value, ast.Call) and PLOTTING.search(code)
        )
        return ast.Pass() if is_shown else node

    def visit_Global(self, node: ast.Global) -> ast.stmt:
        return ast.Nonlocal(node.names)
