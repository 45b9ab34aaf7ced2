"""`pick`: each student gets some of the exercises, and is marked on those alone."""

import random
import re
import shutil
from collections import Counter
from dataclasses import replace

import pytest
from nbgrader.api import Gradebook

from autograder.authoring.assignment import load_assignment
from autograder.release.picks import deal
from tests.classroom import Classroom
from tests.platforms.invented import ANAIS, NOE
from tests.sharing.pool import exercises_of, write_pool
from tests.sharing.teams import team_roster

CLASS = ("s1", "s2", "s3", "s4")
SETTINGS = "source/pool/assignment.toml"


@pytest.fixture(scope="module")
def _graded(_empty, tmp_path_factory):
    """Two of four exercises each. s1 is right, s2 gets a sum wrong, s3 sends a PDF and s4 nothing."""
    room = Classroom(shutil.copytree(_empty.root, tmp_path_factory.mktemp("pool") / "course"))
    write_pool(room, "pick = 2")
    room.enrol(*CLASS)
    room.run("release", "pool")
    x, _ = exercises_of(room, "s2")
    room.submit("s1", room.solved("s1", "pool"), "pool")
    room.submit("s2", room.solved("s2", "pool", **{f"sum_{x}": f"sum_{x} = {x}.mean()"}), "pool")
    room.submit("s3", b"%PDF-1.7", "pool")
    room.run("grade", "pool")
    return room


@pytest.fixture
def pool(_graded, tmp_path):
    return Classroom(shutil.copytree(_graded.root, tmp_path / "course"))


def marks(room):
    return {id: (row["score"], row["max_score"]) for id, row in room.export("pool").items()}


MARKS = {"s1": (6, 6), "s2": (4, 6), "s3": (None, 6), "s4": (None, 6)}


def test_each_is_marked_on_what_they_were_asked(pool):
    assert Counter(x for id in CLASS for x in exercises_of(pool, id)) == dict.fromkeys("abcd", 2)
    assert marks(pool) == MARKS
    asked = {f"{what}_{x}" for x in exercises_of(pool, "s1") for what in ("sum", "max")}
    assert set(pool.export("pool")["s1"]["questions"]) == asked
    assert "6 points" in pool.notebook("release", "s1", "pool")["cells"][0]["source"]


def test_nbgraders_gradebook_counts_only_what_was_asked(pool):
    with Gradebook(pool.course.db_url) as book:
        submission = book.find_submission("pool", "s1")
        assert (submission.score, submission.max_score, submission.needs_manual_grade) == (6, 6, False)
        listed = book.notebook_submission_dicts("pool", "pool")
    seen = {row["student"]: (row["score"], row["max_score"], row["failed_tests"]) for row in listed}
    assert seen == {"s1": (6, 6, False), "s2": (4, 6, True)}


def test_feedback_practice_and_preview_show_only_their_exercises(pool):
    pool.run("close", "pool")
    pool.run("practice", "pool", "--missed")
    pool.run("feedback", "pool", "--solutions")
    pool.run("preview", "pool", "--variant", "s2")
    own = exercises_of(pool, "s2")
    shown = {
        "feedback/s2/pool/pool.html": own,
        "preview/pool/s2-en.ipynb": own,
        "solutions/s2/pool/pool.ipynb": own,
        "practice/s2/pool/pool-practice.ipynb": own[:1],
    }
    for path, exercises in shown.items():
        text = (pool.root / path).read_text()
        assert [x for x in "abcd" if f"sum_{x}" in text] == exercises, path
    assert pool.export("pool")["s2"]["questions"][f"sum_{own[0]}"]["repaired"].endswith(".sum()")


def test_a_later_pick_or_roster_moves_no_mark_and_a_lost_record_comes_back(pool):
    before = {id: exercises_of(pool, id) for id in CLASS}
    pool.edit(SETTINGS, "pick = 2", "pick = 3")
    pool.enrol("a0")
    shutil.rmtree(pool.root / "variants" / "s4")
    pool.run("release", "pool")
    assert "→" not in pool.run("grade", "pool").out
    assert {id: exercises_of(pool, id) for id in CLASS} == before
    assert len(exercises_of(pool, "a0")) == 3
    assert marks(pool) == MARKS | {"a0": (None, 9)}


def test_a_dropped_questions_points_must_go_to_its_exercise(pool):
    x, _ = exercises_of(pool, "s2")
    pool.edit(SETTINGS, "pick = 2", f'pick = 2\ndrop = ["sum_{x}"]')
    refusal = pool.run("grade", "pool", status=1).err
    assert f"{x} has 1" in refusal
    assert "points.QUESTION" in refusal
    assert marks(pool) == MARKS
    pool.edit(SETTINGS, "pick = 2", f"pick = 2\npoints.max_{x} = 3")
    pool.run("grade", "pool")
    assert marks(pool) == MARKS | {"s2": (6, 6)}


def test_a_student_with_no_exercise_left_is_held(pool):
    gone = [f"{what}_{x}" for x in exercises_of(pool, "s2") for what in ("sum", "max")]
    pool.edit(SETTINGS, "pick = 2", f"pick = 2\ndrop = {gone}")
    pool.run("grade", "pool")
    row = pool.export("pool")["s2"]
    assert (row["status"], row["score"]) == ("grader-error", None)


@pytest.mark.parametrize("setting", ["pick = 0", "pick = 5", "pick = true", "pick = 2\npoints.sum_a = 4"])
def test_an_unfair_pool_is_refused(empty, setting):
    write_pool(empty, setting)
    assert "`pick`" in empty.run("verify", "pool", status=1).err


def test_an_exercise_that_needs_another_is_refused(empty):
    write_pool(empty, "pick = 1", "ab")
    empty.edit("source/pool/b.py", 'b.sum()")', 'b.sum() + 0 * sum_a")')
    assert "may get b without the other" in empty.run("verify", "pool", "--variants", 1, status=1).err


def test_picks_are_even_for_any_class_and_depend_on_the_secret(empty):
    write_pool(empty, "pick = 1", "abcde")
    loaded, rng = load_assignment(empty.course.source("pool")), random.Random(13)
    for _ in range(100):
        pool, secret, hands = replace(loaded, pick=rng.randint(1, 5)), rng.randbytes(8), {}
        for wave in range(3):
            hands |= deal(pool, secret, [f"{wave}-{n}" for n in range(rng.randint(0, 15))], hands.values())
            uses = [sum(x in hand for hand in hands.values()) for x in "abcde"]
            assert max(uses) - min(uses) <= 1
        assert all(len(set(hand)) == pool.pick for hand in hands.values())
    pool, ids = replace(loaded, pick=2), [f"s{n}" for n in range(60)]
    assert deal(pool, b"one", ids) == deal(pool, b"one", reversed(ids)) != deal(pool, b"two", ids)
    assert len({frozenset(hand) for hand in deal(pool, b"one", ids).values()}) == 10  # 5 choose 2


def test_the_report_counts_only_those_who_were_asked(pool):
    pool.run("feedback", "pool")
    pool.run("report", "pool")
    page = (pool.root / "reports/pool.html").read_text()
    (failed, _), answered = exercises_of(pool, "s2"), [exercises_of(pool, id) for id in ("s1", "s2")]
    rows = re.findall(r"<b>(\d+)\.</b>[^<]*<code>sum_(\w)</code>.*?\"n\">(\d+)%", page, re.DOTALL)
    expected = []
    for position, x in enumerate("abcd"):
        if asked := sum(x in exercises for exercises in answered):
            expected.append((str(2 * position + 1), x, str(100 * (asked - (x == failed)) // asked)))
    assert rows == expected
    assert f"<small>{100 // sum(failed in exercises for exercises in answered)}%</small>" in page


def test_a_team_has_one_pick(pool):
    pool.edit(SETTINGS, "pick = 2", "pick = 2\nteams = true")
    pool.run("roster", team_roster(pool, {ANAIS: "A", NOE: "A"}))
    pool.run("release", "pool")
    assert exercises_of(pool, ANAIS.id) == exercises_of(pool, NOE.id)
    assert len(exercises_of(pool, NOE.id)) == 2
    assert marks(pool) == MARKS | dict.fromkeys((ANAIS.id, NOE.id), (None, 6))
