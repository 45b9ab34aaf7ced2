"""The contract that every bundled assignment keeps."""

import json
import re

import pytest

from autograder.authoring.assignment import load_assignment
from autograder.model.course import TEXTBOOK
from autograder.release.cells import Addressee
from autograder.release.draw import draw_variant
from autograder.release.render import render
from autograder.sandbox import Limits, Pool, why_unconfinable
from autograder.verify import proof
from autograder.verify.copyability import measure_copying
from autograder.verify.proof import verify
from tests.classroom import REPOSITORY
from tests.thorough import sample

NAMES = ["losses", "least-squares", "optimism", "bayes-risk", "excess-risk", "learning"]
VERIFIED = sample(1, of=4)  # variants; test_independent_solutions.py runs more
CLASSMATES = sample(12, of=40)  # their numbers earn about 2 %, so a share of 10 % would stand out
FEW = 3  # variants of `learning`, whose draw trains hundreds of machines
IMAGE = re.compile(r"base64,[\w+/=]+")


@pytest.fixture(scope="module")
def pool():
    with Pool(2, confined=why_unconfinable() is None, preload=["scipy.integrate"]) as pool:
        yield pool


@pytest.fixture(params=NAMES)
def assignment(request):
    return load_assignment(REPOSITORY / "source" / request.param)


def test_is_sound_in_both_languages(assignment, pool, monkeypatch):
    variants = VERIFIED
    monkeypatch.setattr(proof, "FIRST_WITH_FIGURES", sample(0, of=proof.FIRST_WITH_FIGURES))
    if assignment.name == "learning":
        variants = 0  # the textbook's is run, and a few more are searched for leaks
        monkeypatch.setattr("autograder.verify.proof.LEAK_VARIANTS", FEW)
    report = verify(assignment, variants, pool, Limits())
    assert assignment.languages == ["en", "fr"]
    assert list(report.failures.values()) == []


def test_a_classmates_numbers_earn_under_a_tenth(assignment):
    count = CLASSMATES
    if assignment.name == "learning":
        assignment, count = assignment.only(["survey", "validation"]), 8  # the others ask for no number
    variants = [draw_variant(assignment, b"pairs", str(n), "en") for n in range(count)]
    assert measure_copying(assignment, variants).share < 0.1


def test_every_question_teaches(assignment):
    assert sum(question.points for _, question in assignment.questions) == 20
    for part, question in assignment.questions:
        for template in part.templates.values():
            section = template.questions[question.name]
            assert section.see, question.name
            assert section.notes_of("worked"), question.name
            assert section.notes_of("rubric" if question.kind == "written" else "hint"), question.name


def test_the_committed_textbook_variant_is_current(assignment):
    rendered = render(assignment, draw_variant(assignment, b"", TEXTBOOK, "en"), Addressee(TEXTBOOK))
    for step, notebook in (("release", rendered.released), ("solutions", rendered.solved)):
        path = REPOSITORY / step / TEXTBOOK / assignment.name / f"{assignment.name}.ipynb"
        # An image's bytes change with Matplotlib's version, and a function's source with Python's.
        committed, current = (
            [IMAGE.sub("", cell["source"]) for cell in node["cells"] if cell["id"] != "notebook-checker"]
            for node in (json.loads(path.read_bytes()), notebook)
        )
        assert committed == current, "run `make textbook`"
