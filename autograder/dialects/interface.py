"""All that release and grading ask of a programming language. Each part is met by one module of its folder."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol

from autograder.authoring.form import Form
from autograder.authoring.kind import Expected
from autograder.dialects.edit import Edit, Scope
from autograder.dialects.step import Body, Step
from autograder.model.plain_data import Plain
from autograder.sandbox.protocol import Failure
from autograder.sandbox.statement import Statement

FORM_CHECK = "check_form"  # the function that a graded notebook calls under each answer


class Writing(Protocol):
    """The code that goes into a notebook."""

    SETUP: str  # the first cell

    def literal(self, value: Any) -> str:
        """Code that gives data, or the arguments of a call, back."""

    def assignment(self, name: str, value: Any) -> str:
        """The lines of a data cell that set one name."""

    def stub(self, name: str, arguments: Sequence[str] | None) -> str:
        """What the student replaces: a variable or, given `arguments`, a function."""

    def answer(self, name: str, expected: Expected) -> str:
        """The right value, for the worked solution to show. Empty if it has no short spelling."""

    def fingerprint(self, value: Any) -> Any:
        """By which the notebook's checks know that data are unchanged."""

    def form_check(self, title: str, sheet: dict[str, Any], words: dict[str, str]) -> str:
        """The cell that defines FORM_CHECK. release/form_check.py says what `sheet` holds."""

    def practice_check(self, title: str, questions: dict[str, Any], words: dict[str, str]) -> str:
        """The cell that defines `check` and `hint`. practice/notebook.py says what `questions` holds."""


class Syntax(Protocol):
    """What a student's code says, read without running it. No text makes any of these raise."""

    PRELOADED: frozenset[str]  # the names that the first cell sets, which a student may import again
    MODULES: frozenset[str]  # names that never hold the student's work
    BUILTINS: frozenset[str]  # likewise, until the student sets them

    def statements(self, source: str) -> tuple[Statement, ...] | None:
        """The top-level statements, or None if the cell does not parse."""

    def bound_names(self, source: str) -> frozenset[str]:
        """The variables and functions that a cell defines or, if it does not parse, tries to."""

    def literals(self, source: str, names: Collection[str], /) -> dict[str, Any]:
        """Those of `names` that the cell sets to a literal, with their values."""

    def stubs(self, source: str, questions: Collection[str]) -> list[Statement]:
        """Those that are left as they were released."""

    def assignments(self, source: str, name: str) -> list[Statement]:
        """The statements that assign or define this name outside any loop, in order."""

    def how_set(self, source: str, name: str) -> Literal["assigned", "looped", None]:
        """Whether the cell leaves this name as a loop's variable, or sets it in another way, or tries to."""

    def outer_reads(self, statement: Statement) -> frozenset[str]:
        """What it takes from earlier cells: not a function's own variables, nor what a loop sets itself."""

    def function_defined(self, statement: Statement) -> str | None:
        """Its name, if the statement defines one."""

    def cause_of(self, fault: str, sources: Sequence[str], name: str, form: Form) -> str:
        """The fault of form or, where the cells that hold the answer show it, its cause."""

    def has_commas(self, sources: Sequence[str], name: str) -> bool:
        """Whether a well-formed list of numbers was likely typed with decimal commas."""


class Tracing(Protocol):
    """How values come about, from one statement to the next. No text makes any of these raise."""

    def steps_of(self, source: str, /) -> tuple[Step, ...]:
        """Of a cell that does not parse, the statements that do."""

    def is_attempt(self, source: str, name: str) -> bool:
        """Whether the code does more about this answer than leave a placeholder for it."""

    def starting_values(self, sources: Sequence[str], questions: Collection[str]) -> set[str]:
        """The questions whose stub must run, since the student's code builds on its value."""

    def parts_named(self, step: Step, name: str) -> dict[str, int | None]:
        """The variables that this answer merely copies, each with its index in it from 0, or None for all of it."""

    def rounded_names(self, source: str, /) -> frozenset[str]:
        """Those that this cell sets with code that rounds or formats a number."""

    def body_of(self, sources: Sequence[str], name: str) -> Body | None:
        """None unless the name was last set by a function's definition."""

    def breach_of(self, forms: list[Form], cells: Sequence[str], name: str) -> tuple[str, str] | None:
        """What the answer's code does that its question forbids, or lacks: see authoring/demands.py."""

    def is_unparsed(self, failure: Failure) -> bool:
        """Whether the cell was refused before any of it ran."""

    def is_unknown_name(self, failure: Failure) -> bool:
        """Which is usually the echo of an earlier failure."""

    def slip_warned_of(self, printed: str) -> str | None:
        """The name of a sentence of language/marking.toml, if a cell's warnings call for one."""


class Running(Protocol):
    """The code of ours that runs in the sandbox, among the student's cells."""

    PRELUDE: str  # runs first, and silences the form check
    GUARD: str  # the name in which `data_guard` keeps the data

    def argument(self, value: Any) -> Any:
        """One argument of a call to the student's function, as a Read step holds it."""

    def probe(self, inputs: Plain) -> Plain:
        """Likewise, a form's probe."""

    def setting(self, name: str, value: Any, labels: Sequence[str] | None = None) -> str:
        """One statement that sets the name to None, a number or an array, and reads none of the notebook's."""

    def defining_apart(self, name: str, code: str) -> str:
        """Likewise, to the value that it has after this code."""

    def data_guard(self, names: list[str]) -> tuple[str, str]:
        """A cell that notes these data, and one that puts back those whose values have changed since."""

    def reader(self, read: Callable[[Any], Any]) -> str:
        """An answer kind's `read`, as the `reader` of a Read step."""


class Editing(Protocol):
    """What the search for a repair needs. No text makes any of these raise."""

    AS_IT_IS: str  # the `reader` of what the bench returns
    POWER: str  # its operator
    ERROR: re.Pattern[str]  # finds an error in a verdict's message, as its first group
    UNDEFINED: re.Pattern[str]  # likewise, the name that had no value

    def edits(self, source: str, scope: Scope) -> list[Edit]:
        """The small changes that might mend this code, always in the same order."""

    def essentials(self, source: str, name: str) -> str:
        """The answer with what only shows or tries it blanked out. Every other character keeps its place."""

    def imports(self, source: str) -> list[str]:
        """The statements that load its libraries."""

    def lightened(self, source: str, factor: int) -> str:
        """With each large count divided by `factor`, so that a simulation is quick."""

    def numbers_in(self, source: str) -> set[float]:
        """Those that are typed in it."""

    def renumbered(self, source: str, replacements: Mapping[float, float]) -> str:
        """With these numbers typed in the place of those."""

    def tokens(self, source: str) -> list[str]:
        """By which two pieces of code are found alike."""

    def outline(self, source: str) -> str:
        """The same for two answers that differ only in comments, layout, and lines that print or plot."""

    def names_in(self, source: str) -> set[str]:
        """Every word that may be a variable, even in code that does not parse."""

    def bench(self, name: str, read: Callable[[Any], Any]) -> str:
        """The cell that defines `name`, which runs versions of an answer. explaining/bench.py calls it."""

    def order(self, *details: Any) -> tuple[Any, ...]:
        """One call to the bench, as a Read step holds it."""

    def as_typed(self, argument: Any) -> str:
        """An argument of the student's function, on one line."""

    def spelt(self, value: str) -> str:
        """What an answer kind's `as_code` gave, as this language writes it."""

    def common_error(self, error: str, names: Collection[str] = ()) -> tuple[str, dict[str, str]] | None:
        """Its name in language/errors.toml, and what that sentence quotes. `names` are those that were set."""


@dataclass(frozen=True)
class Dialect:
    writing: Writing
    syntax: Syntax
    tracing: Tracing
    running: Running
    editing: Editing
