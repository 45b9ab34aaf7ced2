"""Answers written from the released notebooks alone earn every automatic point, so the statements are clear.

When one of them loses a point, mend the statement or the tolerance, not the answer.
"""

import json
import re
from pathlib import Path

import pytest

from autograder.authoring.assignment import load_assignment
from autograder.grading.templated.script import Script
from autograder.model.limits import Limits
from autograder.model.saved import read_cells
from autograder.release.cells import Addressee
from autograder.release.draw import draw_variant
from autograder.release.render import render
from autograder.sandbox import Pool, why_unconfinable
from tests.thorough import sample

HERE = Path(__file__).parent
SOURCE = HERE.parents[1] / "source"
NAMES = sorted(path.parent.name for path in SOURCE.glob("*/assignment.toml"))
VARIANTS = sample(6, of=50)
FEWER = {"learning": sample(1, of=2)}  # each trains hundreds of machines


@pytest.fixture(scope="module")
def pool():
    preload = ("numpy", "matplotlib.pyplot", "scipy.stats")
    with Pool(2, confined=why_unconfinable() is None, preload=preload) as pool:
        yield pool


def answers_to(name):
    _, *pieces = re.split(
        r"^# %% (\w+)\n", (HERE / "independent" / f"{name}.py").read_text("utf-8"), flags=re.M
    )
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def answered(assignment, number, answers):
    language = assignment.languages[number % len(assignment.languages)]
    variant = draw_variant(assignment, b"independent", str(number), language)
    rendered = render(assignment, variant, Addressee(str(number)), images=False)
    for cell in rendered.released["cells"]:
        cell["source"] = answers.get(cell["id"], cell["source"])
    file = f"{assignment.name}.ipynb"
    saved = read_cells(json.dumps(rendered.released).encode(), file, Limits())
    return Script(assignment, rendered.variant, saved, file)


@pytest.mark.parametrize("name", NAMES)
def test_an_independent_solution_earns_every_automatic_point(name, pool):
    assignment, answers = load_assignment(SOURCE / name), answers_to(name)
    assert list(answers) == [asked.name for _, asked in assignment.questions if asked.kind != "written"]

    scripts = (answered(assignment, number, answers) for number in range(FEWER.get(name, VARIANTS)))
    running = [(script, pool.submit(script.plan.job({}, Limits()))) for script in scripts]

    lost = [
        f"variant {script.variant.student}, {question}: {verdict.message} (expected {verdict.expected})"
        for script, replies in running
        for question, verdict in script.result(replies.result()).questions.items()
        if question in answers and (verdict.score != verdict.max_score or verdict.follow_through)
    ]
    assert not lost, "\n".join(lost)
