"""True or false."""

from typing import Any, ClassVar

import numpy as np

from autograder.authoring.entries import Entries, leaves, unlabelled
from autograder.authoring.form import Form
from autograder.authoring.kind import Example
from autograder.authoring.rule import Rule
from autograder.model.plain_data import Plain


class Boolean(Entries):
    """`True` or `False`, for which 1 and 0 also pass."""

    words: ClassVar = {"wanted": {"en": "`True` or `False`", "fr": "`True` ou `False`"}}

    def __init__(self, value: Any):
        super().__init__(bool(value), {"truth": bool(value)})

    @staticmethod
    def takes(returned: Any) -> bool:
        return isinstance(returned, bool | np.bool_)

    @staticmethod
    def conform(plain: Any, form: Form) -> tuple[str | None, Any]:
        items = leaves(unlabelled(plain, form))
        return (None, np.bool_(items[0])) if items in ([0], [1]) else ("type", None)

    @staticmethod
    def compare(rule: Rule, answer: Any, slack: float) -> bool:
        return np.array_equal(answer, rule["truth"])

    def recorded(self, plain: Plain, answer: Any) -> Plain:
        return super().recorded(plain, answer) if answer is None else bool(answer)


EXAMPLES = [
    Example(
        "np.float64(0.03) < 0.05",
        right=["True", "np.True_", "1", "np.array([True])"],
        wrong=["False", "0"],
        malformed=["'True'", "0.03", "[True, True]"],
    )
]
