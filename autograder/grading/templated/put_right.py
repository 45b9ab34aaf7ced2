"""The code that gives an answer's name its right value, or the right function.

It holds part of the solution. Nothing that a run with it prints, raises or returns may reach the student.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.authoring.entries import Entries
from autograder.authoring.exercise import Question
from autograder.authoring.key import Key
from autograder.authoring.passage import CODE, Passage
from autograder.dialects.python.dataflow import Step, steps_of
from autograder.grading.templated.slicing import needed_for
from autograder.model.variant import Variant

NUMPY = "__import__('numpy')"  # `np` may be anything by then


@dataclass(frozen=True)
class PutRight:
    source: str  # one statement, which sets the answer's name and no other, and reads none of the notebook's
    solution: str = (
        ""  # of a function, a table or a model: all the code that `source` runs, apart, to define it
    )


def put_right(name: str, keys: Mapping[str, Key], variant: Variant, *, labelled: bool = True) -> PutRight:
    """`keys` are the variant's, by exercise. Raises whatever the author's check or solution raises.

    An answer whose entries have labels is a Series, unless `labelled` is false.
    """
    asked = {
        question.name: (key, question)
        for key in keys.values()
        for question in key.exercise.questions.values()
    }
    key, question = asked[name]
    if not key.expected(question).is_reused:
        return PutRight(f"{name} = None")
    if question.kind == "value" and issubclass(key.expected(question).form["kind"], Entries):
        return PutRight(f"{name} = {_right_value(key, question, labelled)}")
    steps: list[Step] = []
    for cell in variant.cells:
        if cell.role in ("given", "data"):
            steps += steps_of(cell.source)
        elif cell.role == "answer" and cell.question in asked:
            its_key, its_question = asked[cell.question]
            steps += steps_of(Passage(its_question.solution, its_question.place, CODE).render(its_key))
            if cell.question == name:
                break
    solution = "\n".join(steps[index].source for index in needed_for([name], steps))
    return PutRight(f"{name} = (lambda own: exec({solution!r}, own) or own[{name!r}])({{}})", solution)


def as_source(value: Any) -> str:
    """A number or an array, as NumPy would have given it."""
    array = np.asarray(value)
    if array.ndim:
        return f"{NUMPY}.array({array.tolist()!r})"
    return f"{NUMPY}.float64({array.item()!r})" if array.dtype.kind == "f" else repr(array.item())


def _right_value(key: Key, question: Question, labelled: bool) -> str:
    expected = key.expected(question)
    value = np.asarray(expected.value)
    if value.dtype.kind == "f" and not np.any(value % 1):
        # Later code may index with a count, or select with a truth value.
        returned = np.asarray(key.call(question.compute))
        if returned.dtype.kind in "biu":
            value = value.astype(returned.dtype)
        elif np.all(expected.rule.get("counts", False)):
            value = value.astype(int)
    if labelled and expected.labels and value.ndim == 1:
        labels = [int(label) if label.isdecimal() else label for label in expected.labels]
        return f"__import__('pandas').Series({value.tolist()!r}, {labels!r})"
    return repr(value.tolist()) if value.dtype.kind == "U" else as_source(value)
