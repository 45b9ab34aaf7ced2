"""`riskgrader mark`, with its real server."""

import re
import signal
from urllib.parse import urlsplit

from playwright.sync_api import expect

from autograder.services.accounts import owner, revoke, sign_in_link
from tests.marking.markers import stored
from tests.web.site import Server

expect.set_options(timeout=60_000)


def link_in(lines):
    return next(found[0] for line in lines if (found := re.search(r"http://127\.0\.0\.1:\S+", line)))


def test_marking_by_keyboard_through_a_lost_server_and_a_lost_session(room, browser):
    room.run("rubric", "quiz", "why", "--en", "No remedy", "--points", "-1")
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
    keys = page.keyboard

    def after(key, position):
        keys.press(key)
        expect(page.locator("h1")).to_contain_text(f"Answer {position} of 4")

    with room.start("autograder", "mark", "quiz", "--no-browser") as first:
        try:
            page.goto(link := link_in(first.stdout))
            page.get_by_role("link", name="Mark", exact=True).click()
            expect(page.locator("h1")).to_be_focused()
            keys.press("1")
            expect(page.locator("#score")).to_have_attribute("placeholder", "3")
            after("n", 2)
            after("p", 1)
            expect(page.get_by_label("No remedy")).to_be_checked()
            after("u", 2)
            keys.type("s0,5")
            after("Enter", 3)
            keys.type("cn1 up")
            keys.press("Escape")
            keys.press("1")
        finally:
            first.send_signal(signal.SIGINT)
    keys.press("n")
    expect(page.locator("#failure")).to_contain_text("Not saved. The server did not answer")
    expect(page.locator("#failure")).to_be_in_viewport()
    with Server(room, port=urlsplit(link).port):
        revoke(room.course, owner(room.course))
        keys.press("n")
        expect(page.locator("#failure")).to_contain_text("Your session has ended")
        again = link_in(room.run("mark", "--no-browser").out.splitlines())
        assert urlsplit(again).netloc == urlsplit(link).netloc
        assert page.context.request.get(again).url.endswith("/marking")
        after("n", 4)
    assert [stored(room, id) for id in ("s1", "s2", "s3")] == [
        (3, None, None),
        (0.5, None, None),
        (3, None, "n1 up"),
    ]
    assert (faults, page.evaluate("window.ran")) == ([], None)
    page.close()


def test_wrong_calls_say_what_to_do(room):
    assert "riskgrader grade losses" in room.run("mark", "losses", status=1).err
    assert "no assignment 'quizz'" in room.run("mark", "quizz", status=1).err
    assert "cannot be its mark" in room.run("score", "quiz", "s1", "why", "--points", "15", status=1).err
    room.run("score", "quiz", "s1", "why", "--extra", "nan", status=2)


def test_a_sign_in_link_leads_only_to_our_own_pages(room, site):
    link = sign_in_link(room.course, owner(room.course), "")
    for onward in ("//example.org", "https://example.org", "/\\example.org"):
        assert site.nobody().client.get(link, query_string={"next": onward}).location == "/"
