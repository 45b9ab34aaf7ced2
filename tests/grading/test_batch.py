"""A run can be killed, doubled or starved, and the gradebook stays whole."""

import json
import os
import random
import resource
import sqlite3
import subprocess
import time

import pytest

from autograder.gradebook import database
from autograder.grading.workers import SUBMISSIONS_PER_WORKER
from tests.classroom import cell
from tests.grading.bench import FULL, copy_of, grade_cases, stripped, without
from tests.thorough import sample

DAMAGE = [
    lambda w: stripped(w.solved()),
    lambda w: json.dumps(w.solved()).encode()[:500],
    lambda w: without(w.solved(), "line-data-1"),
    lambda w: w.solved(slope="import os; os._exit(1)"),
    lambda w: w.solved(middle="middle = (", slope="slope = np.random.default_rng().uniform(5, 25)"),
    lambda w: w.blank(),
]


def results_in(room):
    with sqlite3.connect(room.root / "gradebook.db", timeout=30) as db:
        return db.execute("SELECT count(*) FROM riskgrader_result").fetchone()[0]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_batch_killed_again_and_again_ends_as_an_undisturbed_one(released_room, tmp_path):
    calm = copy_of(released_room, tmp_path / "calm")
    size = sample(2 * SUBMISSIONS_PER_WORKER + 1, of=200)
    cases = {f"n{n:03}": DAMAGE[n // 3 % 6] if n % 3 == 0 else lambda w: w.solved() for n in range(size)}
    grade_cases(calm, cases, "--student", "n001")
    calm.run("override", "quiz", "n001", "3", "--question", "why", "--reason", "marked early")
    shaken = copy_of(calm, tmp_path / "shaken")
    handed_in = snapshot(shaken.root / "submitted")
    calm.run("grade", "quiz", "--jobs", "1")

    rng = random.Random(0)
    written = shaken.root / "autograded"
    for wanted in sample([0, 12, 5], of=rng.choices([0, 1, 5, 12, 30], k=20)):
        started = time.time()
        run = shaken.start(
            "autograder",
            "grade",
            "quiz",
            "--jobs",
            "3",
            *["--force"] * (results_in(shaken) > sample(1, of=120)),
        )
        while (
            run.poll() is None
            and sum(p.stat().st_mtime > started for p in written.glob("*/quiz/quiz.ipynb")) < wanted
        ):
            time.sleep(0.02)
        time.sleep(rng.uniform(0, 0.1 if wanted else 0.8))
        run.kill()
        assert "Traceback" not in run.communicate()[0]
        assert run.returncode == -9
    shaken.run("grade", "quiz")

    assert shaken.export() == calm.export()
    assert shaken.export()["n001"]["score"] == FULL + 3
    assert snapshot(shaken.root / "submitted") == handed_in
    assert not list(written.rglob("*.part"))


def test_unseeded_randomness_gives_the_same_values_on_every_run(room):
    draws = "np.random.default_rng().random() + np.random.rand() + random.random() + hash('a') % 97"
    for student in ("s1", "s2"):
        room.submit(student, room.solved(student, middle=f"import random\nmiddle = {draws}\nprint(middle)"))
    printed = []
    for jobs in ("1", "2"):
        room.run("grade", "quiz", "--force", "--jobs", jobs)
        printed.append(
            [cell(room.notebook("autograded", s), "middle")["outputs"][0]["text"] for s in ("s1", "s2")]
        )
    assert printed[0] == printed[1]
    assert printed[0][0] != printed[0][1]


def test_only_new_or_changed_work_is_graded(room):
    room.submit("s1", room.solved("s1"))
    room.submit("s2", room.solved("s2"))
    room.submit("nobody", room.solved("s2"))
    assert "nobody: not graded" in room.run("grade", "quiz").out
    room.submit("s2", room.solved("s2", middle="middle = 0"))
    assert [row["status"] for row in room.export().values()] == [
        "needs-marking",
        "not-graded",
        "not-submitted",
        "not-submitted",
    ]
    assert "Graded 1 submission of quiz; 1 unchanged" in room.run("grade", "quiz").out
    assert room.export()["s2"]["auto_score"] == FULL - 1


def test_a_second_run_waits_for_the_first(room):
    room.submit("s1", room.solved("s1"))
    with room.course.working_on("quiz"):
        second = room.start("autograder", "grade", "quiz")
        with pytest.raises(subprocess.TimeoutExpired):
            second.wait(timeout=4)
        assert results_in(room) == 0
    assert "Graded 1 submission" in second.communicate()[0]


def test_a_locked_gradebook_is_named(room, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_SECONDS", 0.1)
    room.submit("s1", room.solved("s1"))
    holder = sqlite3.connect(room.root / "gradebook.db", isolation_level=None)
    holder.execute("BEGIN EXCLUSIVE")
    assert "gradebook.db cannot be used: database is locked" in room.run("grade", "quiz", status=1).err
    holder.close()
    room.run("grade", "quiz")
    assert room.export()["s1"]["auto_score"] == FULL


@pytest.mark.parametrize("room_left", [4_000, 150_000], ids=["for a notebook", "for the gradebook"])
def test_a_full_disk_loses_nothing(room, room_left):
    for student in ("s1", "s2"):
        room.submit(student, room.solved(student))
    # A cap on file size makes writes fail as a full disk does, for any user.
    capped = room.start(
        "autograder",
        "grade",
        "quiz",
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room_left, -1)),
    )
    said = capped.communicate()[0]
    assert (capped.returncode, "Traceback" in said) == (1, False), said
    assert str(room.root) in said
    room.run("grade", "quiz")
    assert [room.export()[student]["auto_score"] for student in ("s1", "s2")] == [FULL, FULL]


def test_a_bug_in_a_check_is_nobodys_zero(room):
    room.submit("s1", room.solved("s1", why=""))
    room.edit("source/quiz/line.py", "interval.low,", "interval.lwo,")
    assert "s1: grader-error: the check of middle failed" in room.run("grade", "quiz").out
    row = room.export()["s1"]
    assert (row["status"], row["score"], row["questions"]["middle"]["score"]) == ("grader-error", None, None)
    assert row["questions"]["slope"]["score"] == 2
    assert "lwo" in room.run("show", "quiz", "s1").out
    assert "lwo" not in json.dumps([row, room.notebook("autograded", "s1")])
    room.edit("source/quiz/line.py", "interval.lwo,", "interval.low,")
    room.run("grade", "quiz")
    assert room.export()["s1"]["score"] == FULL


def test_a_lost_record_stops_nobody_else(room):
    for student in ("s1", "s2"):
        room.submit(student, room.solved(student))
    (room.root / "variants/s1/quiz/variant.json").write_text("{")
    assert "variant.json is damaged" in room.run("grade", "quiz").out
    assert [(row["status"], row["auto_score"]) for row in room.export().values()][:2] == [
        ("grader-error", None),
        ("needs-marking", FULL),
    ]


def test_grading_refuses_where_it_cannot_confine(room, monkeypatch):
    monkeypatch.setattr(
        "autograder.services.grading.why_unconfinable", lambda: "This kernel has no Landlock."
    )
    room.submit("s1", room.solved("s1"))
    assert "no Landlock" in room.run("grade", "quiz", status=1).err
    room.run("release", "quiz")
    room.run("grade", "quiz", "--unconfined")
    assert room.export()["s1"]["auto_score"] == FULL


def test_limits_hold_under_a_cap_on_memory_and_time(room):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    os.truncate(room.submit("s1", b"") / "quiz.ipynb", 20 << 30)
    room.submit("s2", {"cells": [{"cell_type": "code", "source": "1"}] * 200_000})
    with (room.submit("s3", room.solved("s3")) / "film.mp4").open("wb") as film:
        film.truncate(20 << 30)
    room.submit(
        "s4", room.solved("s4", why="word " * 3_000_000, richer="richer = 'down'\n" + "x = 1\n" * 3000)
    )
    said = room.start("autograder", "grade", "quiz", preexec_fn=cap).communicate()[0]
    assert "s1: unreadable: quiz.ipynb is over the limit of 50 MB" in said
    assert "s2: unreadable: quiz.ipynb has 200000 cells" in said
    assert "s3: repair: film.mp4 and any larger file were left out" in said
    assert [room.export()[student]["auto_score"] for student in ("s3", "s4")] == [FULL, FULL]
