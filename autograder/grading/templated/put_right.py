"""The code that gives an answer's name its right value, or the right function.

It holds part of the solution. Nothing that a run with it prints, raises or returns may reach the student.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from autograder.authoring.entries import Entries
from autograder.authoring.exercise import Question
from autograder.authoring.key import Key
from autograder.authoring.passage import solution_code
from autograder.dialects.discovery import DIALECTS
from autograder.dialects.step import Step
from autograder.grading.templated.slicing import needed_for
from autograder.model.variant import Variant


@dataclass(frozen=True)
class PutRight:
    source: str  # one statement, which sets the answer's name and no other, and reads none of the notebook's
    solution: str = (
        ""  # of a function, a table or a model: all the code that `source` runs, apart, to define it
    )


def put_right(name: str, keys: Mapping[str, Key], variant: Variant, *, labelled: bool = True) -> PutRight:
    """`keys` are the variant's, by exercise. Raises whatever the author's check or solution raises.

    An answer whose entries have labels is a Series or a named vector, unless `labelled` is false.
    """
    asked = {
        question.name: (key, question)
        for key in keys.values()
        for question in key.exercise.questions.values()
    }
    key, question = asked[name]
    running, steps_of = DIALECTS[variant.kernel].running, DIALECTS[variant.kernel].tracing.steps_of
    if not key.expected(question).is_reused:
        return PutRight(running.setting(name, None))
    if question.kind == "value" and issubclass(key.expected(question).form["kind"], Entries):
        value = _right_value(key, question)
        labels = key.expected(question).labels if labelled and value.ndim == 1 else None
        return PutRight(running.setting(name, value, labels))
    steps: list[Step] = []
    for cell in variant.cells:
        if cell.role in ("given", "data"):
            steps += steps_of(cell.source)
        elif cell.role == "answer" and cell.question in asked:
            its_key, its_question = asked[cell.question]
            steps += steps_of(solution_code(its_question, its_key))
            if cell.question == name:
                break
    solution = "\n".join(steps[index].source for index in needed_for([name], steps))
    return PutRight(running.defining_apart(name, solution), solution)


def _right_value(key: Key, question: Question) -> np.ndarray:
    expected = key.expected(question)
    value = np.asarray(expected.value)
    if value.dtype.kind == "f" and not np.any(value % 1):
        # Later code may index with a count, or select with a truth value.
        returned = np.asarray(key.call(question.compute))
        if returned.dtype.kind in "biu":
            value = value.astype(returned.dtype)
        elif np.all(expected.rule.get("counts", False)):
            value = value.astype(int)
    return value
