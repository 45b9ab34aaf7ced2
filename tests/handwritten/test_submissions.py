"""One hand-written assignment, and a class that hands in everything that it could."""

import json
import shutil
from dataclasses import dataclass

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.gradebook.marks.reading import read_marks
from autograder.grading.handwritten.grader import HandwrittenGrader
from autograder.grading.handwritten.restore import restore
from autograder.model.saved import read_cells
from autograder.sandbox import Limits
from tests.classroom import Classroom, code, prose
from tests.handwritten.notebooks import (
    answer,
    check,
    filled,
    graded,
    named,
    plain_course,
    scores,
    write_notebook,
    written,
)

CONFIG = """
c.CourseDirectory.ignore.append("*.private")
c.Autograde.exclude_overwriting = {"hw": ["mine.py"]}
c.Execute.timeout = 1
c.LateSubmissionPlugin.penalty_method = "zero"
"""
HOURLY = """
from nbgrader.plugins import BasePlugin
class Hourly(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return total_seconds_late // 3600 / 100
"""
FIRST = [
    prose("# Doubling"),
    graded(
        code("import numpy as np\nimport autograder\nBASE = int(open('data/base.txt').read())"),
        "setup",
        locked=True,
    ),
    prose("Write `double`."),
    answer("double", "def double(x):", "return 2 * x"),
    check("doubles", 2, "assert double(BASE) == autograder.TWICE, 'classified'", "assert double(1) == 2"),
    answer("rate", "def rate():", "return 3"),
    check("rated", 3, "rate()"),
    prose("Explain."),
    written("why", 1),
]
SECOND = [
    prose("# Modules"),
    prose("Complete mine.py."),
    answer("half", "def half(x):", "import decimal; return x / 2"),
    check("halves", 1, "assert half(8) == 4"),
    check("module", 1, "import mine\nassert mine.VALUE == 7"),
]
DOUBLE, RATE = "def double(x):\n    return x + x", "def rate():\n    return "
RIGHT = {"first/doubles": 2, "first/rated": 3, "first/why": None, "second/halves": 1, "second/module": 1}
PARTIAL = {
    "1.5": 1.5,
    "np.float64(0)": 0,
    "np.float64(2.5)": 2.5,
    "np.int64(1)": 1,
    "np.array(0.5)": 0.5,
    "False": 0,
    "np.False_": 0,
    "float('nan')": 0,
    "-1": 0,
    "3 + 1e-12": 3,
    "4": None,
    "float('inf')": None,
    "None": 3,
    "'well done'": 3,
    "print('x' * 200_000) or 1": 1,
    "(np.float64(1) / 0, 2)[1]": 2,
    "print('wrong', file=__import__('sys').stderr)": 0,
    "exit()": 0,
    "__import__('os')._exit(0)": 0,
    "[1 for _ in iter(int, 1) if False]": 0,
}


def stripped(notebook):
    cells = [{key: value for key, value in cell.items() if key != "id"} for cell in notebook["cells"]]
    return notebook | {"metadata": {}, "cells": [cell | {"metadata": {}} for cell in cells]}


def without(notebook, *names):
    gone = [named(notebook, name) for name in names]
    return notebook | {"cells": [cell for cell in notebook["cells"] if cell not in gone]}


def inserted(notebook, name, offset, cell):
    cells = list(notebook["cells"])
    cells.insert(cells.index(named(notebook, name)) + offset, cell)
    return notebook | {"cells": cells}


@dataclass
class Class:
    room: Classroom
    first: dict

    marks: dict


@pytest.fixture(scope="module")
def hw(tmp_path_factory):
    room = plain_course(tmp_path_factory.mktemp("plain"), CONFIG)
    source = room.root / "source" / "hw"
    write_notebook(source / "first.ipynb", FIRST)
    write_notebook(source / "second.ipynb", SECOND)
    (source / "data").mkdir()
    supporting = {
        "data/base.txt": "21",
        "autograder.py": "TWICE = 42",
        "mine.py": "VALUE = 7",
        "key.private": "",
    }
    for name, text in supporting.items():
        (source / name).write_text(text)
    write_notebook(
        room.root / "source" / "in-octave" / "a.ipynb",
        [written("w", 1)],
        {"name": "octave", "language": "octave", "display_name": "Octave"},
    )
    room.run("deadline", "hw", "2026-01-01")
    room.nbgrader("generate_assignment", "*")
    write_notebook(room.root / "source" / "later" / "a.ipynb", FIRST)
    blank, other = (
        json.loads((room.root / f"release/hw/{name}.ipynb").read_text()) for name in ("first", "second")
    )
    first = filled(blank, double=DOUBLE, rate=RATE + "3", why="Because.")
    second = filled(other, half="def half(x):\n    return x / 2")
    wrong = filled(first, double="def double(x):\n    return 2")
    tagged = filled(wrong, doubles="pass")
    named(tagged, "doubles")["metadata"] |= {"tags": ["skip-execution"]}
    named(tagged, "doubles")["outputs"] = [{"output_type": "execute_result", "data": {"text/plain": "2"}}]
    snoop = f"""
import os
assert sorted(os.listdir()) == ['autograder.py', 'data', 'first.ipynb', 'mine.py', 'second.ipynb']
assert 'BEGIN' not in open('second.ipynb').read() and open('mine.py').read() == 'VALUE = 3 + 4'
try:
    open({str(source / "first.ipynb")!r})
except OSError:
    double = lambda x: 2 * x
"""
    firsts = {
        "right": first,
        "blank": blank,
        "wrong": wrong,
        "tagged": tagged,
        "wrong-deleted": without(wrong, "doubles"),
        "wrong-twice": inserted(wrong, "doubles", 1, named(tagged, "doubles")),
        "raises": filled(first, double="def double(x):\n    return 2 if x == 1 else {}[x]"),
        "confined": filled(first, double=snoop),
        "deleted": without(first, "setup", "doubles", "rated"),
        "test-twice": inserted(first, "double", 0, named(first, "doubles")),
        "answer-twice": inserted(first, "double", 1, named(blank, "double")),
        "above-stub": inserted(filled(blank, rate=RATE + "3", why="So."), "double", 0, code(DOUBLE)),
        "below-stub": inserted(filled(blank, double=DOUBLE, rate=RATE + "3"), "why", 1, prose("Because.")),
        "stripped": stripped(first),
        "locked-edited": filled(first, setup="BASE = 1"),
        "truncated": json.dumps(first).encode()[:200],
        "foreign": first | {"cells": [code("print(1)")]},
    } | {f"partial{n}": filled(first, rate=RATE + value) for n, value in enumerate(PARTIAL)}
    handed = {student: {"first": notebook, "second": second} for student, notebook in firsts.items()} | {
        "renamed": {"work/First (1)": stripped(first), "second": second},
        "swapped": {"first": second, "second": first},
        "half-done": {"first": first},
        "undecided": {"a": first, "b": wrong, "second": second},
        "late": {"first": first, "second": second},
    }
    for student, notebooks in handed.items():
        for name, notebook in notebooks.items():
            folder = room.submit(student, notebook, "hw", name=f"{name}.ipynb")
        (folder / "mine.py").write_text("VALUE = 3 + 4")
    (room.root / "submitted/late/hw/timestamp.txt").write_text("2026-01-03 10:00:00 UTC")
    (room.root / "submitted/blank/hw/mine.py").unlink()
    (room.root / "submitted/wrong/hw/autograder.py").write_text("TWICE = 2")
    room.run("grade", "hw")
    return Class(room, first, room.export("hw"))


def notes(hw, student):
    return " ".join(map(str, read_marks(hw.room.course, "hw", [student])[0].result.attention))


@pytest.mark.parametrize(
    "student",
    [
        *("right", "confined", "deleted", "test-twice", "answer-twice", "above-stub", "below-stub"),
        *("stripped", "locked-edited", "renamed", "swapped"),
    ],
)
def test_right_work_earns_every_point(hw, student):
    assert scores(hw.marks[student]) == RIGHT


@pytest.mark.parametrize("student", ["wrong", "tagged", "wrong-deleted", "wrong-twice", "raises"])
def test_wrong_work_loses_its_test_whatever_was_done_to_it(hw, student):
    assert scores(hw.marks[student]) == RIGHT | {"first/doubles": 0}


@pytest.mark.parametrize(("number", "value"), list(enumerate(PARTIAL)))
def test_partial_credit(hw, number, value):
    assert scores(hw.marks[f"partial{number}"]) == RIGHT | {"first/rated": PARTIAL[value]}


def test_blank_answers_are_missing_and_the_solution_module_is_withheld(hw):
    questions = hw.marks["blank"]["questions"]
    assert {questions[f"first/{name}"]["outcome"] for name in ("doubles", "rated", "why")} == {"missing"}
    assert questions["second/module"]["score"] == 0


@pytest.mark.parametrize(
    ("student", "cause"),
    [("truncated", "truncated"), ("foreign", "not the released"), ("undecided", "several")],
)
def test_what_cannot_be_matched_is_unreadable(hw, student, cause):
    assert (hw.marks[student]["status"], hw.marks[student]["auto_score"]) == ("unreadable", None)
    assert cause in notes(hw, student)


def test_a_person_is_told(hw):
    assert scores(hw.marks["half-done"]) == RIGHT | {"second/halves": 0, "second/module": 0}
    assert "second.ipynb was not handed in" in notes(hw, "half-done")
    assert "put back setup, doubles, rated" in notes(hw, "deleted")
    assert "above its 3" in notes(hw, f"partial{list(PARTIAL).index('4')}")
    assert notes(hw, "right") == ""


def test_nbgraders_late_penalty_applies_until_an_extension_or_a_penalty_of_ours(hw, tmp_path):
    room = Classroom(shutil.copytree(hw.room.root, tmp_path / "course"))
    room.run("override", "hw", "late", "1", "--question", "first/why", "--reason", "read")
    assert room.export("hw")["late"]["score"] == 0
    (room.root / "hourly.py").write_text(HOURLY)
    room.edit(
        "nbgrader_config.py", "c.Execute", "c.AssignLatePenalties.plugin_class = 'hourly.Hourly'\nc.Execute"
    )
    assert room.export("hw")["late"]["score"] == 8 - 2 * 0.34  # 34 hours, in each of two notebooks
    room.run("deadline", "hw", "--penalty", "25")
    assert room.export("hw")["late"]["score"] == 4
    room.run("extend", "hw", "late", "2026-01-04")
    assert room.export("hw")["late"]["score"] == 8


def test_verdicts_show_the_students_work_and_no_hidden_test(hw):
    marks = {mark.student.id: mark.questions for mark in read_marks(hw.room.course, "hw")}
    assert marks["right"]["first/doubles"].work == marks["stripped"]["first/doubles"].work == DOUBLE
    assert marks["stripped"]["first/why"].work == marks["below-stub"]["first/why"].work == "Because."
    assert (
        "`KeyError`. Look for this line in your code: `return 2 if"
        in marks["raises"]["first/doubles"].message
    )
    assert "classified" in marks["wrong"]["first/doubles"].traceback
    shown = " ".join(v.message + v.work for questions in marks.values() for v in questions.values())
    assert not any(secret in shown for secret in ("classified", "TWICE", "21"))


def test_the_instructor_chooses_and_a_withdrawn_notebook_goes(hw, tmp_path):
    room = Classroom(shutil.copytree(hw.room.root, tmp_path / "course"))
    room.run("grade", "hw", "--student", "undecided", "--notebook", "a.ipynb")
    assert scores(room.export("hw")["undecided"]) == RIGHT
    (room.root / "submitted/right/hw/second.ipynb").unlink()
    room.run("grade", "hw", "--student", "right")
    kept = {path.name for path in (room.root / "autograded/right/hw").iterdir()}
    assert kept == {"first.ipynb", "autograder.py", "data", "mine.py"}


def test_strangers_are_left_out_if_the_course_says_so(hw, tmp_path):
    room = Classroom(shutil.copytree(hw.room.root, tmp_path / "course"))
    room.edit("nbgrader_config.py", "c.Execute", "c.Autograde.create_student = False\nc.Execute")
    room.submit("stranger", hw.first, "hw", name="first.ipynb")
    assert "belongs to nobody" in room.run("grade", "hw", "--student", "stranger").out
    assert "stranger" not in room.export("hw")


def test_what_cannot_be_graded_is_refused_with_the_next_step(hw):
    assert "nbgrader generate_assignment later" in hw.room.run("grade", "later", status=1).err
    assert "octave kernel" in hw.room.run("grade", "in-octave", status=1).err


def test_the_source_notebooks_imports_are_preloaded(hw):
    assert HandwrittenGrader(hw.room.course, "hw").preload == ["decimal", "numpy"]


def test_any_shuffle_runs_each_test_once_as_recorded(hw):
    master = HandwrittenGrader(hw.room.course, "hw").masters[0]
    cells = [*hw.first["cells"], *stripped(hw.first)["cells"], code("x = 1"), code("")]

    @settings(derandomize=True, deadline=None, max_examples=200)
    @given(st.lists(st.sampled_from(cells), max_size=20))
    def holds(chosen):
        saved = read_cells(json.dumps({"cells": chosen}).encode(), "first.ipynb", Limits())
        known = [piece for piece in restore(saved, master).pieces if piece.master]
        assert sorted(p.master.name for p in known) == ["double", "doubles", "rate", "rated", "setup", "why"]
        assert sum("classified" in piece.source for piece in known) == 1

    holds()


def test_feedback_shows_the_work_and_no_hidden_test(hw, tmp_path):
    room = Classroom(shutil.copytree(hw.room.root, tmp_path / "course"))
    room.run("override", "hw", "wrong", "1", "--question", "first/why", "--reason", "read")
    room.run("feedback", "hw", "--student", "wrong")
    page = (room.root / "feedback/wrong/hw/hw.html").read_text()
    assert "Because." in page
    assert "classified" not in page
    assert "TWICE" not in page
