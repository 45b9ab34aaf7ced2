"""`nbgrader validate`, on the student's side."""

import json

import nbformat
from nbgrader.utils import compute_checksum
from nbgrader.validator import Validator

from tests.classroom import cell

CHECKED = ["slope", "intercept", "residuals", "line_risk", "middle", "fit_line", "richer"]


def test_checksums_are_those_of_nbgrader(released_room):
    for student in ("s1", "s4"):
        cells = nbformat.read(released_room.course.notebook("release", student, "quiz"), 4).cells
        assert [node.metadata.nbgrader.checksum for node in cells] == list(map(compute_checksum, cells))


def failures(notebook, tmp_path):
    (path := tmp_path / "quiz.ipynb").write_text(json.dumps(notebook))
    report = Validator().validate(str(path))
    assert set(report) <= {"failed"}
    return {failure["source"]: failure["raw_error"] for failure in report.get("failed", [])}


def test_a_blank_notebook_fails_every_question(released_room, tmp_path):
    blank = released_room.notebook("release", "s1")
    expected = [*(f'check_form("{name}")' for name in CHECKED), cell(blank, "why")["source"]]
    assert list(failures(blank, tmp_path)) == expected


def test_faults_of_form_are_named(released_room, tmp_path):
    found = failures(released_room.solved("s1", middle="middle = salary", richer="richer = 'less'"), tmp_path)
    assert list(found) == ['check_form("middle")', 'check_form("richer")']
    assert "one number" in found['check_form("middle")']


def test_a_well_formed_notebook_passes_though_its_values_are_wrong(room):
    folder = room.submit("s1", room.solved("s1", slope="slope = -1234.5"))
    assert "Success!" in room.nbgrader("validate", folder / "quiz.ipynb")
