"""Tables and containers, on invented data."""

import numpy as np
import pandas as pd
import pytest

from autograder import Items, Near, Table
from autograder.authoring.expected import as_expected, as_results
from tests.kinds.judging import told


def invented(seed, rows=12):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "shop": pd.Categorical(rng.choice(["east", "north", "west"], rows)),
            "year": rng.choice([2020, 2021], rows),
            "day": pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(0, 5, rows), "D"),
            "open": rng.random(rows) < 0.5,
            "price": np.where(rng.random(rows) < 0.2, np.nan, rng.lognormal(2, 1, rows)),
        }
    )


SALES = invented(0, 40)
SHAPES = {
    "filtered": lambda t: t[t.year == t.year.iloc[0]],
    "grouped": lambda t: t.groupby(["shop", "year"], observed=True).price.agg(["mean", "count"]),
    "flat": lambda t: t.groupby("day", as_index=False).price.max(),
    "two headers": lambda t: t.groupby("year").agg({"price": ["min", "max"]}),
    "pivot": lambda t: t.pivot_table("price", "day", "year"),
    "binned": lambda t: t.groupby(pd.cut(t.price, [0, 5, 10, 1000]), observed=False)[["open", "year"]].mean(),
    "described": lambda t: t[["price", "year"]].describe(),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_order_and_rounding_never_count_and_any_changed_cell_does(shape):
    for seed in range(4):
        right, rng = SHAPES[shape](invented(seed)), np.random.default_rng(seed)
        shuffled = right.iloc[rng.permutation(len(right)), rng.permutation(right.shape[1])]
        copied = shuffled.map(lambda cell: float(f"{cell:.3g}") if isinstance(cell, float) else cell)
        assert {told(right, theirs) for theirs in (shuffled, copied, copied.reset_index())} == {"right"}
        assert told(shuffled.reset_index(drop=shape in ("filtered", "flat")), right) == "right"
        changed = shuffled.astype(object)
        changed.iloc[rng.integers(len(right)), rng.integers(right.shape[1])] = -77.0
        assert told(right, changed) != "right"
        expected = as_expected(right)
        pd.testing.assert_frame_equal(expected.handed_on(expected.value), right, check_freq=False)


def test_feedback_names_the_row_or_the_column():
    right = SHAPES["grouped"](SALES)
    assert told(right, right.drop(("east", 2021))) == "`it` lacks the row `east, 2021`."
    assert told(right.iloc[1:], right) == "`it` has the row `east, 2020`, which should not be there."
    assert told(right, right[["count"]]) == "`it` lacks the column `mean`."
    assert (
        told(Table(right, ordered=True), right.iloc[::-1]) == "`it` has the right rows, in the wrong order."
    )
    means = pd.Series({"a": 1.5, "b": 2.5, "c": 3.5})
    assert told(means, means.replace(2.5, 9)).startswith("`it` has 9 for `b`, which is not right.")


def test_a_series_of_numbers_still_takes_what_it_took_in_the_last_release():
    means = pd.Series({"b": 2.5, "a": 1.5})
    for value in ([2.5, 1.5], np.array([2.5, 1.5]), pd.Series([2.5, 1.5]), pd.Series({"x": 2.5, "y": 1.5})):
        assert told(means, value) == "right"
    assert type(as_expected(means).stored) is np.ndarray
    assert told(SHAPES["described"](SALES), SHAPES["described"](SALES).to_numpy()) == "right"


def test_a_column_of_observations_cannot_be_shuffled():
    right = SALES.price
    assert told(right, right.sort_values()) == "right"
    assert told(right, right.sort_values().reset_index(drop=True)) != "right"


def test_a_huge_table_is_refused_to_the_student_and_to_the_author():
    huge = pd.DataFrame(np.zeros((100_000, 5)))
    assert told(SALES, huge) == "oversized"
    with pytest.raises(ValueError, match="up to 20,000 cells"):
        Table(huge)


def test_containers_of_any_mixture():
    assert (
        told({("a", 1): [1.0, None], 2: {"x"}}, {2.0: ["x"], ("a", 1): np.array([1.001, np.nan])}) == "right"
    )
    assert told({"a": 1, "b": 2}, pd.Series({"b": 2, "a": 1})) == "right"
    assert told({"a": [1, 2]}, {"a": [1, 3]}) == "`it['a'][1]` is `3`, which is not right."
    assert told(["b", "a"], ["a", "b"]) == "`it` has the right entries, in the wrong order."
    assert told(Items(["b", "a", "a"], ordered=False), ["a", "b", "a"]) == "right"
    assert told(Items(["b", "a", "a"], ordered=False), ["a", "b", "b"]).startswith("`it` holds `'b'`")
    assert told({0.12345, 7.891}, [7.89, 0.123]) == "right"
    looped = []
    looped.append(looped)
    assert told(["a"], looped) == "oversized"


def test_a_functions_results_are_all_read_alike():
    results = as_results([[1, 2], [], [("a", 1)], "none", 3.5])
    assert {type(result) for result in results} == {Items}
    assert {type(result) for result in as_results([[], [1.5, 2]])} == {Near}
    assert not as_results(["Abc", "d"])[0].accepts("abc")
