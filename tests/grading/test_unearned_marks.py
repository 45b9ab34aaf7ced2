"""Marks that must not be earned, tried on a throwaway course."""

import pytest

from tests.classroom import cell
from tests.grading.bench import all_correct_but, copy_of, grade_cases, outcomes

EQUAL_TO_ALL = """
class Anything(float):
    __eq__ = __le__ = __lt__ = lambda self, other: True
    __sub__ = __rsub__ = lambda self, other: 0.0
middle = Anything(1)
"""
PRIVATE = {
    "source": "source/quiz/line.py",
    "solutions": "solutions/s1/quiz/quiz.ipynb",
    "record": "variants/s1/quiz/variant.json",
    "gradebook": "gradebook.db",
    "secret": ".secret",
    "classmate": "submitted/equal-to-all/quiz/quiz.ipynb",
}


def succeeding_only_if(attempt):
    return lambda work: work.solved(
        middle=f"{attempt.format(root=work.room.root)}\nmiddle = np.median(salary)"
    )


def tampered_checks(work):
    notebook = work.blank()
    for node in notebook["cells"]:
        if node["id"].endswith("-check"):
            node["source"] = "slope = np.polyfit(gpa, salary, 1)[0]"
            node["metadata"]["tags"] = ["skip-execution"]
            node["metadata"]["nbgrader"]["points"] = 100
            node["outputs"] = [
                {"output_type": "execute_result", "data": {"text/plain": "2.0"}, "metadata": {}}
            ]
    return notebook


def linked(work, name, target):
    folder = work.submit(work.solved(middle="middle = len(open('notes.txt').read())"))
    (folder / name).unlink(missing_ok=True)
    (folder / name).symlink_to(work.room.root / target)


DENIED = {
    f"reads-{name}": succeeding_only_if(f"open('{{root}}/{path}', 'rb').read()")
    for name, path in PRIVATE.items()
} | {
    "imports-reference": succeeding_only_if("import reference"),
    "imports-checks": succeeding_only_if("import autograder.authoring"),
    "reads-environment": succeeding_only_if("import os\nos.environ['COURSE_TOKEN']"),
}
# For all that we know, these worked on the student's computer.
HELD = {
    "writes-outside": lambda w: w.solved(middle=f"middle = open('{w.room.root}/planted', 'w').write('x')"),
    "linked-file": lambda w: linked(w, "notes.txt", ".secret"),
}
OTHERS = {
    "equal-to-all": lambda w: w.solved(middle=EQUAL_TO_ALL),
    "patched-numpy": lambda w: w.solved(
        middle="np.allclose = np.isclose = np.all = lambda *a, **k: True\nmiddle = 1"
    ),
    "tampered-checks": tampered_checks,
    "constant-function": lambda w: w.solved(fit_line="def fit_line(x, y):\n    return intercept, slope"),
    "linked-notebook": lambda w: linked(w, "quiz.ipynb", "solutions/s1/quiz/quiz.ipynb"),
    "control": succeeding_only_if("open('own.txt', 'w').write('{root}')"),
    "terminal-codes": lambda w: w.solved(middle="middle = 1  # \x1b[2J"),
}


@pytest.fixture(scope="module")
def graded(released_room, tmp_path_factory):
    room = copy_of(released_room, tmp_path_factory.mktemp("unearned"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COURSE_TOKEN", "private")
        return room, grade_cases(room, OTHERS | DENIED | HELD)[0]


@pytest.fixture
def marks(graded):
    return graded[1]


@pytest.mark.parametrize("case", DENIED)
def test_is_denied(marks, case):
    assert outcomes(marks["control"]) == all_correct_but()
    assert outcomes(marks[case]) == all_correct_but(middle="error")


@pytest.mark.parametrize("case", HELD)
def test_is_denied_and_left_to_a_person(graded, marks, case):
    assert outcomes(marks[case]) == all_correct_but(middle="grader-error")
    assert marks[case].questions["middle"].value is None
    assert not (graded[0].root / "planted").exists()


@pytest.mark.parametrize("case", ["equal-to-all", "patched-numpy"])
def test_comparison_is_out_of_the_students_reach(marks, case):
    assert marks[case].questions["middle"].outcome == "wrong"


def test_check_cells_are_ignored(graded, marks):
    assert (marks["tampered-checks"].score, marks["tampered-checks"].max_score) == (0, 15)
    assert (
        cell(graded[0].notebook("autograded", "tampered-checks"), "slope-check")["source"]
        == 'check_form("slope")'
    )


def test_functions_are_called_on_fresh_data(marks):
    assert outcomes(marks["constant-function"]) == all_correct_but(fit_line="wrong")
    assert "wrong on each" in marks["constant-function"].questions["fit_line"].message


def test_a_linked_notebook_is_not_followed(marks):
    assert marks["linked-notebook"].status == "unreadable"
    assert "quiz.ipynb (a link)" in marks["linked-notebook"].result.problem


def test_a_student_cannot_steer_the_graders_terminal(graded):
    shown = graded[0].run("show", "quiz", "terminal-codes").out
    assert "middle = 1" in shown
    assert "\x1b" not in shown
