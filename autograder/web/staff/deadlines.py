"""When an assignment opens and is due, who has longer, and closing it."""

from datetime import datetime
from typing import Any

from flask import Blueprint, request, url_for
from werkzeug import Response
from wtforms import IntegerField, StringField
from wtforms.validators import InputRequired, NumberRange, Optional

from autograder.services import deadlines
from autograder.services.deadlines import LONGEST_GRACE, NO_DEADLINE
from autograder.services.naming import names_for, who_is
from autograder.web.access import for_instructors, for_staff
from autograder.web.context import course, person
from autograder.web.forms import Form, NumberField
from autograder.web.menus import in_menu
from autograder.web.responses import done, page
from autograder.web.staff.week_forms import SHORT, TimeField
from autograder.web.wording import t, when

pages = Blueprint("deadlines", __name__, url_prefix="/assignments/<assignment>/deadlines")


class ScheduleForm(Form):
    opens = TimeField("deadlines.opens", [SHORT], description="deadlines.opens-hint")
    when = TimeField("deadlines.when", [SHORT])
    grace = IntegerField(
        "deadlines.grace", [Optional(), NumberRange(0, LONGEST_GRACE)], description="deadlines.grace-hint"
    )
    penalty = NumberField("deadlines.penalty", [Optional(), NumberRange(0, 100)])
    cut_off = TimeField("deadlines.cut_off", [SHORT], description="deadlines.cut_off-hint")


class ExtensionForm(Form):
    student = StringField("deadlines.student", [InputRequired(), SHORT], description="week.student-hint")
    until = TimeField("deadlines.until", [InputRequired(), SHORT])
    reason = StringField("common.reason", [SHORT])


@pages.get("")
@for_staff
@in_menu("assignment", 40, "deadlines.title")
def show(assignment: str) -> Response:
    return _page(assignment)


@pages.post("")
@for_instructors
def save(assignment: str) -> Response:
    form, before = ScheduleForm(), _as_fields(assignment)
    if form.validate():
        typed: dict[str, Any] = {
            name: form[name].data or NO_DEADLINE for name in ("opens", "when", "cut_off")
        }
        typed |= {name: form[name].data or 0 for name in ("grace", "penalty")}
        # Only what changed, so that the history says what was decided.
        changed = {name: value for name, value in typed.items() if (form[name].data or None) != before[name]}
        with form.showing_refusals():
            schedule = deadlines.schedule(course(), assignment, **changed).value
            reprint = [t("deadlines.reprint")] if schedule.notebooks_outdated else []
            return done(_here(assignment), t("deadlines.saved"), *reprint)
    return _page(assignment, schedule_form=form)


@pages.post("/extensions")
@for_instructors
def extend(assignment: str) -> Response:
    form = ExtensionForm()
    if form.validate():
        with form.showing_refusals():
            student = who_is(course(), assignment, form.student.data or "")
            extended = deadlines.extend(
                course(), assignment, student, form.until.data or "", form.reason.data or ""
            )
            name = names_for(course(), assignment, person())[student]
            said = t("deadlines.extended", name=name, when=when(extended.value.deadline))
            return done(_here(assignment), said, *_remarks(extended.value))
    return _page(assignment, extension_form=form)


@pages.post("/extensions/<student>/withdraw")
@for_instructors
def withdraw(assignment: str, student: str) -> Response:
    extended = deadlines.extend(course(), assignment, student, NO_DEADLINE).value
    return done(_here(assignment), t("deadlines.withdrawn"), *_remarks(extended))


@pages.post("/close")
@for_instructors
def close(assignment: str) -> Response:
    deadlines.close(course(), assignment)
    return done(_here(assignment), t("deadlines.was-closed"))


@pages.post("/reopen")
@for_instructors
def reopen(assignment: str) -> Response:
    deadlines.reopen(course(), assignment)
    return done(_here(assignment), t("deadlines.was-reopened"))


def _remarks(extended: deadlines.Extended) -> list[str]:
    applies = {"deadlines.teammates": extended.team, "deadlines.set-by-platform": extended.set_by_platform}
    return [*(t(key) for key in applies if applies[key]), *extended.warnings]


def _as_fields(assignment: str) -> dict[str, Any]:
    def typed(moment: datetime | None) -> str | None:
        return f"{moment.astimezone(course().settings.timezone):%Y-%m-%dT%H:%M}" if moment else None

    schedule = deadlines.read_schedule(course(), assignment)
    return {
        "opens": typed(schedule.opens),
        "when": typed(schedule.common),
        "cut_off": typed(schedule.cut_off),
        "grace": schedule.grace or None,
        "penalty": schedule.percent_per_day or None,
    }


def _here(assignment: str) -> str:
    return url_for(".show", assignment=assignment)


def _page(assignment: str, schedule_form: Form | None = None, extension_form: Form | None = None) -> Response:
    names = names_for(course(), assignment, person())
    return page(
        "staff/deadlines.html",
        assignment=assignment,
        schedule=deadlines.read_schedule(course(), assignment),
        life=deadlines.read_life(course(), assignment),
        extensions=[
            each for each in deadlines.list_extensions(course(), assignment) if each.student in names
        ],
        names=names,
        schedule_form=schedule_form or ScheduleForm(formdata=None, data=_as_fields(assignment)),
        extension_form=extension_form or ExtensionForm(formdata=None, student=request.args.get("student")),
    )
