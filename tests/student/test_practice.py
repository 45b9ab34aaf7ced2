"""Practice notebooks."""

import builtins
import dis
import inspect
import json
from dataclasses import replace

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.authoring.assignment import load_assignment
from autograder.model.variant import read_record, write_record
from autograder.practice.notebook import Practice
from autograder.release.cells import Addressee
from autograder.release.draw import draw_variant
from autograder.release.render import render
from tests.classroom import cell, code
from tests.grading.bench import grade_cases, insert
from tests.student.answers import random_answers, run_cells
from tests.student.kernel import run_all
from tests.thorough import sample


def answered(notebook, answers):
    for name, source in answers.items():
        cell(notebook, name)["source"] = source
    return notebook


def test_a_batch_checks_and_hints_in_a_plain_kernel(room):
    room.run("practice", "quiz", "--count", "1", "--lang", "fr")
    room.run("practice", "quiz", "--count", "1", "--lang", "fr")
    first, second = (
        json.loads(path.read_text()) for path in sorted((room.root / "practice").glob("*.ipynb"))
    )
    assert cell(first, "line-data-1") != cell(second, "line-data-1")
    assert not any(word in json.dumps(first) for word in ("polyfit(", "np.median", "flatte", "reference"))
    answers = {
        "slope": "slope = np.polyfit(salary, gpa, 1)[0]",
        "intercept": "intercept = salary.mean() - slope * gpa.mean()",
        "middle": "middle = np.median(salary)",
        "richer": "richer = 'up'",
    }
    notebook = insert(answered(first, answers), code("hint('slope')\nhint('slope')") | {"id": "hints"})
    notebook = NotebookClient(nbformat.from_dict(notebook), timeout=60).execute()

    def shown(id):
        return [output["data"]["text/markdown"] for output in cell(notebook, id)["outputs"]]

    assert "Axes échangés" in shown("slope-check")[0]
    assert "s'appuie sur `slope`" in shown("intercept-check")[0]
    assert shown("middle-check") == ["✓ `middle` est juste."]
    assert "n'est pas évaluée" in shown("richer-check")[0]
    assert [("Centrez" in text, "Divisez" in text) for text in shown("hints")] == [
        (True, False),
        (True, True),
    ]


def test_each_student_practises_what_they_missed(room):
    room.run("new", "quiz", "extra")
    room.run("release", "quiz")
    room.submit("s1", room.solved("s1"))
    room.submit("s4", room.solved("s4", extra_variance="extra_variance = 1"))
    room.run("grade", "quiz")
    assert "Wrote 1 practice notebook" in room.run("practice", "quiz", "--missed").out
    text = (room.root / "practice/s4/quiz/quiz-practice.ipynb").read_text()
    assert "Trajets" in text
    assert "slope" not in text
    assert "### Question 9." in text  # after the written question, which practice leaves out
    assert str(read_record(room.course, "s4", "quiz").draws["extra"].data["extra_times"]) not in text
    room.submit("s2", text.encode())
    assert "a notebook of quiz-practice" in room.run("grade", "quiz").out


def test_the_code_copied_into_notebooks_needs_nothing_of_ours(room):
    def outer_names(compiled):
        names = {step.argval for step in dis.get_instructions(compiled) if step.opname == "LOAD_GLOBAL"}
        return names.union(*(outer_names(inner) for inner in compiled.co_consts if inspect.iscode(inner)))

    practice = Practice(load_assignment(room.course.source("quiz")), b"secret").notebook("one", "en")
    for notebook in (practice, room.notebook("release", "s1")):
        compiled = compile(cell(notebook, "notebook-checker")["source"], "checker", "exec")
        assert outer_names(compiled) <= set(dir(builtins))


def test_missed_questions_keep_the_numbers_of_the_feedback(room):
    room.submit("s1", room.solved("s1", richer="richer = 'up'"))
    room.edit("source/quiz/assignment.toml", "exercises =", 'drop = ["middle"]\nexercises =')
    room.run("grade", "quiz")
    room.run("practice", "quiz", "--missed")
    notebook = json.loads((room.root / "practice/s1/quiz/quiz-practice.ipynb").read_text())
    assert cell(notebook, "richer-statement")["source"].startswith("### Question 7.")


def test_changed_data_and_slips_are_named_and_quotes_are_optional(room, tmp_path):
    notebook = Practice(load_assignment(room.course.source("quiz")), b"secret").notebook("one", "en")
    answered(notebook, {"residuals": "residuals = gpa", "line_risk": "print(gpa.var())"})
    answered(notebook, {"middle": "salary *= 2\nmiddle = np.median(salary)"})
    calls = ["hint(slope)", "hint(residuals)", "check(intercept)", "hint()", "hint(salary)"]
    for call in calls:
        insert(notebook, code(call) | {"id": call})
    (shown,) = run_all([notebook], tmp_path)
    assert "never stores it" in shown["line_risk-check"]
    assert "no longer as given" not in shown["line_risk-check"]
    assert "no longer as given: `salary`" in shown["middle-check"]
    said = ["Centre both", "no more hints", "`intercept` has no value", "No question has", "No question has"]
    for call, words in zip(calls, said, strict=True):
        assert words in shown[call]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_practice_check_and_the_grader_agree(room, capsys):
    quiz = load_assignment(room.course.source("quiz"))
    practice = Practice(quiz, b"secret")
    # Grade on the practice notebook's own data.
    draws = draw_variant(practice.assignment, b"secret", "shared", "en").draws
    write_record(
        room.course,
        render(quiz, replace(read_record(room.course, "s1", "quiz"), draws=draws), Addressee("")).variant,
    )
    cases = {f"seed{n}": lambda w, n=n: w.solved(**random_answers(n)) for n in range(sample(24, of=90))}
    marks, _ = grade_cases(room, cases)
    seen = set()
    for n, case in enumerate(cases):
        answers = random_answers(n)
        variables = run_cells(answered(practice.notebook("shared", "en"), answers))
        for name in set(answers) - {"richer"}:
            verdict = marks[case].questions[name]
            variables["check"](name)
            said = capsys.readouterr().out
            assert ("✓" in said) == (verdict.outcome == "correct" and not verdict.follow_through), (
                case,
                name,
            )
            if verdict.mistake in ("swapped_axes", "polyfit_order", "sign", "factor_100", "too_few_digits"):
                assert verdict.mistake_title in said, (case, name)
            seen.add((name, "✓" in said))
    assert len(seen) == 12
