import time
from html import unescape
from unittest.mock import patch
from urllib.parse import parse_qsl, urlsplit

import jwt
from bs4 import BeautifulSoup

from autograder.services.accounts import find_person, revoke
from autograder.services.lti.connection import current_setup
from autograder.services.lti.standing import troubles
from tests.lti.moodle import CLAIM, CLIENT_ID, GRADES, KEY_ID, key

PAGE = "/settings/platform"


def who(visitor):
    with visitor.client.session_transaction() as session:
        return session.get("_user_id", ":").partition(":")[2]


def refused(answer, words):
    return answer.status_code == 403 and words in unescape(answer.text)


def test_a_student_lands_on_the_assignment_or_on_their_list(site, moodle):
    student, claims = site.nobody(), moodle.claims("3", "S1@example.edu")
    assert moodle.launch(student, claims).location == "/my/quiz"
    assert who(student) == "student:s1"
    # From now on the platform's id decides, whatever the email becomes.
    claims |= {"email": "s2@example.edu", CLAIM + "custom": {"assignment": "../gone"}}
    assert moodle.launch(student, claims).location == "/my"
    assert who(student) == "student:s1"


def test_a_newcomer_is_told_that_the_assignment_is_not_theirs_yet(room, site, moodle):
    room.enrol("s9")
    landing = moodle.launch(student := site.nobody(), moodle.claims("9", "s9@example.edu")).location
    assert "not released this assignment to you yet" in student.get(landing).words


def test_bad_launches_are_refused(site, moodle):
    visitor, claims, now = site.nobody(), moodle.claims("3", "s1@example.edu"), int(time.time())
    cases = [
        ({"iat": now - 180, "exp": now - 120}, "has expired"),
        ({"iat": now + 600, "exp": now + 660}, "has expired"),
        ({"exp": None}, "did not say"),
        ({"signer": key("another")}, "signature"),
        ({"nonce": "made-up"}, "used already"),
        ({"aud": "another-tool"}, "not connected to this course"),
        ({"aud": [CLIENT_ID, "another-tool"]}, "not connected to this course"),
        ({"azp": "another-tool"}, "not connected to this course"),
        ({"iss": moodle.address + "/other"}, "not connected to this course"),
        ({"sub": ""}, "did not say"),
        ({CLAIM + "context": None}, "did not say"),
        ({CLAIM + "version": "1.1"}, "did not say"),
        ({CLAIM + "message_type": "DataPrivacyLaunchRequest"}, "did not say"),
        ({CLAIM + "resource_link": "text"}, "did not say"),
        ({CLAIM + "deployment_id": "3"}, "not connected to riskgrader yet"),
        ({CLAIM + "context": {"id": "7"}}, "not connected to riskgrader yet"),
    ]
    assert [case for case, words in cases if not refused(moodle.launch(visitor, claims, **case), words)] == []
    form = moodle.sign(visitor, claims)
    body = jwt.decode(form["id_token"], options={"verify_signature": False})
    unsigned = jwt.encode(body, None, "none", {"kid": KEY_ID})
    for token in (unsigned, jwt.encode(body, "k" * 32, "HS256", {"kid": KEY_ID}), "", "a.b.c", "é"):
        assert refused(visitor.client.post("/lti/launch", data=form | {"id_token": token}), "signature")
    assert refused(visitor.client.post("/lti/launch", data=form | {"state": "x"}), "used already")
    assert refused(visitor.client.post("/lti/launch", data=form | {"error": "access_denied"}), "not confirm")
    assert refused(visitor.client.get("/lti/login?iss=other&login_hint=1"), "not connected")
    assert who(visitor) == ""
    # A clock that is a few seconds ahead is no fault.
    assert moodle.launch(visitor, claims, iat=int(time.time()) + 5).status_code == 303


def test_a_launch_works_once_and_only_in_the_browser_that_began_it(site, moodle):
    student, classmate, claims = site.nobody(), site.nobody(), moodle.claims("3", "s1@example.edu")
    form = moodle.sign(student, claims)
    ticket = classmate.client.post("/lti/launch", data=form).location
    assert refused(classmate.client.get(ticket), "another browser")
    assert who(classmate) == ""
    assert student.client.get(ticket).status_code == 303
    assert refused(student.client.get(ticket), "used already")
    assert refused(student.client.post("/lti/launch", data=form), "used already")
    fresh_state = moodle.sign(student, claims)["state"]
    assert refused(student.client.post("/lti/launch", data=form | {"state": fresh_state}), "used already")
    slow = moodle.sign(student, claims)
    with patch("time.time", return_value=time.time() + 700):
        assert refused(student.client.post("/lti/launch", data=slow), "too old")


def test_a_frame_gets_a_link_to_a_new_window_and_no_cookie(site, moodle):
    asked = {"iss": moodle.address, "login_hint": "3", "lti_message_hint": '{"cmid":14}'}
    client = site.nobody().client
    framed = client.post("/lti/login", data=asked, headers={"Sec-Fetch-Dest": "iframe"})
    assert "frame-ancestors" not in framed.headers["Content-Security-Policy"]
    assert "Set-Cookie" not in framed.headers
    link = BeautifulSoup(framed.text, "html.parser").select_one("a[target=_blank]")["href"]
    sent = dict(parse_qsl(urlsplit(client.get(link).location).query))
    assert (sent["lti_message_hint"], sent["redirect_uri"]) == ('{"cmid":14}', "http://localhost/lti/launch")


def test_another_course_comes_in_only_once_accepted_and_the_first_no_longer(site, moodle):
    student, instructor = site.nobody(), site.instructor()
    next_year = moodle.claims("3", "s1@example.edu", context="9")
    assert moodle.launch(student, next_year).status_code == 403
    assert "Invented course 9" in instructor.get(PAGE).words
    [offer] = current_setup(site.room.course).offered
    site.assistant().post(f"{PAGE}/accept", {"code": offer.code}, status=403)
    instructor.post(f"{PAGE}/accept", {"code": offer.code})
    assert moodle.launch(student, next_year).status_code == 303
    assert moodle.launch(site.nobody(), moodle.claims("3", "s1@example.edu")).status_code == 403


def test_services_at_a_new_address_wait_to_be_accepted(site, moodle):
    elsewhere = moodle.address.replace("127.0.0.1", "localhost")
    claims = moodle.claims("3", "s1@example.edu")
    claims[GRADES] |= {"lineitem": f"{elsewhere}/column"}
    assert moodle.launch(site.nobody(), claims).status_code == 303
    setup = current_setup(site.room.course)
    assert (setup.columns, setup.context.origins) == ({}, (moodle.address,))
    assert [trouble.message.key for trouble in troubles(site.room.course)] == ["lti.course-waits"]


def test_a_role_makes_no_staff_and_a_revoked_join_stays_ended(site, moodle):
    site.assistant("A", name="Tess")
    teacher, instructor = site.nobody(), site.instructor()
    claims = moodle.claims("14", "s1@example.edu", role="Instructor", name="Invented Tess")
    assert refused(moodle.launch(teacher, claims), "not joined to one here")
    assert who(teacher) == ""
    instructor.post(f"{PAGE}/users/staff", {"user": "14", "account": "Tess"})
    assert moodle.launch(teacher, claims).location == "/assignments/quiz"
    assert who(teacher) == "staff:Tess"
    assert refused(moodle.launch(site.nobody(), moodle.claims("14")), "switched role")
    revoke(site.room.course, find_person(site.room.course, "staff:Tess"))
    assert refused(moodle.launch(site.nobody(), claims), "not joined to one here")


def test_an_unknown_student_is_kept_until_staff_settle_it(site, moodle):
    student, instructor = site.nobody(), site.instructor()
    claims = moodle.claims("5", "<b>@example.org", name="Invented s2")
    assert refused(moodle.launch(student, claims), "you have done nothing wrong")
    page = instructor.get(PAGE)
    assert "<b>@example.org · user 5 Only the name or the username is that of s2" in page.words
    assert "cannot come in until you say" in instructor.get("/assignments/quiz").words
    instructor.post(f"{PAGE}/users/staff", {"user": "5", "account": "instructor"}, status=409)
    instructor.post(f"{PAGE}/users/student", {"user": "5", "id": "nobody"}, status=409)
    instructor.post(f"{PAGE}/users/student", {"user": "5", "id": "s2"})
    moodle.launch(student, claims)
    assert who(student) == "student:s2"
    assert moodle.launch(site.nobody(), moodle.claims("6", "s2@example.edu")).status_code == 403

    instructor.post(f"{PAGE}/users/detach", {"user": "5"})
    assert student.get("/my").request.path == "/sign-in"
    instructor.post(f"{PAGE}/users/new", {"user": "5"})
    moodle.launch(student, claims)
    assert who(student) == "student:lti-1"


def test_moodles_recorded_launches(site, moodle):
    site.room.enrol("42317")  # as a spreadsheet leaves 00042317
    (site.room.root / "class.csv").write_text(
        "id,first_name,last_name,email\n42317,Zoé,Lefèvre,42317@example.edu\nwc,Wei,Chen,wchen@example.edu\n"
    )
    site.room.run("roster", "class.csv")
    site.room.run("release", "losses", "--student", "42317", "--student", "wc")

    def launched(name, **changed):
        visitor = site.nobody()
        answer = moodle.launch(visitor, moodle.recorded(f"launch-{name}")["claims"], **changed)
        return answer.location or answer.status_code, who(visitor)

    defaults = {"aud": CLIENT_ID, CLAIM + "deployment_id": "2"}  # it was recorded under another tool
    assert launched("student-default-settings") == (403, "")
    assert launched("student-default-settings", **defaults) == ("/my", "student:42317")
    assert launched("student") == ("/my/losses", "student:42317")
    assert launched("student-no-group-no-idnumber") == ("/my/losses", "student:wc")
    for teacher in ("admin", "instructor", "non-editing-teacher"):
        assert launched(teacher) == (403, "")
    column = moodle.recorded("line-items")["one"]["url"]
    assert current_setup(site.room.course).columns == {column: "losses"}


def test_deep_linking_stays_in_moodles_frame_and_gives_a_line_item(site, moodle):
    teacher, claims = site.nobody(), moodle.recorded("launch-deep-linking")["claims"]
    for name, status in (("deep-linking", 303), ("launch", 200)):
        asked = moodle.recorded(f"login-initiation-{name}")
        assert teacher.client.post("/lti/login", data=asked).status_code == status
    page = site.nobody().client.post("/lti/launch", data=moodle.sign(teacher, claims))  # with no cookie
    assert "Set-Cookie" not in page.headers
    form = BeautifulSoup(page.text, "html.parser").form
    assert form["action"].startswith(f"{moodle.address}/mod/lti/contentitem_return.php?course=2&id=2")
    sent = moodle.decode(form.button["value"], moodle.address)
    accepted = moodle.recorded("deep-linking-response")["without_url"]["sent"]
    assert sent.keys() == accepted.keys()
    assert sent[CLAIM + "deployment_id"] == "2"
    assert sent["https://purl.imsglobal.org/spec/lti-dl/claim/content_items"] == [
        {
            "type": "ltiResourceLink",
            "title": "Quiz",
            "custom": {"assignment": "quiz"},
            "lineItem": {"scoreMaximum": 15, "resourceId": "quiz", "tag": "mark", "label": "Quiz"},
            "window": {"targetName": "_blank"},
        }
    ]
    assert refused(moodle.launch(teacher, claims, **{CLAIM + "roles": ["Learner"]}), "Only a teacher")
