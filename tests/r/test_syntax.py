"""Reading R without running it. R itself says which texts parse, and how."""

import random

import numpy as np
import pandas as pd
import pytest

from autograder.authoring.given import as_recorded
from autograder.dialects.r import syntax, tracing, writing
from autograder.dialects.r.literals import literal
from autograder.dialects.r.parser import parse
from autograder.grading.templated.slicing import needed_for
from autograder.sandbox import Read

MARKS = "+ - * ^ : ! == < & ~ <- -> = $ %in% ( ) ( ) [ ] [[ ]] { } , ;"
PIECES = [*MARKS.split(), *["a", "1", "'x'", "`y`"] * 3, "if(a)", "else", "for(i in a)", "function(x)", "\n"]


def as_calls(node):
    """With every operator written as a call, so that R can say whether that is the same expression."""
    parts = list(map(as_calls, node.parts))
    if node.kind == "binary" and node.text == "->":
        return f"`<-`({parts[1]}, {parts[0]})"
    return f"`{node.text}`({', '.join(parts)})" if parts else node.text


def test_we_refuse_the_texts_that_r_refuses(run):
    rng = random.Random(0)
    texts = [" ".join(rng.choices(PIECES, k=rng.randint(1, 6))) for _ in range(2000)]
    tried = "function(text) !inherits(try(parse(text = text), TRUE), 'try-error')"
    cell = f"parses <- unname(sapply({literal(texts)}, {tried}))"
    theirs = run(cell, Read("parses"))[1].value
    assert 100 < sum(theirs) < 1000
    assert [
        text for text, parses in zip(texts, theirs, strict=True) if parses != (parse(text) is not None)
    ] == []


def test_operators_bind_as_in_r(run):
    rng = random.Random(1)
    marks = ["+", "-", "*", "/", "^", ":", "%in%", "&", "||", "~", "<-", "->"]
    texts = [
        " ".join(f"{rng.choice(['', '', '-', '!'])}{name} {rng.choice(marks)}" for name in "abd") + " e"
        for _ in range(500)
    ]
    ours = [as_calls(parse(text)[0]) for text in texts]
    alike = "function(a, b) identical(str2lang(a), str2lang(b))"
    cell = f"same <- unname(mapply({alike}, {literal(texts)}, {literal(ours)}))"
    assert [
        text for text, same in zip(texts, run(cell, Read("same"))[1].value, strict=True) if not same
    ] == []


@pytest.mark.parametrize(
    ("source", "changes", "needs"),
    [
        ("d$a[i] <- base::sum(e$b)", "d", "d i e"),
        ("f(x) -> y", "y", "f x"),
        ("names(v) <- k", "v", "names v k"),
        ("for (i in s) { t <- i; u <- u + t }", "i t u", "s u"),
        ("r <- replicate(9, { d <- g(); d })", "r", "replicate g"),
        ("if (ok) a = 1 else b = a", "a b", "ok a"),
    ],
)
def test_what_a_statement_changes_and_needs(source, changes, needs):
    [step] = tracing.steps_of(source)
    assert (step.changes, step.needs) == (set(changes.split()), set(needs.split()))


def test_an_answer_is_computed_again_with_its_packages_and_helpers_alone():
    steps = tracing.steps_of(
        "library(dplyr)\nf <- function(x) x * k\nk <- 2\nother <- 3\nprint(k)\ny <- f(1)"
    )
    assert needed_for(["y"], steps) == [0, 1, 2, 5]


@pytest.mark.parametrize(
    ("answer", "breach"),
    [
        ("fit <- stats::lm(y ~ x)\nslope <- coef(fit)[2]", ("forbidden-call", "lm")),
        ("f <- function() lm(y ~ x)\nslope <- sum(f()$coef)", ("forbidden-call", "lm")),
        ("for (i in 1:2) slope <- sum(x)", ("forbidden-loop", "loop")),
        ("slope <- cov(x, y) / var(x)", ("required-call", "sum")),
        ("check <- lm(y ~ x)\nslope <- sum(x * y)  # not lm()", None),
    ],
)
def test_calls_that_a_question_demands(answer, breach):
    assert tracing.breach_of([{"demands": [None, ["sum"], ["lm", "loop"], []]}], [answer], "slope") == breach


def test_a_table_has_the_types_that_an_r_user_expects(run):
    table = pd.DataFrame(
        {
            "level": pd.Categorical(["low", None], ["low", "high"], ordered=True),
            "day": pd.to_datetime(["2026-03-14", None]),
            "in stock": [True, False],
            "price": [np.nan, 2.5],
        },
        index=["a", "b"],
    )
    source = writing.assignment("d", as_recorded("d", table))
    classes = "unname(sapply(d, function(x) class(x)[1]))"
    facts = f"facts <- c(names(d), rownames(d), levels(d$level), {classes}, sum(is.na(d)))"
    assert run(source, facts, Read("facts"))[2].value == [
        *("level", "day", "in stock", "price", "a", "b", "low", "high"),
        *("ordered", "Date", "logical", "numeric", "3"),
    ]
    assert syntax.literals(source, ["d"]) != syntax.literals(source.replace("2.5", "2.6"), ["d"])
