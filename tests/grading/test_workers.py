"""A class shared among processes gets the same marks, and kept runs spare the students' code a second run."""

import os
import signal

import pytest

from autograder.grading.submissions import Grading
from autograder.sandbox import Pool
from tests.grading.bench import FULL, copy_of, grade_cases

MIDDLE_FROM_FILE = "middle = np.median(salary) * int(open('factor.txt').read())"
CASES = {
    **{f"right-{number}": lambda work: work.solved() for number in range(4)},
    "wrong": lambda work: work.solved(middle="middle = salary.max()"),
    "exits": lambda work: work.solved(middle="import os; os._exit(1)"),
    "unused-import": lambda work: work.solved(middle="import absentlib\nmiddle = np.median(salary)"),
    "reads": lambda work: (
        (work.submit(work.solved(middle=MIDDLE_FROM_FILE)) / "factor.txt").write_text("1") and None
    ),
}
EXPECTED = dict.fromkeys(CASES, FULL) | {"wrong": FULL - 1, "exits": FULL - 1}


def auto_scores(room):
    return {id: row["auto_score"] for id, row in room.export().items() if id in CASES}


@pytest.fixture(scope="module")
def graded(released_room, tmp_path_factory):
    room = copy_of(released_room, tmp_path_factory.mktemp("workers"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("autograder.grading.workers.SUBMISSIONS_PER_WORKER", 2)
        grade_cases(room, CASES, "--jobs", "2")
    return room


@pytest.fixture
def room(graded, tmp_path):
    room = copy_of(graded, tmp_path)
    room.run("regrade", "quiz", "--apply")  # the copy's paths are part of each job
    return room


@pytest.fixture
def runs(monkeypatch):
    """The jobs that reach a sandbox."""
    jobs, submit = [], Pool.submit
    monkeypatch.setattr(Pool, "submit", lambda pool, job: jobs.append(job) or submit(pool, job))
    return jobs


def test_workers_give_each_student_their_mark(graded):
    assert auto_scores(graded) == EXPECTED


def test_a_worker_that_dies_is_nobodys_zero(graded, tmp_path, monkeypatch):
    room, finish, writer = copy_of(graded, tmp_path), Grading.finish, os.getpid()

    def dying(grading, begun, runner):
        if begun.submission.student == "exits" and os.getpid() != writer:
            os.kill(os.getpid(), signal.SIGKILL)
        return finish(grading, begun, runner)

    monkeypatch.setattr("autograder.grading.workers.SUBMISSIONS_PER_WORKER", 2)
    monkeypatch.setattr(Grading, "finish", dying)
    assert "exits: grader-error: the process" in room.run("grade", "quiz", "--force", "--jobs", "2").out
    scores = auto_scores(room)
    assert scores["exits"] is None
    assert sum(score is None for score in scores.values()) <= 2
    assert all(score in (None, EXPECTED[id]) for id, score in scores.items())


def test_a_kept_run_serves_until_something_that_it_was_given_changes(room, runs):
    runs.clear()
    room.edit("source/quiz/line.py", "interval.low,", "interval.lwo,")
    room.run("regrade", "quiz", "--apply")
    assert {row["questions"]["middle"]["score"] for id, row in room.export().items() if id in CASES} == {None}
    room.edit("source/quiz/line.py", "interval.lwo,", "interval.low,")
    room.run("grade", "quiz")
    assert (auto_scores(room), runs) == (EXPECTED, [])

    (room.root / "submitted/reads/quiz/factor.txt").write_text("2")
    (room.root / ".runs/quiz/students/wrong").write_bytes(b"damaged")
    for student in ("wrong", "right-0"):  # the second still has its run
        memo = room.root / ".runs/quiz/memos" / student
        memo.write_bytes(memo.read_bytes().replace(b"salary", b"celery"))
    room.run("regrade", "quiz", "--apply")
    assert (auto_scores(room), len(runs)) == (EXPECTED | {"reads": FULL - 1}, 2)

    with (room.root / "riskgrader.toml").open("a") as settings:
        settings.write("[limits]\ncell_seconds = 29\n")
    room.run("regrade", "quiz", "--apply")
    assert len(runs) == 2 + len(CASES)
    room.run("grade", "quiz", "--force")
    assert len(runs) == 2 + 2 * len(CASES)
