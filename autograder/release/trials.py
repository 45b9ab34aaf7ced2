"""The calls on which a notebook tries a student's function. The grader's own stay hidden, but for the first."""

from typing import Any

import numpy as np

from autograder.authoring.exercise import Question
from autograder.authoring.expected import forms_to_judge
from autograder.authoring.form import Form
from autograder.authoring.key import Key
from autograder.dialects.interface import Writing

LONGEST_TRIAL = 4000  # characters


def called_forms(key: Key, question: Question, writing: Writing) -> list[Form]:
    """Each of the grader's calls, as source text, with the form of its result."""
    calls = zip(forms_to_judge(key.expected(question)), key.calls(question), strict=True)
    return [form | {"call": writing.literal(tuple(arguments))} for form, arguments in calls]


def trial_forms(key: Key, question: Question, writing: Writing) -> list[Form]:
    """The first call, then stand-ins for the hidden ones: drawn in the same way, so of the same sizes."""
    first, *hidden = called_forms(key, question, writing)
    if question.learning:  # dozens of trainings would be slow
        return [first]
    shown_data = {name: value for name, value in key.data.items() if not name.startswith("_")}
    other = Key(key.exercise, shown_data, key.seed + 1, kernel=key.kernel)
    try:
        _, *stand_ins = zip(called_forms(other, question, writing), other.calls(question), strict=True)
    except Exception:  # they need hidden data, or the author's code was never vetted on this seed
        return [first]
    public, *private = (_telling_parts(arguments, writing) for arguments in key.calls(question))
    secrets = set().union(*private) - public
    return [first] + [
        form
        for form, arguments in stand_ins
        if secrets.isdisjoint(_telling_parts(arguments, writing))
        and all(form["call"] != call["call"] for call in hidden)
        and len(form["call"]) <= LONGEST_TRIAL
    ]


def _telling_parts(arguments: tuple[Any, ...], writing: Writing) -> set[str]:
    """A lone number, such as a degree, says no more than a size does."""
    return {writing.literal(item) for item in arguments if not isinstance(item, int | float | np.number)}
