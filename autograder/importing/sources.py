"""Find where a notebook's data come from: typed values, files, a library's data sets and random numbers.

Those statements move to the draw, and students get their results.
"""

import ast
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from autograder.authoring.given import MOST_VALUES
from autograder.authoring.tables.code import MOST_READABLE
from autograder.dialects.step import Step
from autograder.importing import prose
from autograder.importing.names import Names
from autograder.importing.notebook import Note
from autograder.importing.program import Program
from autograder.importing.statements import Statement, Value
from autograder.language.message import Message

DATA = ("number", "list", "array", "table")
DATA_SET = re.compile(r"\b(?:load|make|fetch)_\w+\(|\bdatasets\.")
SEEDING = re.compile(r"[\w.]*\bseed\(")
CONSTRUCTORS = {"array", "asarray", "Series", "DataFrame", "nan"}


@dataclass(frozen=True)
class Datum:
    """One value that the draw returns."""

    name: str
    variable: str  # the notebook's name for it
    value: Value
    rows: int | None = None  # to sample, of a table that is too large

    @property
    def is_packed_array(self) -> bool:
        """It travels as a table, so that the notebook does not print it."""
        shape = self.value.shape
        return self.value.kind in ("list", "array") and math.prod(shape) > MOST_READABLE and len(shape) <= 2

    @property
    def unpacking(self) -> str:
        """The line that gives the notebook's variable from it, if any is needed."""
        code = self.name
        if self.is_packed_array:
            code += ".to_numpy(copy=True)" if len(self.value.shape) == 2 else "[0].to_numpy(copy=True)"
        if self.value.kind == "list":
            code += ".tolist()"
        elif code == self.name != self.variable and self.value.kind != "number":
            code += ".copy()"
        return "" if code == self.variable else f"{self.variable} = {code}"


@dataclass
class Sources:
    program: Program
    notes: list[Note]
    data: dict[Statement, list[Datum]] = field(
        default_factory=dict
    )  # by each statement that moves to the draw
    obstacles: dict[Statement, str] = field(default_factory=dict)  # why no check can be built on a statement

    @property
    def instead(self) -> dict[Statement, Step]:
        """What stands for each moved statement in checks and solutions: it needs nothing."""
        return {
            statement: Step("", changes=statement.step.changes, replaces=statement.step.changes)
            for statement in self.data
        }


def find_sources(program: Program, notes: list[Note]) -> Sources:
    """In a cell with no marks, this also settles which statements are given."""
    sources = Sources(program, notes)
    for statement in program.statements:
        _settle(statement, sources)
    _keep_unused_literals(sources)
    names = Names()
    for statement in sources.data:
        sources.data[statement] = list(_data_of(statement, sources, names))
    for statement in program.statements:
        if obstacle := _obstacle(statement, sources):
            sources.obstacles[statement] = obstacle
    return sources


def _settle(statement: Statement, sources: Sources) -> None:
    program, cell = sources.program, statement.cell
    above = [each for each in program.statements[: program.place[statement]] if each.cell is cell]
    is_opening = cell.role == "unmarked" and all(each.part == "given" for each in above)
    if is_opening and _is_set_up(statement, program):
        statement.part = "given"
    if statement.error:
        return
    if not _is_source(statement, sources):
        if cell.role == "unmarked" and statement.part == "solution" and _is_typed_input(statement, program):
            said = Message("importing.hidden-input", code=statement.quoted)
            sources.notes.append(Note(cell.number, said))
        return
    needed = [each for each in program.behind(statement, keeping=[statement]) if each.part == "solution"]
    if statement.files or all(each.cell is cell for each in needed):
        sources.data[statement] = []
        for each in needed:
            if each.cell is cell:
                each.part = "given"


def _is_set_up(statement: Statement, program: Program) -> bool:
    if isinstance(statement.tree, ast.Import | ast.ImportFrom) or SEEDING.match(statement.code):
        return True
    if re.fullmatch(r"\w+ = [\w.]*(default_rng|RandomState)\(\w*\)|\w+\.(head|info)\(\d*\)", statement.code):
        return True
    return _is_typed_input(statement, program)


def _is_source(statement: Statement, sources: Sources) -> bool:
    program, is_given = sources.program, statement.part == "given"
    origins = program.origins[statement]
    opened = [name for name, origin in origins.items() if origin in sources.data and _is_handle(name, origin)]
    if statement.files or (opened and (is_given or origins[opened[0]].cell is statement.cell)):
        return True
    if not (is_given or statement.cell.role == "unmarked"):
        return False
    results = {name: value for name, value in statement.values.items() if value.kind != "tool"}
    if not results or any(value.kind not in DATA for value in results.values()):
        return False
    has_sample = any(value.kind != "number" for value in results.values())
    if statement.is_random:
        # In an answer, a loop or a single number is a simulation that the student is asked for.
        is_simulation = prose.is_request(statement.cell.prompt) and re.search(
            r"\b(for|while)\b", statement.code
        )
        is_plain_draw = has_sample and not is_simulation
        return is_given or (is_plain_draw and any(any(program.readers(name, statement)) for name in results))
    loaded = [
        origin
        for name, origin in origins.items()
        if program.value(name, origin).kind not in ("tool", "function")
    ]
    if has_sample and all(
        DATA_SET.search(each.code) and each not in sources.data for each in loaded or [statement]
    ):
        return is_given or not statement.cell.is_requested or not loaded
    return _is_typed_input(statement, program) and (is_given or has_sample)


def _is_handle(name: str, origin: Statement) -> bool:
    """Such as an open file, which the draw cannot return."""
    return name in origin.values and origin.values[name].kind not in DATA and not origin.is_random


def _is_typed_input(statement: Statement, program: Program) -> bool:
    """Typed values that later code computes from: neither a typed answer, nor the start of a sum."""
    match statement.tree:
        case ast.Assign([ast.Name() | ast.Tuple()], value) if _is_typed(value) and statement.values:
            pass
        case _:
            return False
    constants = {repr(node.value) for node in ast.walk(value) if isinstance(node, ast.Constant)}
    for name in statement.values:
        readers = list(program.readers(name, statement))
        altering = (each for each in readers if name in each.step.changes - each.step.replaces)
        is_built_up = len(constants) <= 1 and any(each.cell is statement.cell for each in altering)
        is_used = any(each.step.changes or each.cell is not statement.cell for each in readers)
        if not constants or is_built_up or not (is_used or statement.part == "given"):
            return False
    return True


def _is_typed(value: ast.expr) -> bool:
    nodes = list(ast.walk(value))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    return names <= {"np", "numpy", "pd", "pandas"} and all(node.attr in CONSTRUCTORS for node in attributes)


def _keep_unused_literals(sources: Sources) -> None:
    """A typed value on which no answer depends stays where it is."""
    program = sources.program
    solutions = [each for each in program.statements if each.part == "solution"]
    used = set(program.behind(solutions[-1], keeping=solutions)) if solutions else set()
    read_later = {name for each in solutions for name in each.step.needs_later}
    for statement in list(sources.data):
        is_used = statement in used or read_later & statement.step.changes
        if not (is_used or statement.files or statement.is_random) and _is_typed_input(statement, program):
            del sources.data[statement]


def _data_of(statement: Statement, sources: Sources, names: Names) -> Iterator[Datum]:
    program = sources.program
    variables = {name for each in program.statements for name in each.step.changes}
    given = []
    for variable, value in statement.values.items():
        changers = [each for each in program.after(statement) if variable in each.step.changes]
        is_read = any(each not in sources.data for each in program.readers(variable, statement))
        is_passing = not isinstance(statement.tree, ast.Assign) or (
            changers and changers[0].cell is statement.cell
        )
        if value.kind not in DATA or (is_passing and not is_read):
            continue
        datum = Datum(variable, variable, value)
        # The notebook tells a student whose data change, so one that the code changes starts as a copy.
        is_changed = not all(variable in each.values and each.values[variable].only_grew for each in changers)
        is_copied = value.kind != "number" and (is_changed or datum.is_packed_array)
        name = names.fresh(f"{variable}_given" if is_copied else variable, variables)
        rows = None
        if value.kind == "table" and value.shape[0] * (width := math.prod(value.shape[1:]) + 1) > MOST_VALUES:
            rows = max(1, MOST_VALUES // 2 // width)
            text = Message("importing.sampled", variable=variable, rows=f"{rows:,}")
            sources.notes.append(Note(statement.cell.number, text))
        given.append(variable)
        yield Datum(name, variable, value, rows)
    if given and (statement.files or statement.is_random):
        text = Message("importing.moved-to-draw", code=statement.quoted, names=", ".join(given))
        if statement.cell.is_requested and prose.is_request(statement.cell.prompt):
            text = Message("importing.reword", note=text)
        sources.notes.append(Note(statement.cell.number, text))


def _obstacle(statement: Statement, sources: Sources) -> str:
    if statement.error:
        return Message(
            "importing.fails", code=statement.quoted, error=statement.error, advice=_advice(statement.error)
        )
    if statement in sources.data:
        return ""
    for name, origin in sources.program.origins[statement].items():
        if origin in sources.data and _is_handle(name, origin):
            return Message("importing.handle", name=name)
    return ""


def _advice(error: str) -> str:
    if error.startswith("ModuleNotFoundError"):
        return Message("importing.install")
    if re.match(r"URLError|FileNotFoundError|PermissionError", error):
        return Message("importing.put-beside")
    return ""


def draws_at_random(statement: Statement) -> bool:
    return statement.is_random and not SEEDING.match(statement.code)
