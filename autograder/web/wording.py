"""Words, numbers and dates, in the reader's language."""

import re
from datetime import datetime

from babel.dates import format_datetime
from babel.numbers import format_decimal
from markupsafe import Markup, escape

from autograder.language.message import fill, worded
from autograder.web.context import course, language

UPLOADS = ".uploads"
SHORT_DATES = {"en": "EEE d MMM y, HH:mm", "fr": "EEE d MMM y, H'\u00a0h\u00a0'mm"}


def t(key: str, /, **values: object) -> str:
    """`t("home.title")` is `title` in language/pages/home.toml."""
    zone = course().settings.timezone if any(isinstance(v, datetime) for v in values.values()) else None
    local = {name: v.astimezone(zone) if isinstance(v, datetime) else v for name, v in values.items()}
    return fill(language(), f"pages/{key}", local)


def told(message: object) -> str:
    """A message or a problem, whose files are named as the reader knows them: not by the server's paths."""
    folders = re.escape(f"{course().root}/") + rf"({re.escape(UPLOADS)}/[^/]+/)?"
    return re.sub(folders, "", worded(message, language()))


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
