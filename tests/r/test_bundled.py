"""The R editions of the bundled assignments: what they say, how they are marked, and that they run."""

import copy
import json
import re
from dataclasses import replace
from functools import cache

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.authoring.assignment import load_assignment
from autograder.grading.templated.judge import Judge
from autograder.grading.templated.script import Script
from autograder.language import LANGUAGES, speaking
from autograder.model.course import TEXTBOOK
from autograder.model.saved import read_cells
from autograder.release.cells import Addressee
from autograder.release.draw import draw_variant
from autograder.release.render import render
from autograder.sandbox import Limits
from autograder.verify.copyability import answering
from autograder.verify.proof import verify
from tests.classroom import REPOSITORY, cell
from tests.course.desk import lost
from tests.thorough import sample

NAMES = sorted(path.parent.name for path in REPOSITORY.glob("source/*/assignment.toml"))
EDITIONS = [(name, language) for name in NAMES for language in LANGUAGES]
PYTHON = re.compile(
    r"(?i:python|numpy|pandas|scipy|sympy|scikit|sklearn|matplotlib|\barrays?\b(?!\()|\btuples?\b)"
    r"|\b(np|pd|sp|plt|rng)\.\w|`None`|\b(True|False|Series|DataFrame|ddof|dropna|isna|groupby|polyfit)\b"
    r"|`[^`\n]*(\w\*\*\w| \*\* |axis=|\blambda\b|\bdef |\blen\(|\.copy\()[^`\n]*`|`\*\*`|`\[\""
    r"|counted from 0|\| NaN \|"
)

# R's own traps, each with the known mistake that it is, and right answers of other shapes, with none.
SLIPS = {
    "losses": {
        "risk_l2": ("risk_l2 <- var(gaps)", "variance_of_gaps"),
        "root_risk": ("root_risk <- sd(gaps)", "follow-through"),
        "best_by_scan": (
            "best_by_scan <- function(loss, y, constants) which.min(sapply(constants, \\(c) mean(loss(y, c))))",
            "position_for_constant",
        ),
    },
    "bayes-risk": {
        "best_classes": ("best_classes <- function(laws) apply(laws, 1, which.max)", "counted_from_one"),
        "l2_rule": ("l2_rule <- p_salary %*% salary_levels", None),
        "l2_bayes_risk": (
            "l2_bayes_risk <- p_sector %*% (p_salary %*% salary_levels^2 - l2_rule^2)",
            None,
        ),
    },
    "optimism": {
        "train_risk": (
            "train <- data.frame(x = train_gpa, y = train_salary); first_line <- lm(y ~ x, train)\n"
            "train_risk <- var(residuals(first_line))",
            "divided_by_n_minus_one",
        ),
    },
    "learning": {
        "missing_counts": ("missing_counts <- colMeans(is.na(graduates))", "shares_for_counts"),
        "field_means": ("field_means <- aggregate(salary ~ field, answered, mean)", None),
        "salary_model": (
            "rows <- answered; fit <- lm(salary ~ gpa + internship, rows)\n"
            "salary_model <- function(new) predict(fit, replace(new, is.na(new), mean(fit$model$internship)))",
            "complete_rows",
        ),
        "learn": ("learn <- function(x, y) lm(y ~ x)", "straight_line"),
    },
}


@cache
def loaded(name):
    return load_assignment(REPOSITORY / "source" / name)


@cache
def drawn(name):
    # On the three graduates of the chapter, several mistakes give the same number.
    return draw_variant(loaded(name), b"tests", "one" if name == "losses" else TEXTBOOK, "en", kernel="r")


@cache
def edition(name, language):
    return render(loaded(name), replace(drawn(name), language=language), Addressee("one"), images=False)


def marked(name, pool, **answers):
    """The verdicts on the worked code, with these answers in its place."""
    rendered = edition(name, "en")
    notebook, file = copy.deepcopy(rendered.released), f"{name}.ipynb"
    for _, question in loaded(name).questions:
        worked = cell(rendered.solved, question.name)["source"]
        cell(notebook, question.name)["source"] = answers.get(question.name, worked)
    saved = read_cells(json.dumps(notebook).encode(), file, Limits())
    script = Script(loaded(name), rendered.variant, saved, file)
    return script.result(pool.submit(script.plan.job({}, Limits())).result()).questions


def all_that_is_said(name, language):
    assignment, rendered = loaded(name), edition(name, language)
    yield from (node["source"] for node in [*rendered.released["cells"], *rendered.solved["cells"]])
    keys = assignment.keys_for(rendered.variant)
    for part, question in assignment.questions:
        key, template = keys[part.name], part.templates[language]
        section = template.questions[question.name]
        with speaking("r"):
            yield from [section.see, *(f"{note.title} {note.see}" for note in section.notes)]
        yield from (note.body.render(key, answers=True) for note in section.notes_of("hint", "rubric"))
        for mistake in question.mistakes:
            if wrong := key.mistaken(question, mistake):
                verdict = Judge(key, template, language).computed(question, answering(question, wrong))
                yield f"{verdict.message} {verdict.see}"
                # Where this variant takes it for another answer, its own text is not in the verdict.
                yield template.mistake(question.name, mistake.name).body.render(
                    key, yours=wrong.as_yours(wrong.value, language), **key.pick(key.parents(question))
                )


@pytest.mark.parametrize(("name", "language"), EDITIONS)
def test_no_word_of_python_reaches_a_student_of_r(name, language):
    texts = list(all_that_is_said(name, language))
    found = [text[max(word.start() - 60, 0) : word.end()] for text in texts for word in PYTHON.finditer(text)]
    assert found == []


@pytest.mark.parametrize("name", NAMES)
def test_the_worked_code_earns_every_point(name, pool):
    assert lost(marked(name, pool)) == {}


@pytest.mark.parametrize("name", SLIPS)
def test_the_traps_of_r_are_known_mistakes(name, pool):
    verdicts = marked(name, pool, **{question: code for question, (code, _) in SLIPS[name].items()})
    found = lost(verdicts)
    assert {question: found.get(question) for question in SLIPS[name]} == {
        question: slip for question, (_, slip) in SLIPS[name].items()
    }


@pytest.mark.parametrize("name", sample(["bayes-risk"], of=NAMES))
def test_is_sound_in_both_languages(name, pool):
    report = verify(
        load_assignment(REPOSITORY / "source" / name), 1, pool, Limits(), kernels=["r"], images=False
    )
    assert list(report.failures.values()) == []


@pytest.mark.usefixtures("_with_r")
@pytest.mark.parametrize(("name", "language"), sample([("learning", "fr")], of=EDITIONS))
def test_the_solved_notebook_runs_in_a_stock_kernel(name, language, tmp_path, monkeypatch):
    argv = ["R", "--slave", "-e", "IRkernel::main()", "--args", "{connection_file}"]
    (tmp_path / "kernels/ir").mkdir(parents=True)
    (tmp_path / "kernels/ir/kernel.json").write_text(
        json.dumps({"argv": argv, "language": "R", "display_name": "R"})
    )
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    solved = nbformat.from_dict(copy.deepcopy(edition(name, language).solved))
    notebook = NotebookClient(solved, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [(node.id, output) for node in notebook.cells for output in node.get("outputs", ())]
    shown = {id: output.get("data", {}).get("text/markdown", "") for id, output in outputs}
    automatic = [question.name for _, question in loaded(name).questions if question.kind != "written"]
    assert [question for question in automatic if not shown[f"{question}-check"].startswith("✓")] == []
    assert "✓" in shown["notebook-summary"]
    assert [id for id, output in outputs if "✗" in str(output) or output.get("name") == "stderr"] == []
