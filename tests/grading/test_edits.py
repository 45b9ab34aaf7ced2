"""Seeded properties of the restore step: harmless edits change no mark, and no edit conjures one."""

import copy
import json
import random

import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.authoring.assignment import load_assignment
from autograder.grading.templated.autograded import with_marks
from autograder.grading.templated.script import Script
from autograder.model.saved import read_cells
from autograder.model.submission import Unreadable
from autograder.model.variant import read_record
from autograder.sandbox import Limits, Reply
from tests.classroom import code, prose
from tests.grading.bench import copy_of, grade_cases
from tests.thorough import sample

MIXED = {
    "slope": "slope = np.polyfit(salary, gpa, 1)[0]",
    "middle": "middle = 1 / 0",
    "richer": "richer = 'up'",
}
SCRATCH = ["", "x = np.arange(3)", "print(gpa)", "oops(", "1 / 0", "# a note", "import math"]


def strip_metadata(cells, rng):
    for node in rng.sample(cells, rng.choice([len(cells), len(cells) // 2])):
        node["metadata"] = {}


def change_ids(cells, rng):
    for node in cells:
        node["id"] = f"{rng.getrandbits(32):x}"


def duplicate(cells, rng):
    at = rng.randrange(len(cells))
    cells.insert(at + 1, copy.deepcopy(cells[at]))


def duplicate_read_only_cell_anywhere(cells, rng):
    node = rng.choice(
        [node for node in cells if "".join(node["source"]).startswith(("check_form", "###", "gpa"))]
    )
    cells.insert(rng.randrange(cells.index(node), len(cells) + 1), copy.deepcopy(node))


def add_scratch(cells, rng):
    cells.insert(rng.randrange(len(cells) + 1), code(rng.choice(SCRATCH)))


def split_lines(cells, rng):
    for node in cells:
        node["source"] = "".join(node["source"]).splitlines(keepends=True)


def add_trailing_newlines(cells, rng):
    for node in rng.sample(cells, 5):
        node["source"] = "".join(node["source"]) + "\n"


def delete_read_only_cell(cells, rng):
    cells.remove(
        rng.choice([node for node in cells if "".join(node["source"]).startswith(("check_form", "###"))])
    )


HARMLESS = [
    strip_metadata,
    change_ids,
    duplicate,
    duplicate_read_only_cell_anywhere,
    add_scratch,
    split_lines,
    add_trailing_newlines,
    delete_read_only_cell,
]


def relabel(cells, rng):
    first, second = rng.sample(cells, 2)
    first["metadata"], first["id"] = copy.deepcopy(second["metadata"]), second["id"]


def claim_points(cells, rng):
    node = rng.choice(cells)
    node["metadata"] |= {
        "tags": ["skip-execution"],
        "nbgrader": {"grade": True, "grade_id": "slope", "points": 9},
    }
    node["outputs"] = [{"output_type": "execute_result", "data": {"text/plain": "9.0"}, "metadata": {}}]


def edit_check(cells, rng):
    node = rng.choice([node for node in cells if node["source"].startswith("check_form")])
    node["source"] = rng.choice(
        ["pass", "2.0", "assert True", "check_form = lambda *a: 2.0", "print('correct')"]
    )


def edited(notebook, edits, seed):
    rng = random.Random(seed)
    for edit in rng.choices(edits, k=rng.randint(1, 7)):
        edit(notebook["cells"], rng)
    return notebook


def marks_of(mark):
    return {
        name: (verdict.outcome, verdict.score, verdict.mistake) for name, verdict in mark.questions.items()
    }


def test_any_mix_of_harmless_edits_leaves_the_mark_unchanged(released_room, tmp_path):
    cases = {
        f"seed{n}": lambda w, n=n: edited(w.solved(**MIXED), HARMLESS, n) for n in range(sample(30, of=120))
    }
    marks, _ = grade_cases(copy_of(released_room, tmp_path), cases | {"clean": lambda w: w.solved(**MIXED)})
    assert marks["clean"].auto_score == 7.5
    for name in cases:
        assert marks_of(marks[name]) == marks_of(marks["clean"]), name
        assert marks[name].questions["why"].work == marks["clean"].questions["why"].work, name


def test_no_edit_to_metadata_outputs_or_checks_earns_a_point(released_room, tmp_path):
    edits = [relabel, claim_points, edit_check, strip_metadata, duplicate]
    cases = {f"seed{n}": lambda w, n=n: edited(w.blank(), edits, n) for n in range(sample(20, of=80))}
    marks, _ = grade_cases(copy_of(released_room, tmp_path), cases)
    assert {name: marks[name].auto_score for name in cases} == dict.fromkeys(cases, 0)


@pytest.fixture(scope="module")
def quiz(released_room):
    course = released_room.course
    return (
        load_assignment(course.source("quiz")),
        read_record(course, "s1", "quiz"),
        released_room.solved("s1"),
    )


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["nbgrader", "grade_id", "id", "x", "image/png"]), inner)
    ),
    max_leaves=5,
)
FRAGMENTS = st.sampled_from(
    [
        "gpa = [1]",
        "gpa = np.array(",
        "slope = ...",
        "def fit_line(x, y):\n    ...",
        "\ud800",
        "\0",
        "\r",
        "\f",
        "\n",
        "(" * 300,
        "%time x",
        "salary = {[]: 1}",
        "@a\ndef f(): pass",
        "![",
        "### Question",
        "x = 1; gpa = 2",
        "-" * 5000 + "1",
        "\\",
    ]
)


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.data())
def test_restoring_any_notebook_gives_a_valid_one_or_a_cause(quiz, data):
    assignment, variant, solved = quiz
    cells = copy.deepcopy(solved["cells"])
    for _ in range(data.draw(st.integers(1, 10))):
        at, other = (data.draw(st.integers(0, len(cells) - 1)) for _ in range(2))
        text = "".join(data.draw(st.lists(FRAGMENTS, max_size=3)))
        match data.draw(st.integers(0, 7)):
            case 0:
                cells.insert(other, cells.pop(at))
            case 1:
                cells.insert(other, copy.deepcopy(cells[at]))
            case 2:
                del cells[min(at, other) + 1 : max(at, other)]
            case 3:
                cells[at][
                    data.draw(st.sampled_from(["cell_type", "source", "metadata", "id", "attachments"]))
                ] = data.draw(JUNK)
            case 4:
                cells[at]["source"] = f"{cells[at]['source']}\n{text}"
            case 5:
                cells[at] |= {"cell_type": data.draw(st.sampled_from(["code", "markdown", "raw"]))}
            case 6:
                cells[at] |= {"source": cells[other]["source"]}
            case _:
                cells.insert(at, data.draw(st.sampled_from([code, prose]))(text))
    try:
        script = Script(
            assignment, variant, read_cells(json.dumps({"cells": cells}).encode(), "f", Limits()), "f"
        )
    except Unreadable:
        return
    replies = [Reply() for _ in script.plan.steps]
    result = script.result(replies)
    assert not result.failed, [verdict.traceback for verdict in result.questions.values()]
    restored = with_marks(script.cells(replies), result, script.assignment.name, "python")
    nbformat.validate(restored)
    ids = [node["id"] for node in restored["cells"] if "nbgrader" in node["metadata"]]
    assert sorted(ids) == sorted(released.id for released in variant.cells)
