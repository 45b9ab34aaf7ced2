"""Releasing, and releasing again."""

import json
import shutil
from contextlib import closing

import nbformat
import numpy as np
import psutil
import pytest

from autograder.authoring.assignment import load_assignment
from autograder.model.variant import read_record
from autograder.release.cells import as_text
from autograder.release.publish import orders_for, publish
from autograder.release.workers import MOST_AHEAD, ahead_of_workers, in_order, new_workers
from autograder.reports.markup import to_html
from tests.classroom import cell
from tests.grading.bench import FULL
from tests.sandbox.waiting import all_gone, until


def data(room):
    return {
        id: read_record(room.course, id, "quiz").draws["line"].data
        for id in room.course.students_in("variants", "quiz")
    }


def test_each_student_gets_a_valid_notebook_with_their_own_data(room):
    assert len({json.dumps(values) for values in data(room).values()}) == 4
    for step in ("release", "solutions"):
        nbformat.validate(room.notebook(step, "s1"))
    assert str(data(room)["s1"]["gpa"]) in cell(room.notebook("release", "s1"), "line-data-1")["source"]
    assert "Rangez" in cell(room.notebook("release", "s4"), "slope-statement")["source"]
    assert not any(
        word in json.dumps(room.notebook("release", "s1")) for word in ("polyfit", "flatters", "remedy")
    )


def test_releasing_again_changes_nobodys_data(room):
    before = data(room)
    room.enrol("a-newcomer")
    (room.root / ".secret").unlink()
    room.edit("source/quiz/line.py", "uniform(2, 4, 8)", "uniform(1, 4, 8)")
    room.edit("source/quiz/line.en.md", "invented graduates", "imaginary graduates")
    assert "1 new, 4 updated" in room.run("release", "quiz").out
    assert {id: values for id, values in data(room).items() if id in before} == before
    assert "imaginary" in json.dumps(room.notebook("release", "s1"))
    assert "5 unchanged" in room.run("release", "quiz").out


def test_data_depend_on_the_secret_and_not_on_the_rest_of_the_class(room):
    before = data(room)["s2"]
    for secret, same in ((None, True), ("another", False)):
        shutil.rmtree(room.root / "variants")
        if secret:
            (room.root / ".secret").write_text(secret)
            assert "Restore variants/" in room.run("release", "quiz", "--student", "s2", status=1).err
            shutil.rmtree(room.root / "release")
        room.run("release", "quiz", "--student", "s2")
        assert (data(room)["s2"] == before) is same


def test_redraw_spares_those_who_submitted(room):
    before = data(room)
    room.submit("s1", room.solved("s1"))
    assert "1 student had submitted" in room.run("release", "quiz", "--redraw").out
    assert [data(room)[id] == before[id] for id in before] == [True, False, False, False]
    room.submit("s2", room.solved("s2"))
    room.run("grade", "quiz")
    assert [room.export()[id]["auto_score"] for id in ("s1", "s2")] == [FULL, FULL]


def test_a_student_is_graded_on_the_edition_that_they_hand_in(room):
    first = room.solved("s1", middle=f"middle = {np.median(data(room)['s1']['salary'])}")
    room.run("release", "quiz", "--redraw")
    room.submit("s1", first)
    room.run("new", "quiz", "extra")
    room.run("release", "quiz")
    room.submit("s3", room.solved("s3"))
    assert "s1: flag: handed in edition 1" in room.run("grade", "quiz").out
    old, new = (room.export()[id]["questions"] for id in ("s1", "s3"))
    assert (old["middle"]["score"], old["extra_mean"]["outcome"]) == (1, "grader-error")
    assert (new["middle"]["score"], new["extra_mean"]["outcome"]) == (1, "correct")


def test_renaming_an_exercises_files_changes_no_data_and_no_mark(room):
    before = data(room)["s2"]
    room.submit("s1", room.solved("s1"))
    for path in (room.root / "source/quiz").glob("line.*"):
        path.rename(path.with_name(path.name.replace("line", "fit")))
    room.edit("source/quiz/assignment.toml", '"line"', '"fit"')
    room.run("release", "quiz")
    room.run("grade", "quiz")
    assert read_record(room.course, "s2", "quiz").draws["fit"].data == before
    assert room.export()["s1"]["auto_score"] == FULL


def test_an_exam_reuses_an_exercise_with_new_data(room):
    (room.root / "source/exam").mkdir()
    (room.root / "source/exam/assignment.toml").write_text(
        'title.en = "Exam"\nexercises = ["quiz/line"]\npoints.slope = 7\ndrop = ["why"]'
    )
    assert "no version in 'fr', which s4 needs" in room.run("release", "exam", status=1).err
    assert not (room.root / "release/s1/exam").exists()
    room.run("release", "exam", "--student", "s1")
    assert read_record(room.course, "s1", "exam").draws["quiz/line"].data != data(room)["s1"]
    room.submit("s1", room.solved("s1", "exam"), "exam")
    room.run("grade", "exam")
    assert room.export("exam")["s1"]["score"] == 16


def test_a_name_stays_text():
    html = to_html(as_text("<script>a</script> *b* $c$ [d](e) O'Connor-Zoé"), trusted=True)
    assert not any(tag in html for tag in ("<script", "<em", "<math", "<a "))
    assert "O'Connor-Zoé" in html


def test_a_later_format_is_refused_by_name(room):
    room.edit("variants/s1/quiz/variant.json", '"format": 3', '"format": 99')
    assert "variant.json has format 99" in room.run("release", "quiz", "--student", "s1", status=1).err


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("release", "quizz"), "has no assignment 'quizz'"),
        (("grade", "../quiz"), "has no assignment '../quiz'"),
        (("release", "quiz", "--student", "s9"), "no student 's9'"),
        (("show", "quiz", "s9"), "no student 's9'"),
        (("preview", "quiz", "--variant", "../x"), "was not released to"),
        (("new", "quiz", "line"), "line.py already exists"),
        (("init", "."), "is not empty"),
        (("init", "what?"), "Take the ? or % out"),
    ],
)
def test_bad_calls_name_their_cause(room, arguments, said):
    assert said in room.run(*arguments, status=1).err


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("timezone = 'Paris'", "Paris"),
        ("langage = 'fr'", "langage"),
        ("[limits]\ncell_seconds = -1", "cell_seconds"),
        ("= 1", "line 1"),
    ],
)
def test_bad_settings_are_named(room, text, said):
    (room.root / "riskgrader.toml").write_text(text)
    error = room.run("release", "quiz", status=1).err
    assert "riskgrader.toml" in error
    assert said in error


def test_a_students_figures_are_the_same_alone_as_after_their_classmates(room):
    assignment = load_assignment(room.course.source("losses"))
    solved = room.course.notebook("solutions", "s4", "losses")
    list(
        publish(room.course, assignment, orders_for(room.course, assignment, ["s1", "s2", "s3", "s4"], False))
    )
    in_class = solved.read_text(encoding="utf-8")
    solved.unlink()
    list(publish(room.course, assignment, orders_for(room.course, assignment, ["s4"], False)))
    assert in_class.count("data:image/png") == 3
    assert solved.read_text(encoding="utf-8") == in_class
    assert in_class == json.dumps(json.loads(in_class), indent=1, ensure_ascii=False) + "\n"


def test_nothing_is_written_until_a_publication_is_iterated(room):
    assignment = load_assignment(room.course.source("quiz"))
    before = {path: path.read_bytes() for path in room.course.root.glob("*/*/quiz/*")}
    with closing(publish(room.course, assignment, orders_for(room.course, assignment, None, redraw=True))):
        pass
    assert before
    assert {path: path.read_bytes() for path in room.course.root.glob("*/*/quiz/*")} == before


def test_a_class_too_large_to_wait_in_memory_comes_whole_and_in_order():
    numbers = range(2 * MOST_AHEAD + 1)
    with new_workers(2) as workers:
        assert list(in_order(workers, abs, [-number for number in numbers])) == list(numbers)


def test_the_job_done_ahead_keeps_its_error_until_it_is_asked_for():
    """So that an unsound assignment is reported by the proof, which says more."""
    done = []

    def failing():
        done.append(True)
        raise ValueError("the author's")

    outcome = ahead_of_workers(failing)
    assert done
    with pytest.raises(ValueError, match="the author's"):
        next(outcome)


def test_workers_end_when_release_is_killed(room):
    room.enrol(*(f"extra{n}" for n in range(200)))
    with room.start("autograder", "release", "least-squares") as command:
        until(lambda: room.course.students_in("release", "least-squares"))
        workers = psutil.Process(command.pid).children(recursive=True)
        command.kill()
    assert workers
    until(lambda: all_gone(workers))
    room.run("release", "least-squares", "--student", "s1")
