"""The pages in real Chromium, with axe-core."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.reports.page import path_of

PHONE = 375


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page(viewport={"width": PHONE, "height": 700})


@pytest.mark.parametrize("reader", ["slips", "erreurs", "illisible", "hostile", "instructor"])
def test_a_page_fits_a_phone_passes_axe_and_fetches_nothing(returned, tab, reader):
    path = returned.root / "reports/quiz.html" if reader == "instructor" else path_of(returned, reader)
    requested = []
    tab.on("request", lambda request: requested.append(request.url))
    tab.goto(path.as_uri())
    assert [url for url in requested if not url.startswith("data:")] == [path.as_uri()]
    assert tab.evaluate("document.documentElement.scrollWidth") == PHONE
    assert tab.title() != "hacked"
    found = Axe().run(tab)
    assert found.violations_count == 0, found.generate_report()


def test_formulas_use_the_pages_own_font_and_a_hat_sits_on_its_letter(returned, tab):
    tab.goto(path_of(returned, "slips").as_uri())
    assert tab.evaluate("document.fonts.ready.then(fonts => [...fonts].map(font => font.status))") == [
        "loaded"
    ]
    letter, hat = (part.bounding_box() for part in tab.locator("#q4 mover > *").all())
    assert letter["x"] < hat["x"] + hat["width"] / 2 < letter["x"] + letter["width"]
    assert letter["y"] - letter["height"] / 2 < hat["y"] < letter["y"]
