"""`feedback` names the true cause of a slip in R. One invented student makes each slip."""

import random
import re
import shutil
from pathlib import Path
from string import Formatter

import pytest

from autograder.dialects.edit import Scope, edited
from autograder.dialects.r import editing
from autograder.dialects.r.common_errors import COMMON_ERRORS
from autograder.explaining.versions import Version, one_edit_from
from autograder.language import LANGUAGES, catalogue, phrases, speaking
from autograder.model.result import Verdict
from autograder.reports.example import kernel_of
from autograder.reports.wrong_answers import echoed, find_patterns
from tests.classroom import REPOSITORY
from tests.grading.bench import copy_of, grade_cases

LINE = "fit_line <- function(x, y) {\n  b1 <- cov(x, y) / var(x)\n  c(mean(salary) - b1 * mean(x), b1)\n}"
# By student: the question, their code, and the slip that they made.
SLIPS = {
    "zero": ("intercept", "intercept <- coef(lm(salary ~ gpa))[0]", "counted_from_zero"),
    "grown": (
        "residuals",
        "for (i in length(gpa)) residuals[i] <- salary[i] - intercept - slope * gpa[i]",
        "one_turn",
    ),
    "cut": ("intercept", "intercept <- mean(salary)\n  - slope * mean(gpa)", "broken_line"),
    "unloaded": ("middle", "middle <- data.frame(salary) %>% pull(salary) %>% median()", "not_loaded"),
    "global": ("fit_line", LINE, "global_in_function"),
}


@pytest.fixture(scope="module")
def answers(_with_r, _empty, tmp_path_factory):
    room = copy_of(_empty, tmp_path_factory.mktemp("slips"))
    shutil.copy(Path(__file__).with_name("quiz.R"), room.root / "source/quiz/line.R")
    room.enrol("s1")
    room.run("release", "quiz", "--student", "s1", "--kernel", "r")
    cases = {
        student: lambda work, name=name, code=code: work.solved(**{name: code})
        for student, (name, code, _) in SLIPS.items()
    }
    grade_cases(room, cases)
    room.run("feedback", "quiz")
    marks = room.export()
    return {student: marks[student]["questions"][name] for student, (name, _, _) in SLIPS.items()}


def test_each_slip_gets_its_cause_and_one_edit(answers):
    assert {student: answer.get("cause") for student, answer in answers.items()} == {
        student: slip for student, (_, _, slip) in SLIPS.items()
    }
    assert answers["global"]["repaired"] == LINE.replace("salary", "y")
    assert answers["unloaded"]["repaired"] == f"library(dplyr)\n{SLIPS['unloaded'][1]}"


def test_the_failing_input_is_written_in_r(answers):
    assert re.search(r"`fit_line\(c\([\d., ]+\), c\([\d., ]+\)\)` \w+ `c\(", answers["global"]["message"])


NAMES = {"x": "array", "y": "array", "m": "array", "n": "number", "d": "array"}


def scope_of(guide="", question="a"):
    return Scope(question, NAMES, frozenset(NAMES), guide, has_tables=True, columns=("field", "pay"))


@pytest.mark.parametrize(
    ("typed", "meant", "slip"),
    [
        ("x[1:n-1]", "x[1:(n-1)]", "sequence_bounds"),
        ("x[0] + x[1]", "x[1] + x[2]", "counted_from_zero"),
        ("sum(x - y)^2", "sum((x - y)^2)", "order_of_steps"),
        ("1 / sd(x)", "1 / sqrt(mean((x - mean(x))^2))", "divisor"),
        ("lm(x ~ y)", "lm(y ~ x)", "formula_sides"),
        ("lm(y ~ x + x^2)", "lm(y ~ x + I(x^2))", "formula_power"),
        ("predict(lm(y ~ x), n)", "predict(lm(y ~ x), data.frame(x = n))", "new_data"),
        ("optimize(sin, x)$objective", "optimize(sin, x)$minimum", "result_part"),
        ("m * (x + 1)", "m %*% (x + 1)", "entrywise"),
        ("apply(m, 2, max)", "apply(m, 1, max)", "axis"),
        ("matrix(x, 2)", "matrix(x, 2, byrow = TRUE)", "filled_by_column"),
        ("x > 0 && y > 0", "x > 0 & y > 0", "first_entry_only"),
        ("if (x > 0) 1 else 0", "ifelse(x > 0, 1, 0)", "first_entry_only"),
        ("max(x, 0)", "pmax(x, 0)", "whole_or_entrywise"),
        ("mean(n, 2)", "mean(c(n, 2))", "not_combined"),
        ("mean(d$pay)", "mean(d$pay, na.rm = TRUE)", "missing_values"),
        ("d[d$pay != NA, ]", "d[!is.na(d$pay), ]", "compared_with_na"),
        ("d |> summarise(mean(pay))", "d |> group_by(field) |> summarise(mean(pay))", "not_grouped"),
        ("d[1]", "d[[1]]", "single_bracket"),
        ("log10(x)", "log(x)", "logarithm"),
        ("np.argmin(x)", "which.min(x)", "foreign_name"),
        ("[1, 2]", "c(1, 2)", "foreign_syntax"),
        ("2x", "2 * x", "implicit_product"),
    ],
)
def test_the_edit_that_mends_a_slip_bears_its_name(typed, meant, slip):
    versions = one_edit_from(Version(f"a <- {typed}"), scope_of(), editing)
    assert {one.source: one.changes[0].edit.slip for one in versions}[f"a <- {meant}"] == slip


def test_any_text_has_edits_that_are_worded_for_r_in_both_languages():
    rng = random.Random(0)
    files = sorted((REPOSITORY / "source/least-squares").glob("*.R"))
    sections = [text.partition("\n") for file in files for text in file.read_text().split("## ---- ")[1:]]
    made = set()
    for name, _, solution in sections:
        cut = rng.randrange(len(solution))
        damaged = solution[:cut] + rng.choice(["", "é", "²", "(", "\n", " = ", "'"]) + solution[cut + 1 :]
        for source in (solution, damaged):
            edits = editing.edits(source, scope_of(solution, name))
            made |= {(edit.slip, edit.slip_made, edit.advice) for edit in edits}
            assert len(editing.essentials(source, name)) == len(source)
            assert any(edited(source, [edit]) != source for edit in edits) or source is damaged
    with speaking("r"):
        for language in LANGUAGES:
            slips, sentences, errors = (
                phrases(language, topic) for topic in ("slips", "explaining", "errors")
            )
            said = [
                text
                for slip, opposite, advice in made
                for text in (slips[slip], slips[opposite], sentences[advice])
            ]
            said += [errors[name] for name, _ in COMMON_ERRORS if name != "python_name"]
            assert not [text for text in said if re.search("Python|NumPy|[Ii]ndent|`None`", text)]


@pytest.mark.parametrize("topic", ["slips", "errors", "explaining"])
def test_what_is_reworded_for_r_quotes_the_same_things(topic):
    for name, texts in catalogue(f"r/{topic}").items():
        quoted = [
            {field for _, field, _, _ in Formatter().parse(text) if field}
            for text in (catalogue(topic)[name]["en"], texts["en"], texts["fr"])
        ]
        assert quoted[0] == quoted[1] == quoted[2], name


ERRORS = {
    "Salary + 1": ("near_name", {"name": "Salary", "near": "salary"}),
    "wage + 1": ("undefined_name", {"name": "wage"}),
    "mutate(1)": ("package_not_loaded", {"name": "mutate", "line": "library(dplyr)"}),
    "len(1)": ("python_name", {"name": "len"}),
    "sqrt2(1)": ("unknown_function", {"name": "sqrt2"}),
    "'1' + 1": ("not_numeric", {}),
    "diag(2)[3, 1]": ("out_of_range", {}),
    "c(a = 1)$a": ("dollar_on_vector", {}),
    "df$x": ("closure_indexed", {}),
    "if (1:2 > 1) 1": ("vector_as_test", {}),
    "if (NA > 1) 1": ("missing_in_test", {}),
    "if (c(1)[0] > 1) 1": ("nothing_there", {}),
    "diag(2) %*% 1:3": ("not_conformable", {}),
    "sd(1:3, ddof = 0)": ("unused_argument", {"name": "ddof = 0"}),
    "data.frame(a = 1:2)[c(TRUE, TRUE)]": ("no_column", {}),
    "2 x": ("side_by_side", {}),
    "sum(1": ("unfinished", {}),
    "sum(1))": ("unexpected_sign", {"name": ")"}),
    "if (TRUE) 1\nelse 2": ("lone_else", {}),
}


def test_errors_are_recognised_as_this_r_words_them(run):
    failures = (reply.failure for reply in run(*ERRORS))
    found = [editing.common_error(f"{failure.name}: {failure.message}", ["salary"]) for failure in failures]
    assert dict(zip(ERRORS, found, strict=True)) == ERRORS


def test_the_class_report_reads_r_as_r():
    assert [kernel_of(code) for code in ("a <- 1", "f = function(x) x", "a = 1", "a = (1")] == [
        *("r", "r"),
        *("python", "python"),
    ]
    stopped = Verdict("error", 0, 1, "Your code stopped with `Error: object 'slope' not found`.")
    assert echoed(stopped, ["slope"]) == "slope"
    works = {"a": "s <- sum(x^2)", "b": "s<-sum( x^2 ) # mine\nprint(s)", "c": "s <- sum(x)^2"}
    verdicts = {student: Verdict("wrong", 0, 1, work=work) for student, work in works.items()}
    [pattern] = find_patterns(verdicts, 2, [], "en")
    assert (pattern.students, pattern.kernel) == (["a", "b"], "r")


def test_no_edit_moves_a_return_or_centres_a_loops_range():
    source = "f <- function(v) {\n  for (i in 1:length(v)) v[i] <- v[i] / sd(v)\n  return(mean(v))\n}"
    versions = [edited(source, [edit]) for edit in editing.edits(source, scope_of())]
    assert any("return(v)" in version for version in versions)
    assert not [version for version in versions if re.search(r"mean\((return|1:length)", version)]
