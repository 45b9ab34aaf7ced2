"""A mixed class goes from release to export through the web application."""

import io
import json
import shutil
from pathlib import Path

import pytest

from tests.classroom import cell
from tests.platforms.invented import read_table, unzipped, zipped
from tests.web.site import Site

WEEK = "/assignments/quiz"


@pytest.mark.usefixtures("_with_r")
def test_one_archive_holds_both_languages(empty):
    def downloaded(page):
        return teacher.get(page.soup.select_one("main a.primary")["href"]).data

    shutil.copy(Path(__file__).with_name("quiz.R"), empty.root / "source/quiz/line.R")
    teacher = Site(empty).instructor()
    for id, kernel in {"in-r": "r", "in-python": ""}.items():
        teacher.post("/roster/new", {"id": id, "language": "fr", "kernel": kernel})
    teacher.post(f"{WEEK}/release")
    files = unzipped(io.BytesIO(downloaded(teacher.post(f"{WEEK}/pack/notebooks", {"notebooks-to": "zip"}))))
    files["in-r/quiz.ipynb"] = unzipped(io.BytesIO(files["in-r/quiz.zip"]))["quiz.ipynb"]  # beside its .Rmd
    notebooks = {name: json.loads(content) for name, content in files.items() if name.endswith(".ipynb")}
    in_r, in_python = notebooks["in-r/quiz.ipynb"], notebooks["in-python/quiz.ipynb"]
    assert [each["metadata"]["kernelspec"]["name"] for each in (in_r, in_python)] == ["ir", "python3"]
    cell(in_r, "slope")["source"] = "slope <- coef(lm(salary ~ gpa))[2]"  # 2 points
    cell(in_r, "middle")["source"] = "middle <- median(salary)"  # 1 point
    cell(in_python, "middle")["source"] = "middle = np.median(salary)"
    teacher.post(f"{WEEK}/collect", {"collect-archive": (io.BytesIO(zipped(notebooks)), "copies.zip")})
    assert "median(salary)" in teacher.get(f"{WEEK}/marking/middle?answer=in-r").soup.select_one(".work").text
    marks = read_table(downloaded(teacher.post(f"{WEEK}/export", {"marks-to": "csv"})).decode("utf-8-sig"))
    assert {row["student"]: float(row["score"]) for row in marks} == {"in-r": 3, "in-python": 1}
