"""Whether what is put right already holds the answer being judged. If so, it is kept from that answer's run."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from types import FunctionType
from typing import Any

import numpy as np

from autograder.authoring.arguments import as_passed
from autograder.authoring.exercise import Question
from autograder.authoring.expected import forms_to_judge
from autograder.authoring.form import conform, reader_of
from autograder.authoring.key import Key
from autograder.model.plain_data import read_with

SAME = 1e-9  # relatively
FEW_LABELS = 10  # whole numbers below this are shared by chance
MOST_LINES = 200_000  # of a function that is tried on inputs which were not made for it


def hold_answer(values: Sequence[Any], key: Key, question: Question) -> bool:
    """One of them would pass for it, or its entries can all be picked from among theirs."""
    if question.kind == "function":
        return any(_passes_for_function(value, key, question) for value in values)
    expected = key.expected(question)
    form = forms_to_judge(expected)[0]
    # Reading a model calls it, and the author's other functions were not made for its inputs.
    for value in (value for value in values if not isinstance(value, FunctionType)):
        fault, answer = conform(read_with(reader_of([form]), value), form)
        if fault is None and expected.accepts(answer):
            return True
    return only_repeats(expected.value, values)


def only_repeats(answer: Any, values: Sequence[Any]) -> bool:
    entries = _entries(answer)
    if not entries.size:
        return False
    if entries.size > 1 and is_labels(entries):
        tables = [array for array in map(_numbers, values) if array.ndim == 2]
        return any(np.array_equal(row, entries) for table in tables for row in (*table, *table.T))
    pool = np.concatenate([[], *map(_entries, values)])
    return all(np.isclose(pool, entry, rtol=SAME, atol=0).any() for entry in entries)


def is_labels(numbers: Any) -> bool:
    return bool(np.all((np.abs(numbers) < FEW_LABELS) & (np.mod(numbers, 1) == 0)))


def _numbers(value: Any) -> np.ndarray:
    with suppress(TypeError, ValueError, LookupError):
        return np.asarray(value, dtype=float)
    return np.array([])


def _entries(value: Any) -> np.ndarray:
    return _numbers(value).ravel()


def _passes_for_function(value: Any, key: Key, question: Question) -> bool:
    if not isinstance(value, FunctionType):
        return False
    expected = key.expected(question)
    answers, read = [], reader_of(expected.forms)
    try:
        with np.errstate(all="ignore"), _bounded():
            for arguments, form in zip(key.calls(question), forms_to_judge(expected), strict=True):
                fault, answer = conform(read_with(read, value(*as_passed(arguments))), form)
                if fault:
                    return False
                answers.append(answer)
    except Exception:
        return False
    return expected.accepts(answers)


@contextmanager
def _bounded() -> Iterator[None]:
    budget = iter(range(MOST_LINES))

    def count(*_: Any) -> Callable[..., Any]:
        if next(budget, None) is None:
            raise TimeoutError
        return count

    before = sys.gettrace()
    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(before)
