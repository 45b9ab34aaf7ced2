"""All that judging needs of a notebook and its run. It is kept, so that a fixed check is quick to apply."""

import io
import pickle
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from autograder.authoring.assignment import Assignment
from autograder.authoring.exercise import Question
from autograder.authoring.key import Key
from autograder.dialects.discovery import DIALECTS
from autograder.grading.templated.autograded import Marked
from autograder.grading.templated.job import Calls, Mishap, Observed, Spot, forms_of
from autograder.grading.templated.pieces import Piece
from autograder.model.ipynb import Node
from autograder.model.saved import SavedCell
from autograder.model.variant import Cell, Draw, Variant
from autograder.sandbox.host.r import stamp_of
from autograder.sandbox.protocol import Failure, Obstacle, Reply
from autograder.system.digests import value_digest


@dataclass(frozen=True)
class Prose:
    text: str
    cell: int | None
    images: str  # a digest of those pasted in it


@dataclass(frozen=True)
class Findings:
    variant: Variant  # without its cells
    asked: set[str]
    observed: dict[str, Observed]
    prose: dict[str, Prose]
    repairs: list[str]
    flags: list[str]


@dataclass(frozen=True)
class Memo:
    record: str  # a digest of the variant record
    asking: str  # and of how the answers were asked for
    findings: Findings
    cells: list[Node | Marked]  # of the autograded notebook

    def to_bytes(self) -> bytes:
        return pickle.dumps(self)

    @staticmethod
    def from_bytes(content: bytes) -> "Memo | None":
        """None if it is damaged."""
        try:
            memo = _Records(io.BytesIO(content)).load()
        except Exception:
            return None
        return memo if isinstance(memo, Memo) else None


class _Records(pickle.Unpickler):
    """The grader wrote the file, from plain data. All the same, it can make nothing but these records."""

    KNOWN = (
        *(Memo, Findings, Prose, Marked, Observed, Mishap, Spot, Piece),
        *(SavedCell, Variant, Cell, Draw, Reply, Failure, Obstacle),
    )

    def find_class(self, module: str, name: str) -> Any:
        return next(kind for kind in self.KNOWN if (kind.__module__, kind.__name__) == (module, name))


def calls_of(assignment: Assignment, keys: Mapping[str, Key], asked: set[str]) -> dict[str, Calls]:
    """For each automatic question, the arguments on which it is tried, if it is a function."""
    calls: dict[str, Calls] = {}
    for part, question in assignment.questions:
        if question.name in asked and question.kind != "written":
            try:
                calls[question.name] = (
                    _as_sent(keys[part.name], question) if question.kind == "function" else None
                )
            except Exception:
                calls[question.name] = None  # judging meets the same error, and reports it
    return calls


def _as_sent(key: Key, question: Question) -> Calls:
    argument = DIALECTS[key.kernel].running.argument
    return tuple(tuple(map(argument, arguments)) for arguments in key.calls(question))


def asking_digest(assignment: Assignment, keys: Mapping[str, Key], calls: Mapping[str, Calls]) -> str:
    """Of all that findings take from the checks: the calls, and the form in which each answer is read."""
    forms = {
        name: forms_of(key, name) for key in keys.values() for name in key.exercise.questions if name in calls
    }
    homes = {form["kind"].__module__ for its_forms in forms.values() for form in its_forms or ()}
    # The code of a course's own answer kind may change, where ours is part of every key.
    own_kinds = any(not home.startswith("autograder.") for home in homes) and assignment.digest
    return value_digest(
        (
            calls,
            repr(forms),
            own_kinds,
            [stamp_of(kernel) for kernel in {key.kernel for key in keys.values()}],
        )
    )
