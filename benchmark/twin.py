"""The plain nbgrader twin of an assignment: one variant's notebook, with hidden asserts in place of our checks."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from autograder import Model, Table
from autograder.authoring.exercise import Question
from autograder.authoring.key import Key
from autograder.authoring.rule import Rule
from autograder.dialects.python.embed import literal
from autograder.dialects.r.literals import literal as r_literal
from autograder.model.ipynb import Node, as_file
from autograder.system.files import write_whole
from benchmark.cohort import Cohort, grade_id, hand_in
from benchmark.commands import timed


class Twin:
    def __init__(self, home: Path, cohort: Cohort):
        self.home, self.cohort, self.given = home, cohort, cohort.rendered(0)
        self.tests = dict(self._tests())
        file = Path(cohort.name, f"{cohort.name}.ipynb")
        source = self.given.released | {"cells": list(self._source_cells())}
        write_whole(home / "source" / file, as_file(source))
        timed(home, 2, "nbgrader", "generate_assignment", cohort.name)
        self.released = json.loads((home / "release" / file).read_bytes())

    def submission(self, number: int, *, plot: bool) -> Node:
        return self.cohort.answered(number, self.released, self.given, plot=plot)

    def without_tests(self, number: int, *, plot: bool) -> Node:
        """For a grader that keeps its tests elsewhere."""
        notebook = self.submission(number, plot=plot)
        checks = {question.grade_id for question in self.cohort.automatic}
        cells = [node | {"metadata": {}} for node in notebook["cells"] if grade_id(node) not in checks]
        return notebook | {"cells": cells}

    def submitted(self, root: Path, count: int, *, plot: bool) -> Path:
        shutil.copytree(self.home, root)
        for number in range(count):
            hand_in(root, number, self.cohort.name, as_file(self.submission(number, plot=plot)))
        return root

    def _tests(self) -> Iterator[tuple[str, str]]:
        keys = self.cohort.assignment.keys_for(self.given.variant)
        for part, question in self.cohort.assignment.questions:
            if question.kind == "written":
                continue
            expected, name = keys[part.name].expected(question), question.name
            if self.cohort.kernel == "r":
                yield name, _test_in_r(question, keys[part.name])
                continue
            if isinstance(expected, Table):
                conditions = [_same_table(name, expected)]
            elif isinstance(expected, Model):
                conditions = [_same_predictions(name, expected)]
            elif question.kind == "function":
                calls = [f"{name}(*{literal(tuple(call))})" for call in keys[part.name].calls(question)]
                conditions = list(map(_condition, calls, expected.rule["calls"]))
            else:
                conditions = [_condition(name, expected.rule)]
            yield name, "\n".join(f"assert {condition}" for condition in conditions)

    def _source_cells(self) -> Iterator[Node]:
        solved = {grade_id(node): node["source"] for node in self.given.solved["cells"]}
        for cell, node in zip(self.given.variant.cells, self.given.released["cells"], strict=True):
            if cell.role == "answer":
                yield node | {"source": f"### BEGIN SOLUTION\n{solved[cell.id]}\n### END SOLUTION"}
            elif cell.role == "check":
                yield node | {
                    "source": f"### BEGIN HIDDEN TESTS\n{self.tests[cell.question]}\n### END HIDDEN TESTS"
                }
            elif cell.role != "checker":
                yield node


def _test_in_r(question: Question, key: Key) -> str:
    """For numbers, and functions that return numbers."""
    answers, rules = [question.name], [key.expected(question).rule]
    if question.kind == "function":
        answers = [f"{question.name}({', '.join(map(r_literal, call))})" for call in key.calls(question)]
        rules = rules[0]["calls"]
    lines = []
    for answer, rule in zip(answers, rules, strict=True):
        middle, half = (r_literal(np.asarray(value)) for value in _interval(rule))
        lines.append(f"stopifnot(length({answer}) > 0, abs({answer} - {middle}) <= {half})")
    return "\n".join(lines)


def _interval(rule: Rule) -> tuple[object, object]:
    """Its middle, and half its width."""
    return (rule["high"] + rule["low"]) / 2, (rule["high"] - rule["low"]) / 2 + rule["margin"]


def _same_table(answer: str, table: Table) -> str:
    return f"{answer}.round(6).to_dict('list') == {table.original.round(6).to_dict('list')!r}"


def _same_predictions(answer: str, model: Model) -> str:
    probe = model.hidden["probe"]
    rows = {name: probe["columns"][name] for name in probe["features"]}
    same = "np.array_equal" if model.rule["margins"] is None else "np.allclose"
    return f"{same}({answer}.predict(pd.DataFrame({rows!r})), {model.value['predictions']!r})"


def _condition(answer: str, rule: Rule) -> str:
    """The rule as an instructor would write it, with NumPy alone."""

    def shown(value: object) -> str:
        return literal(np.asarray(value))

    if "any" in rule:
        return " or ".join(_condition(answer, option) for option in rule["any"])
    if "right" in rule:
        return f"np.array_equal({answer}, {shown(rule['right'])})"
    if "classes" in rule:
        return f"np.take_along_axis({shown(rule['classes'])}, np.asarray({answer})[..., None], -1).all()"
    if "risk" in rule:
        risk = f"(lambda {', '.join(rule['data'])}: {rule['risk']})({', '.join(map(shown, rule['data'].values()))})"
        return f"{risk}(np.asarray({answer})) <= 1.001 * {risk}({shown(rule['best'])})"
    middle, half = _interval(rule)
    return f"np.all(np.abs(np.subtract({answer}, {shown(middle)})) <= {shown(half)})"
