"""The forms of an assignment's week and deadlines."""

from typing import Any

from flask_wtf.file import FileField, FileRequired
from wtforms import BooleanField, SelectChoice, SelectField, StringField
from wtforms.validators import InputRequired, Length, Optional
from wtforms.widgets import DateTimeLocalInput

from autograder.language import catalogue
from autograder.services.downloads import Way
from autograder.web.forms import Form, NumberField
from autograder.web.wording import t

SHORT = Length(max=300)


class TimeField(StringField):
    """The browser's own date and time box. The service reads its text, on the course's clocks."""

    widget = DateTimeLocalInput()


class WayField(SelectField):
    """Each choice says which other fields it takes, and week.css hides the rest."""

    def offer(self, ways: list[Way], topic: str) -> None:
        self.ways = {way.name: way for way in ways}
        self.choices = [
            SelectChoice(way.name, title_of(way, topic), render_kw={"data-takes": " ".join(way.takes)})
            for way in ways
        ]

    def given(self, field: Any) -> Any:
        """What a field holds, unless it was hidden for this choice."""
        return field.data if field.short_name in self.ways[self.data].takes else None


def title_of(way: Way, topic: str) -> str:
    return words_on(way.name, topic) or way.title


def words_on(way: str, topic: str) -> str:
    """Empty for a platform that a course has added."""
    return t(f"week.{topic}-{way}") if f"{topic}-{way}" in catalogue("pages/week") else ""


class PackForm(Form):
    to = WayField("week.route")
    worksheet = FileField("week.worksheet", description="week.worksheet-pack")
    url = StringField("week.url", [SHORT], description="week.url-hint")


class ArchiveForm(Form):
    archive = FileField("week.archive", [FileRequired()], description="week.archive-hint")
    worksheet = FileField("week.worksheet", description="week.worksheet-collect")


class FileForm(Form):
    student = StringField("common.student", [InputRequired(), SHORT], description="week.student-hint")
    file = FileField("week.file", [FileRequired()])
    when = TimeField("week.sent", [SHORT], description="week.sent-hint")


class PublishForm(Form):
    solutions = BooleanField("week.solutions")
    practice = BooleanField("week.practice")
    edits = BooleanField("week.edits")


class MarksForm(Form):
    to = WayField("week.format")
    worksheet = FileField("week.marks-sheet", description="week.marks-sheet-hint")
    column = StringField("week.column", [SHORT])
    scale = NumberField("week.scale", [Optional()], description="week.scale-hint")
    zero = BooleanField("week.zero")
