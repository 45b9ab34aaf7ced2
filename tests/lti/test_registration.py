import json
import time
from dataclasses import asdict
from unittest.mock import patch

import pytest

from autograder.lti.transport import PlatformFailure, Transport, origin_of
from autograder.services.lti.connection import current_setup
from tests.lti.moodle import CLIENT_ID, Moodle, reply

PAGE = "/settings/platform"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"


def invitation(site):
    return site.instructor().get(PAGE).soup.select_one("#invitation").text


def offer_registration(moodle, **changed):
    moodle.replies["/configuration"] = reply(moodle.recorded("platform-openid-configuration") | changed)
    moodle.replies["/mod/lti/openid-registration.php"] = reply({"client_id": CLIENT_ID, TOOL: {}})
    return {"openid_configuration": f"{moodle.address}/configuration", "registration_token": "invented"}


def test_registering_by_hand_on_the_page(site, stranger):
    instructor, typed = site.instructor(), asdict(stranger.registration)
    assert "http://localhost/lti/login" in instructor.get(PAGE).words
    page = instructor.post(PAGE, typed | {"token_url": "ftp://localhost/token"}, status=422)
    assert "not an address that starts with https://" in page.words
    instructor.post(PAGE, typed)
    assert current_setup(site.room.course).registration == stranger.registration
    [public] = site.nobody().get("/lti/keys").json["keys"]
    assert public.keys() == {"kty", "n", "e", "kid", "alg", "use"}
    gradebook = (site.room.root / "gradebook.db").read_bytes()
    assert gradebook.count(b"BEGIN ENCRYPTED PRIVATE KEY") == 1
    (site.room.root / ".secret").write_text("next year's")
    assert site.nobody().get("/lti/keys").json["keys"][0]["n"] != public["n"]


def test_the_command_registers_accepts_and_settles(site, stranger):
    room, given = site.room, asdict(stranger.registration)
    assert "http://localhost:1/lti/register/" in room.run("lti", "--url", "http://localhost:1/").out
    room.run("lti", "--issuer", stranger.address, status=2)
    room.run("lti", *(f"--{name.replace('_', '-')}={value}" for name, value in given.items()))
    claims = stranger.claims("3", name="Invented s1")
    stranger.launch(site.nobody(), claims)
    room.run("lti", "--accept", room.run("lti").out.splitlines()[-1].split()[0])
    assert stranger.launch(site.nobody(), claims).status_code == 403
    assert "Only the name" in room.run("lti").out
    room.run("lti", "--user", "3", "--student", "s1")
    assert stranger.launch(site.nobody(), claims).status_code == 303
    assert "No platform is registered" in room.run("lti", "--disconnect").out


def test_dynamic_registration_needs_an_instructors_address_and_spends_it(site, stranger):
    address, asked, administrator = invitation(site), offer_registration(stranger), site.nobody().client
    site.assistant().get(PAGE, status=403)
    assert administrator.post(address[:-3], data=asked).status_code == 403
    with patch("time.time", return_value=time.time() + 8 * 24 * 3600):
        assert administrator.post(address, data=asked).status_code == 403
    assert stranger.address in administrator.get(address, query_string=asked).text
    assert stranger.requests == []

    assert administrator.post(address, data=asked).status_code == 200
    assert current_setup(site.room.course).registration == stranger.registration
    assert stranger.requests[-1]["headers"]["Authorization"] == "Bearer invented"
    sent = json.loads(stranger.requests[-1]["body"])
    assert sent["redirect_uris"] == ["http://localhost/lti/launch"]
    assert set(sent["scope"].split()) <= set(stranger.replies["/configuration"]["body"]["scopes_supported"])
    assert {"name", "email"} <= set(sent[TOOL]["claims"])
    site.instructor().post(f"{PAGE}/disconnect")
    assert administrator.post(address, data=asked).status_code == 403
    assert len(stranger.requests) == 2


def test_a_site_cannot_register_as_another_or_send_us_to_another(site, stranger):
    other = Moodle(site.room.course)
    for changed in ({"issuer": other.address}, {"registration_endpoint": other.address}, {"jwks_uri": None}):
        answer = site.nobody().client.post(invitation(site), data=offer_registration(stranger, **changed))
        assert (answer.status_code, current_setup(site.room.course)) == (403, None)
    other.close()
    assert other.requests == []


def test_only_https_or_the_loopback_is_an_address():
    assert origin_of("https://LMS.example.edu:443/a?b") == "https://lms.example.edu"
    assert origin_of("http://[::1]:80/") == "http://[::1]"
    for url in (
        "http://example.edu",
        "http://localhost.example.edu",
        "http://localhost@example.edu",
        "https://a\\b",
    ):
        with pytest.raises(PlatformFailure):
            origin_of(url)


def test_requests_are_bounded_and_follow_no_redirect(stranger, monkeypatch):
    monkeypatch.setattr("autograder.lti.transport.LARGEST_ANSWER_MB", 0.001)
    stranger.replies["/large"] = reply("x" * 2000)
    stranger.replies["/moved"] = reply("", 302, "Found", Location="/mod/lti/certs.php")
    stranger.replies["/silent"] = lambda *_: time.sleep(1)
    for path, words in (("/large", "is over"), ("/moved", "another address"), ("/silent", "does not answer")):
        monkeypatch.setattr("autograder.lti.transport.TIMEOUT_SECONDS", 0.05 if path == "/silent" else 10)
        with pytest.raises(PlatformFailure, match=words):
            Transport([stranger.address]).get(stranger.address + path)
    assert "/mod/lti/certs.php" not in [request["path"] for request in stranger.requests]
