from tests.classroom import prose
from tests.plain.handwritten import answer, check, filled, named, plain_course, write_notebook, written
from tests.reports.conftest import scan
from tests.reports.page import page_of, parsed, rows, text


def test_a_plain_assignment_gets_pages_a_report_and_a_status_without_its_hidden_tests(tmp_path):
    room = plain_course(tmp_path / "course")
    hidden = check("doubles", 2, "print('classified')\nassert double(21) == 42, 'classified'")
    cells = [
        prose("# Doubling"),
        answer("double", "def double(x):", "return 2 * x"),
        hidden,
        written("why", 1),
    ]
    write_notebook(room.root / "source/hw/hw.ipynb", cells)
    assert "nbgrader generate_assignment hw" in room.run("status").out
    room.nbgrader("generate_assignment", "hw")
    work = filled(
        room.notebook("release", "", "hw"), double="def double(x):\n    return x", why="![](attachment:a)"
    )
    named(work, "why")["attachments"] = {"a": {"image/png": scan()}}
    room.submit("s1", work, "hw")
    room.run("grade", "hw")
    room.run("feedback", "hw")
    page = page_of(room, "s1", "hw")
    assert "hw/doubles Incorrect · 0 out of 2" in text(page.select_one("#q1"))
    assert "return x" in text(page.select_one("#q1 pre"))
    assert page.select_one("#q2 img")["src"].endswith(scan())
    assert "classified" not in str(page)
    assert "double(21)" not in text(page)
    assert "plain nbgrader" in room.run("feedback", "hw", "--solutions", status=1).err
    room.run("report", "hw")
    assert rows(parsed(room.root / "reports/hw.html").select_one("#questions"))[0][2] == "0%"
    assert "riskgrader mark hw" in room.run("status", "hw").out
