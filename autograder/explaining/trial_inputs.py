"""Small and varied arguments for a student's function, made from the author's and alike in what they respect.

Authors state no precondition. So whatever holds in all their calls, such as an order, is taken to be one.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise, product
from typing import Any

import numpy as np

from autograder.authoring.arguments import TableArgument, as_passed, for_travel
from autograder.authoring.exercise import Question, keyword_only
from autograder.authoring.expected import Expected, as_results
from autograder.authoring.key import Key
from autograder.explaining.bench import Call, Target

FRESH_DRAWS = 2
LENGTHS = (0, 1, 2, 2, 3, 3, 3, 4, 4, 5, 6)
MOST_MODELS, MOST_SMALL, MOST_FULL = 12, 70, 12
LONGEST_COMPARED = 200  # entries


def trial_inputs(key: Key, question: Question) -> list[Call]:
    """The smallest first."""
    models = list(key.calls(question))
    for number in range(FRESH_DRAWS):
        models += map(for_travel, key.call(question.inputs, rng=np.random.default_rng(number)))
    models = list({repr(call): tuple(call) for call in models}.values())
    rules = [rule for rule in _possible_rules(len(models[0])) if all(_obeys(call, rule) for call in models)]
    rng = np.random.default_rng(0)
    made = (
        _variation(model, models, length, rng)
        for model in (models * MOST_MODELS)[:MOST_MODELS]
        for length in (*LENGTHS, None)
    )
    fair = {repr(call): call for call in made if all(_obeys(call, rule) for rule in rules)}
    by_size: dict[int, list[Call]] = {}
    for call in fair.values():
        by_size.setdefault(size_of(call), []).append(call)
    each = max(4, MOST_SMALL // max(1, len(by_size)) + 4)
    small = [call for size in sorted(by_size) for call in by_size[size][:each]][:MOST_SMALL]
    return sorted([*small, *models[-MOST_FULL:]], key=lambda call: (size_of(call), len(repr(call))))


def size_of(value: Any) -> int:
    if isinstance(value, TableArgument):
        return int(value.table.size)
    if isinstance(value, list | tuple):
        return sum(map(size_of, value))
    return int(value.size) if isinstance(value, np.ndarray) else 1


def _expected_of(key: Key, question: Question, call: Call) -> Expected | None:
    first = Target(key.expected(question)).expected[0]
    try:
        with np.errstate(divide="raise", invalid="raise"):
            returned = question.compute(*as_passed(call), **key.pick(keyword_only(question.compute)))
            right = None if returned is None else _read_like(first, returned)
    except Exception:
        return None
    is_read_alike = right and right.form["kind"].read is first.form["kind"].read
    return right if right and is_read_alike and not right.near_tie else None


def _read_like(first: Expected, returned: Any) -> Expected:
    return (None if isinstance(returned, Expected) else first.alike(returned)) or as_results([returned])[0]


@dataclass(frozen=True)
class Inputs:
    calls: list[Call]
    expected: list[Expected]

    @classmethod
    def answered_by(cls, key: Key, question: Question, calls: Sequence[Call]) -> "Inputs":
        """Without those on which the check has no clear answer."""
        known = [(call, right) for call in calls if (right := _expected_of(key, question, call))]
        return cls([call for call, _ in known], [right for _, right in known])

    def only(self, kept: Sequence[bool]) -> "Inputs":
        return Inputs(list(compress(self.calls, kept)), list(compress(self.expected, kept)))

    def without(self, hidden: Sequence[Call]) -> "Inputs":
        """Whatever holds their entries: a list, a tuple or an array."""
        spelt = set(map(_spelling, hidden))
        return self.only([_spelling(call) not in spelt for call in self.calls])


def _spelling(value: Any) -> str:
    value = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    return f"[{','.join(map(_spelling, value))}]" if isinstance(value, list | tuple) else repr(value)


# Variations


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _shape(value: Any) -> tuple[int, ...]:
    if isinstance(value, TableArgument):
        return (len(value.table),)
    return value.shape if isinstance(value, np.ndarray) else (len(value),) if _is_sequence(value) else ()


def _variation(model: Call, models: list[Call], length: int | None, rng: np.random.Generator) -> Call:
    """Axes that have the same length in every call of the author's keep the same entries."""
    kept: dict[tuple[tuple[int, ...], ...], Any] = {}
    arguments = []
    for at, value in enumerate(model):
        for axis, size in enumerate(_shape(value)):
            lengths = tuple(_shape(call[at])[axis : axis + 1] for call in models)
            if lengths not in kept:
                wanted = size if length is None else min(size, length if not kept else rng.integers(2, 6))
                # Now and then an entry comes twice, or the order changes. The rules weed out what may not.
                chosen = rng.choice(size, wanted, replace=rng.random() < 0.25) if size else np.arange(0)
                kept[lengths] = np.sort(chosen) if rng.random() < 0.7 else chosen
            value = _taken(value, kept[lengths], axis)
        arguments.append(_tidied(value, model[at]))
    return tuple(
        _other_number(value, [call[at] for call in models], arguments, rng) if _is_number(value) else value
        for at, value in enumerate(arguments)
    )


def _taken(value: Any, positions: Any, axis: int) -> Any:
    if isinstance(value, TableArgument):
        rows, is_numbered = value.table.iloc[positions], type(value.table.index).__name__ == "RangeIndex"
        return for_travel((rows.reset_index(drop=True) if is_numbered else rows,))[0]
    if isinstance(value, np.ndarray):
        return value.take(positions, axis)
    return type(value)(value[position] for position in positions)


def _tidied(value: Any, original: Any) -> Any:
    """With few digits, and as probabilities if it held some."""
    if not (isinstance(value, np.ndarray) and value.dtype.kind == "f" and value.size):
        return value
    if _sums_to_one(original) and value.sum(axis=-1).all():
        value = (value / value.sum(axis=-1, keepdims=True)).round(2)
        value[..., -1] = (1 - value[..., :-1].sum(axis=-1)).round(2)
        return value
    return value.round(2) if np.abs(value).max() > 0.5 else value


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number) and not isinstance(value, bool)


def _other_number(value: Any, seen: list[Any], arguments: list[Any], rng: np.random.Generator) -> Any:
    """Within the range that the author uses: one of theirs, or one at or beside an entry or a length."""
    if not all(map(_is_number, seen)):
        return value
    lists = [item for item in arguments if _is_sequence(item)]
    near = [entry for item in lists for entry in item[:10] if _is_number(entry)] + [
        len(item) for item in lists
    ]
    choices = [*seen, *(type(value)(number + step) for number in near for step in (0, 0, -1, 1))]
    allowed = [number for number in choices if min(seen) <= number <= max(seen)]
    return allowed[rng.integers(len(allowed))]


# Rules

Rule = Callable[[Call], Any]


def _obeys(call: Call, rule: Rule) -> bool:
    try:
        return bool(rule(call))
    except (TypeError, ValueError, IndexError):
        return False


def _sums_to_one(value: Any) -> bool:
    return bool(np.allclose(np.sum(value, axis=-1), 1))


def _rows(value: Any) -> Any:
    return value if isinstance(value, np.ndarray) and value.ndim == 2 else [value]


OF_ONE: list[Callable[[Any], Any]] = [
    lambda value: _shape(value)[0] > 0,
    lambda value: _shape(value)[0] > 1,
    lambda value: value.shape[1] > 1 if isinstance(value, np.ndarray) else False,
    lambda value: all(a <= b for a, b in pairwise(value[:LONGEST_COMPARED])),
    lambda value: all(a >= b for a, b in pairwise(value[:LONGEST_COMPARED])),
    lambda value: all(len(set(map(repr, row))) == len(row) for row in _rows(value)),
    lambda value: len(set(map(repr, value))) > 1,
    lambda value: np.min(value) >= 0,
    lambda value: np.min(value) > 0,
    _sums_to_one,
]
OF_TWO: list[Callable[[Any, Any], Any]] = [
    lambda one, other: _is_number(one) and one <= _shape(other)[-1],
    lambda one, other: _is_number(one) and one < _shape(other)[-1],
    lambda one, other: _is_number(one) and one + 1 < _shape(other)[-1],
    lambda one, other: _is_number(one) and _is_number(other) and one <= other,
    lambda one, other: _is_number(one) and _is_number(other) and one < other,
    lambda one, other: _is_number(one) and one in other,
    lambda one, other: _shape(one)[0] > _shape(other)[0],
]


def _possible_rules(count: int) -> Iterator[Rule]:
    for test, at in product(OF_ONE, range(count)):
        yield lambda call, test=test, at=at: test(call[at])  # type: ignore[misc]
    for relation, one, other in product(OF_TWO, range(count), range(count)):
        if one != other:
            yield lambda call, relation=relation, one=one, other=other: relation(call[one], call[other])  # type: ignore[misc]
