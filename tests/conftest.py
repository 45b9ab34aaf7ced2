import os
import shutil
from contextlib import nullcontext

import pytest
from playwright.sync_api import sync_playwright

from autograder.services.new_course import create_course
from tests.classroom import QUIZ, SHARED, Classroom
from tests.platforms.invented import simple_roster
from tests.shortcuts import hide_slow_modules, proving_each_source_once
from tests.thorough import THOROUGH

STUDENTS = ("s1", "s2", "s3", "s4")
# They start first, so that no core is left with one of them at the end.
LONG_FILES = (
    "tests/test_instructors_guide.py",
    "tests/test_installation.py",
    "tests/term/",
    "tests/student/",
    "tests/course/",
    "tests/bridge/",
    "tests/handwritten/",
    "tests/released/",
    "tests/web/",
    "tests/grading/",
    "tests/reports/",
)


def pytest_configure():
    if not THOROUGH:
        hide_slow_modules()


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.nodeid.startswith(LONG_FILES))


@pytest.fixture(scope="session", autouse=True)
def _proofs():
    with nullcontext() if THOROUGH else proving_each_source_once():
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Under .ci/run, only a test that reads ../shared may skip, and only if that folder is absent."""
    report = yield
    if (
        report.skipped
        and os.environ.get("NO_SKIPS")
        and (SHARED.is_dir() or "../shared" not in str(report.longrepr))
    ):
        report.outcome, report.longrepr = "failed", f"This test must run here. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def new_classroom(tmp_path_factory):
    """Makes courses with the bundled assignments, the `quiz` of tests/quiz, a fixed secret and no student."""

    def make():
        root = tmp_path_factory.mktemp("course")
        create_course(root, "en")
        (root / ".secret").write_text("fixed, so that tests see the same data on every run")
        (root / "riskgrader.toml").write_text('timezone = "Europe/Paris"\n')
        shutil.copytree(QUIZ, root / "source" / "quiz")
        return Classroom(root)

    return make


@pytest.fixture(scope="session")
def released_room(new_classroom):
    room = new_classroom()
    room.enrol(*STUDENTS[:3])
    room.enrol(STUDENTS[3], language="fr")
    room.run("release", "quiz")
    return room


@pytest.fixture
def room(released_room, tmp_path):
    """A course of its own, with `quiz` (11 automatic points, 4 written) released to s1-s3 and, in French, s4."""
    return Classroom(shutil.copytree(released_room.root, tmp_path / "course"))


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("Chromium is not on PATH: `apt install chromium`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def _empty(new_classroom):
    room = new_classroom()
    for assignment in set(room.course.assignments()) - {"quiz"}:
        shutil.rmtree(room.root / "source" / assignment)
    (room.root / "source" / "other").mkdir()
    return room


@pytest.fixture
def empty(_empty, tmp_path):
    """A course in Paris time with `quiz`, and no student."""
    return Classroom(shutil.copytree(_empty.root, tmp_path / "course"))


@pytest.fixture
def enrolled(empty, tmp_path):
    """The same, with the invented class known by id, name and email."""
    empty.run("roster", simple_roster(tmp_path / "class.csv"))
    return empty


@pytest.fixture(scope="session")
def _released_class(_empty, tmp_path_factory):
    room = Classroom(shutil.copytree(_empty.root, tmp_path_factory.mktemp("released") / "course"))
    room.run("roster", simple_roster(room.root / "class.csv"))
    room.run("release", "quiz")
    return room


@pytest.fixture(scope="module")
def released_copy(_released_class, tmp_path_factory):
    """Makes courses with `quiz` released to the invented class."""
    return lambda: Classroom(
        shutil.copytree(_released_class.root, tmp_path_factory.mktemp("copy") / "course")
    )
