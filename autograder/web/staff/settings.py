"""The course's settings, and its own history."""

from dataclasses import asdict, fields
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from flask import Blueprint, url_for
from werkzeug import Response
from wtforms import SelectField, ValidationError
from wtforms.validators import InputRequired

from autograder.language.message import Message
from autograder.model.course import Settings
from autograder.model.kernel import KERNELS
from autograder.model.limits import Limits
from autograder.services.course_history import course_changes, in_words
from autograder.services.doctor_task import check_machine
from autograder.services.settings import change_settings, current_settings
from autograder.web.access import for_instructors
from autograder.web.context import course
from autograder.web.forms import Form, NumberField
from autograder.web.menus import in_menu
from autograder.web.pagination import paged
from autograder.web.responses import done, page, to_task
from autograder.web.text_fields import LANGUAGE_NAMES, choices
from autograder.web.wording import t

pages = Blueprint("settings", __name__, url_prefix="/settings")


class CourseForm(Form):
    language = SelectField(
        "settings.language", choices=choices(LANGUAGE_NAMES), description="settings.language-hint"
    )
    timezone = SelectField("settings.timezone", description="settings.timezone-hint")

    def __init__(self, settings: Settings, **data: Any):
        super().__init__(data={"language": settings.language, "timezone": settings.timezone.key, **data})
        self.timezone.choices = choices({zone: zone for zone in sorted({settings.timezone.key, *_zones()})})

    @property
    def values(self) -> dict[str, str]:
        return {field.name: field.data for field in self if isinstance(field, SelectField)}


class SettingsForm(CourseForm):
    """With a field for each limit."""

    kernel = SelectField("settings.kernel", choices=choices(KERNELS), description="settings.kernel-hint")


def _is_limit(form: Form, field: NumberField) -> None:
    if field.data is not None and field.data <= 0:
        raise ValidationError(t("settings.above-zero"))
    if field.data and not field.name.endswith("_seconds") and field.data % 1:
        raise ValidationError(t("settings.whole"))


LIMITS = [limit.name for limit in fields(Limits)]
for name in LIMITS:
    setattr(SettingsForm, name, NumberField(Message(f"settings.name-{name}"), [InputRequired(), _is_limit]))


@pages.route("", methods=["GET", "POST"])
@for_instructors
@in_menu("main", 90, "common.settings")
@in_menu("settings", 10, "settings.title")
def show() -> Response:
    current = current_settings(course())
    form = SettingsForm(current.settings, kernel=current.settings.kernel, **asdict(current.settings.limits))
    if form.validate_on_submit():
        with form.showing_refusals():
            change_settings(course(), form.values, {name: form[name].data for name in LIMITS})
            return done(url_for(".show"), t("settings.saved"))
    return page(
        "staff/settings.html",
        form=form,
        fault=current.fault,
        limits=[form[name] for name in LIMITS],
        trial=check_machine.latest(course(), ""),
    )


@pages.post("/protections")
@for_instructors
def try_protections() -> Response:
    return to_task(check_machine.start(course(), ""))


@pages.get("/history")
@for_instructors
@in_menu("settings", 80, "settings.history")
def history() -> Response:
    listing = paged(course_changes(course())[::-1])
    return page("staff/course_history.html", listing=listing, events=in_words(listing.items))


@cache
def _zones() -> set[str]:
    return {zone for zone in available_timezones() if "/" in zone and not zone.startswith("Etc/")} | {"UTC"}
