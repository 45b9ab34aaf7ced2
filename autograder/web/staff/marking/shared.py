"""What the marking pages have in common."""

from flask import Blueprint, request, session, url_for
from wtforms import RadioField, StringField
from wtforms.validators import Optional, ValidationError

from autograder.services.marking.desk import Marker
from autograder.services.marking.rubrics import Wording
from autograder.web.context import language, person
from autograder.web.forms import Form, NumberField
from autograder.web.text_fields import choices
from autograder.web.wording import t

HIDES_NAMES = "hides names"  # in the session
ASSIGNMENT = "/assignments/<assignment>"

pages = Blueprint("marking", __name__)


class ItemForm(Form):
    text_en = StringField("marking.text-en")
    text_fr = StringField("marking.text-fr")
    points = NumberField("marking.points")
    way = RadioField("marking.way", [Optional()])

    def __init__(self, **options: object):
        super().__init__(**options)
        self.way.choices = choices({way: t(f"marking.way-{way}") for way in ("off", "on")})

    @property
    def texts(self) -> dict[str, str]:
        return {"en": self.text_en.data or "", "fr": self.text_fr.data or ""}

    @property
    def has_item(self) -> bool:
        return self.points.data is not None or any(text.strip() for text in self.texts.values())

    def validate_points(self, field: NumberField) -> None:
        if self.has_item and field.data is None and not field.errors:
            raise ValidationError(t("marking.points-needed"))

    def wording(self) -> Wording:
        return Wording(self.texts, self.points.data or 0, {"on": True, "off": False}.get(self.way.data))


def marker() -> Marker:
    return Marker(person(), language(), bool(session.get(HIDES_NAMES)))


def answer_url(assignment: str, question: str, address: str | None) -> str:
    return url_for("marking.answer", assignment=assignment, question=question, answer=address)


def asked_address() -> str:
    return request.args.get("answer", "").replace("\0", "")


def asked_page() -> int:
    return max(1, request.args.get("page", 1, type=int))
