"""The course, the person and the language of the current request."""

from functools import lru_cache
from pathlib import Path

from flask import current_app, g, has_request_context, request, session
from flask_login import current_user

from autograder.language import LANGUAGES
from autograder.model.course import NBGRADER_CONFIG, SECRET_FILE, SETTINGS_FILE, Course
from autograder.model.errors import Problem
from autograder.model.person import Person

PATIENCE_SECONDS = 5  # for an assignment that a task or a command is working on


def course() -> Course:
    """Read again whenever its settings change. Every word of a page asks, so a GET looks only once."""
    if not (has_request_context() and request.method == "GET" and "course" in g):
        g.course = _current_course()
    current: Course = g.course
    return current


def _current_course() -> Course:
    root: Path = current_app.config["COURSE"]
    files = (root / name for name in (NBGRADER_CONFIG, SETTINGS_FILE, SECRET_FILE))
    return _course(root, tuple(file.stat().st_mtime_ns if file.exists() else 0 for file in files))


@lru_cache(maxsize=4)
def _course(root: Path, changed: tuple[int, ...]) -> Course:
    return Course(root, patience=PATIENCE_SECONDS)


def visitor() -> Person | None:
    return current_user.person if current_user.is_authenticated else None


def person() -> Person:
    """On a page that needs a session."""
    signed_in = visitor()
    assert signed_in, "access.py lets nobody else in"
    return signed_in


def language() -> str:
    """The reader's own choice, then their account's, then the course's. It never fails: error pages need it."""
    if session.get("language") in LANGUAGES:
        return str(session["language"])
    known: Person | None = g.get("person")
    if known and known.language:
        return known.language
    try:
        return course().settings.language
    except Problem:
        return request.accept_languages.best_match(LANGUAGES) or "en"


def address() -> str:
    """Where people reach the application, for links that leave it. `--url` gives it, behind a proxy."""
    return str(current_app.config["ADDRESS"] or request.url_root).rstrip("/")
