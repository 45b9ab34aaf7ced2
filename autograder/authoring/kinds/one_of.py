"""Any of several answers of one kind. The first gives the form, the wording and the display."""

import copy
from typing import Any, Self

from autograder.authoring.expected import as_expected
from autograder.authoring.kind import Example, Expected, Setting, require_one_reading
from autograder.authoring.rule import Rule, accepts
from autograder.model.plain_data import Plain


class OneOf(Expected):
    """Any of several answers of one shape, as when neighbours tie."""

    def __init__(self, *candidates: Any):
        first, *_ = options = [as_expected(candidate) for candidate in candidates]
        require_one_reading(options, "the answers in OneOf")
        self._hold([option.ordered_as(first) for option in options])
        self.continuous, self.labels = first.continuous, first.labels
        self.can_be_repaired, self.can_be_handed_on = first.can_be_repaired, first.can_be_handed_on
        self.is_reused, self.explains_itself = first.is_reused, first.explains_itself
        self.is_judged_in_practice = all(option.is_judged_in_practice for option in options)

    def _hold(self, options: list[Expected]) -> None:
        self.options, self.first = options, options[0]
        super().__init__(self.first.value, {"any": [option.rule for option in options]}, self.first.form)
        self.hidden, self.original = self.first.hidden, self.first.original

    @property
    def stored(self) -> Any:
        return self.first.stored

    def within(self, setting: Setting) -> Self:
        first, *others = (option.within(setting) for option in self.options)
        other = copy.copy(self)
        other._hold([first, *(option.ordered_as(first) for option in others)])
        return other

    def alike(self, returned: Any) -> Expected | None:
        return self.first.alike(returned)

    def as_sent(self) -> list[Plain]:
        return self.first.as_sent()

    def share(self, answer: Any) -> float:
        return max(option.share(answer) for option in self.options)

    def telling(self) -> list[float | str]:
        return self.first.telling()

    def as_yours(self, answer: Any, language: str) -> Any:
        return self.first.as_yours(answer, language)

    @staticmethod
    def compare(rule: Rule, answer: Any, slack: float) -> bool:
        return any(accepts(option, answer, slack) for option in rule["any"])

    def as_code(self, answer: Any) -> str:
        return self.first.as_code(answer)

    def why_wrong(self, name: str, answer: Any, language: str) -> str:
        return self.first.why_wrong(name, answer, language)

    def recorded(self, plain: Plain, answer: Any) -> Plain:
        return self.first.recorded(plain, answer)

    def handed_on(self, answer: Any) -> Any:
        return self.first.handed_on(answer)

    def can_be_built_on(self, answer: Any, typed: bool) -> bool:
        return self.first.can_be_built_on(answer, typed)

    def reordered(self, order: list[int]) -> Self:
        other = copy.copy(self)
        other._hold([option.reordered(order) for option in self.options])
        return other


EXAMPLES = [
    Example("OneOf(55, 58.0)", right=["55", "58.1"], wrong=["56.5"], malformed=["[55.0, 58.0]"]),
    Example(
        "OneOf(Choice('a', among='abc'), Choice('b', among='abc'))",
        right=["'a'", "'B'"],
        wrong=["'c'"],
        malformed=["'d'"],
    ),
]
