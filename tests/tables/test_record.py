"""A drawn table, its record, what checks get and what the notebook builds are one table."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from autograder.authoring.given import Given, as_given, as_recorded
from autograder.authoring.tables.display import as_markdown
from autograder.dialects.python import syntax, writing
from autograder.dialects.python.fingerprints import fingerprint, is_intact
from autograder.reports.markup import to_html

AWKWARD = ['it\'s, "so"', "a\\", "é\n😀", "nan", "", " x, y " * 30, "'''", "<b>|$1$"]


def columns(rng, rows):
    gaps = rng.random(rows) < 0.3
    numbers, counts = pd.Series(rng.normal(0, 50, rows)), pd.Series(rng.integers(0, 100, rows))
    text = pd.Series(rng.choice(AWKWARD, rows).tolist(), dtype="str")
    moments = pd.Timestamp("2024-10-26") + pd.to_timedelta(counts, unit="h")  # across a change of the clocks
    in_paris = moments.dt.tz_localize("UTC").dt.tz_convert("Europe/Paris")
    whole = {
        "count": counts,
        "small": counts.astype("uint8"),
        "truth": counts > 50,
        "infinite": numbers.where(~gaps, -np.inf),
    }
    gappy = {
        "float": numbers,
        "single": numbers.astype("float32"),
        "text": text,
        "string": text.astype("string"),
        "Int64": counts.astype("Int64") + 2**60,
        "Float32": numbers.astype("Float32"),
        "boolean": (counts > 50).astype("boolean"),
        "objects": (counts > 50).astype(object),
        "category": text.astype("category"),
        "ordered": pd.cut(counts, [-1, 20, 60, 100, 200], labels=["low", "mid", "high", "unused"]),
        "bins": pd.cut(numbers, [-500, 0.5, 500]),
        "date": moments.dt.normalize().dt.as_unit("s"),
        "fine": moments.dt.as_unit("ns") + pd.Timedelta(1, "ns"),
        "zoned": in_paris,
        "offset": in_paris.dt.tz_convert("+05:30"),
        "duration": moments - pd.Timestamp("2024-10-27"),
        "month": moments.dt.to_period("M"),
    }
    return whole | {name: column.mask(gaps) for name, column in gappy.items()}


def indexes(rng, rows):
    return [
        pd.RangeIndex(rows),
        pd.RangeIndex(1, rows + 1, name="id"),
        pd.Index(rng.integers(0, 9, rows)),
        pd.Index([f"r{row}" for row in range(rows)], name="who", dtype="str"),
        pd.date_range("2024-01-01", periods=rows, freq="MS", tz="UTC"),
        pd.period_range("2024", periods=rows, freq="Q"),
        pd.MultiIndex.from_arrays([rng.integers(0, 3, rows), np.arange(rows) / 2], names=["a", None]),
    ]


def in_notebook(recorded):
    variables = {"np": np}
    exec(writing.assignment("data", recorded), variables)
    assert variables.keys() == {"np", "pd", "data", "__builtins__"}
    return variables["data"]


@pytest.mark.parametrize("rows", [0, 1, 6, 400])
def test_every_type_of_column_and_index_comes_back(rows):
    rng = np.random.default_rng(rows)
    for index in indexes(rng, rows):
        table = pd.DataFrame(columns(rng, rows)).set_axis(index).rename_axis(columns=index.names[0])
        if rows < 2:  # in pandas 2, a column of objects with no text is no column of text
            table = table.drop(columns=["text", "category"])
        recorded = json.loads(json.dumps(as_recorded("data", table), allow_nan=False))
        for built in (as_given(recorded), in_notebook(recorded)):
            pd.testing.assert_frame_equal(built, table, check_exact=True, check_index_type=rows > 0)
            assert is_intact(built, fingerprint(table))
        assert syntax.literals(writing.assignment("data", recorded), ["data"])


@pytest.mark.parametrize("rows", [5, 400])
def test_a_series_comes_back(rows):
    for name, column in columns(np.random.default_rng(1), rows).items():
        recorded = as_recorded("data", column.rename(name))
        for built in (as_given(recorded), in_notebook(recorded)):
            pd.testing.assert_series_equal(built, column.rename(name), check_exact=True)


def test_the_largest_tables_are_told_apart_by_their_cells():
    tables = (pd.DataFrame(np.random.default_rng(seed).normal(size=(3000, 10))) for seed in (1, 1, 2))
    first, same, other = (
        syntax.literals(writing.assignment("df", as_recorded("df", t)), ["df"]) for t in tables
    )
    assert first == same != other


def test_an_array_keeps_its_gaps():
    given = as_given(as_recorded("x", [[1.5, np.nan], [2, 3]]))
    np.testing.assert_array_equal(given, [[1.5, np.nan], [2, 3]])
    assert writing.assignment("x", given) == "x = np.array([[1.5, np.nan], [2.0, 3.0]])"


def test_a_small_table_reads_as_a_person_would_type_it():
    table = pd.DataFrame({"name": ["Ana", None], "mark": [12.5, None]})
    assert writing.assignment("df", as_recorded("df", table)).splitlines()[2:] == [
        "df = pd.DataFrame(",
        "    {",
        "        'name': ['Ana', np.nan],",
        "        'mark': [12.5, np.nan],",
        "    },",
        ")",
    ]


def test_each_reader_gets_its_own_copy():
    data = Given({"df": as_recorded("df", pd.DataFrame({"a": [1, 2]}))})
    spoilt = data["df"]
    spoilt.loc[0, "a"], spoilt["b"], spoilt.index.name = 9, 0, "id"
    pd.testing.assert_frame_equal(data["df"], pd.DataFrame({"a": [1, 2]}))


@pytest.mark.parametrize(
    ("value", "said"),
    [
        (pd.DataFrame(np.zeros((10_001, 10))), r"100,010 values.*shared data folder"),
        (pd.DataFrame({"a": ["x" * 3000] * 1000}), r"3\.0 MB.*shared data folder"),
        (pd.DataFrame({"a": [[1], [2]]}), "the column 'a' holds a list"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "two columns are called 'a'"),
        (pd.DataFrame({("a", "b"): [1]}), "on one level"),
        ([1, np.inf], "infinite"),
        (object(), "give a number"),
    ],
)
def test_what_cannot_be_given_is_named(value, said):
    with pytest.raises(ValueError, match=f"df cannot be given to students.*{said}"):
        as_recorded("df", value)


@pytest.mark.parametrize(
    ("work", "intact"),
    [
        ("df['c'] = df['a'] * 2", True),
        ("df = df[['day', 'g', 'a']].set_index('g')", True),
        ("df = df.astype({'g': 'category', 'a': 'Float64'})", True),
        ("df['day'] = pd.to_datetime(df['day'])", True),
        ("df = df.dropna()", False),
        ("df = df.fillna({'a': 0})", False),
        ("df.loc[1, 'g'] = 'u'", False),
        ("del df['g']", False),
        ("df = 3", False),
    ],
)
def test_only_other_values_are_a_change(work, intact):
    table = pd.DataFrame({"a": [1.5, np.nan], "g": ["u", "v"], "day": ["2024-01-31", None]})
    given, variables = fingerprint(table), {"df": table, "pd": pd}
    exec(work, variables)
    assert is_intact(variables["df"], given) == intact


def test_the_text_of_a_table_stays_text():
    html = to_html(as_markdown(pd.DataFrame({"a|b": ["<script>*x*|$1$"], "n": [2]}), "en", 5), trusted=True)
    assert (html.count("<td"), html.count("</th>")) == (2, 2)
    assert not any(tag in html for tag in ("<script", "<em", "<math"))


def test_a_course_without_tables_never_imports_pandas(room):
    code = (
        "import sys, pathlib; from autograder.model.course import Course\n"
        "from autograder.services.authoring import preview\n"
        "preview(Course.at(pathlib.Path.cwd()), 'quiz', '1'); print('pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=room.root, text=True) == "False\n"
