"""The author's own check."""

from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, Self

import numpy as np

from autograder.authoring.kind import Example, Expected, Setting
from autograder.authoring.kinds.one_of import OneOf
from autograder.authoring.rule import Rule
from autograder.language import french_spacing, phrase


class Checked(OneOf):
    """`check(answer)` returns a share of the points, or a share and a message: one text, or one by language.

    `example` is a right answer, and gives the form. The check runs in the grader, on a well-formed answer that
    is rebuilt from plain data. If it raises, the question is held.
    """

    def __init__(self, example: Any, check: Callable[[Any], Any]):
        if not callable(check):
            raise TypeError(
                "write Checked(example, check), where check(answer) returns a share of the points"
            )
        self.check = check
        super().__init__(example)
        self.continuous = self.is_judged_in_practice = self.can_be_repaired = False
        self.explains_itself = True

    def _hold(self, options: list[Expected]) -> None:
        super()._hold(options)
        self.rule["share"] = self.share

    def within(self, setting: Setting) -> Self:
        settled = super().within(setting)
        if (share := settled.share(settled.value)) < 1:
            raise ValueError(
                f"the example of Checked must earn all the points, and its check gives {share:g}"
            )
        return settled

    @staticmethod
    def compare(rule: Rule, answer: Any, slack: float) -> bool:
        return bool(rule["share"](answer) == 1)

    def share(self, answer: Any) -> float:
        return self._judged(answer)[0]

    def why_wrong(self, name: str, answer: Any, language: str) -> str:
        return self._message(answer, language) or phrase(language, "answers.not-all", name=name)

    def remark(self, answer: Any, language: str) -> str:
        return self._message(answer, language) if self.accepts(answer) else ""

    def _message(self, answer: Any, language: str) -> str:
        message = self._judged(answer)[1]
        return french_spacing(message if isinstance(message, str) else message[language], language).strip()

    def _judged(self, answer: Any) -> tuple[float, str | Mapping[str, str]]:
        with np.errstate(all="ignore"):
            returned = self.check(self.first.handed_on(answer))
        share, message = returned if isinstance(returned, tuple) and len(returned) == 2 else (returned, "")
        if not (
            isinstance(share, Real | np.bool_)
            and 0 <= float(share) <= 1
            and isinstance(message, str | Mapping)
        ):
            raise ValueError(f"a check returns a share from 0 to 1, and perhaps a message, not {returned!r}")
        return float(share), message


EXAMPLES = [
    Example(
        "Checked([3.0, 4.0], lambda sides: abs(np.hypot(*sides) - 5) < 0.03)",
        right=["(4, 3)", "np.array([0, 5])"],
        wrong=["[3, 4.1]"],
        malformed=["5", "['3', '4']"],
    )
]
