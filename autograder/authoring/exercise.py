"""An exercise: a data draw, questions whose hidden test is their own answer, and known mistakes."""

import inspect
import keyword
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from textwrap import dedent
from typing import Any, Literal, TypeVar

import numpy as np

from autograder.authoring.learner import SAMPLES, Learning
from autograder.authoring.solution import solution_text
from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.model.kernel import Kernel
from autograder.model.plain_data import Expression

Function = TypeVar("Function", bound=Callable[..., Any])
Solution = str | Callable[..., Any]  # the code that a student would write, as text or as a function
Place = tuple[Path, int]  # a file and a line, for messages to the author

RESERVED_NAMES = {"np", "plt", "rng", "ax", "labels", "yours", "table", "check", "check_form", "hint"}


class Redraw(Exception):
    """This draw makes a poor exercise: try another."""


def require(condition: object, reason: str = "a requirement of the draw fails") -> None:
    """In a draw: reject these data, and draw again, unless `condition` holds."""
    if not condition:
        raise Redraw(reason)


@dataclass(frozen=True)
class Lambda(Expression):
    """A function to pass to a student's function, given as source text that may use `np`."""

    r: str = ""  # the same function in R, where it is more than a formula and cannot be translated

    def __call__(self, *arguments: Any) -> Any:
        return eval(self.source, {"np": np})(*arguments)


@dataclass(frozen=True)
class RCode:
    """One section of an exercise's R file."""

    text: str
    place: Place
    required: list[str]
    forbidden: list[str]


@dataclass(frozen=True)
class Mistake:
    name: str
    compute: Callable[..., Any]
    credit: float
    place: Place


@dataclass(frozen=True)
class Figure:
    draw: Callable[..., Any]
    panels: tuple[int, int]
    place: Place


@dataclass
class Question:
    name: str
    kind: Literal["value", "function", "written"]
    points: float
    place: Place
    solution: str = ""
    compute: Callable[..., Any] = lambda: None
    inputs: Callable[..., Iterable[tuple[Any, ...]]] = lambda: ()
    mistakes: list[Mistake] = field(default_factory=list)
    learning: Learning | None = None  # of a function that is a learner, whose `compute` draws a population
    required: list[str] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)

    def require(self, *calls: str) -> None:
        """The answer's code must use each: a name such as "groupby" or "np.linalg.solve", or "loop"."""
        self.required += _dotted_names(calls)

    def forbid(self, *calls: str) -> None:
        """The answer's code may use none. A package, such as "sklearn", stands for all that it holds."""
        self.forbidden += _dotted_names(calls)

    def mistake(self, credit: float = 0) -> Callable[[Function], Function]:
        """Declare a known mistake, worth `credit` times the points. It returns None where it cannot occur."""
        if not 0 <= credit < 1:
            raise ValueError(f"credit is a share of the points, from 0 to below 1, not {credit!r}")
        place = caller()

        def register(compute: Function) -> Function:
            if any(known.name == compute.__name__ for known in self.mistakes):
                raise ValueError(f"{self.name} already has a mistake called {compute.__name__}")
            self.mistakes.append(Mistake(compute.__name__, compute, credit, place))
            return compute

        return register

    @property
    def grade_id(self) -> str:
        """Of the cell that carries the question's mark in nbgrader."""
        return self.name if self.kind == "written" else f"{self.name}-check"

    @property
    def arguments(self) -> list[str]:
        """The parameters of the function that the student writes."""
        if self.learning:
            return ["x", "y"]
        return [name for name in parameters(self.compute) if name not in keyword_only(self.compute)]


class Exercise:
    """One per file. The parameters of every decorated function pick data or earlier answers by name."""

    def __init__(self) -> None:
        self.place = caller()
        self.draw: Callable[[np.random.Generator], Mapping[str, Any]] = lambda rng: {}
        self.textbook: Mapping[str, Any] | None = None
        self.questions: dict[str, Question] = {}
        self.derived_values: dict[str, Callable[..., Any]] = {}
        self.figures: dict[str, Figure] = {}
        self.given_code: dict[str, tuple[str, Place]] = {}
        self.in_r: dict[str, RCode] | None = None  # None if it is Python only

    def data(self, textbook: Mapping[str, Any] | None = None) -> Callable[[Function], Function]:
        """Declare `draw(rng)`, which returns one student's data by name, rounded as they are printed."""

        def register(draw: Function) -> Function:
            self.draw, self.textbook = draw, textbook
            return draw

        return register

    def derived(self, compute: Function) -> Function:
        """Name a value computed from the data, for questions, figures and templates to share."""
        self.derived_values[self._fresh(compute.__name__)] = compute
        return compute

    def given(self, name: str, code: str) -> None:
        """Declare a read-only code cell, which a template places with `::: code name`."""
        self.given_code[name] = (dedent(code).strip(), caller())

    def figure(self, panels: tuple[int, int] = (1, 1)) -> Callable[[Function], Function]:
        """Declare `draw(ax, labels, ...)`, which a template places with `::: figure name`.

        With several `panels` (rows, columns), `ax` is a flat array of axes.
        """
        place = caller()

        def register(draw: Function) -> Function:
            self.figures[draw.__name__] = Figure(draw, panels, place)
            return draw

        return register

    def question(self, points: float, solution: Solution) -> Callable[[Callable[..., Any]], Question]:
        """Ask for the variable named as the function, which returns the right answer."""
        place = caller()
        return lambda compute: self._add(
            Question(compute.__name__, "value", points, place, compute=compute), solution
        )

    def function(
        self, points: float, inputs: Callable[..., Iterable[tuple[Any, ...]]], solution: Solution
    ) -> Callable[[Callable[..., Any]], Question]:
        """Ask for this function. Only its keyword-only parameters pick data.

        `inputs(rng, ...)` yields a tuple of arguments for each call. The notebook's form check tries the
        first, so keep it small; the others stay hidden.
        """
        place = caller()
        return lambda compute: self._add(
            Question(compute.__name__, "function", points, place, compute=compute, inputs=inputs), solution
        )

    def learner(
        self,
        points: float,
        solution: Solution,
        *,
        size: int,
        full_marks: Callable[..., Any],
        no_marks: Callable[..., Any],
        samples: int = SAMPLES,
    ) -> Callable[[Callable[..., Any]], Question]:
        """Ask for a learner `name(x, y)`, named as the function, which draws a new population from `rng`.

        It is trained on `samples` populations, with `size` observations of each. Its mark follows its excess
        risk, between those of the learners `no_marks` and `full_marks`.
        """
        place, learning = caller(), Learning(size, full_marks, no_marks, samples)
        return lambda draw: self._add(
            Question(draw.__name__, "function", points, place, compute=draw, learning=learning), solution
        )

    def written(self, name: str, points: float) -> None:
        """Ask for prose, which a person marks."""
        self._add(Question(name, "written", points, caller()))

    def given_to(self, question: Question) -> list[str]:
        """What the question may use however it was made: other values asked for, and what given code defines."""
        answers = [
            name for name, other in self.questions.items() if other.kind == "value" and other is not question
        ]
        code = "\n".join(code for code, _ in self.given_code.values())
        return answers + re.findall(r"(?m)^(?:def |class |(?=\w+ *= ))(\w+)", code)

    def solution_in(self, kernel: Kernel, question: Question) -> tuple[str, Place]:
        if kernel == "python" or question.kind == "written":
            return question.solution, question.place
        code = self.r_code(question.name)
        return code.text, code.place

    def given_in(self, kernel: Kernel, name: str) -> tuple[str, Place]:
        if kernel == "python":
            return self.given_code[name]
        code = self.r_code(f"given {name}")
        return code.text, code.place

    def demands_in(self, kernel: Kernel, question: Question) -> tuple[list[str], list[str]]:
        """The calls that are required, and those that are forbidden."""
        code = self.r_code(question.name) if kernel == "r" else question
        return code.required, code.forbidden

    def r_code(self, section: str) -> RCode:
        if self.in_r is None:
            raise Problem(Message("r.file-gone", file=self.place[0].with_suffix(".R")))
        return self.in_r[section]

    def _add(self, question: Question, solution: Solution = "") -> Question:
        if not question.points > 0:
            raise ValueError(f"points must be above 0, not {question.points!r}")
        question.solution = solution_text(solution, question.name, is_function=question.kind == "function")
        self.questions[self._fresh(question.name)] = question
        return question

    def _fresh(self, name: str) -> str:
        if not (name.isidentifier() and name.isascii()) or keyword.iskeyword(name) or name in RESERVED_NAMES:
            raise ValueError(
                f"{name!r} cannot be a name: use a Python name other than {sorted(RESERVED_NAMES)}"
            )
        if name in self.questions or name in self.derived_values:
            raise ValueError(f"the name {name} is used twice")
        return name


def _dotted_names(calls: tuple[str, ...]) -> tuple[str, ...]:
    for call in calls:
        if not (isinstance(call, str) and all(part.isidentifier() for part in call.split("."))):
            raise ValueError(f'give a name in quotes, such as "np.polyfit", or "loop", not {call!r}')
    return calls


def caller() -> Place:
    frame = sys._getframe(2)
    return Path(frame.f_code.co_filename), frame.f_lineno


@cache
def parameters(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.signature(function).parameters)


@cache
def keyword_only(function: Callable[..., Any]) -> tuple[str, ...]:
    return tuple(inspect.getfullargspec(function).kwonlyargs)
