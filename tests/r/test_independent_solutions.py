"""Answers written from the released R notebooks alone earn every automatic point, in either style of R.

When one of them loses a point, mend the statement or the grader, not the answer.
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
from tests.classroom import REPOSITORY
from tests.thorough import sample

SOURCE = REPOSITORY / "source"
NAMES = sorted(path.parent.name for path in SOURCE.glob("*/assignment.toml"))
SOLUTIONS = sample(
    [("base", "least-squares"), ("tidyverse", "losses")],
    of=[(style, name) for style in ("base", "tidyverse") for name in NAMES],
)
VARIANTS = sample(1, of=20)


def answers_to(style, name):
    text = (Path(__file__).parent / "independent" / style / f"{name}.R").read_text("utf-8")
    _, *pieces = re.split(r"^# %% (\w+)\n", text, flags=re.M)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def answered(assignment, number, answers):
    language = assignment.languages[number % len(assignment.languages)]
    variant = draw_variant(assignment, b"independent", str(number), language, kernel="r")
    rendered = render(assignment, variant, Addressee(str(number)), images=False)
    for cell in rendered.released["cells"]:
        cell["source"] = answers.get(cell["id"], cell["source"])
    file = f"{assignment.name}.ipynb"
    saved = read_cells(json.dumps(rendered.released).encode(), file, Limits())
    return Script(assignment, rendered.variant, saved, file)


@pytest.mark.parametrize(("style", "name"), SOLUTIONS)
def test_an_independent_solution_earns_every_automatic_point(style, name, pool):
    assignment, answers = load_assignment(SOURCE / name), answers_to(style, name)
    assert list(answers) == [asked.name for _, asked in assignment.questions if asked.kind != "written"]

    scripts = (answered(assignment, number, answers) for number in range(VARIANTS))
    running = [(script, pool.submit(script.plan.job({}, Limits()))) for script in scripts]

    lost = [
        f"variant {script.variant.student}, {question}: {verdict.message} (expected {verdict.expected})"
        for script, replies in running
        for question, verdict in script.result(replies.result()).questions.items()
        if question in answers and (verdict.score != verdict.max_score or verdict.follow_through)
    ]
    assert not lost, "\n".join(lost)
