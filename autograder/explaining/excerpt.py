"""One answer's code, and the little of the notebook that must run before it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile

import numpy as np

from autograder.authoring.passage import solution_code
from autograder.authoring.tables.record import is_pandas
from autograder.dialects.edit import Scope, Sort
from autograder.dialects.interface import Dialect
from autograder.dialects.step import Step
from autograder.explaining.sheets import Sheet
from autograder.grading.templated.pieces import Piece
from autograder.grading.templated.slicing import needed_for


@dataclass(frozen=True)
class Released:
    """A given or data cell, whose text depends on the variant."""

    id: str


@dataclass(frozen=True)
class RightAnswer:
    name: str


@dataclass(frozen=True)
class Excerpt:
    dialect: Dialect
    name: str
    code: str
    before: Sequence[Released | RightAnswer | Step]
    # The variables that it takes from the student's earlier cells, each with the question that they were set for.
    leftovers: Mapping[str, str] = field(default_factory=dict)

    @property
    def on_fresh_data(self) -> "Excerpt":
        return replace(
            self, before=[*self.before, *(part for part in self.before if isinstance(part, Released))]
        )

    def setting(self, sheet: Sheet) -> list[str]:
        """The statements to run first, on that sheet's data."""
        cells = {cell.id: cell.source for cell in sheet.variant.cells}
        setting = self.dialect.editing.imports(self.code)
        for part in self.before:
            match part:
                case Released(id):
                    setting.append(cells.get(id, ""))
                case RightAnswer(name):
                    setting.append(sheet.right(name))
                case Step(source):
                    setting.append(source)
        if self.dialect.tracing.starting_values([self.code], [self.name]):
            setting.append(self.dialect.writing.stub(self.name, None))
        return setting

    @cached_property
    def reads(self) -> set[str]:
        """With those that the student's working variables were computed from."""
        sources = [self.code, *(part.source for part in self.before if isinstance(part, Step))]
        return set().union(*map(self.dialect.editing.names_in, sources))

    def scope(self, sheet: Sheet, guide: str) -> Scope:
        syntax, names_in = self.dialect.syntax, self.dialect.editing.names_in
        names: dict[str, Sort] = {}
        cells = {cell.id: cell for cell in sheet.variant.cells}
        data = {name: value for key in sheet.keys.values() for name, value in key.data.items()}
        for part in self.before:
            match part:
                case Released(id) if cells[id].data:
                    names |= {name: _sort_of(data.get(name)) for name in cells[id].data}
                case Released(id):
                    for statement in syntax.statements(cells[id].source) or ():
                        sort: Sort = "function" if syntax.function_defined(statement) else "unknown"
                        names |= dict.fromkeys(sorted(statement.binds - syntax.PRELOADED), sort)
                case RightAnswer(name):
                    names[name] = _sort_of(sheet.asking(name)[0].value(name))
                case Step(changes=changes):
                    names |= {
                        name: names.get(name, "unknown") for name in sorted(changes) if name in names_in(name)
                    }
        for key in sheet.keys.values():
            names |= {name: _sort_of(key.value(name)) for name in key.exercise.questions if name in names}
        has_tables = any(map(is_pandas, data.values()))
        given = frozenset(names.keys() & data.keys())
        columns = (str(column) for name in sorted(given) for column in getattr(data[name], "columns", ()))
        return Scope(self.name, names, given, guide, has_tables, tuple(dict.fromkeys(columns)))


def solution_excerpt(sheet: Sheet, name: str) -> Excerpt:
    """The worked solution, with the working variables that it takes from earlier solutions."""
    parts: list[Released | RightAnswer | Step] = []
    earlier = _earlier_questions(sheet, name)
    for cell in sheet.variant.cells:
        if cell.role in ("given", "data"):
            parts.append(Released(cell.id))
        elif cell.role == "answer" and cell.question in (*earlier, name):
            key, question = sheet.asking(cell.question)
            parts += sheet.dialect.tracing.steps_of(solution_code(question, key))
            if cell.question == name:
                break
            if sheet.is_reused(cell.question):
                parts.append(RightAnswer(cell.question))
    needed = _needed(parts, {name}, _of_its_exercise(sheet, name))
    code = "\n".join(part.source for part in needed if isinstance(part, Step))
    return Excerpt(sheet.dialect, name, code, [part for part in needed if not isinstance(part, Step)])


def answer_excerpt(
    sheet: Sheet,
    pieces: list[Piece],
    name: str,
    work: str,
    put_right: Collection[str],
    offered: Collection[str] = (),
) -> Excerpt:
    """`work` is the student's answer. Earlier answers in `put_right` are not theirs, but the right ones.

    Those in `offered` are set even if the answer does not read them, for an edit may.
    """
    syntax, steps_of, cells = sheet.dialect.syntax, sheet.dialect.tracing.steps_of, sheet.variant.cells
    own = [
        at
        for at, piece in enumerate(pieces)
        if piece.own and piece.source.strip() and piece.source.strip("\n") in work
        if piece.question == name or name in syntax.bound_names(piece.source)
    ]
    code = sheet.dialect.editing.essentials(work, name)
    parts: list[Released | RightAnswer | Step] = []
    set_for: dict[str, str] = {}
    for at, piece in enumerate(pieces[: max(own, default=0)]):
        if piece.kind != "code" or at in own:
            continue
        if piece.own:
            parts += steps_of(piece.source)
            computing = (step for step in steps_of(piece.source) if step.needs)  # and not importing
            set_for |= {changed: piece.question for step in computing for changed in step.changes}
            answered = {piece.question, *syntax.bound_names(piece.source)}
            parts += [RightAnswer(earlier) for earlier in put_right if earlier in answered]
        elif piece.index is not None and cells[piece.index].role in ("given", "data"):
            parts.append(Released(cells[piece.index].id))
    taken = _taken_from_above(code, sheet.dialect) - {name}
    needed = _needed(parts, taken, ())
    theirs = {changed for part in needed if isinstance(part, Step) for changed in part.changes}
    extra = [
        RightAnswer(other) for other in offered if other not in theirs and RightAnswer(other) not in needed
    ]
    return Excerpt(
        sheet.dialect,
        name,
        code,
        [*needed, *extra],
        {used: set_for[used] for used in sorted(taken & theirs & set_for.keys())},
    )


def _taken_from_above(code: str, dialect: Dialect) -> set[str]:
    if dialect.syntax.statements(code) is None:
        return dialect.editing.names_in(code) - dialect.syntax.bound_names(code)
    taken: set[str] = set()
    own: set[str] = set()
    for step in dialect.tracing.steps_of(code):
        taken |= (step.needs | step.needs_later) - own
        own |= step.changes
    return taken


def offered_by(solution: Excerpt) -> list[str]:
    return [part.name for part in solution.before if isinstance(part, RightAnswer)]


def _needed(
    parts: list[Released | RightAnswer | Step], names: set[str], also: Collection[str]
) -> list[Released | RightAnswer | Step]:
    """Released cells are all kept, since the right data may be some that the code does not read."""
    steps = [_as_step(part) for part in parts]
    chosen = set(needed_for(names, steps))
    return [
        part
        for at, part in enumerate(parts)
        if at in chosen or isinstance(part, Released) or (isinstance(part, RightAnswer) and part.name in also)
    ]


def _as_step(part: Released | RightAnswer | Step) -> Step:
    if isinstance(part, RightAnswer):
        return Step("", changes=frozenset([part.name]), replaces=frozenset([part.name]))
    return part if isinstance(part, Step) else Step("")


def _earlier_questions(sheet: Sheet, name: str) -> list[str]:
    known = {asked for key in sheet.keys.values() for asked in key.exercise.questions}
    answers = (
        cell.question for cell in sheet.variant.cells if cell.role == "answer" and cell.question in known
    )
    return list(takewhile(name.__ne__, answers))


def _of_its_exercise(sheet: Sheet, name: str) -> list[str]:
    """But for models and learners, which are slow to put right."""
    key = sheet.asking(name)[0]
    asked = (question for question in key.exercise.questions.values() if question.kind != "written")
    return [
        question.name
        for question in takewhile(lambda question: question.name != name, asked)
        if key.expected(question).can_be_repaired
    ]


def _sort_of(value: object) -> Sort:
    if callable(value):
        return "function"
    return "number" if isinstance(value, int | float | np.number) else "array"
