"""What every dialect must do. A dialect brings its own sample code, in tests/dialects/NAME.toml."""

import json
import tomllib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import Near
from autograder.authoring.assignment import load_assignment
from autograder.dialects.discovery import DIALECTS
from autograder.dialects.interface import FORM_CHECK
from autograder.grading.templated.flow import Flow, Helpers
from autograder.release.cells import body
from autograder.release.draw import draw_variant
from autograder.release.form_check import form_check_source
from autograder.sandbox import Job, Pool, Read, Run, why_no_r, why_unconfinable
from tests.classroom import QUIZ

DATA = {
    "count": (3, 3),
    "rate": (-0.25, -0.25),
    "word": ('l\'été "à" Metz', 'l\'été "à" Metz'),
    "long": (np.arange(100) / 4, [n / 4 for n in range(100)]),
    "table": (np.array([[1, 2, 3], [4, 5, 6]]), [[1, 2, 3], [4, 5, 6]]),
    "towns": (np.array(["Le Mans", "La Baule"] * 20), ["Le Mans", "La Baule"] * 20),
}


@pytest.fixture(scope="module", params=DIALECTS)
def name(request):
    if request.param == "r" and (reason := why_no_r()):
        pytest.skip(reason)
    return request.param


@pytest.fixture(scope="module")
def dialect(name):
    return DIALECTS[name]


@pytest.fixture(scope="module")
def sample(name):
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def run(name, dialect):
    """Runs steps after the first cell, where a string stands for a cell, and gives their replies."""
    with Pool(1, confined=why_unconfinable() is None) as pool:

        def run(*steps):
            steps = [Run(step) if isinstance(step, str) else step for step in steps]
            job = Job((Run(dialect.running.PRELUDE), Run(dialect.writing.SETUP), *steps), kernel=name)
            replies = pool.submit(job).result()
            assert [reply.failure for reply in replies if reply.failure] == []
            return replies[-len(steps) :]

        yield run


def test_data_come_back_from_their_cell_whether_it_is_run_or_read(dialect, run):
    source = "\n".join(dialect.writing.assignment(name, value) for name, (value, _) in DATA.items())
    wanted = {name: plain for name, (_, plain) in DATA.items()}
    _, *replies = run(source, *map(Read, DATA))
    assert {name: reply.value for name, reply in zip(DATA, replies, strict=True)} == wanted
    assert dialect.syntax.literals(source, DATA) == wanted
    assert dialect.syntax.bound_names(source) == set(DATA)


def test_a_stub_runs_is_known_again_and_is_no_answer(dialect, sample, run):
    value, function = dialect.writing.stub("slope", None), dialect.writing.stub("fit", ["x", "y"])
    assert run(value, function, Read("slope"))[-1].value is None
    for name, stub in (("slope", value), ("fit", function)):
        assert len(dialect.syntax.stubs(stub, [name])) == 1
        assert dialect.syntax.stubs(stub, ["other"]) == []
        assert dialect.syntax.how_set(stub, name) is None
    assert dialect.syntax.stubs(sample["computed"], ["slope"]) == []


def test_what_an_answer_was_computed_from(dialect, sample):
    flow, helpers = Flow(dialect), Helpers(dialect.syntax)
    flow.run(sample["computed"])
    assert flow.origins("slope") == {"spread", "x"}
    assert not flow.is_typed("slope", ["x"])
    flow.run(sample["typed"])
    assert flow.is_typed("slope", ["x"])
    helpers.run(sample["function"])
    assert helpers.of("fit") == {"helper"}


def test_a_loops_variable_is_told_from_an_answer(dialect, sample):
    for case, how, assignments in (
        ("computed", "assigned", 1),
        ("looped", "looped", 0),
        ("function", None, 0),
    ):
        assert dialect.syntax.how_set(sample[case], "slope") == how
        assert len(dialect.syntax.assignments(sample[case], "slope")) == assignments


def test_a_broken_cell_still_says_which_answer_it_is(dialect, sample):
    assert dialect.syntax.statements(sample["broken"]) is None
    assert "slope" in dialect.syntax.bound_names(sample["broken"])


def test_slips_of_form_are_traced_to_their_cause(dialect, sample):
    number, pair = Near(1.0).form, Near([1.0, 2.0]).form
    assert dialect.syntax.cause_of("missing", [sample["printed"]], "slope", number) == "printed"
    assert dialect.syntax.cause_of("missing", [""], "slope", number) == "missing"
    assert dialect.syntax.cause_of("shape", [sample["commas"]], "slope", pair) == "comma"
    assert dialect.syntax.has_commas([sample["commas"]], "slope")
    assert not dialect.syntax.has_commas([sample["typed"]], "slope")


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.text("slope =<-(){}[],.1\n\t:%!\0é", max_size=30))
def test_no_text_stops_the_reading(dialect, source):
    syntax = dialect.syntax
    Flow(dialect).run(source)
    Helpers(syntax).run(source)
    syntax.literals(source, ["slope"])
    syntax.stubs(source, ["slope"])
    syntax.has_commas([source], "slope")
    if syntax.assignments(source, "slope"):
        assert syntax.how_set(source, "slope") or syntax.stubs(source, ["slope"])


def test_the_guard_puts_back_changed_values_only(dialect, sample, run):
    data = dialect.writing.assignment("x", np.array([1.0, 2.0]))
    guard, put_back = dialect.running.data_guard(["x"])
    replies = run(data, guard, sample["changes_x"], Read("x"), put_back, Read("x", again=True))
    assert (replies[3].value, replies[5].value) == ([9, 2], [1, 2])


def test_the_form_check_tells_a_stub_from_an_answer(dialect, sample, run):
    quiz = load_assignment(QUIZ)
    keys = quiz.keys_for(draw_variant(quiz, b"secret", "invented", "en"))
    cells = body(quiz, keys, "en", FORM_CHECK, writing=dialect.writing)
    released = {cell.id: cell.source for cell in cells}
    checker = form_check_source(quiz, keys, cells, "en", dialect.writing)
    check = released["slope-check"]
    assert run(check)[0].outputs == [], "the prelude silences it"
    replies = run(checker, released["slope"], check, sample["typed"], check)
    blank, answered = (json.dumps(reply.outputs) for reply in (replies[2], replies[4]))
    assert "`slope` has no value yet" in blank
    assert "`slope` has the right form" in answered
