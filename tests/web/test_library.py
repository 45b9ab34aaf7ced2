"""Upload, replace and remove assignments, change their points, preview and regrade them."""

import io
import json
import shutil
import tomllib
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from autograder.authoring.assignment import load_assignment
from autograder.services import library
from autograder.services.outlines import outline_of
from tests.classroom import QUIZ, code, prose
from tests.web.site import Site
from tests.web.test_people import filled, rows

FILES = {path.name: path.read_bytes() for path in QUIZ.iterdir() if path.is_file()}
QUESTIONS = "/assignments/quiz/questions"


def zip_of(files, top="", name="upload.zip"):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(top + path, data)
    return io.BytesIO(content.getvalue()), name


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}).encode()


def source_of(room, assignment):
    return {
        path.name: path.read_bytes() for path in room.course.source(assignment).iterdir() if path.is_file()
    }


def state(page):
    return page.soup.select_one("[data-task]")["data-task"]


@pytest.fixture(autouse=True)
def one_variant(monkeypatch):
    monkeypatch.setattr(library, "VARIANTS", 1)


@pytest.fixture
def teacher(empty):
    return Site(empty).instructor()


def test_a_version_replaces_another_only_if_it_is_sound(empty, teacher):
    def replace(files):
        return teacher.post("/assignments/TP-2/version", {"files": zip_of(files)})

    from_a_mac = {f"TP-2/{name}": data for name, data in FILES.items()}
    from_a_mac |= {"__MACOSX/TP-2/._line.py": b"\0", "TP-2/.DS_Store": b"\0", "Thumbs.db": b"\0"}
    assert "It is sound" in teacher.post("/assignments", {"files": zip_of(from_a_mac)}).words
    assert source_of(empty, "TP-2") == FILES
    assert "already has TP-2" in teacher.post("/assignments", {"files": zip_of(FILES, "tp-2\\")}, 422).words

    faults = {
        "source/TP-2/line.py, line 1": {"line.py": b"raise SystemExit"},
        "TP-2": {"assignment.toml": FILES["assignment.toml"] + b"drop = [[1]]"},
        "is not sound": {"line.py": FILES["line.py"].replace(b"middle = np.median(salary)", b"middle = -1")},
    }
    for cause, files in faults.items():
        page = replace(FILES | files)
        assert state(page) == "failed"
        assert cause in page.words
        assert "staging" not in page.words
        assert source_of(empty, "TP-2") == FILES

    assert state(replace(FILES | {"assignment.toml": FILES["assignment.toml"] + b"points.why = 9"})) == "done"
    assert "20 points" in teacher.get("/assignments/TP-2/questions").words
    kept = teacher.get("/assignments/TP-2/files").soup.select_one("[name=version]")["value"]
    archive = zipfile.ZipFile(io.BytesIO(teacher.get(f"/assignments/TP-2/source?version={kept}").data))
    assert {name: archive.read(f"TP-2/{name}") for name in FILES} == FILES
    assert "TP-2 has a new version, from upload.zip. instructor" in teacher.get("/settings/history").words
    assert list((empty.root / ".uploads").iterdir()) == []


def test_what_is_no_assignment_is_refused_at_once(empty, teacher):
    for sent in (
        (io.BytesIO(b"not a zip"), "a.zip"),
        (io.BytesIO(b"%PDF"), "a.pdf"),
        zip_of({}),
        zip_of(FILES | {"../outside.py": b""}),
        zip_of({f"{n}.txt": b"" for n in range(2001)}),
    ):
        teacher.post("/assignments", {"files": sent}, 422)
    teacher.post("/assignments", {"files": zip_of(FILES), "name": "../up"}, 422)
    teacher.post("/assignments/quiz/data", {"data_files": (io.BytesIO(b""), "line.py")}, 422)
    assert "not one assignment" in teacher.post("/assignments", {"files": zip_of({"a.txt": b""})}).words
    assert empty.course.assignments() == ["other", "quiz"]
    assert list((empty.root / ".uploads").iterdir()) == []


def test_a_solved_notebook_with_its_data_then_new_data(empty, teacher):
    solved = notebook(
        code("import numpy as np\nrents = np.loadtxt('rents.txt')"),
        prose("Compute the mean rent, in `mean_rent`."),
        code("mean_rent = rents.mean()\nprint(mean_rent)"),
    )
    files = [(io.BytesIO(solved), "Séance 3 (1).ipynb"), (io.BytesIO(b"500\n620\n710\n"), "rents.txt")]
    assert state(page := teacher.post("/assignments", {"files": files})) == "done", page.words
    assert "mean_rent" in teacher.get("/assignments/seance-3/questions").words
    for content, outcome in ((b"no numbers", "failed"), (b"480\n650\n900\n", "done")):
        page = teacher.post("/assignments/seance-3/data", {"data_files": (io.BytesIO(content), "rents.txt")})
        assert state(page) == outcome
        assert (source_of(empty, "seance-3")["rents.txt"] == content) == (outcome == "done")


def test_a_plain_assignment_comes_is_restored_and_goes(empty, teacher):
    def worth(points):
        about = {"grade_id": "sum", "grade": True, "solution": False, "locked": True, "points": points}
        return {"p1.ipynb": notebook(code("assert True") | {"metadata": {"nbgrader": about}})}

    teacher.post("/assignments", {"files": zip_of(worth(3), name="ps1.zip")})
    assert "ps1 Not used yet 3 1 question · Files" in rows(teacher.get("/assignments"))
    (empty.root / "new.zip").write_bytes(zip_of(worth(5))[0].read())
    empty.run("library", "ps1", "--add", "new.zip", "--replace")
    assert "5 points" in teacher.get("/assignments/ps1/questions").words
    teacher.post("/assignments/ps1/restore", filled(teacher.get("/assignments/ps1/files")))
    assert source_of(empty, "ps1") == worth(3)
    teacher.post("/assignments/ps1/remove")
    assert "ps1" not in empty.course.assignments()

    (empty.root / "source/other/assignment.toml").write_text('title.en = "Exam"\nexercises = ["quiz/line"]')
    assert "other depends on quiz" in teacher.post("/assignments/quiz/remove").words
    empty.run("deadline", "other", "2030-01-01")
    teacher.post("/assignments/other/remove", status=409)
    assert empty.course.assignments() == ["other", "quiz"]


def test_changing_points_leads_to_who_gains_and_loses(room):
    room.submit("s1", room.solved("s1", why="", middle="middle = -1"))
    room.submit("s2", room.solved("s2", why=""))
    room.run("grade", "quiz")
    teacher = Site(room).instructor()
    page = teacher.get(QUESTIONS)
    teacher.post(QUESTIONS, filled(page, **{"points-slope": "0"}), 422)
    nothing = {name: None for name in filled(page) if name.startswith("counts-")}
    assert "At least one" in teacher.post(QUESTIONS, filled(page, **nothing), 422).words

    preview = teacher.post(QUESTIONS, filled(page, **{"counts-middle": None, "points-slope": "2,5"}))
    # 10.5 − 11 × 14.5 / 15, and 10.5 − 10 × 14.5 / 15
    assert [row.split()[1:3] for row in rows(preview)] == [["s2", "-0.13"], ["s1", "+0.83"]]
    room.run("grade", "quiz")
    assert (room.export()["s1"]["score"], room.export()["s1"]["max_score"]) == (10, 15)
    assert state(teacher.post("/assignments/quiz/regrade", {"preview": "999"})) == "failed"
    for _ in range(2):  # as after a kill
        assert state(teacher.post("/assignments/quiz/regrade", filled(preview))) == "done"
    written = source_of(room, "quiz")["assignment.toml"].decode()
    assert written.startswith("# A small assignment")
    assert (tomllib.loads(written)["points"], tomllib.loads(written)["drop"]) == ({"slope": 2.5}, ["middle"])
    assert "has changed since" in teacher.post(QUESTIONS, filled(page), 422).words
    assert (room.export()["s1"]["score"], room.export()["s1"]["max_score"]) == (10.5, 14.5)
    assert "middle no longer counts" in room.run("history", "quiz").out

    back = teacher.post(QUESTIONS, filled(teacher.get(QUESTIONS), **{"counts-middle": "y"}))
    teacher.post("/assignments/quiz/regrade", filled(back))
    assert load_assignment(room.course.source("quiz")).points == 15.5

    shown = teacher.post("/assignments/quiz/preview", {"variant": "s4"})
    blank = teacher.get(shown.soup.iframe["src"])
    solved = teacher.get(teacher.get(f"{shown.request.path}?solved=1").soup.iframe["src"])
    assert blank.soup.title.text == "Interrogation"
    assert ["polyfit" in each.words for each in (blank, solved)] == [False, True]
    assert blank.headers["Content-Security-Policy"].startswith("sandbox")
    assert state(teacher.post("/assignments/quiz/preview", {"variant": "../s4"})) == "failed"


def test_a_broken_assignment_breaks_no_other_page(room):
    teacher = Site(room).instructor()
    assert "15 points" in teacher.get(QUESTIONS).words
    room.edit("source/quiz/line.py", '"why", points=4', '"why", points=5')
    assert "16 points" in teacher.get(QUESTIONS).words
    room.edit("source/quiz/line.py", "import numpy", "import import numpy")
    assert "SyntaxError" in teacher.get(QUESTIONS).words
    assert "SyntaxError" in teacher.post("/assignments/quiz/verify").words
    assert sum("Does not load" in row for row in rows(teacher.get("/assignments"))) == 1
    for path in (
        "/",
        "/students/s1",
        "/students/s1/quiz",
        "/assignments/quiz/marks",
        "/assignments/quiz/files",
    ):
        teacher.get(path)


def test_threads_load_their_own_assignment(empty):
    """Each exercise gives way to the other threads in mid-import, then imports a neighbour."""
    names = [f"copy{n}" for n in range(8)]
    for points, name in enumerate(names, 1):
        folder = shutil.copytree(QUIZ, empty.root / "source" / name)
        (folder / "worth.py").write_text(f"POINTS = {points}")
        late = (
            "import time\ntime.sleep(0.01)\nfrom .worth import POINTS\nexercise.written('why', points=POINTS)"
        )
        empty.edit(f"source/{name}/line.py", 'exercise.written("why", points=4)', late)
    course = empty.course
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(lambda name: outline_of(course, name).points, names)) == list(range(12, 20))
