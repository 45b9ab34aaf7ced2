"""Fields that many forms have. A line of text arrives tidy and bounded."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from wtforms import EmailField, SelectChoice, StringField, ValidationError
from wtforms.validators import DataRequired, Length

from autograder.web.wording import t

LONGEST = 120
LANGUAGE_NAMES = {"en": "English", "fr": "Français"}


def line_field(label: str, *, required: bool = False, longest: int = LONGEST, **options: Any) -> StringField:
    validators: list[Any] = [DataRequired()] if required else []
    return StringField(label, [*validators, Length(max=longest)], filters=[tidy], **options)


def email_field(label: str) -> EmailField:
    return EmailField(label, [Length(max=LONGEST), _is_address], filters=[tidy])


def reason_field(*, required: bool) -> StringField:
    return line_field("common.reason", required=required, longest=500)


def choices(labels: Mapping[Any, str]) -> list[SelectChoice]:
    return [SelectChoice(value, label) for value, label in labels.items()]


def tidy(text: str | None) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", unicodedata.normalize("NFC", text or "")).split())


def _is_address(form: object, field: StringField) -> None:
    if field.data and not re.fullmatch(r"[^\s@,;<>]+@[^\s@,;<>]+", field.data):
        raise ValidationError(t("roster.not-an-address"))
