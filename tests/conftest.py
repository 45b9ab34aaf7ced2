import shutil

import pytest
from playwright.sync_api import sync_playwright

from autograder.new_course import create_course
from tests.classroom import QUIZ, Classroom

STUDENTS = ("s1", "s2", "s3", "s4")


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
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
