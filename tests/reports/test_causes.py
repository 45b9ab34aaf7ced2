"""The class report's causes, in both languages, before and after `feedback`."""

import random
import shutil
import tomllib
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest

import autograder.language
from autograder.grading.holding import cause_of
from autograder.language.message import worded
from autograder.model.explanation import Explanation
from autograder.model.result import Result, Verdict
from autograder.reports.copying import Evidence
from autograder.reports.example import GAP, clearest_example
from autograder.sandbox.protocol import Obstacle, ObstacleKind
from tests.classroom import Classroom
from tests.reports.page import parsed, path_of, text

INTERCEPT = "intercept = (salary.mean() - slope) * gpa.mean()"
RESIDUALS = "residuals = salary - (intercept + slope) * gpa"
SWAPPED = "slope = np.polyfit(salary, gpa, 1)[0]"
SLIPS = {
    "en1": {"intercept": INTERCEPT, "residuals": RESIDUALS},
    "en2": {"residuals": f"{RESIDUALS}  # <script>alert(1)</script>"},
    "fr1": {"residuals": f"{RESIDUALS}  # les résidus"},
    "fr2": {"slope": SWAPPED},
}


@pytest.fixture(scope="module")
def _slipped(new_classroom):
    room = new_classroom()
    room.enrol("en1", "en2")
    room.enrol("fr1", "fr2", language="fr")
    room.run("release", "quiz")
    for student, answers in SLIPS.items():
        room.submit(student, room.solved(student, **answers))
    room.run("grade", "quiz")
    return room


@pytest.fixture
def slipped(_slipped, tmp_path):
    return Classroom(shutil.copytree(_slipped.root, tmp_path / "course"))


@pytest.fixture
def unconfinable(monkeypatch):
    monkeypatch.setattr("autograder.explaining.batch.why_unconfinable", lambda: "The kernel is too old.")


def report(room, *options):
    room.run("report", "quiz", *options)
    return parsed(room.root / "reports/quiz.html")


def causes(page, table):
    """The title, the questions, the students, their share and the points lost."""
    return [
        [text(row.b), text(row.small).partition(" ·")[0], *map(text, row.select("td"))]
        for row in page.select(f"#{table} .cause")
    ]


def test_causes_are_found_before_feedback_and_grouped_across_languages(slipped, monkeypatch):
    marks = {id: row["score"] for id, row in slipped.export().items()}
    page, title = report(slipped), "Brackets missing or misplaced"
    assert causes(page, "mistakes") == [
        [title, "Question 3, residuals", "3", "75%", "3"],
        ["Axes swapped", "Question 1, slope", "1", "25%", "1.5"],
        [title, "Question 2, intercept", "1", "25%", "1"],
    ]
    assert causes(page, "recurring") == [[title, "Questions 2, 3", "3", "75%", "4"]]
    example = page.select_one("#mistakes .example")
    assert text(example.select_one("del code")) == RESIDUALS
    assert text(example.select_one("ins code")) == "residuals = salary - (intercept + slope * gpa)"
    assert not page.select("#untried, .pattern, script")
    assert not (slipped.root / "feedback").exists()
    assert {id: row["score"] for id, row in slipped.export().items()} == marks

    (slipped.root / "riskgrader.toml").write_text('language = "fr"\n')
    monkeypatch.setattr("autograder.reports.class_report.CAUSES_UNFOLDED", 2)
    page = report(slipped)
    assert (page.html["lang"], text(page.h1)) == ("fr", "Interrogation")
    assert causes(page, "mistakes") == [
        ["Des parenthèses oubliées ou mal placées", "Question 3, residuals", "3", "75 %", "3"],
        ["Axes échangés", "Question 1, slope", "1", "25 %", "1,5"],
    ]
    assert text(page.summary) == "1 autre erreur"
    assert [cause[1] for cause in causes(page, "rarer")] == ["Question 2, intercept"]
    assert "La pente" in text(page.select_one("#questions"))
    assert not {"the", "and", "of", "students", "marked"} & set(text(page.body).lower().split())


def test_without_confinement_the_report_has_what_grading_found(slipped, unconfinable):
    warning = slipped.run("report", "quiz").err
    assert "en1, en2, fr1, fr2 was not tried" in warning
    assert "--unconfined" in warning
    page = parsed(slipped.root / "reports/quiz.html")
    assert [cause[0] for cause in causes(page, "mistakes")] == ["Axes swapped"]
    assert "5 wrong answers" in text(page.select_one("#untried"))
    assert "residuals: 3 students" in text(page.select_one("#unexplained"))

    slipped.run("feedback", "quiz", "--student", "fr1")
    written = path_of(slipped, "fr1").read_bytes()
    page = report(slipped, "--unconfined", "--jobs", "1")
    assert causes(page, "mistakes")[0][1:3] == ["Question 3, residuals", "2"]  # not fr1, who has a page
    assert path_of(slipped, "fr1").read_bytes() == written
    assert "outdated" not in slipped.run("status", "quiz").out


def test_the_report_is_written_while_another_command_works(slipped):
    with slipped.course.working_on("quiz"):
        assert "Another riskgrader command" in slipped.run("report", "quiz").err
    assert causes(parsed(slipped.root / "reports/quiz.html"), "mistakes")[0][0] == "Axes swapped"


def test_a_dropped_question_leaves_the_others_their_numbers(slipped, unconfinable):
    slipped.edit("source/quiz/assignment.toml", "exercises", 'drop = ["intercept"]\nexercises')
    slipped.run("regrade", "quiz", "--apply")
    page = report(slipped)
    assert [text(number) for number in page.select("#questions b")] == [
        f"{n}." for n in (1, 3, 4, 5, 6, 7, 8)
    ]
    assert "question 8." in text(page.select_one("#unfinished"))
    assert "Question 3, residuals" in text(page.select_one("#unexplained"))


def test_an_example_shows_the_whole_edit_and_little_else():
    rng = random.Random(1)
    for _ in range(50):
        lines = [f"x{number} = {number}" for number in range(rng.randint(1, 40))]
        at = rng.randrange(len(lines))
        repaired = "\n".join([*lines[:at], "y = 0", *lines[at + 1 :]])
        mended = Verdict("wrong", 0, 1, work="\n".join(lines), explanation=Explanation("", repaired=repaired))
        verdicts = {"short": Verdict("wrong", 0, 1, work="x"), "mended": mended}
        edit = clearest_example(verdicts, dict.fromkeys(verdicts, "en"), "en").edit
        changes = [(line.change, line.text) for line in edit if line.change != "kept"]
        assert changes == [("removed", lines[at]), ("added", "y = 0")]
        assert (edit[0] == GAP, edit[-1] == GAP) == (at > 4, at < len(lines) - 5)


def test_every_phrase_has_the_same_blanks_in_both_languages():
    path = Path(autograder.language.__file__).with_name("report.toml")
    for name, texts in tomllib.loads(path.read_text()).items():
        english, french = (
            {part[1] for part in Formatter().parse(texts[key])} - {None} for key in ("en", "fr")
        )
        assert english == french, name


@pytest.mark.parametrize("kind", get_args(ObstacleKind))
def test_every_reason_to_hold_an_answer_is_stored_and_worded_in_french(kind):
    cause = cause_of([Obstacle(kind, "a/{b}.csv")])
    result = Result("s1", questions={"slope": Verdict("grader-error", None, 1, held=cause)})
    stored = Result.from_json(result.to_json()).questions["slope"].held
    french = worded(stored, "fr")
    assert stored == cause != french != worded(stored, "en")
    assert ("a/{b}.csv" in french) == (kind != "network")


def test_odds_are_written_as_each_language_does():
    found = Evidence("s1", "s2", ["slope"], 3e-5)
    assert found.odds == "under 1 in 10,000"
    assert found.odds_in("fr").split() == ["moins", "de", "1", "sur", "10", "000"]
