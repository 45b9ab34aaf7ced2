"""`read_table` and `vary`."""

import numpy as np
import pandas as pd
import pytest

from autograder import read_table, vary
from autograder.model.errors import Problem

CLEAN = "town,code,size,rate,day,open\nÉvry,091,1200,1.5,2024-01-31,True\nLyon,690,8,,2024-02-01,False\n"
FRENCH = "town;code;size;rate;day;open\nÉvry;091;1 200;1,5;31/01/2024;VRAI\nLyon;690;8;#N/A;01/02/2024;FAUX\n"
SAVED = {
    "clean": CLEAN.encode(),
    "mark and CRLF": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs in UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "loose accents": CLEAN.replace("É", "E\u0301").encode(),
    "French Excel": FRENCH.encode("cp1252"),
    "title and empty cells": f"Towns, 2024;;\n\n{FRENCH};;;;;\n".encode(),
    "separator line": f"sep=;\n{FRENCH}".encode(),
    "American": CLEAN.replace("1200", '"1,200"').replace("2024-01-31", "1/31/2024").encode(),
}


def read(tmp_path, content, **options):
    (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(tmp_path / "t.csv", **options)


@pytest.mark.parametrize("saved", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, saved):
    days = pd.to_datetime(["2024-01-31", "2024-02-01"]).as_unit("us")
    right = {"town": ["Évry", "Lyon"], "code": ["091", "690"], "size": [1200, 8], "rate": [1.5, np.nan]}
    right |= {"day": days, "open": [True, False]}
    pd.testing.assert_frame_equal(read(tmp_path, SAVED[saved]), pd.DataFrame(right))


@pytest.mark.parametrize(
    ("content", "said", "options", "values"),
    [
        ("a;b\n1,234;x\n", "line 2.*decimals or thousands", {"decimal": ","}, [1.234]),
        ("a,b\n01/02/2024,x\n", "day or the month", {"day_first": True}, [pd.Timestamp("2024-02-01")]),
        ("a,b\n1,x\n?,x\n3,x\n", r"line 3: '\?' is not a number", {"missing": ["?"]}, [1, 3]),
        ("a,b\n1,x\n5+,x\n3,x\n", "line 3", {"text": ["a"]}, ["1", "5+", "3"]),
    ],
)
def test_what_reads_two_ways_is_refused_until_the_author_says(tmp_path, content, said, options, values):
    with pytest.raises(Problem, match=f"t.csv, column 'a'.*{said}"):
        read(tmp_path, content)
    assert read(tmp_path, content, **options)["a"].dropna().tolist() == values


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("a,b\n1,2\n1,5,2\n3,4\n", "line 3: the number of cells is 3"),
        ("a,b\n1,2\n3,4\nTotal\n", "line 4: the number of cells is 1"),
        ('a,b\n1,"2\n3,4\n', "never closed"),
        ("a,b\nx,2\nTotal,2\n", "line 3: this row of totals"),
        ("a,a\n1,2\n", "two columns are called 'a'"),
        ("1,2\n3,4\n", "names the columns"),
        ("", "names the columns"),
        ("a,b\n2024-02-30,1\n", "not a date"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, content, said):
    with pytest.raises(Problem, match=said):
        read(tmp_path, content)


def test_one_column_may_have_decimal_commas(tmp_path):
    assert read(tmp_path, "x\n1,5\n2,25\n3\n")["x"].tolist() == [1.5, 2.25, 3]


@pytest.mark.parametrize("seed", range(3))
def test_a_varied_table_looks_like_the_original(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"id": range(900), "age": rng.integers(18, 90, 900), "g": ["u", "v", "w"] * 300})
    table["mass"] = rng.normal(70, 10, 900).round(1)
    before = table.copy()
    varied = vary(table, rng, rows=500, noise={"age": 0.5, "mass": 0.2}, missing={"g": 0.1})
    pd.testing.assert_frame_equal(table, before)
    assert varied.dtypes.equals(table.dtypes)
    assert varied.index.tolist() == list(range(500))
    assert varied["id"].diff().min() >= 1
    assert varied["g"].isna().sum() == 50
    assert varied["age"].between(18, 89).all()
    assert varied["mass"].equals(varied["mass"].round(1))
    assert (varied["mass"] - table["mass"].to_numpy()[varied["id"]]).std() == pytest.approx(2, rel=0.15)
