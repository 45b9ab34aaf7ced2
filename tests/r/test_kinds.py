"""Each answer kind, given in R: the grader and a practice notebook must both reach the verdict written here."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest
import sympy
from matplotlib.figure import Figure

import reference
from autograder import (
    Checked,
    Choice,
    Exact,
    Exercise,
    Lambda,
    Minimiser,
    Model,
    MostLikely,
    Near,
    Plot,
    Position,
)
from autograder.authoring.given import as_recorded
from autograder.authoring.key import Key
from autograder.authoring.kinds.formula import Formula
from autograder.authoring.wording import described, words_for
from autograder.dialects.discovery import DIALECTS
from autograder.grading.templated.answer import read_answer
from autograder.grading.templated.job import reading
from autograder.language import phrases, speaking
from autograder.release.trials import called_forms
from autograder.sandbox import Read

R = DIALECTS["r"]
SHOPS = pd.DataFrame(
    {
        "town": ["Metz", "Lyon", "Metz", "Albi", "Lyon", "Albi"],
        "size": [1.0, 2.5, 3.0, 4.5, 5.0, 7.0],
        "sales": [3.1, 6.2, np.nan, 9.7, 11.4, 14.9],
    }
)
KNOWN = SHOPS.dropna()
A, X = sympy.symbols("a x", positive=True)
GGPLOT = "ggplot2::ggplot(known, ggplot2::aes({})) + ggplot2::geom_{}"


def drawn(*calls):
    axes = Figure().subplots()
    for method, *arguments in calls:
        getattr(axes, method)(*arguments)
    return axes


@dataclass
class Case:
    expected: object
    right: list[str]
    wrong: list[str]
    malformed: list[str] = field(default_factory=list)
    in_practice: bool = True


CASES = {
    "number": Case(
        lambda: 11.317, ["11.3", "c(x = 11.32)", "matrix(11.3)"], ["11.4"], ["'11.3'", "NA", "c(11, 3)"]
    ),
    "counts": Case(lambda: Near([1003, 2]), ["c(1003L, 2L)", "list(1000, 2)"], ["c(1002, 2)"], ["1003"]),
    "same_twice": Case(lambda: [2.5, 2.5], ["rep(2.5, 2)"], [], ["2.5", "rep(2.5, 4)"]),
    "grid": Case(
        lambda: np.array([[1.0, 2, 3], [4, 5, 6]]),
        ["rbind(1:3, 4:6)", "data.frame(a = c(1, 4), b = c(2, 5), c = c(3, 6))"],
        ["matrix(1:6, nrow = 2)"],
        ["cbind(1:3, 4:6)", "1:6"],
    ),
    "means": Case(
        lambda: KNOWN.groupby("town")["sales"].mean(),
        [
            "rev(tapply(known$sales, known$town, mean))",
            "aggregate(sales ~ town, shops, mean)",
            "known %>% group_by(town) %>% summarise(m = mean(sales)) %>% arrange(m)",
        ],
        ["c(Lyon = 12.3, Albi = 8.8, Metz = 3.1)"],
        ["tapply(shops$sales, shops$town, mean)"],
    ),
    "gaps": Case(
        lambda: SHOPS.isna().sum(),
        ["colSums(is.na(shops))", "shops %>% summarise(across(everything(), ~ sum(is.na(.x))))"],
        ["colSums(!is.na(shops))"],
    ),
    "exact": Case(lambda: Exact(12345), ["12345L"], ["12300"]),
    "smallest": Case(lambda: Position(np.argmin([4, 2, 9])), ["which.min(c(4, 2, 9))"], ["1"]),
    "truth": Case(lambda: True, ["TRUE"], ["FALSE"], ["NA", "'TRUE'"]),
    "choice": Case(
        lambda: Choice(["up", "down"], among=["up", "down"]),
        ["factor(c('Up', 'down'))"],
        ["c('up', 'up')"],
        ["'up'"],
    ),
    "classes": Case(
        lambda: MostLikely([[0.7, 0.3], [0.2, 0.8]]), ["c(0.3, 0.8) > 0.5", "factor(0:1)"], ["1:2"]
    ),
    "minimiser": Case(
        lambda: Minimiser(2.5, "lambda c: np.abs(y - c).mean()", y=[1, 2, 3, 9]), ["2", "2.9"], ["3.1"]
    ),
    "text": Case(lambda: "Île de Ré", ["'île de  Ré'"], ["'Ile'"], ["3"]),
    "named": Case(
        lambda: {"a": 1.5, "b": None},
        ["list(b = NULL, a = 1.5)", "c(a = 1.5, b = NA)"],
        ["c(a = 1.5)"],
        ["1:2"],
        False,
    ),
    "one_word": Case(lambda: ["ash"], ["'ash'", "list('ash')"], ["c('ash', 'elm')"], [], False),
    "checked": Case(
        lambda: Checked([3.0, 4.0], lambda sides: np.hypot(*sides) == 5), ["4:3"], ["c(3, 5)"], ["5"], False
    ),
    "rows": Case(
        lambda: KNOWN,
        [
            "shops[!is.na(shops$sales), ]",
            "as_tibble(shops) %>% filter(!is.na(sales)) %>% arrange(town) %>% rev()",
        ],
        ["shops", "transform(known, size = size + 1)"],
        ["3"],
    ),
    "days": Case(
        lambda: pd.Series({"Fri": 2.5, "Sat": 1.5, "Thu": 4.0}),
        ["c(Thu = c(Thu = 4), Fri = c(Fri = 2.5), Sat = c(Sat = 1.5))"],
        ["c(Thursday = 2.5, Friday = 1.5, Saturday = 4)"],
        ["data.frame(day = c('Fri', 'Sat', 'Thu'), n = 5, mean = c(2.5, 1.5, 4))"],
    ),
    "formula": Case(
        lambda: A * X**2 / 2 - sympy.sqrt(X),
        [
            "quote(0.5 * x^2 * a - x^(1 / 2))",
            "D(expression(a * x^3 / 6 - 2 * x^1.5 / 3), 'x')",
            "~ -sqrt(x) + a * x * x / 2",
        ],
        ["quote(a * x^2 - sqrt(x))", "quote(y)"],
        ["'a * x^2'", "quote(besselJ(x, 1))"],
    ),
    "model": Case(
        lambda: Model(np.poly1d(np.polyfit(KNOWN["size"], KNOWN["sales"], 1)), KNOWN["size"].to_numpy()),
        [
            "lm(sales ~ size, shops)",
            "function(x) predict(glm(sales ~ size, data = known), data.frame(size = x))",
        ],
        ["lm(sales ~ size - 1, shops)"],
        ["lm(known$sales ~ known$size)", "c(1, 2)", "function(x) stop('no')"],
    ),
    "cloud": Case(
        lambda: Plot(drawn(("scatter", KNOWN["size"], KNOWN["sales"])), labels={"x": "size"}),
        [
            "{ plot(sales ~ size, shops); legend('top', 'shops', pch = 1); abline(h = 5); recordPlot() }",
            GGPLOT.format("size, sales", "point()"),
        ],
        [
            "{ plot(size ~ sales, shops); recordPlot() }",
            "{ plot(sales ~ size, shops, xlab = ''); recordPlot() }",
        ],
        ["known", "{ plot.new(); recordPlot() }"],
    ),
    "line": Case(
        lambda: drawn(("plot", [1, 7], [3, 15])),
        ["{ plot(known[2:3]); abline(1, 2); recordPlot() }", GGPLOT.format("size, 1 + 2 * size", "line()")],
        ["{ curve(2 * x, 1, 7); recordPlot() }", GGPLOT.format("size, sales", "point()")],
        in_practice=False,
    ),
    "bars": Case(
        lambda: drawn(("bar", ["Lyon", "Albi", "Metz"], [2, 2, 1])),
        [
            "{ barplot(table(known$town)); recordPlot() }",
            GGPLOT.format("town", "bar()"),
            GGPLOT.format("y = town", "bar()"),
        ],
        ["{ barplot(table(shops$town)); recordPlot() }"],
        in_practice=False,
    ),
}


def asked(add):
    """The key of an exercise with one question, `answer`."""
    exercise = Exercise()
    question = add(exercise)
    exercise.demands_in = lambda kernel, question: ([], [])
    return Key(exercise, {}, 7, kernel="r"), question


def verdicts(run, key, question, answers):
    """For each piece of code: the grader's verdict, and the practice notebook's."""
    expected = key.expected(question)
    calls = None
    forms = expected.forms
    if question.kind == "function":
        calls = tuple(tuple(map(R.running.argument, call)) for call in key.calls(question))
    with speaking("r"):
        shown = described(called_forms(key, question, R.writing) if calls else forms, "en")
        known = {"forms": shown, "hints": [], "parents": [], "data": {}, "unjudged": "not-here"}
        if expected.is_judged_in_practice:
            known |= {"rule": expected.rule, "after_rounding": [], "mistakes": []}
        checker = R.writing.practice_check(
            "", {"answer": known}, words_for(shown, "en") | phrases("en", "practice")
        )
    setup = f"library(dplyr)\n{R.writing.assignment('shops', as_recorded('shops', SHOPS))}\nknown <- na.omit(shops)"
    read = reading(Read("answer", calls, again=True), forms[0], R.running)
    replies = run(
        setup, checker, *(step for code in answers for step in (f"answer <- {code}", read, "check(answer)"))
    )
    assert [reply.failure for reply in replies if reply.failure] == []
    for value, check in zip(replies[3::3], replies[4::3], strict=True):
        answer = read_answer("answer", value, (), forms, R.syntax)
        text = "".join(output["text"] for output in check.outputs if output.get("name") == "stdout")
        signs = {
            "is right.": "right",
            "not right yet": "wrong",
            "Only the grader": "unjudged",
            "✗": "malformed",
        }
        yield (
            "malformed" if answer.fault else "right" if expected.accepts(answer.value) else "wrong",
            next(verdict for sign, verdict in signs.items() if sign in text),
        )


def require_verdicts(run, add, case):
    wanted = {code: verdict for verdict in ("right", "wrong", "malformed") for code in getattr(case, verdict)}
    assert dict(zip(wanted, verdicts(run, *asked(add), wanted), strict=True)) == {
        code: (verdict, verdict if case.in_practice or verdict == "malformed" else "unjudged")
        for code, verdict in wanted.items()
    }


@pytest.mark.parametrize("name", CASES)
def test_a_value(run, name):
    def answer():
        return CASES[name].expected()

    require_verdicts(run, lambda exercise: exercise.question(1, "")(answer), CASES[name])


def test_a_function_gets_a_function_a_matrix_and_a_data_frame(run):
    def inputs(rng):
        for loss in ("np.where(gap > 0, 3 * gap, -gap)", "np.abs(gap) ** 3 / 2"):
            yield Lambda(f"lambda gap: {loss}"), rng.normal(size=(2, 3)).round(2), SHOPS

    def answer(loss, gaps, shops):
        return [*loss(gaps[0]), shops["sales"].mean()]

    function = "function(loss, gaps, shops) c(loss({}), mean(shops$sales, na.rm = TRUE))".format
    case = Case(None, [function("gaps[1, ]")], [function("gaps[1:3]")], [function("gaps[, 1]"), "3"])
    require_verdicts(run, lambda exercise: exercise.function(1, inputs, "")(answer), case)


def test_a_learner_returns_a_function_or_a_fit(run):
    def answer(rng):
        slope = rng.uniform(3, 6)
        return reference.ContinuousPopulation(lambda x: slope * x, 0, 1, reference.GaussianNoise(variance=1))

    def line(x, y):
        return np.poly1d(np.polyfit(x, y, 1))

    def add(exercise):
        baselines = {"full_marks": line, "no_marks": lambda x, y: np.poly1d([y.mean()])}
        return exercise.learner(1, "", size=30, samples=20, **baselines)(answer)

    right = [
        "function(x, y) lm(y ~ x)",
        "function(x, y) function(new) mean(y) + cov(x, y) / var(x) * (new - mean(x))",
    ]
    require_verdicts(
        run, add, Case(None, right, ["function(x, y) function(new) mean(y)"], ["function(x, y) y"])
    )


def test_a_wrong_formula_is_shown_in_r():
    with speaking("r"):
        told = Formula(A * X**2).why_wrong("answer", Formula(A * X**3).value, "en")
    assert "`a*x^3`" in told
