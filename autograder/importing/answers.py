"""Choose the variables that each solved cell asks for, their points, and whether a check can judge them."""

import ast
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from autograder.importing import prose
from autograder.importing.names import Names
from autograder.importing.notebook import Cell, Note, Notebook
from autograder.importing.sources import Sources, draws_at_random
from autograder.importing.statements import PLOTTING, Statement, Value, shown_by
from autograder.language.message import Message
from autograder.sandbox.statement import describe

Place = tuple[int, str]  # a cell's number, and a variable


@dataclass(eq=False)
class Answer:
    variable: str
    last: Statement  # to change it in its cell
    value: Value
    name: str = ""  # of the question. It is the variable's, unless that is taken
    points: float = 0
    obstacle: str = ""  # why a person must mark it

    @property
    def place(self) -> Place:
        return self.last.cell.number, self.variable

    @property
    def can_stand_in(self) -> bool:
        """Whether later checks can take the student's own value for it, which is then of the same type."""
        return not self.obstacle and self.value.is_float and self.value.kind in ("number", "array")


def find_answers(
    notebook: Notebook,
    tests: list[Statement],
    sources: Sources,
    refused: Mapping[Place, str],
    notes: list[Note],
) -> list[Answer]:
    """`refused` gives those that failed a trial, with the reason."""
    program = sources.program
    names = Names(datum.name for data in sources.data.values() for datum in data)
    # A blank notebook would already hold an answer that had the name of something given.
    names.taken |= {
        name for each in program.statements if each.part == "given" for name in describe(each.tree).binds
    }
    variables = {name for each in program.statements for name in each.step.changes}
    answers = []
    for cell in notebook.cells:
        solved = [each for each in program.statements if each.cell is cell and each.part == "solution"]
        if cell.role in ("solution", "unmarked") and solved:
            answers += _asked_in(solved, _tested_after(cell, tests), sources)
    for answer in answers:
        answer.obstacle = refused.get(answer.place) or _obstacle(answer, sources)
        answer.name = names.fresh(answer.variable, variables)
    _share_points(notebook, tests, answers, notes)
    return answers


def _tested_after(cell: Cell, tests: list[Statement]) -> set[str]:
    return {name for test in tests if test.cell.number >= cell.number for name in describe(test.tree).reads}


def _asked_in(solved: list[Statement], tested: set[str], sources: Sources) -> list[Answer]:
    """What the tests or the prose name; else what the cell shows; else what it ends with."""
    program, cell = sources.program, solved[0].cell
    last = {name: each for each in solved for name in sorted(each.step.changes, key=each.code.find)}
    held = {name: program.value(name, statement) for name, statement in last.items()}
    set_here = [name for name in last if last[name].error or held[name].kind != "tool"]
    set_here = [name for name in set_here if not isinstance(last[name].tree, ast.Import | ast.ImportFrom)]
    named = [name for name in set_here if name in tested or name in prose.names_in(cell.prompt)]
    # A table that the prose names is most often the input.
    named = [name for name in named if name in tested or not held[name].only_grew] or named
    shown = {ast.unparse(value) for each in solved for _, value in shown_by(each.tree)}
    ends = [
        name
        for name in set_here
        if not PLOTTING.search(last[name].code) and not _is_loop_variable(name, last[name])
        if not any(each.cell is cell and _computes(each) for each in program.readers(name, last[name]))
    ]
    if any(PLOTTING.search(each.code) for each in solved):  # what only feeds a plot is part of it
        ends = [name for name in ends if not _only_plotted(name, last[name], sources)]
    if cell.role == "unmarked" and not cell.is_requested and any(each.cell is cell for each in sources.data):
        ends = []  # the cell prepares the data
    chosen = named or [name for name in set_here if name in shown and held[name].kind != "long text"] or ends
    needed = [
        name for name in set_here if any(each.part == "given" for each in program.readers(name, last[name]))
    ]
    answers = [Answer(name, last[name], held[name]) for name in dict.fromkeys([*chosen, *needed])]
    return sorted(answers, key=lambda answer: program.place[answer.last])


def _computes(statement: Statement) -> bool:
    return bool(statement.step.changes) and not PLOTTING.search(statement.code)


def _only_plotted(name: str, last: Statement, sources: Sources) -> bool:
    readers = list(sources.program.readers(name, last))
    return bool(readers) and all(PLOTTING.search(each.code) for each in readers)


def _is_loop_variable(name: str, statement: Statement) -> bool:
    loops = (node for node in ast.walk(statement.tree) if isinstance(node, ast.For))
    return name == "_" or any(name in re.findall(r"\w+", ast.unparse(loop.target)) for loop in loops)


def _obstacle(answer: Answer, sources: Sources) -> str:
    for statement in sources.program.behind(answer.last, [answer.variable], instead=sources.instead):
        if statement in sources.obstacles:
            return sources.obstacles[statement]
        may_draw = answer.value.kind == "function" and re.search(r"\b(random|rng)\.", statement.code)
        if statement not in sources.data and (
            draws_at_random(statement) or (may_draw and statement.step.needs_later)
        ):
            return Message("importing.random", code=statement.quoted)
    if answer.value.kind in ("object", "long text"):
        return Message("importing.no-kind")
    if answer.value.kind == "function" and not answer.value.calls:
        return Message("importing.never-called")
    return ""


def _share_points(
    notebook: Notebook, tests: list[Statement], answers: list[Answer], notes: list[Note]
) -> None:
    """A test's points go to the answers that it reads or, failing that, to those of the last solved cell."""
    by_cell: defaultdict[Cell, list[Statement]] = defaultdict(list)
    for test in tests:
        by_cell[test.cell].append(test)
    for cell in (cell for cell in notebook.cells if cell.role == "test" or cell in by_cell):
        above = [answer for answer in answers if answer.last.cell.number <= cell.number]
        latest = {answer.variable: answer for answer in above}
        reads = {name for test in by_cell[cell] for name in describe(test.tree).reads}
        nearest = [answer for answer in above if answer.last.cell is above[-1].last.cell]
        read = [answer for name, answer in latest.items() if name in reads]
        judged = [answer for answer in read if answer in nearest] or read or nearest
        for answer in judged:
            answer.points += (cell.points or 0) / len(judged)
        notes += [Note(cell.number, text) for text in _said_of_tests(by_cell[cell], judged, cell)]
    has_points = any(cell.points for cell in notebook.cells)
    for answer in answers:
        if has_points and not answer.points:
            notes.append(
                Note(answer.last.cell.number, Message("importing.no-test-points", question=answer.name))
            )
        answer.points = answer.points or 1


def _said_of_tests(tests: list[Statement], judged: list[Answer], cell: Cell) -> list[str]:
    if not judged:
        return [Message("importing.tests-left-out", points=cell.points or 0)]
    names = ", ".join(answer.name for answer in judged)
    said: list[str] = [Message("importing.tests-replaced", questions=names)]
    if any(re.search(r"\b(except|del|\w*raises|\w+Error)\b", test.code, re.IGNORECASE) for test in tests):
        said = [Message("importing.tests-expect-error", questions=names)]
    return said + [
        Message("importing.test-fails", code=test.quoted, error=test.error) for test in tests if test.error
    ]
