"""One picture, drawn with axes and with pandas, on invented data."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from tests.kinds.judging import told

COUNTS = pd.Series([4.0, 7, 2], index=["ash", "elm", "oak"])
YEARS = pd.Series([4.0, 7, 2], index=[2019, 2020, 2021])
DAILY = pd.Series([4.0, 7, 2, 5], index=pd.date_range("2026-01-01", periods=4, freq="MS"))
VALUES = np.random.default_rng(0).normal(size=40)
FINE, COARSE = np.linspace(0, 3, 200), np.linspace(0.1, 3.2, 15)
SHUFFLED = np.random.default_rng(0).permutation(FINE)

# The right picture, then others that are right, then some that are wrong.
CASES = {
    "bars": (
        lambda ax: ax.bar(COUNTS.index, COUNTS),
        [lambda ax: COUNTS.sort_values().plot.barh(ax=ax)],
        [lambda ax: ax.bar(COUNTS.index[::-1], COUNTS), lambda ax: COUNTS.plot(ax=ax)],
    ),
    "years": (
        lambda ax: YEARS.plot.bar(ax=ax),
        [lambda ax: ax.bar(YEARS.index, YEARS)],
        [lambda ax: ax.bar(range(3), YEARS)],
    ),
    "histogram": (
        lambda ax: ax.hist(VALUES, 6),
        [lambda ax: pd.Series(VALUES).plot.hist(bins=6, ax=ax, rwidth=0.8)],
        [lambda ax: ax.hist(VALUES, 6, density=True), lambda ax: ax.hist(VALUES + 1, 6)],
    ),
    "dates": (
        lambda ax: ax.plot(DAILY.index, DAILY),
        [lambda ax: DAILY.plot(ax=ax)],
        [lambda ax: ax.plot(DAILY.to_numpy())],
    ),
    "curve": (
        lambda ax: ax.plot(FINE, np.sin(FINE)),
        [lambda ax: ax.plot(COARSE, np.sin(COARSE))],
        [
            lambda ax: ax.plot(SHUFFLED, np.sin(SHUFFLED)),
            lambda ax: ax.plot(FINE[:100], np.sin(FINE[:100])),
            lambda ax: ax.plot(FINE, np.sin(FINE), FINE, np.cos(FINE)),
        ],
    ),
    "mean": (
        lambda ax: (ax.scatter(COARSE, COARSE), ax.axhline(1.65)),
        [lambda ax: (ax.plot(COARSE, COARSE, "."), ax.hlines(1.65, 0, 3))],
        [lambda ax: (ax.scatter(COARSE, COARSE), ax.axvline(1.65))],
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_picture_is_judged_by_what_it_plots(name):
    def drawn(draw):
        axes = Figure().subplots()
        draw(axes)
        return axes

    model, right, wrong = CASES[name]
    said = [told(drawn(model), drawn(draw)) for draw in right + wrong]
    assert [text if text == "right" else text[:4] for text in said] == ["right"] * len(right) + [
        "Your"
    ] * len(wrong), said


def test_a_check_leaves_no_figure_open_and_a_huge_one_is_refused():
    plt.close("all")
    huge = Figure().subplots().scatter(*np.zeros((2, 50_000)))
    assert told(plt.hist(VALUES), huge) == "oversized"
    assert plt.get_fignums() == []
