"""The answer key of one exercise, worked out on demand from one variant's data."""

import copy
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from autograder.authoring.exercise import Exercise, Mistake, Question, keyword_only, parameters
from autograder.authoring.expected import Expected, Returns, as_expected
from autograder.authoring.given import Given, fresh


class Key:
    def __init__(self, exercise: Exercise, data: Mapping[str, Any], seed: int, label: str = ""):
        """`label` names the exercise and the variant in messages to the author."""
        self.exercise, self.seed, self.label = exercise, seed, label
        self.data = Given(data)
        self._derived: dict[str, Any] = {}
        self._expected: dict[str, Expected] = {}
        self._calls: dict[str, tuple[tuple[Any, ...], ...]] = {}

    def is_given(self, name: str) -> bool:
        return name in self.data or name in self.exercise.derived_values

    def value(self, name: str) -> Any:
        """Data, a derived value or a right answer, by name."""
        if name in self.data:
            return self.data[name]
        if compute := self.exercise.derived_values.get(name):
            if name not in self._derived:
                self._derived[name] = self.call(compute)
            return fresh(self._derived[name])
        if name not in self.exercise.questions:
            raise NameError(f"{name!r} is not among this variant's data, derived values or questions")
        question = self.exercise.questions[name]
        if question.kind == "function":
            givens = self.pick(keyword_only(question.compute))
            return lambda *arguments: as_expected(question.compute(*arguments, **givens)).value
        return copy.copy(self.expected(question).value)

    def pick(self, names: Iterable[str], instead: Mapping[str, Any] | None = None) -> dict[str, Any]:
        return {name: instead[name] if instead and name in instead else self.value(name) for name in names}

    def call(self, function: Callable[..., Any], **instead: Any) -> Any:
        return function(**self.pick(parameters(function), instead))

    def calls(self, question: Question) -> tuple[tuple[Any, ...], ...]:
        """The arguments on which the student's function is tried."""
        if question.name not in self._calls:
            rng = np.random.default_rng([self.seed, zlib.crc32(question.name.encode())])
            calls = tuple(self.call(question.inputs, rng=rng))
            if len(calls) < 2 or any(len(call) != len(question.arguments) for call in calls):
                raise ValueError(f"inputs must yield two or more tuples ({', '.join(question.arguments)})")
            self._calls[question.name] = calls
        return self._calls[question.name]

    def expected(self, question: Question, **earlier: Any) -> Expected:
        """The right answers, or those that follow from the `earlier` answers given."""
        if not earlier and question.name in self._expected:
            return self._expected[question.name]
        expected = self._evaluate(question, question.compute, earlier)
        if expected is None:
            raise ValueError(f"{question.name} returns None instead of the right answer")
        if earlier:
            return expected.ordered_as(self.expected(question))
        self._expected[question.name] = expected
        return expected

    def mistaken(self, question: Question, mistake: Mistake, **earlier: Any) -> Expected | None:
        """What the mistake gives, or None where it cannot occur."""
        wrong = self._evaluate(question, mistake.compute, earlier)
        return wrong and wrong.ordered_as(self.expected(question))

    def parents(self, question: Question) -> list[str]:
        """The earlier answers that this one is computed from."""
        questions = self.exercise.questions
        names = parameters(question.compute) if question.kind == "value" else ()
        return [name for name in names if name in questions and questions[name].kind == "value"]

    def _evaluate(
        self, question: Question, compute: Callable[..., Any], earlier: Mapping[str, Any]
    ) -> Expected | None:
        if question.kind != "function":
            value = self.call(compute, **earlier)
            return None if value is None else as_expected(value)
        givens = self.pick(keyword_only(compute))
        values = [compute(*copy.deepcopy(arguments), **givens) for arguments in self.calls(question)]
        return None if any(value is None for value in values) else Returns([as_expected(v) for v in values])
