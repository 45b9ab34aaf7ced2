"""How much a student would earn by typing in a classmate's numbers."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from autograder.authoring.assignment import Assignment
from autograder.authoring.exercise import Question
from autograder.authoring.expected import Expected
from autograder.grading.templated.job import Observed
from autograder.grading.templated.judge import Judge
from autograder.model.variant import Variant
from autograder.sandbox.protocol import Reply


@dataclass(frozen=True)
class Copyability:
    by_question: dict[str, float]  # the share of its points that is earned
    share: float | None  # of the points of continuous, data-dependent questions, if there are any


def measure_copying(assignment: Assignment, variants: list[Variant]) -> Copyability:
    """Each variant is judged on the right values of the next, with partial credit and follow-through."""
    keys, language = [assignment.keys_for(variant) for variant in variants], variants[0].language
    asked = [(part, question) for part, question in assignment.questions if question.kind == "value"]
    scores = defaultdict(list)
    for own, classmate in zip(keys, [*keys[1:], keys[0]], strict=True):
        judges = {
            part.name: Judge(own[part.name], part.templates[language], language) for part in assignment.parts
        }
        for part, question in asked:
            theirs = classmate[part.name].expected(question).ordered_as(own[part.name].expected(question))
            typed = answering(question, theirs)
            scores[question.name].append(judges[part.name].computed(question, typed).score or 0)
    personal = [q for part, q in asked if _is_personal([key[part.name].expected(q) for key in keys])]
    earned = sum(float(np.mean(scores[question.name])) for question in personal)
    return Copyability(
        {question.name: float(np.mean(scores[question.name])) / question.points for _, question in asked},
        earned / sum(question.points for question in personal) if personal else None,
    )


def answering(question: Question, answer: Expected) -> Observed:
    """What a run would show of a student who gives this answer."""
    if question.kind == "function":
        return Observed(Reply(value={"type": "function"}, returned=answer.as_sent()))
    return Observed(Reply(value=answer.as_sent()[0]))


def _is_personal(answers: list[Expected]) -> bool:
    """Not a label, a count, or the same for everyone."""
    whole = all(np.all(np.mod(answer.value, 1) == 0) for answer in answers if answer.continuous)
    return not whole and not all(answers[0].accepts(answer.value) for answer in answers)
