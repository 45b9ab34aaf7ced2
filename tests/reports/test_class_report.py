from dataclasses import replace
from statistics import correlation

import pytest
from bs4 import BeautifulSoup
from jinja2 import Environment, FileSystemLoader

from autograder.gradebook.marks.reading import Mark
from autograder.model.explanation import Explanation
from autograder.model.result import Verdict
from autograder.model.student import Student
from autograder.reports.class_report import Dot
from autograder.reports.pages import TEMPLATES
from autograder.reports.report_wording import Wording
from autograder.reports.statistics import ClassResults
from autograder.reports.wrong_answers import find_patterns
from tests.reports.conftest import NEEDS_POLARS
from tests.reports.page import parsed, rows, text

ENGLISH = Wording("en")


def mark(id, *scores):
    questions = {
        f"q{number}": Verdict({None: "needs-marking", 0: "missing"}.get(score, "partial"), score, 2)
        for number, score in enumerate(scores)
    }
    total = None if None in scores else sum(scores)
    return Mark(
        Student(str(id)),
        "needs-marking" if total is None else "graded",
        2 * len(scores),
        total,
        None,
        questions,
    )


def wrong(value, expected, work):
    return Verdict("wrong", 0, 1, value=value, expected=repr(expected), work=work)


def failed(error, work):
    return Verdict("error", 0, 1, f"Your code stopped with `{error}`.", work=work)


def test_discrimination_leaves_the_question_out_of_the_total():
    scores = [(2, 2, 1), (2, 1, 2), (0, 1, 0), (1, 2, 2), (0, 0, 1), (2, 0, 0)]
    results = ClassResults([mark(id, *own) for id, own in enumerate(scores * 4)], ENGLISH)
    assert results.items[0].success == pytest.approx(7 / 12)
    assert results.items[0].discrimination == pytest.approx(
        correlation([2, 2, 0, 1, 0, 2], [3, 3, 1, 4, 1, 0])
    )
    assert results.distribution.bars == [0, 0, 8, 0, 4, 0, 0, 0, 0, 0, 12, 0]


UNRELATED = [(0, 0), (0, 2), (2, 0), (2, 2)]


@pytest.mark.parametrize(
    ("scores", "discrimination", "weak"),
    [
        ([(0, 2), (2, 0)] * 5, None, False),  # a small class
        ([(0, 2)] + [(2, 0), (2, 1)] * 50, None, False),  # one student decides
        (UNRELATED * 6, 0, False),  # a sound question often gives this by chance
        (UNRELATED * 50, 0, True),
        ([(0, 2), (2, 0)] * 10, -1, True),
    ],
)
def test_a_question_is_called_weak_only_on_evidence(scores, discrimination, weak):
    item = ClassResults([mark(id, *own) for id, own in enumerate(scores)], ENGLISH).items[0]
    assert (item.discrimination, item.weak) == (pytest.approx(discrimination), weak)


def test_blanks_do_not_stand_for_a_question_that_is_still_to_mark():
    results = ClassResults([mark(1, 2, None), mark(2, 1, None), mark(3, 0, 0)], ENGLISH)
    assert results.items[1].success is None
    assert (results.distribution.scores, results.distribution.max_score) == ([2, 1, 0], 2)
    assert not results.distribution.final


def test_unexplained_answers_are_grouped_by_ratio_code_and_exception():
    verdicts = {
        "a": wrong(1.5, 3.0, "x = s / 2"),
        "b": wrong(2.1, 4.2, "x = 0.5 * s"),
        "c": wrong(3.3, 6.6, "x = s - s / 2"),
        "d": wrong(9.1, 3.0, "x=max( y )  # at last"),
        "e": wrong(7.7, 4.2, "x = max(y)\nprint(x)"),
        "f": failed("IndexError: index 8 is out of bounds", "x = y[8]"),
        "g": failed("IndexError: index 11 is out of bounds", "x = y[11]"),
        "h": failed("NameError: name 's' is not defined", "x = s"),
        "i": failed("NameError: name 's' is not defined", "x = s"),
        "j": wrong(123.4, 5.0, "x = 123.4"),
    }
    assert {"".join(found.students): found.traits for found in find_patterns(verdicts, 2, ["s"], "en")} == {
        "abc": ["0.5 times the right answer"],
        "de": ["the same code"],
        "fg": ["`IndexError: index … is out of bounds`"],
    }
    assert find_patterns(verdicts, 3, ["s"], "fr")[0].traits == ["0,5 fois la bonne réponse"]


@pytest.mark.parametrize(
    ("cause", "unexplained"),
    [("failing_input", True), ("wrong_entries", True), ("earlier_answer", True), ("", True), ("sign", False)],
)
def test_an_observation_leaves_an_answer_unexplained(cause, unexplained):
    verdicts = {
        id: replace(wrong(right - 1.5, right, f"x = {id}"), explanation=Explanation("", cause))
        for id, right in (("a", 4.0), ("b", 7.0))
    }
    found = [pattern.traits for pattern in find_patterns(verdicts, 2, [], "en")]
    assert found == ([["the right answer minus 1.5"]] if unexplained else [])


def test_the_report_counts_outcomes_and_mistakes(returned):
    page = parsed(returned.root / "reports/quiz.html")
    assert "1 with a final mark, 4 awaiting a marker, 2 unreadable, 1 not submitted" in text(page.header)
    [swapped] = (row for row in rows(page.select_one("#mistakes")) if row[0].startswith("Axes swapped"))
    assert swapped[1:] == ["2", "40%", "3"]
    assert rows(page.select_one("#questions"))[0][2] == "30%"  # 2 + 0.5 + 0.5 points of 10
    assert "x[99]" in text(page.select_one("#mistakes"))
    assert page.select_one("#mistakes .stack span")["style"] == "width: 40%"
    assert len(page.select("svg.plot")) == 1
    assert "iscrimination" not in text(page.main)
    assert "count 11 of the assignment's 15 points" in text(page.select_one("#unfinished"))
    assert "question 8." in text(page.select_one("#unfinished"))


def test_the_report_has_the_title_exact_points_and_the_held_until_they_are_settled(room):
    room.edit("source/quiz/line.py", "credit=0.25", "credit=0.625")
    swapped = "slope = np.polyfit(salary, gpa, 1)[0]"
    room.submit("s1", room.solved("s1", slope=swapped, middle=NEEDS_POLARS))
    room.run("grade", "quiz")
    room.run("report", "quiz")
    page = parsed(room.root / "reports/quiz.html")
    assert text(page.h1) == "Quiz"
    assert rows(page.select_one("#mistakes"))[0][3] == "0.75"
    assert "1 held for you to settle" in text(page.header)
    assert "Held for s1 (middle): the module polars" in text(page.select_one("#held"))
    assert "riskgrader grade quiz" in text(page.select_one("#held"))
    assert not page.select("#failed")
    room.run("report", "quiz", "--lang", "fr")
    held = text(parsed(room.root / "reports/quiz.html").select_one("#held"))
    assert "Pour s1 (middle) : le module polars n’est pas installé ici" in held
    room.run("override", "quiz", "s1", "1", "--question", "middle", "--reason", "right")
    room.edit("source/quiz/assignment.toml", "exercises", "[")
    room.run("report", "quiz")
    page = parsed(room.root / "reports/quiz.html")
    assert not page.select("#held")
    assert text(page.h1) == "quiz"


def test_a_report_of_no_submission_then_of_one(room):
    room.run("report", "quiz", "--output", "out/class.html")
    assert "No work is marked yet" in text(parsed(room.root / "out/class.html"))
    room.submit("s1", room.solved("s1"))
    room.run("grade", "quiz")
    room.run("report", "quiz")
    page = parsed(room.root / "reports/quiz.html")
    assert "Mean so far11 / 11" in text(page)
    assert [row[2:] for row in rows(page.select_one("#questions"))] == [["100%"]] * 7 + [["–"]]


@pytest.mark.parametrize("discrimination", [-1, -0.4, 0, 0.02])
def test_a_dot_stays_clear_of_the_charts_axis(discrimination):
    template = Environment(loader=FileSystemLoader(TEMPLATES)).get_template("report_plots.html")
    plots = template.make_module({"say": ENGLISH.say, "words": ENGLISH})
    chart = BeautifulSoup(plots.scatter([Dot(0.8, discrimination, False, [1])], 0.2), "html.parser")
    axis = max(float(line["y1"]) for line in chart.select("line"))
    centre = float(chart.g["transform"].removesuffix(")").split()[1])
    assert centre + float(chart.g.rect["height"]) / 2 < axis
