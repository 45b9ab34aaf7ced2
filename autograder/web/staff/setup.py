"""The first visit to a new course."""

from dataclasses import replace

from flask import Blueprint, request, session, url_for
from werkzeug import Response

from autograder.services.accounts import acting_as
from autograder.services.settings import change_settings, current_settings
from autograder.services.staff import edit_member
from autograder.web.access import for_instructors
from autograder.web.context import course, person
from autograder.web.responses import done, page
from autograder.web.staff.settings import CourseForm
from autograder.web.text_fields import line_field

pages = Blueprint("setup", __name__)


class SetUpForm(CourseForm):
    name = line_field("settings.your-name", required=True, description="settings.your-name-hint")


@pages.route("/set-up", methods=["GET", "POST"])
@for_instructors
def start() -> Response:
    settings = current_settings(course()).settings
    prefers_french = (request.accept_languages.best or "").startswith("fr")
    if prefers_french and settings.language == "en" and not person().name:
        session.setdefault("language", "fr")  # nobody has chosen English yet
    form = SetUpForm(settings, name=person().name, language=session.get("language", settings.language))
    if form.validate_on_submit():
        with form.showing_refusals(), acting_as(form.name.data or ""):
            edit_member(course(), replace(person(), name=form.name.data or ""))
            change_settings(course(), form.values, {})
            return done(url_for("roster.upload"))
    return page("staff/setup.html", form=form)
