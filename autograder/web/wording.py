"""Words, numbers and dates, in the reader's language."""

import re
from contextlib import suppress
from datetime import datetime

from babel.dates import format_datetime
from babel.numbers import format_decimal
from flask import g, request
from markupsafe import Markup, escape

from autograder.language.message import fill, worded
from autograder.language.naming import with_names
from autograder.model.errors import Problem
from autograder.services import situation
from autograder.services.naming import student_names
from autograder.services.prose import line
from autograder.web.context import course, language

UPLOADS = ".uploads"
SHORT_DATES = {"en": "EEE d\u00a0MMM\u00a0y, HH:mm", "fr": "EEE d\u00a0MMM\u00a0y, H'\u00a0h\u00a0'mm"}


def t(key: str, /, **values: object) -> str:
    """`t("home.title")` is `title` in language/pages/home.toml."""
    zone = course().settings.timezone if any(isinstance(v, datetime) for v in values.values()) else None
    local = {name: v.astimezone(zone) if isinstance(v, datetime) else v for name, v in values.items()}
    return fill(language(), f"pages/{key}", local)


def told(message: object) -> str:
    """A message or a problem, with files and students as the reader knows them: not by paths, nor ids alone."""
    folders = re.escape(f"{course().root}/") + rf"({re.escape(UPLOADS)}/[^/]+/)?"
    return re.sub(folders, "", worded(with_names(message, _name), language()))


def _name(id: str) -> str:
    """Never on the marking pages, which may be hiding names."""
    reader = g.get("person")
    if not reader or reader.role == "student" or request.blueprint == "marking":
        return id
    if "names" not in g:
        g.names = {}
        with suppress(Problem):  # the message may be that the gradebook is locked
            g.names = student_names(course(), reader)
    name = g.names.get(id, id)
    return id if name == id else f"{name} ({id})"


def title_of(assignment: str) -> Markup:
    """Staff also get its name, if a copy of it has the same title."""
    title = situation.title_of(course(), assignment, language())
    if g.person.role == "student":
        return line(title)
    if "titles" not in g:
        g.titles = [situation.title_of(course(), name, language()) for name in course().assignments()]
    return line(title) + (f" ({assignment})" if g.titles.count(title) > 1 else "")


def say(message: object) -> Markup:
    """The same for a template, with `code` set as code."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(told(message)))))


def number(value: float | None) -> str:
    """To three decimals, as in feedback."""
    return "–" if value is None else format_decimal(round(value, 3), "#,##0.###", locale=language())


def when(moment: datetime | None) -> str:
    """On the course's clocks."""
    if moment is None:
        return "–"
    zone = course().settings.timezone
    return format_datetime(moment, SHORT_DATES[language()], tzinfo=zone, locale=language())
