"""Explain a well-formed value: right, right from the student's earlier answers, a known slip, or none."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from autograder.authoring.exercise import Mistake, Question
from autograder.authoring.expected import Expected, Near, rounded
from autograder.authoring.key import Key

PLAUSIBLE = (
    100  # an unexplained value further than this factor from the right one swamps or cancels a formula
)
FACTORS = (100, 1000)


@dataclass(frozen=True)
class Diagnosis:
    value: Any
    right: bool = False
    mistake: Mistake | None = None
    slip: str | None = None  # one that any question can meet
    follows: tuple[str, ...] = ()  # the student's own wrong answers on which this one rightly builds
    earlier: dict[str, Any] = field(default_factory=dict)  # their values
    origins: set[str] = field(default_factory=set)

    @property
    def exact(self) -> bool:
        return self.right and not self.follows

    @property
    def recognised(self) -> bool:
        return bool(self.right or self.mistake or self.slip)


def diagnose(
    key: Key, question: Question, value: Any, origins: set[str], before: Mapping[str, Diagnosis]
) -> Diagnosis:
    """`before` holds the student's earlier well-formed answers, and `origins` what this one was computed from."""
    expected = key.expected(question)
    if expected.accepts(value):
        return Diagnosis(value, right=True, origins=origins)
    chains = list(_chains(key, question, origins, before))
    # A right answer built on rounded right answers is simply right, and outranks any mistake.
    for earlier, follows, consequence in chains:
        if not follows and consequence.accepts(value):
            return Diagnosis(value, right=True, earlier=earlier, origins=origins)
    for earlier, follows, consequence in chains:
        if consequence.accepts(value):
            return Diagnosis(value, right=True, follows=follows, earlier=earlier, origins=origins)
    for earlier, follows in [({}, ()), *((earlier, follows) for earlier, follows, _ in chains)]:
        for mistake in question.mistakes:
            wrong = _attempt(key, question, mistake, earlier) if earlier else key.mistaken(question, mistake)
            if wrong and wrong.accepts(value):
                return Diagnosis(value, mistake=mistake, follows=follows, earlier=earlier, origins=origins)
    return Diagnosis(value, slip=common_slip(expected, value), origins=origins)


def common_slip(expected: Expected, value: Any) -> str | None:
    def scaled(factor: float) -> Any:
        with np.errstate(over="ignore"):
            return [item * factor for item in value] if isinstance(value, list) else value * factor

    if not expected.continuous:
        return None
    if expected.accepts(scaled(-1)):
        return "sign"
    for factor in FACTORS:
        if expected.accepts(scaled(factor)) or expected.accepts(scaled(1 / factor)):
            return f"factor_{factor}"
    coarse = (_flat(rounded(expected.value, style)) for style in (".1g", ".2g", ".0f", ".1f", ".2f", ".3f"))
    if _flat(value).any() and any(np.allclose(_flat(value), guess, rtol=1e-9, atol=0) for guess in coarse):
        return "too_few_digits"
    return None


def _chains(
    key: Key, question: Question, origins: set[str], before: Mapping[str, Diagnosis]
) -> Iterator[tuple[dict[str, Any], tuple[str, ...], Expected]]:
    """Each way to reuse earlier answers that deserves credit: their values, the wrong ones, and what follows."""
    usable = [
        name for name in _ancestors(key, question) if name in before and _usable(key, name, origins, before)
    ]
    parents = [name for name in key.parents(question) if name in usable]
    others = [name for name in usable if name not in parents]
    choices = [chosen for size in range(len(parents), 0, -1) for chosen in combinations(parents, size)]
    for chosen in [
        *choices,
        *([(*parents, *others), tuple(others)] if others else []),
        *((name,) for name in others),
    ]:
        values = {name: before[name].value for name in chosen}
        follows = tuple(name for name in chosen if not before[name].exact)
        earlier = _propagate(key, question, values)
        consequence = None if earlier is None else _attempt(key, question, None, earlier)
        if (
            earlier
            and consequence
            and not (follows and _trivial(key.expected(question), consequence, earlier))
        ):
            yield earlier, follows, consequence


def _ancestors(key: Key, question: Question) -> list[str]:
    parents = key.parents(question)
    older = (name for parent in parents for name in _ancestors(key, key.exercise.questions[parent]))
    return list(dict.fromkeys([*parents, *older]))


def _usable(key: Key, name: str, origins: set[str], before: Mapping[str, Diagnosis]) -> bool:
    earlier = before[name]
    if earlier.recognised:
        return True
    # Through its own name, or through a working variable that both answers use.
    shared = (origins & earlier.origins) - set(key.data) - set(key.exercise.questions)
    if name not in origins and not shared:
        return False
    right = key.expected(key.exercise.questions[name])
    if not right.continuous:
        return bool(np.unique(earlier.value).size > 1)
    size, right_size = np.abs(earlier.value).max(), np.abs(right.value).max()
    constant = np.size(earlier.value) > 1 and np.ptp(earlier.value) == 0
    return bool(right_size / PLAUSIBLE < size < right_size * PLAUSIBLE and not constant)


def _propagate(key: Key, question: Question, values: Mapping[str, Any]) -> dict[str, Any] | None:
    """The question's parents, given the student's `values` for some of its ancestors."""
    earlier = {}
    for name in key.parents(question):
        parent = key.exercise.questions[name]
        if name in values:
            earlier[name] = np.array(values[name])[()]
        elif (older := _propagate(key, parent, values)) is None:
            return None
        elif older:
            if (consequence := _attempt(key, parent, None, older)) is None:
                return None
            earlier[name] = consequence.value
        if name in earlier and np.asarray(key.value(name)).dtype.kind == "i":
            earlier[name] = np.rint(earlier[name]).astype(int)  # labels, which authors use as indices
    return earlier


def _attempt(
    key: Key, question: Question, mistake: Mistake | None, earlier: dict[str, Any]
) -> Expected | None:
    """A formula may have no value at a student's numbers, and that is no fault of the check."""
    try:
        with np.errstate(all="ignore"):
            return (
                key.mistaken(question, mistake, **earlier) if mistake else key.expected(question, **earlier)
            )
    except Exception:
        return None


def _trivial(right: Expected, consequence: Expected, earlier: Mapping[str, Any]) -> bool:
    """Whether the earlier answers leave nothing to compute: the result is 0, or one of them again."""
    if not right.continuous:
        return False
    if np.abs(consequence.value).max() <= 1e-6 * np.abs(right.value).max():
        return True
    same = Near(consequence.value, relative=1e-6)
    return any(np.asarray(value).dtype.kind != "U" and same.accepts(value) for value in earlier.values())


def _flat(value: Any) -> Any:
    return np.concatenate([np.ravel(item) for item in value]) if isinstance(value, list) else np.ravel(value)
