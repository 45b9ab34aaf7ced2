"""Every page in Chromium, at a tablet's width. With SHOTS=FOLDER, each is saved there as a picture."""

import os
import re
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from bs4 import BeautifulSoup
from werkzeug.serving import WSGIRequestHandler, make_server

from tests.platforms.invented import NOE
from tests.thorough import sample
from tests.web.full_course import PRANKSTER, WEEK, Places, routes
from tests.web.site import Site

SHOTS = os.environ.get("SHOTS")
TABLET = {"width": 768, "height": 1024}
SETTINGS = [("full", "fr"), ("full", "en"), ("empty", "fr"), ("empty", "en")]
AXE_OPTIONS = {"resultTypes": ["violations"], "iframes": False}  # what is framed is also a page of its own


class Quiet(WSGIRequestHandler):
    def log(self, *arguments):
        pass


@contextmanager
def tab_on(browser, site):
    """Gives `visit(visitor, address)`. The policy is off: what is escaped must be safe without it."""
    server = make_server("127.0.0.1", 0, site.app, threaded=True, request_handler=Quiet)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    root, name = f"http://127.0.0.1:{server.port}", site.app.config["SESSION_COOKIE_NAME"]
    with browser.new_context(viewport=TABLET, bypass_csp=True) as context:
        page = context.new_page()

        def visit(visitor, address):
            context.add_cookies([{"name": name, "value": visitor.client.get_cookie(name).value, "url": root}])
            page.goto(root + address)
            return page

        yield visit
    server.shutdown()
    server.server_close()


def pages_of(site, places, language, student=NOE.id):
    """Each address that gives HTML, with a visitor who may open it and what they get. One refusal stands for all."""
    teacher = site.instructor()
    pupil = site.student(student) if places.tasks else None
    for visitor in filter(None, (teacher, pupil)):
        visitor.post("/language", {"language": language})
    addresses = [places.address(rule, student) for rule in routes(site.app, "GET")]
    addresses += [f"/tasks/{id}" for id in places.tasks.values()]
    addresses += ["/assignments/other", "/assignments/other/questions", "/assignments/project", "/my/project"]
    pages, statuses = [], set()
    for address in dict.fromkeys(addresses):
        visitor = pupil if address.startswith("/my") and pupil else teacher
        with visitor.client.get(address) as answer:
            status = answer.status_code
            if answer.mimetype == "text/html" and status != 303 and (status == 200 or status not in statuses):
                pages.append((visitor, address, answer.text))
                statuses.add(status)
    return pages


@pytest.mark.parametrize(("state", "language"), SETTINGS)
def test_every_page_is_accessible_and_fits_a_tablet(request, browser, state, language):
    places = request.getfixturevalue("full") if state == "full" else Places(request.getfixturevalue("empty"))
    site, axe, faults = Site(places.room), Axe(), []
    pages = pages_of(site, places, language)
    assert len(pages) >= (55 if state == "full" else 28)
    step = 1 if SHOTS else sample(5, of=1)
    with tab_on(browser, site) as visit:
        for visitor, address, _ in pages[SETTINGS.index((state, language)) % step :: step]:
            page = visit(visitor, address)
            if SHOTS:
                name = re.sub(r"\W+", "-", address)[:60].strip("-") or "home"
                page.screenshot(path=Path(SHOTS, f"{state}-{language}", f"{name}.png"), full_page=True)
            page.evaluate("document.querySelectorAll('details').forEach((fold) => { fold.open = true })")
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                faults.append(f"{address} scrolls sideways")
            faults += [
                f"{address}: {found['id']} at {found['nodes'][0]['html'][:150]}"
                for found in axe.run(page, options=AXE_OPTIONS).response["violations"]
                if found["impact"] in ("serious", "critical")
            ]
    assert not faults, "\n".join(faults)


def live_markup(html):
    """What a browser could run, apart from our own script files."""
    return [
        str(tag)[:100]
        for tag in BeautifulSoup(html, "html.parser").find_all()
        if (tag.name == "script" and not tag.get("src", "").startswith("/static/"))
        or any(name.startswith("on") for name in tag.attrs)
        or str(tag.get("href", "")).startswith("javascript:")
    ]


def test_nothing_that_people_typed_or_sent_runs(full, browser):
    site = Site(full.room)
    pages = pages_of(site, full, "en", PRANKSTER.id)
    assert {address: live for _, address, html in pages if (live := live_markup(html))} == {}
    showing = {address: visitor for visitor, address, html in pages if "onerror" in html}
    work = f"/students/{PRANKSTER.id}/quiz"
    answer, notebook = (f"{WEEK}/{page}/why?answer={PRANKSTER.id}" for page in ("marking", "notebook-of"))
    essential = [WEEK, work, f"{work}/feedback", answer, notebook, f"{WEEK}/report/page"]
    assert set(showing) >= {
        *essential,
        "/roster/preview",
        "/settings/platform",
        f"{WEEK}/history",
        "/my/quiz",
    }
    with tab_on(browser, site) as visit:
        for address in sample(essential, of=showing):
            page = visit(showing[address], address)
            assert [frame.evaluate("window.ran") for frame in page.frames] == [None] * len(page.frames), (
                address
            )
        # The same text does run when it is not escaped.
        page.set_content(PRANKSTER.last)
        page.wait_for_function("window.ran")
