"""Positions in a vector, which count from 0 in Python and from 1 in R."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from autograder.authoring.kind import Example, Expected, Setting
from autograder.authoring.kinds.numbers import Numbers
from autograder.authoring.rule import Rule
from autograder.model.plain_data import Plain, to_plain


class Position(Numbers):
    """One index or several. Checks always count from 0, and each student as their own language does."""

    continuous = False

    def __init__(self, index: ArrayLike, first: int = 0):
        whole = np.asarray(index)
        if whole.dtype.kind not in "iu" or (whole < 0).any():
            raise ValueError(f"Position takes integers from 0 up, not {index!r}")
        super().__init__((whole + first)[()], {"count": whole + first})
        self.first = first

    def within(self, setting: Setting) -> Self:
        return type(self)(self.stored, setting.first)

    def alike(self, returned: Any) -> Expected:
        return Position(returned)

    @staticmethod
    def compare(rule: Rule, answer: Any, slack: float) -> bool:
        return np.array_equal(answer, rule["count"])

    @property
    def stored(self) -> Any:
        return self.value - self.first

    def as_sent(self) -> list[Plain]:
        return [to_plain(self.value)]

    def handed_on(self, answer: Any) -> Any:
        return np.rint(answer).astype(int)[()] - self.first


EXAMPLES = [
    Example("Position(np.argmin([4, 2, 9]))", right=["1", "[1.0]"], wrong=["2", "1.004"], malformed=["'1'"]),
]
