"""The answer key of one exercise, worked out on demand from one variant's data."""

import copy
import zlib
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from autograder.authoring.arguments import as_passed, for_travel
from autograder.authoring.demands import Demands
from autograder.authoring.exercise import Exercise, Mistake, Question, keyword_only, parameters
from autograder.authoring.expected import Expected, Returns, as_expected, as_results
from autograder.authoring.given import Given, fresh
from autograder.authoring.kind import Setting, require_one_reading
from autograder.authoring.learner import Learner, Trials
from autograder.model.kernel import Kernel


class Key:
    def __init__(
        self,
        exercise: Exercise,
        data: Mapping[str, Any],
        seed: int,
        label: str = "",
        kernel: Kernel = "python",
    ):
        """`label` names the exercise and the variant in messages to the author."""
        self.exercise, self.seed, self.label = exercise, seed, label
        self.kernel = kernel
        self.first = 1 if kernel == "r" else 0  # the position of a vector's first entry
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
        if question.learning:
            return question.learning.full_marks
        if question.kind == "function":
            givens = self.pick(keyword_only(question.compute))
            return lambda *arguments: as_expected(question.compute(*arguments, **givens)).stored
        return copy.copy(self.expected(question).stored)

    def pick(self, names: Iterable[str], instead: Mapping[str, Any] | None = None) -> dict[str, Any]:
        return {name: instead[name] if instead and name in instead else self.value(name) for name in names}

    def call(self, function: Callable[..., Any], **instead: Any) -> Any:
        return function(**self.pick(parameters(function), instead))

    def calls(self, question: Question) -> tuple[tuple[Any, ...], ...]:
        """The arguments on which the student's function is tried."""
        if question.learning:
            return self._trials(question).calls
        if question.name not in self._calls:
            rng = np.random.default_rng(self._seed_of(question))
            calls = tuple(map(for_travel, self.call(question.inputs, rng=rng)))
            if len(calls) < 2 or any(len(call) != len(question.arguments) for call in calls):
                raise ValueError(f"inputs must yield two or more tuples ({', '.join(question.arguments)})")
            self._calls[question.name] = calls
        return self._calls[question.name]

    def expected(self, question: Question, **earlier: Any) -> Expected:
        """The right answers, or those that follow from the `earlier` answers given."""
        if not earlier and question.name in self._expected:
            return self._expected[question.name]
        expected = self._evaluate(
            question, question.compute, earlier, self.expected(question) if earlier else None
        )
        if expected is None:
            raise ValueError(f"{question.name} returns None instead of the right answer")
        if earlier:
            return expected.ordered_as(self.expected(question))
        if any(calls := self.exercise.demands_in(self.kernel, question)):
            expected = copy.copy(expected)
            demands = [Demands, *calls, self.exercise.given_to(question)]
            expected.form = expected.form | {"demands": demands}
        self._expected[question.name] = expected
        return expected

    def mistaken(self, question: Question, mistake: Mistake, **earlier: Any) -> Expected | None:
        """What the mistake gives, or None where it cannot occur."""
        wrong = self._evaluate(question, mistake.compute, earlier, self.expected(question))
        return wrong and wrong.ordered_as(self.expected(question))

    def parents(self, question: Question) -> list[str]:
        """The earlier answers that this one is computed from."""
        questions = self.exercise.questions
        names = parameters(question.compute) if question.kind == "value" else ()
        return [name for name in names if name in questions and questions[name].kind == "value"]

    def _evaluate(
        self,
        question: Question,
        compute: Callable[..., Any],
        earlier: Mapping[str, Any],
        right: Expected | None,
    ) -> Expected | None:
        """A mistake, or what follows from other earlier answers, is read in the same way as the `right` answer."""
        if question.learning:
            trials = self._trials(question)
            if right is None:
                return Learner(trials)
            return Learner(trials, partial(compute, **self.pick(keyword_only(compute))))
        if question.kind != "function":
            arguments = self.pick(parameters(compute), earlier)
            if (value := compute(**arguments)) is None:
                return None
            return _settled(value, right, Setting(self.data, arguments, self._seed_of(question), self.first))
        givens = self.pick(keyword_only(compute))
        values = [compute(*as_passed(arguments), **givens) for arguments in self.calls(question)]
        if any(value is None for value in values):
            return None
        first = dict(zip(question.arguments, as_passed(self.calls(question)[0]), strict=True))
        setting = Setting(self.data, first | givens, self._seed_of(question), self.first)
        if isinstance(right, Returns):
            return Returns(
                [_settled(value, call, setting) for value, call in zip(values, right.calls, strict=True)]
            )
        return Returns([result.within(setting) for result in as_results(values)])

    def _seed_of(self, question: Question) -> tuple[int, int]:
        return self.seed, zlib.crc32(question.name.encode())

    def _trials(self, question: Question) -> Trials:
        assert question.learning, "only a learner has trials"
        givens = self.pick(name for name in parameters(question.compute) if name != "rng")
        return question.learning.trials(question.compute, givens, self._seed_of(question))


def _settled(returned: Any, right: Expected | None, setting: Setting) -> Expected:
    alike = right.alike(returned) if right and not isinstance(returned, Expected) else None
    expected = (alike or as_expected(returned)).within(setting)
    if right:
        require_one_reading([right, expected], "a mistake and the right answer")
    return expected
