"""Three significant digits are enough at every step, as each sheet promises."""

import random
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from autograder.authoring.assignment import load_assignment
from autograder.authoring.expected import Near
from autograder.grading.templated.judge import Judge
from autograder.release.draw import draw_variant
from autograder.verify.copyability import answering
from tests.classroom import REPOSITORY
from tests.course import by_hand

NAMES = ["losses", "least-squares", "optimism", "bayes-risk", "excess-risk", "learning"]
VARIANTS = 8


def copier(habit, seed):
    """Rounds a share `habit` of the values, and a given value always in the same way."""

    def copy(value):
        value = np.asarray(value, dtype=float)
        if random.Random(f"{seed} {value}").random() < habit:
            value = np.reshape([float(f"{entry:.3g}") for entry in value.flat], value.shape)
        return value[()]

    return copy


def lost_by_hand(name, variants):
    sheet = load_assignment(REPOSITORY / "source" / name)
    sheet = replace(sheet, parts=[part for part in sheet.parts if hasattr(by_hand, part.name)])
    for variant in variants:
        keys = sheet.keys_for(draw_variant(sheet, b"by hand", str(variant), "en"))
        for part in sheet.parts:
            key = keys[part.name]
            # The share of values rounded while working, and when handing in.
            for seed, (working, handing_in) in enumerate([(1, 1), (1, 0), (0.5, 0), (0.5, 0.5), (0.3, 1)]):
                judge, hand_in = Judge(key, part.templates["en"], "en"), copier(handing_in, -seed)
                answers = getattr(by_hand, part.name)(SimpleNamespace(**key.data), copier(working, seed))
                for asked, value in answers:
                    question = part.exercise.questions[asked]
                    verdict = judge.computed(question, answering(question, Near(hand_in(value))))
                    if verdict.outcome != "correct" or verdict.follow_through:
                        yield variant, asked, seed, verdict.mistake, verdict.value, verdict.expected


@pytest.mark.parametrize("name", NAMES)
def test_a_student_with_a_calculator_is_right(name):
    assert list(lost_by_hand(name, ["textbook", *range(VARIANTS)])) == []
