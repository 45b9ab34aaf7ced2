"""The edits themselves, on the bundled worked solutions and on damaged copies of them."""

import ast
import random
import re
import tomllib
from string import Formatter

import pytest

from autograder.authoring.assignment import load_assignment
from autograder.dialects.edit import Scope, edited
from autograder.dialects.python import editing
from autograder.dialects.python.common_errors import COMMON_ERRORS
from autograder.explaining.findings import of_a_repair
from autograder.explaining.imitation import OF_CONCEPT
from autograder.explaining.versions import Version, one_edit_from, together
from autograder.language import LANGUAGES, phrases
from tests.classroom import REPOSITORY

NAMES = {"gpa": "array", "salary": "array", "noise_sd": "number", "f_star": "function"}


def scope_of(guide, question="answer"):
    return Scope(question, NAMES, frozenset(NAMES) - {"f_star"}, guide)


@pytest.fixture(scope="module")
def solutions():
    sheets = (load_assignment(REPOSITORY / "source" / name) for name in ("least-squares", "optimism"))
    return [
        (asked.name, asked.solution) for sheet in sheets for _, asked in sheet.questions if asked.solution
    ]


def test_any_text_has_edits_that_are_worded_in_both_languages(solutions):
    rng = random.Random(0)
    for name, solution in solutions:
        cut = rng.randrange(len(solution))
        damaged = (
            solution[:cut] + rng.choice(["", "é", "²", "(", "\n", "\t", " = ", "'"]) + solution[cut + 1 :]
        )
        for source in (solution, damaged):
            edits = editing.edits(source, scope_of(solution, name))
            for language in LANGUAGES:
                slips, sentences = phrases(language, "slips"), phrases(language, "explaining")
                assert {edit.slip for edit in edits} | {edit.slip_made for edit in edits} <= slips.keys()
                assert {edit.advice for edit in edits} <= sentences.keys()
    assert phrases("fr", "slips").keys() >= OF_CONCEPT


@pytest.mark.parametrize("topic", ["slips", "errors", "explaining"])
def test_both_languages_quote_the_same_things(topic):
    catalogue = tomllib.loads((REPOSITORY / "autograder" / "language" / f"{topic}.toml").read_text())
    for name, texts in catalogue.items():
        english, french = (
            {field for _, field, _, _ in Formatter().parse(texts[one]) if field} for one in LANGUAGES
        )
        assert english == french, name
        assert topic != "slips" or english <= {"old", "other", "subject"}, name
    if topic == "errors":
        assert {name for name, _ in COMMON_ERRORS} <= catalogue.keys()


def test_a_step_is_added_to_the_whole_of_its_expression_whatever_is_around_it():
    rng = random.Random(1)

    def expression(depth):
        if not depth:
            return rng.choice("abc")
        text = f"{expression(depth - 1)} {rng.choice(['+', '-', '*', '/', '**'])} {expression(rng.randrange(depth))}"
        return rng.choice([text, f"({text})", f"-({text})"])

    class Halving(ast.NodeTransformer):
        def visit(self, node):
            return (
                ast.BinOp(node, ast.Div(), ast.Constant(2))
                if node is self.chosen
                else self.generic_visit(node)
            )

    for _ in range(15):
        source = f"answer = {expression(2)}"
        halved = [edit for edit in editing.edits(source, scope_of("")) if re.search(r"/ 2\)?$", edit.new)]
        made = {ast.dump(ast.parse(edited(source, [edit]))) for edit in halved}
        count = sum(isinstance(node, ast.expr) for node in ast.walk(ast.parse(source).body[0].value))
        for at in range(count):
            tree, halving = ast.parse(source), Halving()
            halving.chosen = [node for node in ast.walk(tree.body[0].value) if isinstance(node, ast.expr)][at]
            assert ast.dump(halving.visit(tree)) in made, source


def test_the_hint_on_a_second_edit_does_not_quote_the_first():
    source = "answer = np.mean(gpa)"
    versions = {
        one.source: one
        for one in one_edit_from(Version(source), scope_of("x = noise_sd**2 + salary\ny = 0"), editing)
    }
    repair = together(versions["answer = np.mean(salary)"], versions["answer = np.mean(gpa) + noise_sd ** 2"])
    assert repair.source == "answer = np.mean(salary) + noise_sd ** 2"
    found = of_a_repair(repair, source, "en", proven_elsewhere=True)
    assert ("salary" in found.text, "noise_sd" in found.text, "salary" in found.disclosure) == (
        False,
        False,
        True,
    )


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("np.ones(3) + np.ones(4)", "sizes_differ"),
        ("np.ones(3) ^ 2", "caret"),
        ("[1, 2] * 0.5", "list_arithmetic"),
        ("[1, 2] ** 2", "list_arithmetic"),
        ("np.ones(3)[1.0]", "not_whole"),
        ("np.ones(3)[3]", "out_of_range"),
        ("1 if np.ones(3) > 0 else 0", "array_as_test"),
        ("np.ones(3).mean + 1", "function_used"),
        ("[3, 1].sort()[0]", "none_used"),
        ("... + 1", "left_blank"),
        ("np.ones((2, 3)) @ np.ones(2)", "product_sizes"),
        ("len(np.float64(1))", "not_a_sequence"),
    ],
)
def test_errors_are_recognised_as_this_python_words_them(code, name):
    with pytest.raises(Exception) as raised:  # noqa: PT011
        eval(code, {"np": __import__("numpy")})
    assert editing.common_error(f"{raised.typename}: {raised.value}")[0] == name
