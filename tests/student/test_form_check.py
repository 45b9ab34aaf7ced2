"""The form check in a released notebook."""

import json

import nbformat
import pytest
from nbclient import NotebookClient

from autograder import Choice, Near
from autograder.authoring.wording import words_for
from autograder.gradebook.marks.reading import read_marks
from tests.classroom import cell, code
from tests.grading.bench import copy_of, grade_cases, insert
from tests.student.answers import random_answers, run_cells

NO_PACKAGE = "import sys; sys.modules.update(autograder=None, reference=None, nbgrader=None)"


def executed(notebook):
    node = nbformat.from_dict(insert(notebook, code(NO_PACKAGE) | {"id": "alone"}, before="notebook-setup"))
    return NotebookClient(node, timeout=60).execute()


def shown(notebook, id):
    return cell(notebook, id)["outputs"][-1]["data"]["text/markdown"]


def test_a_blank_notebook_runs_to_its_end_without_this_package(room):
    notebook = executed(room.notebook("release", "s4"))
    assert shown(notebook, "slope-check") == "✗ `slope` n'a pas encore de valeur."
    summary = shown(notebook, "notebook-summary")
    assert summary.count("✗") == 7
    assert "Les valeurs ne sont pas évaluées ici" in summary


def test_the_kernel_and_the_grader_compute_the_same_values(room):
    names = ["slope", "intercept", "residuals", "line_risk", "middle"]
    room.submit("s1", room.solved("s1"))
    room.run("grade", "quiz")
    printing = code(f"import json; print(json.dumps([np.asarray(v).tolist() for v in ({', '.join(names)})]))")
    notebook = executed(insert(room.solved("s1"), printing | {"id": "values"}))
    assert shown(notebook, "notebook-summary").count("✓") == 8
    (mark,) = read_marks(room.course, "quiz", ["s1"])
    assert json.loads(cell(notebook, "values")["outputs"][0]["text"]) == [
        mark.questions[name].value for name in names
    ]


def test_the_check_is_unmoved_by_the_names_that_a_student_takes(room):
    taken = "from numpy import *\nfrom statistics import *\nlist = [1]\nisinstance = str = 0\nricher = 'up'"
    notebook = executed(room.solved("s1", richer=taken))
    assert shown(notebook, "notebook-summary").count("✓") == 8


def test_changed_data_are_pointed_out(room, capsys):
    variables = run_cells(room.solved("s1", richer="salary[0] += 1\nricher = 'up'"))
    variables["check_form"]("richer")
    said = capsys.readouterr().out
    assert "`richer` has the right form" in said
    assert "no longer as given: `salary`" in said


def test_the_check_is_folded_small_and_free_of_answers(room):
    first, second = (cell(room.notebook("release", id), "notebook-checker") for id in ("s1", "s2"))
    assert first["metadata"]["jupyter"]["source_hidden"]
    assert len(first["source"]) < 28_000
    variables = run_cells(room.solved("s1"))
    assert not any(
        f"{variables[name]:.4f}"[:-1] in first["source"] for name in ("slope", "intercept", "line_risk")
    )
    assert first["source"].splitlines()[:-4] == second["source"].splitlines()[:-4]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_form_check_and_the_grader_agree(released_room, tmp_path, capsys):
    cases = {f"seed{n}": lambda w, n=n: w.solved(**random_answers(n)) for n in range(1, 90) if n % 10}
    marks, _ = grade_cases(copy_of(released_room, tmp_path), cases)
    faults = [
        text.partition("{wanted}")[0]
        for key, text in words_for([Near(1).form, Choice("a", among="a").form], "en").items()
        if "{name}" in text and key != "fine"
    ]
    seen = set()
    for case in cases:
        variables = run_cells(released_room.solved("s1", **random_answers(int(case[4:]))))
        for name, verdict in list(marks[case].questions.items())[:-1]:
            variables["check_form"](name)
            passes = "✓" in capsys.readouterr().out
            refused = verdict.outcome in ("missing", "error") or verdict.message.startswith(
                tuple(f.replace("{name}", name) for f in faults)
            )
            assert passes != refused, (case, name, verdict)
            seen.add((name, passes))
    assert len(seen) == 14
