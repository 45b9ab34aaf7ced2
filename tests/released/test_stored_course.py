"""What users stored with release bd9528b opens whole. The expected values follow from freeze.py's story."""

import json
import re

import pytest

from autograder.verify import proof
from tests.released.frozen import guide, thaw
from tests.thorough import sample

SHEET = "least-squares"
EXERCISES = ["sampling", "losses", "bayes-risk", SHEET, "optimism", "excess-risk"]
# Status, score and when it was sent. A swapped slope loses 1.5 points, and a day's lateness 2.
MARKS = {
    "s001": ("graded", 16.5 + 1.5, "2026-10-12T16:30:00+00:00"),
    "s002": ("graded", 18 + 2, "2026-10-14T08:00:00+00:00"),
    "s003": ("graded", 18 + 1 - 2, "2026-10-13T06:15:00+00:00"),
    "s004": ("graded", 17, "2026-10-11T10:00:00+00:00"),
    "s005": ("excused", None, None),
    "s006": ("not-submitted", None, None),
}


@pytest.fixture
def stored(tmp_path):
    return thaw(tmp_path)


def marks(room, assignment=SHEET):
    return {
        id: (row["status"], row["score"], row["submitted"]) for id, row in room.export(assignment).items()
    }


def holds(now, then):
    """A later release may add fields."""
    if isinstance(then, dict):
        return all(name in now and holds(now[name], value) for name, value in then.items())
    return now == then


def test_every_mark_comment_and_date_is_found(stored):
    assert marks(stored) == MARKS
    assert stored.export(SHEET)["s001"]["questions"]["which_model"]["comment"] == "Say why, déjà vu."
    assert [row["score"] for row in stored.export("ps1").values()] == [2, 0.5, None, None, None, None]
    for assignment in (SHEET, "ps1"):
        exported = stored.export(assignment)
        for row in json.loads((stored.root.parent / f"shown/{assignment}.json").read_text()):
            assert holds(exported[row["student"]], row)
    deadlines = stored.run("deadline", SHEET).out
    assert all(
        words in deadlines for words in ("12 October 2026 at 23:59", "10%", "15 October 2026 at 23:59")
    )


@pytest.mark.parametrize("assignment", [SHEET, "ps1"])
def test_the_history_is_whole(stored, assignment):
    def events(text):
        rows = [re.split(r"  +", line) for line in text.splitlines()[2:]]
        return [(when, who, what.partition(":")[0], *reason) for when, who, what, *reason in rows]

    then = events((stored.root.parent / f"shown/{assignment}-history.txt").read_text())
    history = stored.run("history", assignment).out
    assert events(history)[: len(then)] == then
    assert ("no mark → 1.5" if assignment == SHEET else "0 → 0.5") in history


def test_attempts_are_found_and_a_held_one_can_be_picked(stored):
    first, second, third = stored.run("collect", SHEET, "--list", "--student", "s001").out.splitlines()[2:5]
    assert "2026-10-10 09:00" in first
    assert re.search("2026-10-12 18:30 .* counts", second)
    assert re.search("2026-10-20 09:00 .* held", third)
    stored.run("collect", SHEET, "--student", "s001", "--attempt", "3", "--reason", "appeal")
    stored.run("grade", SHEET)
    row = stored.export(SHEET)["s001"]
    assert (row["auto_score"], row["days_late"]) == (18, 8)


def test_grading_everything_again_changes_no_mark(stored):
    for assignment in (SHEET, "ps1"):
        stored.run("grade", assignment, "--force")
    assert marks(stored) == MARKS
    assert stored.export(SHEET)["s001"]["questions"]["which_model"]["comment"] == "Say why, déjà vu."
    assert [row["score"] for row in stored.export("ps1").values()][:2] == [2, 0.5]


@pytest.mark.parametrize("edition", [1, 2])
def test_a_notebook_that_it_released_is_graded(stored, edition):
    notebook = stored.root.parent / f"not-handed-in/edition-{edition}.ipynb"
    stored.submit("s006", notebook.read_bytes(), SHEET)
    stored.run("grade", SHEET)
    assert stored.export(SHEET)["s006"]["auto_score"] == 18


def test_its_links_practice_and_feedback_go_on(stored):
    sheet = stored.root / f"handout/{SHEET}/links/{SHEET}-notebooks.csv"
    links = sheet.read_text()
    stored.run("handout", SHEET, "--to", "links", "--url", "https://example.org/statistics")
    assert sheet.read_text() == links
    stored.run("feedback", SHEET)
    page = (stored.root / f"feedback/s001/{SHEET}/{SHEET}.html").read_text()
    assert "Say why, déjà vu." in page
    assert f"{SHEET}-practice.ipynb" in page
    stored.run("practice", SHEET, "--count", "1")
    assert len(list(stored.root.glob("practice/*.ipynb"))) == 2


def test_its_name_and_markers_in_the_exchange_are_still_read(stored):
    from exchange.riskgrader_exchange import FORMAT, MARKER

    renamed = type(stored)(stored.root.rename(stored.root.with_name("renamed")))
    assert renamed.course.course_id == "statistics"
    assert (renamed.course.exchange_root / "statistics/outbound" / SHEET / MARKER).read_text() == FORMAT


@pytest.mark.parametrize("assignment", sample(EXERCISES[:3], of=EXERCISES))
def test_its_own_copy_of_each_exercise_is_still_sound(stored, assignment, monkeypatch):
    monkeypatch.setattr(proof, "LEAK_VARIANTS", sample(0, of=proof.LEAK_VARIANTS))
    monkeypatch.setattr(proof, "FIRST_WITH_FIGURES", sample(0, of=proof.FIRST_WITH_FIGURES))
    assert f"{assignment}: sound" in stored.run("verify", assignment, "--variants", "1").out


def test_the_example_of_its_reference_page_runs():
    example = re.search(r"```python\n(.*?)```", guide("bd9528b", "reference.md"), re.DOTALL)[1]
    *lines, last = example.splitlines()
    variables = {}
    exec("\n".join(lines), variables)
    assert eval(last, variables) > 0
