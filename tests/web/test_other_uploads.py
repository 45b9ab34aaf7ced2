"""Uploads of a team in a pool, of a plain assignment, and in R."""

import io
import json
import shutil
import zipfile

import pytest

from autograder.sandbox import why_no_r
from autograder.services.plain_release import generate
from tests.bridge.plain import add_plain
from tests.classroom import REPOSITORY, cell, code
from tests.platforms.invented import ANAIS, NOE, SAM
from tests.sharing.pool import exercises_of, write_pool
from tests.sharing.teams import TEAMS, team_roster
from tests.web.handing_in import checker_of, found_in, states_in, upload
from tests.web.site import Site

SPY = """
def double(x):
    seen.append(x)
    return helper.twice(x)
import helper
seen = []
"""


def test_a_team_in_a_pool_and_a_plain_assignment(empty):
    write_pool(empty, "pick = 1\nteams = true")
    add_plain(empty)
    (empty.root / "source/plain/data.csv").write_text("1,2\n")
    empty.run("roster", team_roster(empty, TEAMS))
    empty.run("mode", "pool", "mastery")
    empty.run("mode", "plain", "mastery", status=1)
    empty.run("release", "pool")
    generate(empty.course, "plain")
    anais, noe, sam = (Site(empty).student(person.id) for person in (ANAIS, NOE, SAM))

    (x,) = exercises_of(empty, NOE.id)
    first = noe.get("/my/pool/notebook").data
    receipt = upload(anais, empty.solved(ANAIS.id, "pool", **{f"max_{x}": ""}), "pool")
    with zipfile.ZipFile(io.BytesIO(sam.get("/my/plain/notebook").data)) as given:
        assert sorted(given.namelist()) == ["data.csv", "plain.ipynb"]
        notebook = json.loads(given.read("plain.ipynb"))
    cell(notebook, "double")["source"] = SPY
    notebook["cells"].append(code("raise ValueError(f'tried on {seen}, beside {open(\"data.csv\").read()}')"))
    files = {"plain.ipynb": json.dumps(notebook), "helper.py": "def twice(x):\n    return 2 * x"}
    sam.post(
        "/my/plain/uploads", {"files": [(io.BytesIO(text.encode()), name) for name, text in files.items()]}
    )
    with checker_of(empty) as work:
        work()

    page = noe.get(receipt.request.path)
    assert ANAIS.name in page.words
    assert page.soup.select_one("[data-try]").text == "2 / 3"
    sam.get(receipt.request.path, status=404)
    assert first != noe.get("/my/pool/notebook").data == anais.get("/my/pool/notebook").data
    assert exercises_of(empty, NOE.id) == [x]
    assert empty.export("pool")[NOE.id]["score"] == 2

    page = sam.get("/my/plain")
    assert (found_in(page), states_in(page)) == (["present"], ["Counts"])
    assert "tried on [], beside 1,2" in page.words
    assert empty.export("plain")[SAM.id]["score"] == 2


def test_a_try_in_r_leads_to_another_in_r(empty):
    if reason := why_no_r():
        pytest.skip(reason)
    shutil.copy(REPOSITORY / "tests/r/quiz.R", empty.root / "source/quiz/line.R")
    (empty.root / "class.csv").write_text(
        "id,first_name,last_name,kernel\nr1,Invented,A,r\np1,Invented,B,python"
    )
    empty.run("roster", "class.csv")
    empty.run("mode", "quiz", "mastery")
    empty.run("release", "quiz")
    student = Site(empty).student("r1")
    in_python = upload(student, empty.solved("p1"))
    with checker_of(empty) as work:
        work()
        assert "programming language" in student.get(in_python.request.path).words
        receipt = upload(student, empty.solved("r1", middle="middle <- 'douze'"))
        work()
    assert student.get(receipt.request.path).soup.select_one("[data-try='1']").text == "10 / 11"
    (read,) = sorted(empty.root.glob("attempts/r1/quiz/receipts/*.read"))[1:]
    found = [answer["found"] for answer in json.loads(read.read_bytes())["answers"]]
    assert found == ["well-formed"] * 4 + ["malformed", "well-formed", "well-formed", "present"]
    assert json.loads(student.get("/my/quiz/notebook").data)["metadata"]["kernelspec"]["language"] == "R"
