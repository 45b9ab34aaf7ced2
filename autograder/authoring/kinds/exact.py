"""Counts that may not be rounded."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autograder.authoring.kind import Example
from autograder.authoring.kinds.numbers import Numbers, numeric
from autograder.authoring.rule import Rule
from autograder.language import phrase
from autograder.model.plain_data import labels_of


class Exact(Numbers):
    """Whole numbers, to the last digit: 1230 is not 1234. The statement must say "exact", or `verify` fails."""

    continuous = False
    by_entry = ("count",)

    def __init__(self, count: ArrayLike):
        whole = np.rint(numeric(count)).astype(np.int64)
        if not np.array_equal(whole, count):
            raise ValueError(f"Exact takes whole numbers, not {count!r}")
        super().__init__(whole[()], {"count": whole})
        self.labels = labels_of(count)

    @staticmethod
    def compare(rule: Rule, answer: Any, slack: float) -> bool:
        return list(np.shape(answer)) == rule["shape"] and bool(np.all(np.abs(answer - rule["count"]) < 1e-6))

    def why_wrong(self, name: str, answer: Any, language: str) -> str:
        return phrase(language, "answers.not-exact", yours=self.shown(answer, language))

    def telling(self) -> list[float | str]:
        return [float(count) for count in np.ravel(self.value)]

    def handed_on(self, answer: Any) -> Any:
        return np.rint(answer).astype(int)[()]

    def can_be_built_on(self, answer: Any, typed: bool) -> bool:
        return bool(np.all((self.value / 2 <= answer) & (answer <= 2 * self.value)))


EXAMPLES = [
    Example(
        "Exact(12345)",
        right=["12345", "np.float64(12345)", "[12345]"],
        wrong=["12300", "12344", "12345.4"],
        malformed=["'12345'", "[12345, 0]"],
    )
]
