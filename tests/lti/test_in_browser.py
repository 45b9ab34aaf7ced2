"""From another's platform to a mark in its gradebook, in Chromium, through a real server."""

import json

from playwright.sync_api import expect

from tests.lti.other_platform import OtherPlatform
from tests.web.site import Server

PATIENCE_SECONDS = 120


def block_third_party_cookies(page):
    controls = ("disableThirdPartyCookieMetadata", "disableThirdPartyCookieHeuristics")
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.send(
        "Network.setCookieControls", dict.fromkeys(("enableThirdPartyCookieRestriction", *controls), True)
    )


def test_a_launch_a_hand_in_and_a_mark_in_the_platforms_gradebook(room, browser):
    with Server(room) as server, OtherPlatform(tool=server.address) as platform:
        teacher, student = (browser.new_context().new_page() for _ in range(2))
        for page in (teacher, student):
            page.context.set_default_timeout(PATIENCE_SECONDS * 1000)
            block_third_party_cookies(page)

        teacher.goto(server.link)
        teacher.goto(f"{server.address}/settings/platform")
        teacher.get_by_text("Or register by hand").click()
        typed = {"issuer": "", "login_url": "/authenticate", "token_url": "/token", "keys_url": "/keys"}
        for name, path in typed.items():
            teacher.fill(f"#{name}", platform.address + path)
        teacher.fill("#client_id", "riskgrader")
        teacher.get_by_role("button", name="Save").click()
        teacher.get_by_text("Registered on").wait_for()
        teacher.goto(f"{platform.address}/course/teacher")
        frame = teacher.frame_locator("iframe")
        frame.get_by_text("is not connected to riskgrader yet").wait_for()
        teacher.goto(f"{server.address}/settings/platform")
        teacher.get_by_role("button", name="Accept").click()
        teacher.get_by_text("Connected to").wait_for()
        teacher.goto(f"{platform.address}/course/teacher")
        frame.get_by_role("button", name="Choose Quiz").click()
        frame.get_by_text("Activity added").wait_for()

        student.goto(f"{platform.address}/course/learner")
        link = student.frame_locator("iframe").get_by_role("link", name="Open")
        # Even the kind of cookie that is made for frames is refused.
        assert link.evaluate("() => (document.cookie = 'a=1; SameSite=None; Secure', document.cookie)") == ""
        with student.context.expect_page() as opened:
            link.click()
        work = opened.value
        work.wait_for_url(f"{server.address}/my/quiz")
        notebook = room.root.parent / "quiz.ipynb"
        notebook.write_text(json.dumps(room.solved("s1", why="")))
        work.set_input_files("#files", notebook)
        work.get_by_role("button", name="Hand in").click()
        work.locator(".answers").wait_for()  # what the grader read

        room.run("grade", "quiz")
        assert platform.gradebook == {}
        room.run("feedback", "quiz")
        assert platform.marked.wait(PATIENCE_SECONDS)
        score = platform.gradebook["learner"]
        assert (score["scoreGiven"], score["scoreMaximum"], score["gradingProgress"]) == (
            11,
            15,
            "FullyGraded",
        )
        work.goto(f"{server.address}/my/quiz")
        expect(work.locator("#mark .figure")).to_have_text("11 / 15")
    assert "eyJ" not in server.log  # how every signed token begins
