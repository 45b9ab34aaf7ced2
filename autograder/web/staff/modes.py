"""How an assignment is taken, and who has extra time in an exam."""

from flask import Blueprint, url_for
from werkzeug import Response
from wtforms import IntegerField, RadioField
from wtforms.validators import InputRequired, Optional

from autograder.services import modes
from autograder.services.invitations import identify
from autograder.web.access import for_instructors
from autograder.web.context import course
from autograder.web.forms import Form
from autograder.web.menus import in_menu
from autograder.web.responses import done, page
from autograder.web.text_fields import choices, line_field, reason_field
from autograder.web.wording import t

pages = Blueprint("modes", __name__, url_prefix="/assignments/<assignment>/mode")

LISTED = 50  # of those who are sitting


class ModeForm(Form):
    name = RadioField("modes.name", choices=choices({name: name for name in modes.MODES}))
    tries = IntegerField("modes.tries", [Optional()], description="modes.tries-hint")
    minutes = IntegerField("modes.minutes", [Optional()], description="modes.minutes-hint")


class ExtraTimeForm(Form):
    who = line_field("common.student", required=True, description="invitations.who-hint")
    extra = IntegerField("modes.extra", [InputRequired()], description="modes.extra-hint")
    reason = reason_field(required=False)


@pages.get("")
@for_instructors
@in_menu("assignment", 45, "modes.title")
def show(assignment: str) -> Response:
    return _page(assignment)


@pages.post("")
@for_instructors
def save(assignment: str) -> Response:
    form = ModeForm()
    if form.validate():
        with form.showing_refusals():
            # Without a script every field shows, so those of the other modes are passed over.
            name = form.name.data
            tries = form.tries.data if name == "mastery" else None
            minutes = form.minutes.data if name == "exam" else None
            modes.set_mode(course(), assignment, name, tries=tries, minutes=minutes)
            return done(url_for(".show", assignment=assignment), t("modes.saved"))
    return _page(assignment, form=form)


@pages.post("/extra-time")
@for_instructors
def extra_time(assignment: str) -> Response:
    form = ExtraTimeForm()
    if form.validate():
        with form.showing_refusals():
            student, minutes = identify(course(), form.who.data or ""), form.extra.data or 0
            modes.give_extra_time(course(), assignment, student.id, minutes, form.reason.data or "")
            told = t("modes.extra-saved", name=student.name, minutes=minutes)
            return done(url_for(".show", assignment=assignment), told)
    return _page(assignment, extra_form=form)


def _page(assignment: str, form: ModeForm | None = None, extra_form: ExtraTimeForm | None = None) -> Response:
    mode, everyone = modes.mode_of(course(), assignment), modes.candidates(course(), assignment)
    starts = sorted(((one.started, one.student.id, one) for one in everyone if one.started), reverse=True)
    return page(
        "staff/mode.html",
        assignment=assignment,
        mode=mode,
        form=form or ModeForm(formdata=None, obj=mode),
        extra_form=extra_form or ExtraTimeForm(formdata=None),
        entitled=[one for one in everyone if one.extra_minutes],
        started=[one for *_, one in starts[:LISTED]],
        started_count=len(starts),
        class_size=len(everyone),
    )
