"""An assignment on a table, which two exercises share, from its release to its marks."""

import json
import shutil
from pathlib import Path

import pytest

from autograder.authoring.assignment import load_assignment
from autograder.grading.templated.editions import edition_handed_in
from autograder.model.limits import Limits
from autograder.model.saved import read_cells
from autograder.model.variant import read_record
from autograder.practice.notebook import Practice
from autograder.release.cells import Addressee
from autograder.release.draw import draw_variant
from autograder.release.publish import Order, orders_for, publish, publish_one
from autograder.reports.materials import read_materials
from tests.classroom import cell
from tests.grading.bench import copy_of, grade_cases, rewritten, stripped, without

TRIPS, FARES = "explore-data-1-1", "explore-data-1-2"


@pytest.fixture(scope="module")
def survey(new_classroom):
    room = new_classroom()
    shutil.copytree(Path(__file__).with_name("survey"), room.root / "source" / "survey")
    room.enrol("s1", "s2")
    assignment = load_assignment(room.course.source("survey"))
    list(publish(room.course, assignment, orders_for(room.course, assignment, None, redraw=False)))
    return room


def run_all(notebook, monkeypatch):
    """Its variables, and what its checks showed."""
    shown, variables = [], {}
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: shown.append(bundle["text/plain"]))
    for node in notebook["cells"]:
        if node["cell_type"] == "code":
            exec(node["source"], variables)
    return variables, "\n".join(shown)


def test_the_notebook_gives_shared_data_once_and_packs_the_large_table(survey):
    record = read_record(survey.course, "s1", "survey")
    assert [found.data for found in record.cells if found.role == "data"] == [["waits"], ["trips"], ["fares"]]
    assert record.draws["costs"].data == record.draws["explore"].data
    assert record.draws["explore"].data != read_record(survey.course, "s2", "survey").draws["explore"].data
    notebook = survey.notebook("release", "s1", "survey")
    assert "Lyon" not in cell(notebook, TRIPS)["source"]
    assert cell(notebook, TRIPS)["metadata"]["jupyter"]["source_hidden"]
    assert "'mode': ['bus', 'bike']" in cell(notebook, FARES)["source"]
    assert "| town | mode | minutes | cost | day |" in cell(notebook, f"{TRIPS}-rows")["source"]


@pytest.mark.parametrize(
    ("work", "changed"),
    [("trips['double'] = 2 * trips['cost']; full = trips.dropna()", False), ("trips = trips.dropna()", True)],
)
def test_the_form_check_tells_work_on_a_table_from_a_change(survey, monkeypatch, work, changed):
    notebook = rewritten(survey.solved("s1", "survey"), "spent", lambda code: f"{work}\n{code}")
    assert ("no longer as given: `trips`" in run_all(notebook, monkeypatch)[1]) == changed


def test_marks(survey, tmp_path):
    room = copy_of(survey, tmp_path)
    theirs = room.notebook("release", "s2", "survey")

    def added(id, lines):
        return lambda work: rewritten(work.solved(), id, lambda source: f"{source}\n{lines}")

    def pasted(id):
        return lambda work: rewritten(work.solved(), id, lambda _: cell(theirs, id)["source"])

    new_column = "trips['double'] = 2 * trips['cost']\nfull = trips.dropna()"
    spent = "spent = trips['double'].sum() / 2 + fares['fare'].sum()"
    cases = {
        "column": lambda work: rewritten(added(TRIPS, new_column)(work), "spent", lambda _: spent),
        "deleted": lambda work: stripped(without(work.solved(), TRIPS, FARES)),
        "edited": added(FARES, "fares['fare'] = 0"),
        "packed": pasted(TRIPS),
        "readable": pasted(FARES),
        "gaps": pasted("explore-data-1"),
        "dropped": added("typical", "trips = trips.dropna()"),
        "wrong": lambda work: rewritten(
            work.solved(), "spent", lambda _: f"{new_column}\nspent = trips.double.sum()"
        ),
    }
    marks, _ = grade_cases(room, cases, assignment="survey")
    assert {name: marks[name].score for name in cases} == dict.fromkeys(cases, 3) | {"dropped": 2, "wrong": 2}
    assert "changed `trips`" in marks["dropped"].questions["spent"].message
    assert "changed" not in marks["wrong"].questions["spent"].message
    setting = str(read_materials(room.course, read_record(room.course, "wrong", "survey"), False)["typical"])
    assert ("b64decode" in setting, "| minutes |" in setting) == (False, True)
    carried = {name: marks[name].result.carries for name in cases if marks[name].result.carries}
    assert carried == {"packed": {"s2": ["trips"]}, "readable": {"s2": ["fares"]}, "gaps": {"s2": ["waits"]}}


def test_an_earlier_edition_is_known_by_its_tables(survey, tmp_path):
    room = copy_of(survey, tmp_path)
    first = without(room.solved("s1", "survey"), "notebook-heading", "explore-data-1")
    course, assignment = room.course, load_assignment(room.course.source("survey"))
    publish_one(course, assignment, course.secret, Order("s1", "en", Addressee("s1"), redraw=True))
    current, saved = read_record(course, "s1", "survey"), read_cells(json.dumps(first).encode(), "", Limits())
    assert (current.edition, edition_handed_in(course, current, saved).edition) == (2, 1)


def test_a_sequel_alone_in_practice_has_its_data(survey, monkeypatch):
    practice = Practice(load_assignment(survey.course.source("survey")), b"secret")
    notebook = practice.notebook("1", "en", ["costs"])
    cell(notebook, "spent")["source"] = "spent = trips['cost'].sum() + fares['fare'].sum()"
    variables, shown = run_all(notebook, monkeypatch)
    assert variables["trips"].shape == (80, 5)
    assert shown.startswith("✓")


def test_a_sequel_added_after_release_gets_the_recorded_data(survey):
    first = read_record(survey.course, "s1", "survey").draws["explore"]
    assignment = load_assignment(survey.course.source("survey"))
    later = draw_variant(assignment, b"another secret", "s1", "en", keep={"explore": first}).draws["costs"]
    assert (later.data, later.questions) == (first.data, ["spent"])
