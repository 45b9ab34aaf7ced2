"""`riskgrader new NAME --from NOTEBOOK`."""

import statistics
from pathlib import Path

import nbgrader
import numpy as np
import pytest

from autograder.authoring.assignment import load_assignment
from autograder.importing import prose as words
from autograder.importing.items import Text
from autograder.importing.template_file import template_text
from autograder.release.cells import Addressee
from autograder.release.draw import draw_variant
from autograder.release.render import render
from tests.classroom import Classroom, code, prose
from tests.importing.notebooks import FLATS, HEIGHTS, LAB, MARKED, PIXEL, TP, save

EXAMPLE = Path(nbgrader.__file__).parent / "docs/source/user_guide/source/ps1/problem1.ipynb"


@pytest.fixture(scope="module")
def course(new_classroom):
    return new_classroom()


@pytest.fixture
def untried(monkeypatch):
    """The trial takes seconds, and only marks down what fails. The lab's test goes through it."""
    monkeypatch.setattr("autograder.importing.assignment.try_out", lambda course, folder: {})


class Sheet:
    """One student's variant of an imported assignment."""

    def __init__(self, room, name, student="s1"):
        assignment = load_assignment(room.course.source(name))
        variant = draw_variant(assignment, b"secret", student, assignment.languages[0])
        [self.key] = assignment.keys_for(variant).values()
        self.points = {question.name: question.points for _, question in assignment.questions}
        rendered = render(assignment, variant, Addressee(student))
        self.text = "\n".join(cell.source for cell in rendered.variant.cells if cell.role != "checker")

    def __getitem__(self, name):
        return self.key.value(name)


def test_an_untidy_notebook_becomes_a_sound_assignment_whose_answers_follow_its_data(course, tmp_path):
    said = course.run("new", "lab", "--from", save(tmp_path / "lab.ipynb", LAB)).out
    sheet = Sheet(course, "lab")
    checked = {"m": 1.5, "s": 1.5, "result": 1, "result_2": 1, "centre": 1, "a": 1, "b": 1, "answer_20": 1}
    assert sheet.points == checked | {"written_16": 1, "written_18": 1, "written_21": 1}
    assert (sheet["m"], sheet["result"], sheet["answer_20"]) == pytest.approx((169.05, 3, 22.2))
    for kept in (r"$\frac{a}{b}$, $x << y$ and {{ braces }}", PIXEL, "flags = 1 << 3", "limit = 170  # who"):
        assert kept in sheet.text
    for secret in ("169.05", "polyfit", "too few", "heights.mean"):
        assert secret not in sheet.text
    for listed in ("%matplotlib", "!pip", "no_such_package", "lost.png", "random numbers", "marks the plot"):
        assert listed in said
    assert np.array_equal(Sheet(course, "lab")["weights"], sheet["weights"])
    assert not np.array_equal(Sheet(course, "lab", "s2")["weights"], sheet["weights"])

    course.edit("source/lab/exercise.py", "    # To vary: ", "    ")
    varied = Sheet(course, "lab")
    assert varied["heights"].tolist() != HEIGHTS
    assert varied["s"] == pytest.approx(statistics.pstdev(varied["heights"].tolist()))
    assert varied["a"] == pytest.approx(
        statistics.linear_regression(varied["heights"], varied["weights"]).slope
    )
    assert "lab: sound" in course.run("verify", "lab", "--variants", "1").out


def test_a_french_notebook_on_a_csv(course, tmp_path, untried):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "loyers.csv").write_text(FLATS, encoding="utf-8")
    course.run("new", "tp", "--from", save(tmp_path / "tp.ipynb", TP))
    (tmp_path / "data" / "loyers.csv").unlink()
    sheet = Sheet(course, "tp")
    assert np.asarray(sheet["table_2"]) == pytest.approx([2755 / 3, 815])
    assert sheet["ecart"] == pytest.approx(
        statistics.stdev([620 / 31.5, 910 / 48, 555 / 22.5, 1010 / 64, 1290 / 70.5])
    )
    assert sheet["part"] == np.mean(np.random.default_rng(4).normal(size=400) > 0)
    line = statistics.linear_regression([31.5, 48, 22.5, 64, 70.5], [620, 910, 555, 1010, 1290])
    assert sheet["droite"].coef_ == pytest.approx([line.slope])
    assert sheet["df_2"]["loyer"].tolist() == [910, 555, 1290]
    assert "Rangez votre réponse dans `ecart`" in sheet.text
    assert "read_csv" not in sheet.text


def test_nbgraders_example(course, untried):
    said = course.run("new", "ps1", "--from", EXAMPLE).out
    sheet = Sheet(course, "ps1")
    assert list(sheet.points.values()) == [2, 1, 1, 2, 4]
    assert sheet["sum_of_squares"](10) == 385
    assert (11,) in sheet.key.calls(sheet.key.exercise.questions["squares"])
    assert "Cell 7: NOT CHECKED" in said
    assert "data:image/png" in sheet.text
    assert not any(secret in sheet.text for secret in ("range(1", "SOLUTION", "pyramidal", r"\sum_"))


def test_regions_hidden_tests_and_mark_schemes_stay_private(course, tmp_path, untried):
    (tmp_path / "marks.csv").write_text("10\n12.5\n13.5\n")
    course.run("new", "marked", "--from", save(tmp_path / "n.ipynb", MARKED))
    sheet = Sheet(course, "marked")
    assert sheet.points == {"mean": 2, "shrink": 3, "written_8": 2}
    assert (sheet["mean"], *sheet["shrink"]([4.0, 8.0], 0.5)) == (12, 8, 10)
    assert "n = len(marks)" in sheet.text
    assert not any(secret in sheet.text for secret in ("secret", "sum(", "1e-6", "One point"))


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ([prose("Compute it."), code("while True: pass")], "cell 2: it runs out of time"),
        (b"%PDF-1.4", "is a PDF, not a notebook"),
    ],
)
def test_a_failure_leaves_nothing(tmp_path, cells, said):
    room, path = Classroom(tmp_path), tmp_path / "n.ipynb"
    (room.root / "source").mkdir()
    (room.root / "riskgrader.toml").write_text("[limits]\ncell_seconds = 0.3\n")
    path.write_bytes(cells) if isinstance(cells, bytes) else save(path, cells)
    assert said in room.run("new", "fails", "--from", path, status=1).err
    assert not any((room.root / "source").iterdir())


@pytest.mark.parametrize(
    ("text", "asks"),
    [
        ("With these data, compute the mean.", True),
        ("b) Déterminez la pente.", True),
        ("Quelle est la médiane ?", True),
        ("### Exercice 2", True),
        ("We load the data, which we use below.", False),
        ("Nous calculons la moyenne.", False),
    ],
)
def test_a_request_is_told_from_a_comment(text, asks):
    assert words.is_request(text) == asks


def test_prose_follows_the_numbers_that_it_quotes():
    said = "## 1. Loan of 18000\n\nBorrow 18 000 euros at 4,8 % for 5 years (5 points). Take 3 of 3, and `n = 18000`."
    text = template_text([Text(said)], {"loan": 18000, "rate": 0.048, "years": 5, "k": 3})
    assert text.endswith(
        "## 1. Loan of 18000\n\nBorrow << loan >> euros at << 100 * rate >> % for << years >> years (5 points). "
        "Take 3 of 3, and `n = 18000`.\n"
    )
