"""Comparators, against values worked out by hand or by brute force."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder import Between, Choice, Minimiser, MostLikely, Near, OneOf, Simulated
from autograder.language.numbers import in_full, in_prose, localise, write

seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)


@seeded
@given(st.floats(1e-8, 1e9), st.sampled_from([-1, 1]))
def test_three_digits_pass_and_one_percent_off_fails(size, sign):
    value = sign * size
    assert Near(value).accepts(float(f"{value:.3g}"))
    assert not Near(value).accepts(value * 1.01)


def test_zero_needs_an_absolute_tolerance():
    assert not Near(0).accepts(1e-6)
    assert Near(0, absolute=1e-4).accepts(1e-6)


@pytest.mark.parametrize(
    ("answer", "right"), [(58, True), (59.3, True), (60.2, True), (57.5, False), (60.5, False)]
)
def test_between_accepts_the_interval_within_rounding(answer, right):
    assert Between(58, 60).accepts(answer) is right


def test_ties_and_options():
    tied = MostLikely([[0.5, 0.5], [0.2, 0.8]], allow_ties=True)
    assert [tied.accepts(rule) for rule in ([0, 1], [1, 1], [1, 0], [0.5, 1])] == [True, True, False, False]
    assert (tied.near_tie, MostLikely([[0.49, 0.51]]).near_tie, MostLikely([[0.45, 0.55]]).near_tie) == (
        False,
        True,
        False,
    )
    assert [OneOf(55, 58).accepts(value) for value in (55, 58, 56.5)] == [True, True, False]
    assert [Choice(["a", "b"], among="abc").accepts(list(answer)) for answer in ("ab", "ba")] == [True, False]


def test_fewer_than_one_right_simulation_in_ten_thousand_fails():
    # The mean of 2,000 chi-squared variables with 10 degrees of freedom is exactly gamma distributed.
    means = np.random.default_rng(0).gamma(5 * 2000, 2 / 2000, 100_000)
    band = Simulated(10, np.sqrt(20 / 2000))
    assert sum(not band.accepts(mean) for mean in means[np.abs(means - 10) > 0.3]) < 10
    assert not band.accepts(9)


@seeded
@given(st.integers(0, 10**6))
def test_every_rounded_l1_line_passes_and_a_clearly_worse_one_fails(seed):
    rng = np.random.default_rng(seed)
    x, y = rng.choice(np.arange(2, 4, 0.25), 6, replace=False), rng.integers(50, 70, 6)
    lines = [np.polyfit(x[[i, j]], y[[i, j]], 1)[::-1] for i in range(6) for j in range(i)]
    risks = np.array([np.abs(y - a - b * x).mean() for a, b in lines])
    expected = Minimiser(lines[risks.argmin()], "lambda b: np.mean(np.abs(y - b[0] - b[1] * x))", x=x, y=y)
    for line, risk in zip(lines, risks, strict=True):
        if risk < risks.min() + 1e-12:
            assert expected.accepts([float(f"{coefficient:.3g}") for coefficient in line])
        elif risk > risks.min() + 1:
            assert not expected.accepts(line)


def test_numbers_are_written_for_the_language():
    number = write(11.316964, "fr")
    assert localise(f"{number}, ${number}$, `{number}` : fin", "fr") == "11,32, $11{,}32$, `11.32`\u00a0: fin"
    assert in_prose(np.array([2.45, 60.0]), "en") == "2.45, 60"
    assert in_prose([0.0000125, 63772.321], "fr") == "0,0000125\u00a0; 63772"
    assert in_full([20 / 3, 0.00166258123, 2.0]) == "[6.666667, 0.00166258, 2]"
