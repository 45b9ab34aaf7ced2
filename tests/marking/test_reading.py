"""What a marker is shown."""

import json
import re

import numpy as np
import pytest
from sqlalchemy import Engine, event

from autograder.model.variant import read_record
from tests.classroom import code, prose
from tests.handwritten.notebooks import answer, check, filled, graded, write_notebook, written
from tests.marking.markers import Tab, address, stored
from tests.platforms.invented import ANAIS, NOE
from tests.sharing.pool import exercises_of, write_pool
from tests.sharing.teams import TEAMS, A, team_roster
from tests.web.site import Site


def listed(visitor, assignment="quiz"):
    rows = visitor.get(f"/assignments/{assignment}/marking").soup.select("tbody tr")
    return [" ".join(row.get_text(" ").split()).removesuffix(" All answers") for row in rows]


def test_written_questions_come_first_with_their_progress(site, me):
    Tab.open(me, "s1").send(score="1")
    assert listed(me)[:2] == ["Optimism why 4 1 of 4 3 to mark", "The slope slope 2 4 of 4"]
    assert listed(site.assistant("B"))[0] == "Optimism why 4 0 of 2 2 to mark"
    assert me.get("/assignments/quiz/marking/why").request.args["answer"] == "s2"
    assert "Nothing to mark yet" in me.get("/assignments/losses/marking").words
    assert me.get("/marking").words == "Marking Quiz"
    for wrong in (address("nobody"), address("~0"), address("s1", "nothing"), address("s1", "why", "losses")):
        me.get(wrong, status=404)


def test_two_markers_are_not_sent_to_the_same_answer(site, me):
    Tab.open(site.assistant("A", "B"), "s2")
    assert Tab.open(me, "s1").send(score="1", go="unmarked").at == "s3"


def test_the_guide_has_that_students_numbers_and_follows_the_source(room, me):
    for student in ("s1", "s4"):
        tab, data = Tab.open(me, student), read_record(room.course, student, "quiz").draws["line"].data
        risk = np.polyfit(data["gpa"], data["salary"], 1, full=True)[1][0] / 8
        assert float(re.search(r"risk of ([\d.]+) flatters", tab.text(".guide"))[1]) == pytest.approx(
            risk, rel=0.005
        )
        assert str(data["salary"][0]) in tab.text(".setting")
    assert "naming the reuse" in tab.text(".guide")
    room.edit("source/quiz/line.en.md", "naming the reuse", "seeing the second use")
    assert "seeing the second use" in Tab.open(me, "s1").text(".guide")
    room.edit("source/quiz/line.py", "import reference", "import nowhere")
    assert "nowhere" in Tab.open(me, "s1").send(score="1").text(".guide")
    assert stored(room, "s1")[0] == 1


def test_code_outputs_and_plots_show_and_nothing_of_a_students_can_run(room, me):
    tabs = [Tab.open(me, "s1"), Tab.open(me, "s1", "middle"), Tab.open(me, "s1", page="notebook-of")]
    for tab in tabs:
        assert "<script>window.ran = 1</script>" in tab.page.soup.main.text
        assert not tab.page.soup.main.select("script, svg, [onerror], img:not([src^='data:image/png'])")
    assert tabs[0].page.soup.select(".work math")
    assert tabs[1].page.soup.select(".work img")
    assert "np.median(salary)" in tabs[1].page.soup.select_one(".guide").text


def test_code_is_coloured_as_its_notebooks_language(room, me):
    notebook = room.notebook("autograded", "s2")
    assert not Tab.open(me, "s2", "fit_line").page.soup.find(class_="n", string="def")
    notebook["metadata"]["kernelspec"]["language"] = "R"
    room.course.notebook("autograded", "s2", "quiz").write_text(json.dumps(notebook))
    assert Tab.open(me, "s2", "fit_line").page.soup.select_one(".work").find(class_="n", string="def")


def test_with_names_hidden_no_page_or_address_has_one(room, me):
    first = Tab.open(me, "s1").send(go="hide")
    twin = Tab.open(me, "s2").send(score="1", go="identical")
    others = [first.send(go=page) for page in ("answers", "notebook", "rubric", "unmarked")]
    for tab in (first, twin, *others, first.send(422, score="9")):
        text = re.sub(r'class="\w+"|src="data:[^"]*"|name="csrf_token" value="[^"]*"', "", tab.page.text)
        assert not re.search(r"\bs[1-4]\b|Invented", tab.page.request.url + text)
    assert first.send(score="2", go="show").at == "s1"
    assert stored(room, "s1")[0] == 2


def test_moving_on_asks_as_much_of_the_gradebook_for_any_class(site, me):
    def queries(visitor):
        tab, asked = Tab.open(visitor, "s1"), []

        def note(connection, cursor, statement, *more):
            asked.append(statement)

        event.listen(Engine, "before_cursor_execute", note)
        tab.send(comment=f"Seen by {id(visitor)}.", go="unmarked")
        event.remove(Engine, "before_cursor_execute", note)
        assert all("student IN" in query for query in asked if "riskgrader_result.body" in query)
        site.finish_tasks()
        return len(asked)

    assert queries(me) == queries(site.assistant("A"))


def test_a_pool_in_teams_with_a_held_question(empty):
    write_pool(empty, "pick = 1\nteams = true")
    empty.run("roster", team_roster(empty, TEAMS))
    empty.run("release", "pool")
    (x,) = exercises_of(empty, NOE.id)
    held = f"import not_installed\nmax_{x} = not_installed.max({x})"
    empty.submit(NOE.id, empty.solved(NOE.id, "pool", **{f"max_{x}": held}), "pool")
    empty.run("grade", "pool")
    me = Site(empty).instructor()
    assert listed(me, "pool") == [f"The largest max_{x} 1 0 of 1 1 to mark", f"The sum sum_{x} 2 1 of 1"]
    tab = Tab.open(me, ANAIS.id, f"max_{x}", "pool")
    assert tab.at == A
    assert all(words in tab.text(".work") for words in ("Held", "Équipe A", NOE.name, "not_installed"))
    assert tab.send(score="0,5").text("#totals").count("2.5 out of 3") == 2


def test_a_plain_assignment_whichever_program_graded_it(room, me):
    scheme = "Draw it.\n\n=== BEGIN MARK SCHEME ===\nOne point for axes.\n=== END MARK SCHEME ==="
    cells = [
        prose("Write `double`."),
        answer("double", "def double(x):", "return 2 * x"),
        check("doubles", 2, "assert double(21) == 42"),
        prose("Say why."),
        written("why", 1),
        graded(prose(scheme), "draw", task=True, locked=True, points=3),
    ]
    write_notebook(room.root / "source/hw/hw.ipynb", cells)
    room.nbgrader("generate_assignment", "hw")
    work = filled(room.notebook("release", "", "hw"), double="def double(x):\n    return x", why="Because.")
    work["cells"].append(code("print('My drawing')"))
    for student in ("s1", "s2", "s3"):
        room.submit(student, work, "hw")
    room.run("grade", "hw", "--student", "s1", "--student", "s2")
    room.nbgrader("autograde", "hw", "--student", "s3")
    assert listed(me, "hw") == [
        "hw/why 1 0 of 3 3 to mark",
        "hw/draw 3 0 of 3 3 to mark",
        "hw/doubles 2 3 of 3",
    ]
    for student in ("s1", "s3"):
        task, why, test = (Tab.open(me, student, f"hw/{name}", "hw") for name in ("draw", "why", "doubles"))
        assert "One point for axes." in task.text(".guide")
        assert task.text(".work .output") == "My drawing"
        assert why.text(".work") == f"Say why. Invented {student} Because."
        assert "The model answer." in why.text(".guide")
        assert "return 2 * x" in test.page.soup.select_one(".guide").text
        task.add("Axes", "1", "on", comment="Label them.")
        why.send(score="1")
        test.send(score="0,5", comment="Nearly.")
        row = room.export("hw")[student]
        assert (row["score"], row["questions"]["hw/doubles"]["comment"]) == (2.5, "Nearly.")
        assert stored(room, student, "draw", "hw") == (1, None, "Label them.")
    assert Tab.open(me, "s1", "hw/why", "hw", "identical").fields()["twin"][0].startswith("s2 ")
