"""R in the sandbox: what it may not do, what a mishap costs, and how its values come back."""

import math
import socket

import pytest

from autograder.sandbox import Expression, Limits, Read
from autograder.sandbox.host import doctor

VALUES = {
    "2L": 2,
    "c(TRUE, FALSE)": [1, 0],
    "c(a = 1.5, b = 2)": {"labels": ["a", "b"], "values": [1.5, 2]},
    "matrix(1:6, nrow = 2)": [[1, 3, 5], [2, 4, 6]],
    "array(1:8, c(2, 2, 2))": [[[1, 5], [3, 7]], [[2, 6], [4, 8]]],
    "factor(c('up', NA, 'down'))": ["up", None, "down"],
    "factor(c(10, 0, 10))": [10, 0, 10],
    "list(1, c(2, 3), 'é\"\\\\\\n')": [1, [2, 3], 'é"\\\n'],
    "table(c('b', 'a', 'b'))": {"labels": ["a", "b"], "values": [1, 2]},
    "data.frame(k = c('a', 'b'), v = 1:2)": [["a", 1], ["b", 2]],
    "tibble::tibble(low = 1, high = 3)": {"labels": ["low", "high"], "values": [1, 3]},
    "crossprod(1:3)": 14,
    "as.Date('2026-03-14')": "2026-03-14",
    "c(-Inf, 1e300)": [-math.inf, 1e300],
    "numeric(0)": [],
    "numeric(1e5)": {"type": "oversized"},
    "list(list(list(list(list(1, 2)))))": [[[{"type": "oversized"}]]],
    "lm(dist ~ speed, cars)": {"type": "lm"},
    "new.env()": {"type": "environment"},
    "mean": {"type": "function"},
    "NULL": None,
}


def printed(reply):
    return "".join(output.get("text", "") for output in reply.outputs)


def test_values_come_back_as_plain_data(run):
    replies = run(*(step for code in VALUES for step in (f"x <- {code}", Read("x", again=True))))
    assert {code: reply.value for code, reply in zip(VALUES, replies[1::2], strict=True)} == VALUES


def test_a_missing_value_is_neither_a_number_nor_a_blank(run):
    *_, mean, pair = run("m <- mean(c(1, NA)); p <- c(NA, 2L)", Read("m"), Read("p"))
    assert math.isnan(mean.value)
    assert math.isnan(pair.value[0])


def test_a_base_function_is_no_answer_and_the_students_names_do_not_reach_our_code(run):
    replies = run(
        "c <- length <- paste0 <- function(...) stop('mine'); x <- 1:2", Read("residuals"), Read("x")
    )
    assert [reply.value for reply in replies[1:]] == [None, [1, 2]]


def test_cells_print_warn_and_draw(run):
    text, base, grammar = run(
        "1 + 1\ninvisible(3)\nx <- 1:3 + 1:2", "plot(1:3); hist(1:3)", "library(ggplot2); qplot(1:3, 1:3)"
    )
    assert printed(text).startswith("[1] 2\nWarning: longer object length")
    images = [
        [output["data"]["image/png"][:5] for output in cell.outputs if "data" in output]
        for cell in (base, grammar)
    ]
    assert images == [["iVBOR"] * 2, ["iVBOR"]]


def test_an_error_has_the_line_where_it_happened(run):
    calls = ((Expression("1"),), (Expression("-1"),))
    replies = run(
        "f <- function(x) {\n  if (x < 0) stop('no')\n  x\n}",
        "\nf(-1)",
        "a <- 1\nb <- (",
        Read("f", calls),
        Read("a"),
    )
    assert [(reply.failure.step, reply.failure.line) for reply in replies[1:4]] == [(0, 2), (2, 2), (0, 2)]
    assert replies[3].returned == [1]
    assert replies[4].value is None, "none of a cell runs if it does not parse"


@pytest.mark.parametrize(
    ("mishap", "kind"),
    [
        ("q('no')", "exit"),
        ("repeat {}", "timeout"),
        ("tools::pskill(Sys.getpid(), 11)", "crash"),
        ("huge <- numeric(1e9)", "memory"),
        ("n <- readline('n?')", "input"),
        ("f <- function() f(); f()", "exception"),
        ("invokeRestart('abort')", "exception"),
    ],
)
def test_a_mishap_costs_the_rest_of_its_cell_and_no_more(run, mishap, kind):
    limits = Limits(cell_seconds=0.6)
    replies = run(f"a <- 1\n{mishap}\nb <- 2", "d <- a + 2", Read("b"), Read("d"), limits=limits)
    assert (replies[0].failure.kind, replies[0].failure.line) == (kind, 2)
    assert [reply.value for reply in replies[2:]] == [None, 3]


def test_it_cannot_read_the_course_start_a_program_or_reach_the_network(run, private, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        reading, writing, program, network = run(
            f"print(readLines('{private / 'secret'}'))",
            f"writeLines('x', '{tmp_path / 'written'}')",
            "print(system('echo started', intern = TRUE))",
            f"socketConnection('127.0.0.1', {listener.getsockname()[1]})",
            off_limits=(str(private),),
        )
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert "Permission denied" in printed(reading)
    assert reading.failure, "no student could read it either, so it is their error"
    assert not (tmp_path / "written").exists()
    assert [reply.obstacles[0].kind for reply in (writing, program, network)] == [
        "file",
        "program",
        "network",
    ]
    assert '[1] "started"' not in printed(program)


def test_a_missing_package_spoils_only_what_needs_it(run):
    cell = "install.packages('notinstalled')\nlibrary(notinstalled)\na <- 1\nb <- its_function(a)\nd <- b + 1"
    first, a, d = run(cell, Read("a"), Read("d"))
    assert first.failure is None
    assert (a.value, a.obstacles) == (1, ())
    assert [(obstacle.kind, obstacle.subject) for obstacle in d.obstacles] == [("r-package", "notinstalled")]
    assert run("library(dplry)")[0].failure, "a misspelt name is the student's slip"


def test_unseeded_draws_follow_the_job_and_nothing_stays_for_the_next(run):
    draw = ("fresh <- !exists('x'); x <- runif(1); writeLines('a', tempfile())", Read("x"), Read("fresh"))
    one, again, other = ([reply.value for reply in run(*draw, seed=seed)[1:]] for seed in (1, 1, 2))
    assert one == again != other
    assert other[1] == 1


@pytest.mark.usefixtures("_with_r")
def test_the_doctor_notices_what_does_not_hold_in_r(monkeypatch, private):
    monkeypatch.setattr(doctor, "why_unconfinable", lambda: "No Landlock here.")
    monkeypatch.setattr(doctor, "_trials", lambda *_: [])
    holding = {found.name for found in doctor.try_protections([private], in_r=True) if found.holds}
    assert holding == {"R: honest code runs", "R: an endless loop is stopped", "R: memory is capped"}


@pytest.mark.parametrize(
    ("code", "level"),
    [
        ("f <- function(n) n + 1", 0),
        ("for (i in 1:2) i", 3),
        ("f <- function(n) if (n) f(n - 1) else 0", 3),
    ],
)
def test_the_compiler_is_on_for_code_that_repeats(run, code, level):
    assert run(code, "cat(compiler::enableJIT(-1))")[1].outputs[0]["text"] == str(level)
