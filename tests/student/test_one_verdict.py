"""The closing table and the grader agree on the form of every answer, and name slips in the same words."""

import json
import random

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.authoring.assignment import load_assignment
from autograder.dialects.python.embed import literal
from autograder.model.variant import read_record
from autograder.release.cells import Addressee
from autograder.release.draw import draw_variant
from autograder.release.render import render
from tests.classroom import REPOSITORY, cell, code, prose
from tests.grading.bench import AUTOMATIC, copy_of, grade_cases, insert, rewritten
from tests.student.kernel import run_all, table_rows
from tests.thorough import THOROUGH, sample

FIT = "np.polyfit(gpa, salary, 1)"
WELL_FORMED = {
    "slope": [f"{FIT}[0]", "gpa.mean()", "3"],
    "intercept": [f"{FIT}[1]", "0.5"],
    "residuals": [f"salary - np.polyval({FIT}, gpa)", "gpa"],
    "line_risk": ["np.var(salary)", "7"],
    "middle": ["np.median(salary)", "salary.max()"],
    "richer": ["'down'", "'up'"],
}
FAULTY = ["'11,3'", "11,3", "52,08", "[-2,9, -3,4]", "np.nan", "gpa[:3]", "...", "1 / 0", "None"]
FUNCTIONS = [
    "return np.polyfit(x, y, 1)[::-1]",
    "return 0, 0",
    "return np.polyfit(x, y + np.zeros(4), 1)",  # these two fit only the first call, which has four points
    "return x[2:]",
    "print(x)",
    "return helper(x, y)",
    "...",
]
# How the grader's messages open when the form is right.
JUDGED = ("Correct", "Your method", "You found", "You answered", "`fit_line` was")
OF_VALUE = ("polyfit_order", "sum_for_mean", "too_few_digits", "sign", "factor_100", "factor_1000")


def setting(name, rng):
    if name == "fit_line":
        return f"def fit_line(x, y):\n    {rng.choice(FUNCTIONS)}"
    if rng.random() < 0.1:
        return "print(np.median(salary))"
    return f"{name} = {rng.choice(WELL_FORMED[name] if rng.random() < 0.5 else FAULTY)}"


def later_use(name, rng):
    value = rng.choice(["1.5", "gpa", "'up'"])
    return rng.choice(
        [
            setting(name, rng),
            setting(name, rng),
            f"for {name} in [{value}]:\n    pass",
            f"for _ in range(2):\n    {name} = {value}",
            "def helper(x, y):\n    return np.polyfit(x, y, 1)",
        ]
    )


def random_notebook(work, seed):
    rng = random.Random(seed)
    notebook = work.solved(**{name: setting(name, rng) for name in AUTOMATIC})
    for _ in range(rng.randint(2, 9)):
        name, host = rng.choice(AUTOMATIC), rng.choice(AUTOMATIC)
        match rng.randrange(4):
            case 0:
                rewritten(notebook, host, f"{later_use(name, rng)}\n{{}}".format)
            case 1:
                insert(notebook, code(later_use(name, rng)), before="notebook-summary")
            case _:
                anchor = host + rng.choice(["-statement", "", "-check"])
                insert(notebook, code(later_use(name, rng)), after=anchor)
    return notebook


def fixed_at_the_end(work):
    notebook = work.solved(middle="middle = '11,3'")
    return insert(notebook, code("middle = np.median(salary)"), before="notebook-closing")


def with_loop(answer, over):
    loop = code(f"for middle in {over}:\n    pass")
    return lambda work: insert(work.solved(middle=answer), loop, before="notebook-closing")


COMMA = "decimal comma"
# The notebook, the question, and what both must say of it. None if it is well formed.
STORIES = {
    "fixed-at-the-end": (fixed_at_the_end, "middle", None),
    "spoilt-by-a-loop": (with_loop("middle = np.median(salary)", "[gpa]"), "middle", None),
    "mended-by-a-loop": (with_loop("middle = '11,3'", "gpa"), "middle", "holds text"),
    "typed-above-its-stub": (lambda w: w.solved(middle="middle = 3\nmiddle = ..."), "middle", None),
    "first-call-only": (
        lambda w: w.solved(fit_line="def fit_line(x, y):\n    return x[2:]"),
        "fit_line",
        "fits some data and not others",
    ),
    "leading-zero": (lambda w: w.solved(middle="middle = 52,08"), "middle", COMMA),
    "negative": (lambda w: w.solved(middle="middle = -0,05  # k$"), "middle", COMMA),
    "in-a-product": (lambda w: w.solved(middle="middle = 0,5 * salary.sum()"), "middle", COMMA),
    "in-a-step": (lambda w: w.solved(middle="rate = 0,05\nmiddle = rate"), "middle", COMMA),
    "in-a-list": (lambda w: w.solved(residuals="residuals = [-2,9, -3,4]"), "residuals", COMMA),
    "in-an-array": (
        lambda w: w.solved(residuals="residuals = np.array([-2,9, 3, 1,5, 0,2,\n 1,1, 2,5, -4, 7,25])"),
        "residuals",
        COMMA,
    ),
    "right-count": (lambda w: w.solved(residuals="residuals = [-2,9, -3,4, 1,5, 0,2]"), "residuals", COMMA),
    "semicolons": (lambda w: w.solved(residuals="residuals = [-2,9 ; -3,4]"), "residuals", COMMA),
    "short-list": (lambda w: w.solved(residuals="residuals = [1,2,3,4]"), "residuals", "wrong shape"),
    "printed": (lambda w: w.solved(middle="print(np.median(salary))"), "middle", "never stores it"),
    "printed-by-the-stub": (
        lambda w: w.solved(middle="middle = ...\nprint(f'{np.median(salary)} k$')"),
        "middle",
        "never stores it",
    ),
    "displayed": (lambda w: w.solved(middle="np.median(salary)"), "middle", "never stores it"),
    "only-a-plot": (lambda w: w.solved(middle="print('to do')\nplt.close()"), "middle", "has no value"),
}
SEEDS = range(sample(40, of=120))


@pytest.fixture(scope="module")
def both(released_room, tmp_path_factory):
    """For each case, what the notebook showed and what the grader said."""
    folder, notebooks = tmp_path_factory.mktemp("one-verdict"), {}
    builders = {name: story[0] for name, story in STORIES.items()}
    builders |= {f"seed{seed}": lambda w, seed=seed: random_notebook(w, seed) for seed in SEEDS}
    cases = {name: lambda w, name=name: notebooks.setdefault(name, builders[name](w)) for name in builders}
    marks, _ = grade_cases(copy_of(released_room, folder), cases)
    shown = run_all(list(notebooks.values()), folder)
    return {name: (cells, marks[name].questions) for name, cells in zip(notebooks, shown, strict=True)}


@pytest.mark.parametrize("case", STORIES)
def test_both_say_the_same(both, case):
    _, name, said = STORIES[case]
    shown, verdicts = both[case]
    row, message = table_rows(shown)[name], verdicts[name].message
    if said is None:
        assert row.startswith("✓")
        assert message.startswith(JUDGED)
    else:
        assert said in row
        assert said in message
        assert said in shown[f"{name}-check"]
        assert verdicts[name].score == 0


def test_a_comma_that_stops_run_all_is_named_under_its_own_cell(both):
    assert COMMA in both["leading-zero"][0]["middle"]


def test_they_agree_on_random_notebooks(both):
    met = set()
    for seed in SEEDS:
        shown, verdicts = both[f"seed{seed}"]
        for name in AUTOMATIC:
            row, verdict = table_rows(shown)[name], verdicts[name]
            if verdict.outcome == "error":
                # The grader quotes the error instead, even where an earlier cell had left a wrong value.
                assert row.startswith("✗") or verdict.work.count(f"{name} ") > 1, (seed, name, row, verdict)
                continue
            if row.startswith("✓"):
                judged = verdict.message.startswith(JUDGED) or verdict.mistake in OF_VALUE
                assert judged or (COMMA in row and COMMA in verdict.message), (seed, name, row, verdict)
            elif "no value yet" in row:
                assert verdict.message.startswith("No answer"), (seed, name, verdict)
            else:
                assert verdict.message.startswith(row[2:]), (seed, name, row, verdict)
            met.add((name, shown[f"{name}-check"][0] + row[0]))
    assert {signs for _, signs in met} == {"✓✓", "✗✓", "✗✗"}
    assert len(met) == 3 * len(AUTOMATIC) or not THOROUGH  # it takes every seed to show each on each question


def test_an_answer_edited_after_its_check_is_looked_at_again(room, tmp_path):
    notebook = room.solved("s1")
    insert(notebook, cell(notebook, "middle") | {"source": "middle = 'oops'"}, before="notebook-summary")
    (shown,) = run_all([notebook], tmp_path)
    assert "holds text" in table_rows(shown)["middle"]


def test_hidden_inputs_stay_out_of_the_notebook(room):
    quiz = load_assignment(room.course.source("quiz"))
    key = quiz.keys_for(read_record(room.course, "s1", "quiz"))["line"]
    first, *hidden = key.calls(key.exercise.questions["fit_line"])
    checker = cell(room.notebook("release", "s1"), "notebook-checker")["source"]
    assert literal(first) in checker
    assert not any(literal(argument) in checker for call in hidden for argument in call)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x = rng.uniform(0, 5, size).round(2)", "x = np.arange(size) + 0.625"),
        ("def samples(rng):", "def samples(rng, _secret):"),
    ],
)
def test_no_stand_in_gives_away_a_fixed_input_or_hidden_data(room, old, new):
    room.edit("source/quiz/line.py", old, new)
    room.edit("source/quiz/line.py", '        "gpa": gpa,\n', '        "gpa": gpa,\n        "_secret": 1,\n')
    quiz = load_assignment(room.course.source("quiz"))
    notebook = render(quiz, draw_variant(quiz, b"tests", "s1", "en"), Addressee("s1")).released
    checker = cell(notebook, "notebook-checker")["source"]
    assert checker.count("'call': '") == 1


def test_no_bundled_notebook_raises_a_false_alarm(tmp_path):
    rendered = []
    for name in ("losses", "least-squares"):
        assignment = load_assignment(REPOSITORY / "source" / name)
        variant = draw_variant(assignment, b"tests", "s1", "en")
        rendered.append(render(assignment, variant, Addressee("s1"), images=False))
    shown = run_all([one.released for one in rendered] + [one.solved for one in rendered], tmp_path)
    for blank in shown[:2]:
        assert "no longer as given" not in json.dumps(blank)
        assert all("no value yet" in row or row[0] == "✎" for row in table_rows(blank).values())
    for solved in shown[2:]:
        assert not [text for text in solved.values() if "✗" in text]


def test_another_container_is_no_alarm_and_other_values_are(room, tmp_path):
    changes = ["import pandas as pd\ngpa = pd.Series(gpa, index=list('abcdefgh'))", "gpa = gpa + 0.01"]
    notebooks = [insert(room.solved("s1"), code(change), after="line-data-1") for change in changes]
    same, other = (shown["notebook-summary"] for shown in run_all(notebooks, tmp_path))
    assert "The data are unchanged" in same
    assert "no longer as given: `gpa`" in other


def test_a_blank_written_answer_is_found_in_the_saved_file(room, tmp_path):
    def blank():
        return room.solved("s1", why=cell(room.notebook("release", "s1"), "why")["source"])

    said = {
        "No answer is written": [blank(), room.solved("s1", why="")],
        "reread it": [
            room.solved("s1"),
            insert(blank(), prose("It saw the data."), after="why"),
            insert(blank(), prose("Q8: it saw the data.")),
            rewritten(blank(), "why-statement", "{}\nIt saw the data.".format),
        ],
    }
    # Each run saves one version of the file, then asks for the table again.
    notebook, expected = blank(), {"notebook-summary": "cannot see from here"}
    for words, versions in said.items():
        for version in versions:
            id = f"saved-{len(expected)}"
            saving = f"open('mine.ipynb', 'w').write({json.dumps(version)!r})\ncheck_form()"
            insert(notebook, code(saving) | {"id": id})
            expected[id] = words
    ran = NotebookClient(nbformat.from_dict(notebook), resources={"metadata": {"path": tmp_path}}).execute()
    for id, words in expected.items():
        assert words in cell(ran, id)["outputs"][0]["data"]["text/markdown"], id
