"""Set-up, settings, the roster and staff's accounts. Everyone here is invented."""

import io
import re
import tomllib

import pytest

from autograder.sandbox.host.doctor import Protection
from autograder.services.roster import list_students
from tests.web.site import Site

HEADER = "id;prénom;nom;courriel;groupe\n"
CLASS = HEADER + "a1;Éloïse;Inventée;a1@example.edu;A\nb2;<b>Noé</b>;D'Inventé;b2@example.edu;B\n"


def filled(page, **changes):
    """What a browser would send from the page's main part, with these changes. None unticks."""
    values = {
        box["name"]: box.get("value", "")
        for box in page.soup.main.select("input[name]")
        if box["type"] not in ("checkbox", "radio") or box.has_attr("checked")
    }
    for menu in page.soup.main.select("select"):
        values[menu["name"]] = (menu.select_one("[selected]") or menu.option)["value"]
    return {name: value for name, value in (values | changes).items() if value is not None}


def upload(teacher, text, status=200):
    return teacher.post("/roster", {"file": (io.BytesIO(text.encode("cp1252")), "liste.csv")}, status)


def enrol(teacher, text=CLASS):
    return teacher.post("/roster/preview", filled(upload(teacher, text)))


def rows(page):
    return [" ".join(row.get_text(" ").split()) for row in page.soup.select("tbody tr")]


@pytest.fixture
def teacher(empty):
    return Site(empty).instructor()


def test_a_new_course_asks_for_a_name_a_language_a_zone_then_the_roster(empty):
    link = empty.run("staff", "--url", "http://localhost").out.split()[0]
    teacher = Site(empty).nobody()
    assert teacher.get(link).request.path == "/set-up"
    assert (
        '<html lang="fr"' in teacher.client.get("/set-up", headers={"Accept-Language": "fr-CA,en;q=0.5"}).text
    )
    answers = {"name": "Invented Teacher", "language": "fr", "timezone": "America/Montreal"}
    teacher.post("/set-up", answers | {"timezone": "Europe"}, 422)
    assert "Envoyez la liste de vos étudiants" in teacher.post("/set-up", answers).words
    assert (empty.course.settings.language, empty.course.settings.timezone.key) == ("fr", "America/Montreal")
    assert "Europe/Paris → America/Montreal Invented Teacher" in teacher.get("/settings/history").words
    assert teacher.client.get(link).location == "/"


def test_settings_keep_comments_and_refuse_bad_limits(empty, teacher):
    file = empty.root / "riskgrader.toml"
    file.write_text('# ours\ntimezone = "Europe/Paris"  # campus\n[limits]\ncells = 500  # plenty\n')
    page = teacher.get("/settings")
    for bad in ({"cells": "0"}, {"cells": "2,5"}, {"memory_mb": "lots"}, {"cell_seconds": ""}):
        teacher.post("/settings", filled(page, **bad), 422)
    teacher.post("/settings", filled(page, cell_seconds="7,5", cells="600", language="fr", kernel="r"))
    assert tomllib.loads(file.read_text()) == {
        "language": "fr",
        "kernel": "r",
        "timezone": "Europe/Paris",
        "limits": {"cells": 600, "cell_seconds": 7.5},
    }
    assert re.findall(r"# \w+", file.read_text()) == ["# ours", "# campus", "# plenty"]


@pytest.mark.parametrize(
    "slip",
    [
        "language = fr",
        'langue = "fr"',
        "limits = 3",
        "[limits]\ncells = -1",
        "# é\nx = [",
        'timezone = "UTC"',
    ],
)
def test_broken_settings_are_mended_from_their_page(empty, teacher, slip):
    broken = f'timezone = "Asia/Tokyo"\n{slip}\n'.encode("cp1252")
    (empty.root / "riskgrader.toml").write_bytes(broken)
    page = teacher.get("/settings")
    assert "The settings are not valid" in page.words
    assert "not valid" not in teacher.post("/settings", filled(page)).words
    assert empty.course.settings.timezone.key == "Asia/Tokyo"
    assert (empty.root / "riskgrader.toml.broken").read_bytes() == broken


def test_a_roster_is_saved_only_once_its_preview_is_confirmed(empty, teacher):
    page = upload(teacher, CLASS)
    assert "2 new, 0 changed" in page.words
    assert list_students(empty.course) == []
    teacher.post("/roster/preview", filled(page))

    second = HEADER + "a1;Éloïse;Inventée;a1@example.edu;B\nc3;Zoé;Fictive;c3@example.edu;A\n"
    assert "1 new, 1 changed, 0 leaving" in upload(teacher, second).words
    (empty.root / "second.csv").write_text(second)
    assert "tutorial group: A → B" in empty.run("roster", "second.csv", "--sync", "--preview").out
    page = teacher.get("/roster/preview?sync=1")
    assert "1 leaving" in page.words
    assert "tutorial group: A → B" in page.words
    assert [(s.id, s.group) for s in list_students(empty.course)] == [("a1", "A"), ("b2", "B")]

    teacher.post("/roster/new", {"id": "d4", "last_name": "Unseen"})
    assert "has changed since" in teacher.post("/roster/preview?sync=1", filled(page), 409).words
    teacher.post("/roster/preview?sync=1", filled(teacher.get("/roster/preview?sync=1")))
    assert [(s.id, s.group) for s in list_students(empty.course)] == [("a1", "B"), ("c3", "A")]
    assert "liste.csv: 1 added, 1 changed, 2 left" in empty.run("changes").out

    assert "liste.csv was not used" in upload(teacher, HEADER + "../x;A;B;;\n", 422).words
    assert list((empty.root / ".uploads").iterdir()) == []


def test_one_student_by_hand(room):
    teacher = Site(room).instructor()
    for bad in ({"id": "S1"}, {"id": "../x"}, {"id": "textbook"}, {"id": "n", "email": "S2@example.edu"}):
        teacher.post("/roster/new", bad, 422)
    page = teacher.post("/roster/new", {"id": "new", "first_name": "Invented", "group": "A"})
    assert re.search("Release these assignments again.* Quiz", page.words)
    teacher.post(
        "/roster/edit/new", filled(teacher.get("/roster/edit/new"), group="", kernel="r", enrolled=None)
    )
    (new,) = (s for s in list_students(room.course, with_leavers=True) if s.id == "new")
    assert (new.first_name, new.group, new.kernel, new.enrolled) == ("Invented", "", "r", False)


def test_students_are_found_by_name_email_or_id_a_page_at_a_time(teacher):
    enrol(teacher, CLASS + "".join(f"z{n};Invented;Z{n:02};;C\n" for n in range(60)))
    for query, id in {"ELOISE inv": "a1", "d’inventé": "b2", "b2@example.edu": "b2", "Z59": "z59"}.items():
        (row,) = rows(teacher.get(f"/students?q={query}"))
        assert id in row.split()
    assert "<b>Noé</b>" in teacher.get("/students/b2").words
    assert [len(rows(teacher.get(f"/students?page={n}"))) for n in (1, 2, 99, "x")] == [50, 12, 12, 50]
    assistant = teacher.site.assistant("A")
    assert rows(assistant.get("/students")) == ["Éloïse Inventée a1 a1@example.edu A"]
    assistant.get("/students/b2", 404)


def test_an_assistant_comes_in_by_a_link_until_revoked_or_removed(empty, teacher):
    def invited():
        link = teacher.post(f"{account}/link").soup.textarea.text
        assert link not in teacher.get(account).text
        (visitor := teacher.site.nobody()).client.get(link)
        assert len(rows(visitor.get("/students"))) == 1
        return visitor, link

    enrol(teacher)
    member = {"name": "Invented Helper", "role": "assistant", "groups": "B"}
    teacher.post("/settings/staff", member | {"groups": []}, 422)
    account = teacher.post("/settings/staff", member).request.path
    teacher.post("/settings/staff", member | {"name": "invented helper"}, 422)
    for ending in ("revoke", "remove"):
        helper, link = invited()
        helper.get("/settings/staff", 403)
        teacher.post(f"{account}/{ending}")
        assert helper.get("/students").request.path == "/sign-in"
        helper.get(link, 403)
    empty.run("staff", "Invented Helper", "--role", "assistant", "--group", "Z", status=1)
    assert "invented-helper" in empty.run("staff", "Invented Helper", "--role", "instructor").out
    helper.get(link, 403)


def test_nobody_locks_the_last_instructor_out(empty, teacher):
    assert "only instructor" in empty.run("staff", "instructor", "--remove", status=1).err
    teacher.post("/settings/staff/instructor/remove", status=409)
    assert teacher.post("/settings/staff/instructor/revoke").request.path == "/settings/staff/instructor"

    link = empty.run("staff", "Other", "--role", "instructor", "--url", "http://localhost").out
    (other := teacher.site.nobody()).client.get(re.search(r"http\S+", link)[0])
    demoted = {"name": "Someone", "role": "assistant", "groups": ""}
    assert "your own rights" in other.post("/settings/staff/other", demoted, 422).words
    assert "runs the server" in other.post("/settings/staff/instructor", demoted, 422).words
    other.post("/settings/staff/instructor/remove")
    assert "only instructor" in other.post("/settings/staff/other/remove", status=409).words


def test_a_new_email_ends_the_link_that_went_to_the_old_one(room):
    site = Site(room)
    teacher, student = site.instructor(), site.student("s1")
    for email, is_signed_in in (("S1@example.edu", True), ("another@example.edu", False)):
        teacher.post("/roster/edit/s1", filled(teacher.get("/roster/edit/s1"), email=email))
        assert (student.client.get("/my").status_code == 200) == is_signed_in


def test_the_settings_give_the_doctors_verdict(empty, monkeypatch):
    teacher = Site(empty).instructor()
    assert "not been tried" in teacher.get("/settings").words
    for holds, verdict in ((True, "All 2 trials passed"), (False, "No network: it was allowed")):
        found = [Protection("Honest code runs", True, ""), Protection("No network", holds, "it was allowed")]
        monkeypatch.setattr("autograder.services.doctor.try_protections", lambda *_, found=found, **__: found)
        teacher.post("/settings/protections")
        assert verdict in teacher.get("/settings").words
