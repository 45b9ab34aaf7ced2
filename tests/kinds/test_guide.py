"""The examples of docs/answers.md make one exercise, whose solutions its checks accept."""

import re
import runpy

import matplotlib.pyplot as plt
import numpy as np

from autograder.authoring.arguments import as_passed
from autograder.authoring.demands import breach_of
from autograder.authoring.form import conform, reader_of
from autograder.authoring.given import as_recorded
from autograder.authoring.key import Key
from autograder.model.plain_data import read_with
from tests.classroom import REPOSITORY


def test_each_solution_in_the_guide_is_right(tmp_path):
    guide = (REPOSITORY / "docs" / "answers.md").read_text(encoding="utf-8")
    file = tmp_path / "guide.py"
    file.write_text(
        "\n\n".join(re.findall(r"^```python example\n(.*?)^```", guide, re.M | re.S)), encoding="utf-8"
    )
    exercise = runpy.run_path(str(file))["exercise"]
    data = {name: as_recorded(name, value) for name, value in exercise.draw(np.random.default_rng(1)).items()}
    key = Key(exercise, data, 1, "the guide")
    variables, cells = {"np": np, "plt": plt, **key.data}, [code for code, _ in exercise.given_code.values()]
    exec("\n".join(cells), variables)
    assert len(exercise.questions) == 10
    for name, question in exercise.questions.items():
        cells.append(question.solution)
        exec(question.solution, variables)
        expected, is_function = key.expected(question), question.kind == "function"
        forms, value = expected.forms, variables[name]
        values = [value(*as_passed(call)) for call in key.calls(question)] if is_function else [value]
        read = (read_with(reader_of(forms), value) for value in values)
        faults, answers = zip(*map(conform, read, forms), strict=True)
        plt.close("all")
        assert set(faults) == {None}, name
        assert expected.accepts(list(answers) if is_function else answers[0]), name
        assert breach_of(forms, cells, name) is None, name
    assert exercise.questions["missing"].solution == (
        'import pandas as pd\n\n# True counts as 1.\nmissing = pd.isna(people["score"]).sum()'
    )
