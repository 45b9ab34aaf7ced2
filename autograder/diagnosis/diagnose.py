"""Explain a well-formed value: right, right from the student's earlier answers, a known slip, or none."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np

from autograder.authoring.exercise import Mistake, Question
from autograder.authoring.expected import Expected, Near
from autograder.authoring.key import Key
from autograder.authoring.rounding import Rounding, rounding_of
from autograder.authoring.rule import common_slip

EXACT = 1e-4  # of a tolerance


@dataclass(frozen=True)
class Chain:
    """A way to reuse the student's earlier answers."""

    earlier: dict[str, Any]  # their values
    follows: tuple[str, ...]  # the names of the wrong ones
    consequence: Expected  # the answer that follows


@dataclass(frozen=True)
class Diagnosis:
    value: Any
    right: bool = False
    mistake: Mistake | None = None
    slip: str | None = None  # one that any question can meet
    follows: tuple[str, ...] = ()  # the student's own wrong answers on which this one rightly builds
    earlier: dict[str, Any] = field(default_factory=dict)  # their values
    origins: set[str] = field(default_factory=set)
    to_the_digit: bool = False  # the value is exactly what the mistake or the earlier answers give

    @property
    def exact(self) -> bool:
        return self.right and not self.follows

    @property
    def recognised(self) -> bool:
        return bool(self.right or self.mistake or self.slip)


def diagnose(
    key: Key,
    question: Question,
    value: Any,
    origins: set[str],
    before: Mapping[str, Diagnosis],
    *,
    unrounded: bool = False,
) -> Diagnosis:
    """`before` holds the student's earlier well-formed answers, and `origins` what this one was computed from."""
    expected = key.expected(question)
    if expected.accepts(value):
        return Diagnosis(value, right=True, origins=origins)
    chains = list(_chains(key, question, origins, before))
    # A right answer built on rounded right answers is simply right, and outranks any mistake.
    for chain in chains:
        if not chain.follows and chain.consequence.accepts(value):
            return Diagnosis(value, right=True, earlier=chain.earlier, origins=origins)
    explained = _follow_through(value, origins, chains) or _mistake(key, question, value, origins, chains)
    if explained and explained.to_the_digit:
        return explained
    if rounding_of(key, question.name).accepts(value):
        return Diagnosis(value, right=True, origins=origins)
    if explained:
        return explained
    if chains:
        fullest = chains[0]  # it uses most of the student's own answers
        if _differ(key, fullest.earlier) and Rounding(key, question, fullest.earlier).accepts(value):
            return Diagnosis(
                value, right=True, follows=fullest.follows, earlier=fullest.earlier, origins=origins
            )
    if expected.continuous:
        for target in [expected, *(chain.consequence for chain in chains)]:
            if slip := common_slip(target.rule, target.value, value, unrounded):
                return Diagnosis(value, slip=slip, origins=origins)
    return Diagnosis(value, origins=origins)


def _follow_through(value: Any, origins: set[str], chains: list[Chain]) -> Diagnosis | None:
    for chain in chains:
        if chain.consequence.accepts(value):
            return Diagnosis(
                value,
                right=True,
                follows=chain.follows,
                earlier=chain.earlier,
                origins=origins,
                to_the_digit=_equal(value, chain.consequence),
            )
    return None


def _mistake(
    key: Key, question: Question, value: Any, origins: set[str], chains: list[Chain]
) -> Diagnosis | None:
    from_the_key = Chain({}, (), key.expected(question))
    for chain in [from_the_key, *chains]:
        earlier = chain.earlier
        for mistake in question.mistakes:
            wrong = _attempt(key, question, mistake, earlier) if earlier else key.mistaken(question, mistake)
            if wrong and wrong.accepts(value):
                return Diagnosis(
                    value,
                    mistake=mistake,
                    follows=chain.follows,
                    earlier=earlier,
                    origins=origins,
                    to_the_digit=_equal(value, wrong),
                )
    return None


def _equal(value: Any, expected: Expected) -> bool:
    """So nearly that rounding would not give it by chance."""
    return expected.accepts(value, EXACT)


def _differ(key: Key, earlier: Mapping[str, Any]) -> bool:
    """Whether any of these answers is other than the key's own."""
    for name, value in earlier.items():
        right = key.expected(key.exercise.questions[name])
        # What other kinds hand on, such as a DataFrame, is no longer an answer that they can compare.
        if not (right.form["kind"].holds_numbers and _equal(np.asarray(value), right)):
            return True
    return False


def ancestors(key: Key, question: Question) -> list[str]:
    parents = key.parents(question)
    older = (name for parent in parents for name in ancestors(key, key.exercise.questions[parent]))
    return list(dict.fromkeys([*parents, *older]))


def consequence_of(
    key: Key, question: Question, values: Mapping[str, Any]
) -> tuple[dict[str, Any], Expected | None]:
    """Given a student's `values` for some ancestors: the question's parents, and the answer that follows."""
    earlier = {}
    for name in key.parents(question):
        parent = key.exercise.questions[name]
        if name in values:
            earlier[name] = key.expected(parent).handed_on(values[name])
        elif not values.keys().isdisjoint(ancestors(key, parent)):
            if (consequence := consequence_of(key, parent, values)[1]) is None:
                return {}, None
            earlier[name] = consequence.stored
    return earlier, _attempt(key, question, None, earlier)


def _chains(
    key: Key, question: Question, origins: set[str], before: Mapping[str, Diagnosis]
) -> Iterator[Chain]:
    """Those that deserve credit."""
    usable = [
        name for name in ancestors(key, question) if name in before and _usable(key, name, origins, before)
    ]
    parents = [name for name in key.parents(question) if name in usable]
    others = [name for name in usable if name not in parents]
    choices = [chosen for size in range(len(parents), 0, -1) for chosen in combinations(parents, size)]
    if others:  # a student may skip a step, and build on an older answer
        choices += [(*parents, *others), tuple(others), *((name,) for name in others)]
    for chosen in dict.fromkeys(choices):
        follows = tuple(name for name in chosen if not before[name].exact)
        earlier, consequence = consequence_of(key, question, {name: before[name].value for name in chosen})
        if consequence and not (follows and _trivial(key, question, consequence, earlier)):
            yield Chain(earlier, follows, consequence)


def _usable(key: Key, name: str, origins: set[str], before: Mapping[str, Diagnosis]) -> bool:
    earlier, right = before[name], key.expected(key.exercise.questions[name])
    if not right.can_be_handed_on:
        return False
    if earlier.recognised:
        return True
    # Through its own name, or through a working variable that both answers use.
    shared = (origins & earlier.origins) - set(key.data) - set(key.exercise.questions)
    if name not in origins and not shared:
        return False
    return right.can_be_built_on(earlier.value, typed=earlier.origins.isdisjoint(key.data))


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


def _trivial(key: Key, question: Question, consequence: Expected, earlier: Mapping[str, Any]) -> bool:
    """Whether the earlier answers leave nothing to compute: the result is 0, or one of them again."""

    def repeats(result: Any, value: Any) -> bool:
        return Near(result, relative=1e-6).accepts(value)

    right = key.expected(question)
    if not (right.continuous and consequence.continuous):
        return False
    if np.abs(consequence.value).max() <= 1e-6 * np.abs(right.value).max():
        return True
    return any(
        repeats(consequence.value, value) and not repeats(right.value, key.value(name))
        for name, value in earlier.items()
        if key.expected(key.exercise.questions[name]).form["kind"].holds_numbers
    )
