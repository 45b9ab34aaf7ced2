"""A student's own data, and the other data on which an explanation must hold too."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from autograder.authoring.assignment import Assignment
from autograder.authoring.exercise import Question
from autograder.authoring.key import Key
from autograder.dialects.discovery import DIALECTS
from autograder.dialects.interface import FORM_CHECK, Dialect
from autograder.grading.templated.put_right import put_right
from autograder.model.kernel import Kernel
from autograder.model.variant import Variant
from autograder.release.cells import body
from autograder.release.draw import draw_variant

Found = TypeVar("Found")


@dataclass
class Sheet:
    """One variant, with its keys."""

    assignment: Assignment
    variant: Variant
    keys: dict[str, Key]
    _right: dict[str, str] = field(default_factory=dict)

    @property
    def dialect(self) -> Dialect:
        return DIALECTS[self.variant.kernel]

    def asking(self, name: str) -> tuple[Key, Question]:
        return next(
            (key, key.exercise.questions[name])
            for key in self.keys.values()
            if name in key.exercise.questions
        )

    def is_reused(self, name: str) -> bool:
        """A figure is not, so it is never put right."""
        key, question = self.asking(name)
        return key.expected(question).is_reused

    def right(self, name: str) -> str:
        """The code that gives this answer its right value."""
        if name not in self._right:
            self._right[name] = put_right(name, self.keys, self.variant).source
        return self._right[name]


class Shared:
    """What is the same for all the students of one language, worked out once by whichever thread asks first."""

    def __init__(self, assignment: Assignment, kernel: Kernel):
        self.assignment, self.kernel = assignment, kernel
        self._lock = threading.RLock()
        self._found: dict[Hashable, Any] = {}

    def once(self, what: Hashable, find: Callable[[], Found]) -> Found:
        if what not in self._found:
            with self._lock:
                if what not in self._found:
                    self._found[what] = find()
        found: Found = self._found[what]
        return found

    def other_sheets(self, count: int) -> list[Sheet]:
        """No student's: they come from no secret, and are the same each time."""
        return [self.once(("sheet", number), partial(self._drawn, number)) for number in range(count)]

    def _drawn(self, number: int) -> Sheet:
        language = self.assignment.languages[0]
        variant = draw_variant(self.assignment, b"", f"proof {number}", language, kernel=self.kernel)
        keys = self.assignment.keys_for(variant)
        cells = body(self.assignment, keys, language, FORM_CHECK, writing=DIALECTS[self.kernel].writing)
        return Sheet(self.assignment, replace(variant, cells=cells), keys)
