import time
from unittest.mock import patch

import pytest

from autograder.services.accounts import owner, revoke, sign_in_link
from tests.web.site import Site

DAY = 24 * 3600


@pytest.fixture
def site(room):
    return Site(room)


def test_a_link_signs_in_until_it_expires(site):
    link = sign_in_link(site.room.course, owner(site.room.course), "")
    with patch("time.time", return_value=time.time() + 1.9 * DAY):
        assert site.nobody().get(link).request.path != "/sign-in"
    with patch("time.time", return_value=time.time() + 2.1 * DAY):
        assert "no longer works" in site.nobody().get(link, status=403).words


def test_revoking_ends_links_and_sessions_but_not_later_links(site):
    course = site.room.course
    link, instructor = sign_in_link(course, owner(course), ""), site.instructor()
    revoke(course, owner(course))
    site.nobody().get(link, status=403)
    assert instructor.get("/").request.path == "/sign-in"
    assert site.instructor().get("/").request.path != "/sign-in"


def test_a_link_of_another_course_or_cut_short_is_refused(site):
    link = sign_in_link(site.room.course, owner(site.room.course), "")
    site.nobody().get(link[:-3], status=403)
    (site.room.root / ".secret").write_text("next year's")
    Site(site.room).nobody().get(link, status=403)


def test_a_form_without_its_token_changes_nothing(site):
    instructor = site.instructor()
    assert instructor.client.post("/sign-out").status_code == 400
    assert instructor.get("/").request.path != "/sign-in"
    instructor.post("/sign-out")
    assert instructor.get("/").request.path == "/sign-in"


def test_a_reader_chooses_their_language(site):
    instructor = site.instructor()
    assert instructor.post("/language", {"language": "fr"}).soup.html["lang"] == "fr"
    assert "Page introuvable" in instructor.get("/nowhere", status=404).words
