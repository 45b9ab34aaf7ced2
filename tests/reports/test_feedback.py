import base64
import json

import numpy as np
import pytest

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import every_decision
from autograder.reports.feedback import write_feedback
from tests.classroom import cell
from tests.reports.conftest import ATTACK, NEEDS_POLARS, scan
from tests.reports.page import page_of, path_of, text


def data_of(room, student):
    record = json.loads((room.root / "variants" / student / "quiz" / "variant.json").read_text())
    return map(np.array, record["draws"]["line"]["data"].values())


def fed_back(room):
    with transaction(room.course) as db:
        return sorted(made.student for made in every_decision(db, "quiz") if made.kind == "feedback")


def test_a_question_shows_its_statement_code_value_outcome_and_explanation(returned):
    gpa, salary = data_of(returned, "slips")
    question = page_of(returned, "slips").select_one("#q1")
    assert "Store the least-squares slope" in text(question.select_one(".statement"))
    assert question.select_one(".statement math mover")
    assert "slope = np.polyfit(salary, gpa, 1)[0]" in text(question.pre)
    assert question.pre.span, "highlighted"
    assert float(text(question.select_one(".value b"))) == pytest.approx(np.polyfit(salary, gpa, 1)[0], 1e-5)
    assert text(question.select_one(".outcome")) == "Partly right · 0.5 out of 2"
    assert "Axes swapped" in text(question.select_one(".note"))
    assert text(question.select_one(".printed")) == "drawn 42"
    assert base64.b64decode(question.img["src"].partition(",")[2]).startswith(b"\x89PNG")


def test_a_written_answer_keeps_its_formulas_and_pasted_images(returned):
    answer = page_of(returned, "slips").select_one("#q8 .written")
    assert "𝔼" in text(answer.math)
    assert answer.img["src"] == f"data:image/png;base64,{scan()}"
    assert text(answer.b) == "Idea"
    assert not answer.h1


def test_the_costliest_slips_come_first_with_a_section_and_a_link(returned):
    page = page_of(returned, "slips")
    topics = page.select("#revise li")
    assert [text(topic.h3) for topic in topics] == [
        "An index past the end",
        "Axes swapped",
        "A sum for a mean",
    ]
    assert "Reread: Chapter 2, step 5" in text(topics[1])
    assert "The empirical risk" in text(page.select_one(topics[2].a["href"]).h3)
    assert not page_of(returned, "right").select("#revise")


def test_no_chapter_is_cited_for_a_slip_of_form_a_crash_or_a_held_answer(room):
    notebook = room.solved("s1", line_risk="line_risk = 12,5", middle=NEEDS_POLARS, fit_line="def fit_line(:")
    cell(notebook, "richer")["cell_type"] = "raw"
    room.submit("s1", notebook)
    room.run("grade", "quiz")
    room.run("feedback", "quiz")
    assert "will mark questions 5 and 8, which are worth" in text(page_of(room, "s1").select_one("#mark"))
    room.run("override", "quiz", "s1", "0", "--question", "middle", "--reason", "no answer")
    room.run("override", "quiz", "s1", "0.5", "--question", "line_risk", "--reason", "only a comma")
    room.run("feedback", "quiz")
    page = page_of(room, "s1")
    assert len(page.select("#revise li")) == 3
    assert "Not a code cell" in text(page.main)
    assert "Reread" not in text(page.main)


def test_french_pages_have_french_words_and_decimal_commas(returned):
    page = page_of(returned, "erreurs")
    assert page.html["lang"] == "fr"
    assert text(page.select_one("#q1 .outcome")) == "En partie juste · 0,5 sur 2"
    assert text(page.select_one("#q5 .value b")) == "1234,5"


def test_unmarked_work_has_no_total_until_it_is_marked(marked):
    marked.run("feedback", "quiz")
    mark = page_of(marked, "slips").select_one("#mark")
    assert not mark.select(".total")
    assert "On the questions marked so far, you have 3.5 out of 11." in text(mark)
    assert "Your teacher will mark question 8, which is worth 4 points." in text(mark)
    french = text(page_of(marked, "erreurs").select_one("#mark"))
    assert "vous avez 3,5 sur 11. Votre enseignant doit encore corriger la question 8, qui vaut 4" in french
    marked.run("override", "quiz", "slips", "3", "--question", "why", "--reason", "private")
    marked.run("feedback", "quiz")
    assert text(page_of(marked, "slips").select_one(".total")) == "6.5 out of 15"
    assert marked.export()["slips"]["score"] == 6.5


def test_a_markers_comment_is_shown(marked):
    from nbgrader.api import Gradebook

    with Gradebook(marked.course.db_url) as gradebook:
        gradebook.find_comment("why", "quiz", "quiz", "slips").manual_comment = f"Define $R$. {ATTACK}"
        gradebook.db.commit()
    marked.run("feedback", "quiz", "--student", "slips")
    comment = page_of(marked, "slips").select_one("#q8 .comment")
    assert comment.math
    assert ATTACK in text(comment)
    assert not path_of(marked, "right").exists()


def test_penalties_overrides_and_excuses_are_explained_without_their_reasons(marked):
    marked.run("deadline", "quiz", "2020-02-29", "--penalty", "10")
    marked.run("override", "quiz", "right", "4", "--question", "why", "--reason", "confidential")
    marked.run("override", "quiz", "slips", "9", "--reason", "confidential")
    marked.run("excuse", "quiz", "blank", "--reason", "confidential")
    marked.run("feedback", "quiz")
    late, overridden, excused = (
        text(page_of(marked, id).select_one("#mark")) for id in ("right", "slips", "blank")
    )
    assert "12 out of 15" in late
    assert "2 days late" in late
    assert "earn 15 points, less a penalty of 3 points" in late
    assert "9 out of 15 Your teacher set this mark by hand" in overridden
    assert "excused" in excused
    assert "out of" not in excused
    assert not any("confidential" in page.read_text() for page in marked.root.glob("feedback/*/*/*"))


def test_nothing_hidden_reaches_a_page(returned):
    gpa, salary = data_of(returned, "slips")
    page = text(page_of(returned, "slips").body)
    for hidden in (
        f"{np.polyfit(gpa, salary, 1)[0]:.4f}"[:-1],
        "Two points for",
        "flatters it",
        "reference.",
    ):
        assert hidden not in page
    assert "Traceback" not in page


def test_a_failed_check_is_neither_a_zero_nor_a_traceback(marked):
    marked.edit(
        "source/quiz/line.py", "interval = reference.median_interval(salary)", "raise KeyError('secret')"
    )
    (marked.root / "variants/blank/quiz/variant.json").unlink()
    marked.run("grade", "quiz", "--student", "right", "--student", "blank")
    marked.run("feedback", "quiz")
    for student in ("right", "blank"):
        page = page_of(marked, student)
        assert "not your fault" in text(page.body)
        assert not page.select(".total")
        assert "secret" not in text(page.body)
        assert "variant.json" not in text(page.body)
    assert "blank" not in fed_back(marked)


def test_unreadable_work_gets_a_kind_page_in_the_students_language(returned):
    french, english = (text(page_of(returned, id).main) for id in ("illisible", "broken"))
    assert "n'est pas un notebook" in french
    assert "ce n'est pas un zéro" in french
    assert "damaged" in english
    assert "Hand that file in again" in english
    assert "Ask the student" not in french + english


def test_a_students_text_stays_text(returned):
    page = page_of(returned, "hostile")
    assert not page.select("script, [onerror], img[src], a[href^=javascript]")
    assert ATTACK in text(page.select_one("#q1 .printed"))
    assert ATTACK in text(page.select_one("#q8 .written"))


def test_feedback_is_recorded_once_and_only_with_marks(marked):
    marked.run("feedback", "quiz")
    marked.run("feedback", "quiz")
    assert fed_back(marked) == ["blank", "erreurs", "hostile", "right", "slips"]
    assert not path_of(marked, "absent").exists()


def test_an_open_deadline_holds_a_page_back_and_refuses_solutions(marked):
    marked.run("deadline", "quiz", "2020-03-03")
    marked.run("extend", "quiz", "right", "2999-01-01")
    assert "still open: right." in marked.run("feedback", "quiz").out
    assert not path_of(marked, "right").exists()
    assert "right" not in fed_back(marked)
    assert "withdrawn for slips." in marked.run("extend", "quiz", "slips", "2999-01-02").out
    assert not path_of(marked, "slips").exists()
    assert (
        "slips has until" in marked.run("feedback", "quiz", "--solutions", "--student", "blank", status=1).err
    )
    assert not page_of(marked, "blank").select(".solution")


def test_solutions_have_the_students_numbers_and_follow_a_fix(marked):
    gpa, salary = data_of(marked, "slips")
    asked = (marked.root / "release/slips/quiz/quiz.ipynb").read_bytes()
    marked.edit("source/quiz/line.en.md", "The worked slope", "The mended slope")
    marked.run("close", "quiz")
    marked.run("feedback", "quiz", "--solutions")
    page = page_of(marked, "slips")
    solution = text(page.select_one("#q1 .solution"))
    assert f"{np.polyfit(gpa, salary, 1)[0]:.4g}" in solution
    assert "The mended slope" in solution
    assert "flatters it" in text(page.select_one("#q8 .solution"))
    assert "Two points for" not in text(page)
    assert not page_of(marked, "broken").select(".solution")
    assert (marked.root / "release/slips/quiz/quiz.ipynb").read_bytes() == asked


def test_a_practice_notebook_is_attached(marked):
    marked.run("practice", "quiz", "--missed")
    marked.run("feedback", "quiz")
    link = page_of(marked, "slips").select_one("a[download]")
    written = marked.root / "practice/slips/quiz" / link["download"]
    assert base64.b64decode(link["href"].partition(",")[2]) == written.read_bytes()
    assert not page_of(marked, "right").select("a[download]")


def test_one_bad_page_does_not_stop_the_others(marked):
    (marked.root / "variants/blank/quiz/variant.json").write_text("{")
    ran = marked.run("feedback", "quiz", status=1)
    assert "variant.json is damaged" in ran.err
    assert "Wrote 6 feedback pages" in ran.out
    assert "blank" not in fed_back(marked)


def test_work_that_changed_since_grading_loses_its_old_page(marked):
    write_feedback(marked.course, "quiz")
    marked.submit("blank", marked.solved("blank"))
    done = write_feedback(marked.course, "quiz")
    assert done.not_graded == done.removed == ["blank"]
    assert not path_of(marked, "blank").exists()
