"""From what a check returns to the set of right answers, whatever its kind."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np

from autograder.authoring.form import Form
from autograder.authoring.kind import Expected, require_one_reading
from autograder.authoring.kinds import takers
from autograder.authoring.kinds.numbers import RELATIVE_TOLERANCE, Near
from autograder.authoring.kinds.text import Text
from autograder.authoring.rule import Rule, accepts
from autograder.language import phrase
from autograder.model.plain_data import Plain

# With the default kind, this is all that the steps know of kinds.
__all__ = [
    "RELATIVE_TOLERANCE",
    "Expected",
    "Near",
    "Returns",
    "as_expected",
    "as_results",
    "forms_to_judge",
    "rounded",
]


def as_expected(returned: Any) -> Expected:
    if isinstance(returned, Expected):
        return returned
    taker: Any = next((taker for taker in takers() if taker.takes(returned)), None)
    expected: Expected = (taker or (Text if isinstance(returned, date | np.datetime64) else Near))(returned)
    return expected


def as_results(returned: Sequence[Any]) -> list[Expected]:
    """What a function gives, call by call. If one is a list of tuples or has missing values, all are read alike."""
    results = [
        Text(value, strict=True) if isinstance(value, str) else as_expected(value) for value in returned
    ]
    if len({result.form["kind"].read for result in results}) > 1:
        for model in sorted(results, key=lambda result: not result.kind.holds_numbers):
            if all(alike := [model.alike(value) for value in returned if not isinstance(value, Expected)]):
                bare = iter(filter(None, alike))
                return [value if isinstance(value, Expected) else next(bare) for value in returned]
    return results


class Returns(Expected):
    """What a function must return, call by call. Its form is that of the first call."""

    def __init__(self, calls: Sequence[Expected]):
        require_one_reading(calls, "all that a function returns")
        values, rules = [call.value for call in calls], [call.rule for call in calls]
        super().__init__(values, {"calls": rules}, calls[0].form)
        self.calls = calls
        self.continuous = all(call.continuous for call in calls)
        self.near_tie = any(call.near_tie for call in calls)
        self.can_be_repaired = all(call.can_be_repaired for call in calls)
        self.is_judged_in_practice = all(call.is_judged_in_practice for call in calls)
        if any(call.hidden.get("probe") != calls[0].hidden.get("probe") for call in calls):
            raise ValueError("the models that a function returns must all be tried on the same inputs")

    @property
    def forms(self) -> list[Form]:
        first, *others = (call.forms[0] | {"call": ""} for call in self.calls)
        return [self.form | first, *others]

    def as_sent(self) -> list[Plain]:
        return [call.as_sent()[0] for call in self.calls]

    def share(self, answer: Any) -> float:
        """That of its worst call."""
        pairs = zip(self.calls, answer, strict=True)
        return min((call.share(item) for call, item in pairs if not call.accepts(item)), default=1)

    @staticmethod
    def compare(rule: Rule, answer: Any, slack: float) -> bool:
        return all(accepts(call, item, slack) for call, item in zip(rule["calls"], answer, strict=True))

    def why_wrong(self, name: str, answer: Any, language: str) -> str:
        passed = sum(call.accepts(item) for call, item in zip(self.calls, answer, strict=True))
        topic = "marking.function-partly" if passed else "marking.function-wrong"
        told = phrase(language, topic, name=name, passed=passed, calls=len(self.calls))
        for call, item in zip(self.calls, answer, strict=True):
            if call.explains_itself and not call.accepts(item):
                return f"{told}\n\n{call.why_wrong(f'{name}(…)', item, language)}"
        return told

    def as_code(self, answer: Any) -> str:
        if self.calls[0].original is None:
            return super().as_code(answer)
        return f"[{', '.join(call.as_code(item) for call, item in zip(self.calls, answer, strict=True))}]"

    def as_yours(self, answer: Any, language: str) -> Any:
        return [call.as_yours(item, language) for call, item in zip(self.calls, answer, strict=True)]

    def handed_on(self, answer: Any) -> Any:
        return [call.handed_on(item) for call, item in zip(self.calls, answer, strict=True)]

    def ordered_as(self, other: Expected) -> Expected:
        if not isinstance(other, Returns):
            return self
        return Returns([call.ordered_as(model) for call, model in zip(self.calls, other.calls, strict=True)])


def forms_to_judge(expected: Expected) -> list[Form]:
    """One form for a value, and one for each call of a function, with the labels that order their entries."""
    return expected.forms


def rounded(value: Any, style: str = ".3g") -> Any:
    """The value as a student would copy it from the screen. Only measures lose digits."""
    if isinstance(value, list):
        return [rounded(item, style) for item in value]
    if not isinstance(value, float | np.ndarray | np.floating) or np.asarray(value).dtype.kind != "f":
        return value
    return np.reshape([float(format(entry, style)) for entry in np.ravel(value)], np.shape(value))[()]
