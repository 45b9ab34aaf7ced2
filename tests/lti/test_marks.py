import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from autograder.services.lti.connection import current_setup
from autograder.services.lti.marks import retry_now, send_marks
from autograder.services.lti.standing import troubles
from tests.classroom import Classroom
from tests.lti.moodle import COLUMN, COLUMNS, GRADES, TOKEN, reply

PAGE = "/settings/platform"
SCORES = COLUMN.replace("?", "/scores?")


@pytest.fixture(scope="module")
def graded(released_room, tmp_path_factory):
    """Out of 15, s1 has 12 and s2 has 0. The written answer of s3 is still to mark, and s4 sent nothing."""
    room = Classroom(shutil.copytree(released_room.root, tmp_path_factory.mktemp("graded") / "course"))
    for student in ("s1", "s2", "s3"):
        room.submit(student, room.solved(student))
    room.run("grade", "quiz")
    room.run("override", "quiz", "s1", 12, "--reason", "invented")
    room.run("override", "quiz", "s2", 0, "--reason", "invented")
    return room


@pytest.fixture
def room(graded, tmp_path):
    return Classroom(shutil.copytree(graded.root, tmp_path / "course"))


@pytest.fixture
def launched(site, moodle):
    for n in "1234":
        moodle.launch(site.nobody(), moodle.claims(n, f"s{n}@example.edu"))
    return moodle


@pytest.fixture
def published(room, launched):
    room.run("feedback", "quiz")
    return launched


def said(room):
    return " ".join(trouble.message for trouble in troubles(room.course))


def test_only_final_published_marks_go_and_every_change_follows(room, site, launched):
    students = {n: site.student(f"s{n}") for n in "123"}

    def after(*command):
        room.run(*command)
        send_marks(room.course)
        seeing = {
            n for n, student in students.items() if student.get("/my/quiz").soup.select("#mark .figure")
        }
        assert launched.grades.keys() == seeing
        return launched.grades

    assert after("status") == {}
    assert after("feedback", "quiz") == {"1": 16, "2": 0}  # out of the column's 20
    assert (send_marks(room.course), len(launched.scores)) == (0, 2)
    launched.comments["1"] = "Typed in Moodle"
    assert after("override", "quiz", "s1", 9, "--reason", "invented") == {"1": 12, "2": 0}
    assert launched.comments["1"] == "Typed in Moodle"
    assert after("excuse", "quiz", "s2", "--reason", "invented") == {"1": 12}
    assert "quiz 1 1" in site.instructor().get(PAGE).words
    assert after("deadline", "quiz", "2099-01-01 12:00") == {}
    assert len(launched.scores) == 5


def test_a_wrong_join_loses_its_mark_and_a_leaver_keeps_theirs(room, published):
    send_marks(room.course)
    room.run("lti", "--user", "1", "--detach")
    (room.root / "class.csv").write_text("id\ns1\ns3\ns4\n")
    room.run("roster", "class.csv", "--sync")
    send_marks(room.course)
    assert published.grades == {"2": 0}
    assert "1 published mark cannot go" in said(room)


def test_a_failure_waits_longer_each_time_and_is_shown_until_it_ends(room, site, published):
    published.replies[SCORES] = reply("", 503, "Service Unavailable")
    for wait in (15, 30, 60):
        start = datetime.now(UTC)
        room.run("lti", "--send", status=1)
        [trouble] = troubles(room.course)
        assert start <= trouble.retry_at - timedelta(seconds=wait) <= datetime.now(UTC)
    assert [request["path"] for request in published.requests].count(SCORES) == 3  # s2's was not tried
    del published.replies[SCORES]
    assert send_marks(room.course) == 0
    instructor = site.instructor()
    for path in (PAGE, "/assignments/quiz"):
        assert "2 marks are not up to date on the platform (s1, s2)" in instructor.get(path).words
        assert "503 Service Unavailable" in instructor.get(path).words
    instructor.post(f"{PAGE}/retry")
    assert (send_marks(room.course), said(room)) == (2, "")
    published.grades.clear()  # the platform is restored from its backup
    instructor.post(f"{PAGE}/retry", {"everything": "1"})
    send_marks(room.course)
    assert published.grades == {"1": 16, "2": 0}
    assert TOKEN.encode() not in (room.root / "gradebook.db").read_bytes()


def test_a_mark_whose_answer_was_lost_is_still_withdrawn(room, published):
    published.replies[SCORES] = lambda method, body: published.take(json.loads(body)) and None
    send_marks(room.course)
    assert published.grades == {"1": 16}
    del published.replies[SCORES]
    room.run("excuse", "quiz", "s1", "--reason", "invented")
    send_marks(room.course)
    assert "1" not in published.grades


def test_a_mark_typed_on_the_platform_is_noticed(room, published):
    published.typed["1"] = 19
    assert send_marks(room.course) == 1
    assert "(s1). The platform shows a mark that a teacher typed" in said(room)
    room.run("override", "quiz", "s1", 14.25, "--reason", "19 out of 20")
    assert (send_marks(room.course), said(room)) == (1, "")


def test_moodles_recorded_refusals_are_explained_and_stop_nobody_else(room, published):
    recorded, tokens = published.recorded("scores"), published.recorded("token")
    published.replay(tokens["services_off"])
    send_marks(room.course)
    assert "400 invalid_scope" in said(room)
    published.replay(tokens["normal"] | {"body": tokens["normal"]["body"] | {"access_token": TOKEN}})
    cases = {
        "same_again": "more recent",
        "not_enrolled": "“400 Incorrect score received”",
        "locked": "is locked",
    }
    for case, words in cases.items():
        published.replies[SCORES] = lambda _, body, case=case: (
            recorded[case] if json.loads(body)["userId"] == "1" else published.take(json.loads(body))
        )
        retry_now(room.course)
        send_marks(room.course)
        assert words in said(room)
        assert published.grades == {"2": 0}
    assert published.scores[0].keys() == recorded["zero"]["sent"].keys()


def test_columns_are_found_through_moodles_odd_links_or_made_on_request(room, site, moodle):
    items, claims = moodle.recorded("line-items"), moodle.claims("1", "s1@example.edu")
    del claims[GRADES]["lineitem"]
    moodle.launch(site.nobody(), claims)
    room.run("feedback", "quiz")
    moodle.replies[COLUMNS] = lambda method, _: items["created"] if method == "POST" else items["paged"]
    moodle.replies[f"{COLUMNS}&limit=1&from=1"] = reply(items["all"]["body"][1:])
    send_marks(room.course)
    assert sorted(current_setup(room.course).columns.values()) == ["losses", "optimism"]
    instructor = site.instructor()
    assert "quiz 2 No activity or column" in instructor.get(PAGE).words

    instructor.post(f"{PAGE}/column/quiz")
    assert json.loads(moodle.requests[-1]["body"])["scoreMaximum"] == 15
    made = moodle.recorded("scores")["tool_made_item"]
    moodle.replay(made)
    assert send_marks(room.course) == 1

    # A teacher deletes it.
    moodle.replies = {COLUMNS: reply([])}
    room.run("override", "quiz", "s1", 3, "--reason", "invented")
    room.run("lti", "--send", status=1)
    room.run("lti", "--send")
    assert "quiz" not in current_setup(room.course).columns.values()
