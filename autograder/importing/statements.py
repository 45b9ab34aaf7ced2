"""Cut a notebook's code into top-level statements of plain Python, each with the comments above it."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import dropwhile
from textwrap import dedent
from typing import Literal

from autograder.dialects.step import Step
from autograder.importing import prose
from autograder.importing.names import Names, as_name
from autograder.importing.notebook import Cell, Note, Notebook
from autograder.language.message import Message
from autograder.model.note import reason_of
from autograder.sandbox.statement import describe

Part = Literal["given", "solution", "test"]
MARK = re.compile(r"(?m)^[ \t]*#+ *(?:BEGIN|END) (?:SOLUTION|HIDDEN TESTS).*\n?|[ \t]*# ?SOLUTION[ \t]*$")
MAGIC = re.compile(r"(?m)^([ \t]*)((?:\w+ *= *)?(?:%[a-zA-Z]|![^=]).*|\?.*|[\w.]+\?\??[ \t]*)$")
TIMING = re.compile(r"(?m)^%%(?:time|capture)\b.*|(?<![^\n \t])%time[ \t]+")
AUTOTEST = re.compile(r"(?m)^([ \t]*)#+ *(?:HASHED )?AUTOTEST +")
PLOTTING = re.compile(r"\b(?:plt|sns|px|ax|axes|fig)\b[.\[]|\.(?:plot|hist|boxplot)\b")
GLANCE = re.compile(
    r"\.(?:head|tail|info|show|summary|fit|seed|to_csv|append|sort)\(|inplace=|\.(?:dtypes|columns)$"
)
PRINTERS = ("print", "display")


@dataclass(frozen=True)
class Value:
    """What a variable held just after a statement. probe.py lists the kinds."""

    kind: str
    shape: list[int] = field(default_factory=list)
    is_float: bool = False
    is_labels: bool = False  # an array of text, of truth values, or of a few whole numbers
    number: float | None = None
    only_grew: bool = False  # a table that gained columns
    parameters: list[str] = field(default_factory=list)  # of a function
    calls: list[list[str]] = field(
        default_factory=list
    )  # its arguments, as code, each time that it was called


@dataclass(eq=False)
class Statement:
    cell: Cell
    part: Part
    code: str
    comments: str = ""  # the lines above it
    remark: str = ""  # the rest of its last line
    label: str = ""  # the words that were printed before its value
    scaffold: str = ""  # what students were shown of it, around its solution regions
    # From its run:
    step: Step = field(default_factory=lambda: Step(""))
    values: dict[str, Value] = field(default_factory=dict)  # of the names that it changed
    error: str = ""
    files: list[str] = field(default_factory=list)  # that it read, beside the notebook
    is_random: bool = False

    @property
    def tree(self) -> ast.stmt:
        return parse(self.code)[0]

    @property
    def text(self) -> str:
        return f"{self.comments}{self.code}{self.remark}"

    @property
    def quoted(self) -> str:
        first, _, more = self.code.partition("\n")
        return f"`{first[:60]}{'…' if more or first[60:] else ''}`"


def parse(code: str) -> list[ast.stmt]:
    with warnings.catch_warnings(action="ignore"):  # such as that about "\mu"
        return ast.parse(code).body


def read_statements(notebook: Notebook) -> list[Statement]:
    cells = {cell: list(_statements_of(cell, notebook.notes)) for cell in notebook.cells if cell.is_code}
    names = Names(word for cell in cells for word in re.findall(r"(?<![\w.])\w+", _code_alone(cells[cell])))
    tests = (each for statements in cells.values() for each in statements if each.part == "test")
    tested = {name for test in tests for name in describe(test.tree).reads}
    found: list[Statement] = []
    for cell, statements in cells.items():
        _extend_solution(statements, tested | prose.names_in(cell.prompt), notebook.notes)
        found += _with_named_results(statements, found, names)
    return found


def _extend_solution(statements: list[Statement], asked: set[str], notes: list[Note]) -> None:
    """Up to the last line that sets what is asked for, where that comes below the solution region."""
    below = list(dropwhile(lambda statement: statement.part != "solution", statements))
    while below and asked.isdisjoint(describe(below[-1].tree).binds):
        below.pop()
    for statement in below:
        if statement.part == "given":
            statement.part = "solution"
            notes.append(Note(statement.cell.number, Message("importing.sets-answer", code=statement.quoted)))


def _code_alone(statements: list[Statement]) -> str:
    return " ".join(
        " ".join(found.reads | found.binds) for found in (describe(each.tree) for each in statements)
    )


def _statements_of(cell: Cell, notes: list[Note]) -> Iterator[Statement]:
    try:
        source = _as_python(cell, notes)
        trees = parse(source)
    except (SyntaxError, ValueError, RecursionError) as error:
        notes.append(Note(cell.number, Message("importing.not-python", error=reason_of(error))))
        return
    lines = source.split("\n")
    solved, hidden = _region(lines, "SOLUTION"), _region(lines, "HIDDEN TESTS")
    solved |= {number for number, line in enumerate(lines, 1) if re.search(r"# ?SOLUTION\s*$", line)}
    done = 0
    for tree, following in zip(trees, [*trees[1:], None], strict=False):
        first, last = describe(tree).lines.start + 1, tree.end_lineno or tree.lineno
        code = ast.get_source_segment(source, tree) or ""
        code = "\n".join([*lines[first - 1 : tree.lineno - 1], code])  # its decorators
        remark = lines[last - 1].encode()[tree.end_col_offset :].decode()
        if following and following.lineno == last:
            remark = ""
        part: Part = "given" if cell.role == "given" else "solution"
        if cell.role == "test" or first in hidden or isinstance(tree, ast.Assert):
            part = "test"
        elif solved and (last < min(solved) or first > max(solved)):
            part = "given"
        # No comment of a solution may reach students by way of the given code beside it.
        private = solved | hidden if part == "given" else set()
        comments = "".join(f"{lines[at - 1]}\n" for at in range(done + 1, first) if at not in private)
        if following is None:
            below = (lines[at - 1] for at in range(last + 1, len(lines) + 1) if at not in private)
            remark = "\n".join([remark, *below]).rstrip()
        code, comments, remark = (MARK.sub("", text) for text in (code, comments, remark))
        statement = Statement(cell, part, code, comments, remark.rstrip())
        if (
            part == "solution"
            and solved
            and first not in solved
            and not solved.isdisjoint(range(first, last + 1))
        ):
            statement.scaffold = _scaffold({at: lines[at - 1] for at in range(first, last + 1)}, solved)
        if code != "pass":
            yield statement
        done = last
    if not trees and source.strip():
        notes.append(Note(cell.number, Message("importing.only-comments")))


def _scaffold(lines: dict[int, str], solved: set[int]) -> str:
    kept = []
    for number, line in lines.items():
        if number not in solved:
            kept.append(re.sub(r"^(\s*return) .{5,}", r"\1 ...", line))  # `verify` would take it for a leak
        elif number - 1 not in solved:
            kept.append(re.sub(r"\S.*", "...", line))
    return "\n".join(kept)


def _as_python(cell: Cell, notes: list[Note]) -> str:
    source = AUTOTEST.sub(r"\1", cell.source)
    try:
        parse(source)
    except SyntaxError:
        pass
    else:
        return source
    if TIMING.search(source):
        notes.append(Note(cell.number, Message("importing.without-magic")))
    source = TIMING.sub("", source)
    if magic := re.match(r"\s*(%%\w+)", source):
        raise ValueError(Message("importing.cell-magic", magic=magic[1]))
    for _, line in MAGIC.findall(source):
        notes.append(Note(cell.number, Message("importing.line-magic", line=line.strip())))
    source = MAGIC.sub(r"\1pass", source)
    return source if source[:1] not in " \t" else dedent(source)


def _region(lines: list[str], label: str) -> set[int]:
    numbers, is_inside = set(), False
    for number, line in enumerate(lines, 1):
        is_inside = is_inside or f"BEGIN {label}" in line
        if is_inside:
            numbers.add(number)
        is_inside = is_inside and f"END {label}" not in line
    return numbers


def _with_named_results(
    statements: list[Statement], above: list[Statement], names: Names
) -> Iterator[Statement]:
    """A result that is only shown, as in `print("Mean:", x.mean())`, gets a variable for the student to set."""
    bound = {name for statement in statements for name in describe(statement.tree).binds}
    for statement in statements:
        cell, tree = statement.cell, statement.tree
        functions = {
            each.tree.name  # type: ignore[attr-defined]
            for each in [*above, *statements]
            if each.cell.prompt == cell.prompt and each.part == "solution" and each.code.startswith("def ")
        }
        is_named = bound & prose.names_in(cell.prompt) or (cell.role == "solution" and bound)
        if (
            statement.part != "solution"
            or cell.role == "manual"
            or is_named
            or not isinstance(tree, ast.Expr)
        ):
            yield statement
            continue
        renamed: dict[ast.expr, str] = {}
        for label, shown in shown_by(tree):
            reads = {node.id for node in ast.walk(shown) if isinstance(node, ast.Name)}
            code = ast.unparse(shown)
            is_result = reads and not isinstance(shown, ast.Name) and reads.isdisjoint(functions)
            if is_result and not (PLOTTING.search(code) or GLANCE.search(code)):
                renamed[shown] = name = names.fresh(as_name(label) or f"answer_{cell.number}")
                yield Statement(cell, "solution", f"{name} = {code}", statement.comments, label=label)
                statement.comments = ""
        if renamed:
            statement.code = ast.unparse(_Renamer(renamed).visit(tree))
        yield statement


def shown_by(tree: ast.stmt) -> Iterator[tuple[str, ast.expr]]:
    """Each value that a statement prints or displays, before any rounding, with the words before it."""
    match tree:
        case ast.Expr(ast.Call(ast.Name(printer), parts)) if printer in PRINTERS:
            pending = list(parts)
        case ast.Expr(value):
            pending = [value]
        case _:
            return
    label = ""
    while pending:
        match part := pending.pop(0):
            case ast.Constant(text):
                label = " ".join(re.sub(r"[%{].*|[\s:=]+$", "", str(text), flags=re.DOTALL).split()).strip(
                    ",;:= "
                )
            case ast.JoinedStr(inner) | ast.Tuple(inner):
                pending[:0] = inner
            case ast.FormattedValue(value) | ast.Call(ast.Name("round" | "str"), [value, *_]):
                pending.insert(0, value)
            case ast.BinOp(ast.Constant(str()) as text, ast.Mod() | ast.Add(), value):
                pending[:0] = [text, value]
            case ast.Call(ast.Attribute(ast.Constant(str()) as text, "format"), values):
                pending[:0] = [text, *values]
            case ast.Call(ast.Attribute(ast.Name("np"), "round"), [value, *_]) | ast.Call(
                ast.Attribute(value, "round")
            ):
                pending.insert(0, value)
            case _:
                yield label, part
                label = ""


class _Renamer(ast.NodeTransformer):
    def __init__(self, names: dict[ast.expr, str]):
        self.names = names

    def visit(self, node: ast.AST) -> ast.AST:
        name = self.names.get(node) if isinstance(node, ast.expr) else None
        return ast.Name(name, ast.Load()) if name else self.generic_visit(node)
