"""The settings of the connection to a learning platform."""

from dataclasses import asdict, fields

from flask import Blueprint, redirect, request, url_for
from werkzeug import Response
from wtforms import StringField
from wtforms.validators import InputRequired

from autograder.language.message import Message
from autograder.model.lti import Registration, ToolAddresses
from autograder.services.lti import connection, marks, roster, users
from autograder.services.lti.standing import standing
from autograder.web.access import for_instructors
from autograder.web.context import address, course, person
from autograder.web.forms import Form
from autograder.web.menus import in_menu
from autograder.web.responses import done, page, to_task

WAITING_SHOWN = 30

pages = Blueprint("platform", __name__, url_prefix="/settings/platform")


class RegistrationForm(Form):
    issuer = StringField("lti.issuer", [InputRequired()], description="lti.issuer-hint")
    client_id = StringField("lti.client-id", [InputRequired()])
    keys_url = StringField("lti.keys-url", [InputRequired()])
    token_url = StringField("lti.token-url", [InputRequired()])
    login_url = StringField("lti.login-url", [InputRequired()])
    audience = StringField("lti.audience", description="lti.audience-hint")


@pages.route("", methods=["GET", "POST"])
@for_instructors
@in_menu("settings", 40, "lti.title")
def show() -> Response:
    setup = connection.current_setup(course())
    form = RegistrationForm(data=asdict(setup.registration) if setup else {})
    if form.validate_on_submit():
        with form.showing_refusals():
            typed = {field.name: (form[field.name].data or "").strip() for field in fields(Registration)}
            connection.register(course(), Registration(**typed))
            return _back(Message("lti.registered", issuer=typed["issuer"]))
    tool = ToolAddresses(address())
    if setup is None:
        return page(
            "lti/connect.html", form=form, tool=tool, invitation=connection.invitation(course(), tool)
        )
    return page(
        "lti/settings.html",
        form=form,
        tool=tool,
        setup=setup,
        standing=standing(course(), setup),
        people=users.people(course()),
        most=WAITING_SHOWN,
    )


@pages.post("/accept")
@for_instructors
def accept() -> Response:
    connection.accept(course(), request.form["code"])
    return _back()


@pages.post("/decline")
@for_instructors
def decline() -> Response:
    connection.decline(course(), request.form["code"])
    return _back()


@pages.post("/disconnect")
@for_instructors
def disconnect() -> Response:
    connection.disconnect(course())
    return _back()


@pages.post("/retry")
@for_instructors
def retry() -> Response:
    marks.retry_now(course(), everything="everything" in request.form)
    return _back(Message("lti.retrying"))


@pages.post("/column/<assignment>")
@for_instructors
def add_column(assignment: str) -> Response:
    return to_task(marks.add_platform_column.start(course(), assignment))


@pages.post("/users/student")
@for_instructors
def join_student() -> Response:
    users.join_student(course(), request.form["user"], request.form["id"].strip())
    return _back(Message("lti.may-come-in"))


@pages.post("/users/new")
@for_instructors
def add_student() -> Response:
    student = users.add_student(course(), request.form["user"]).value
    return _back(Message("lti.student-added", name=student.name, student=student.id))


@pages.post("/users/staff")
@for_instructors
def join_staff() -> Response:
    users.join_staff(course(), request.form["user"], request.form["account"])
    return _back(Message("lti.may-come-in"))


@pages.post("/users/aside")
@for_instructors
def set_aside() -> Response:
    users.set_aside(course(), request.form["user"])
    return _back()


@pages.post("/users/detach")
@for_instructors
def detach() -> Response:
    users.detach(course(), request.form["user"], person())
    return _back()


@pages.post("/roster/read")
@for_instructors
def read_roster() -> Response:
    return to_task(roster.read_platform_roster.start(course(), ""))


@pages.get("/roster")
@for_instructors
def preview_roster() -> Response:
    if (plan := roster.roster_plan(course())) is None:
        return redirect(url_for(".show"), 303)
    return page("lti/roster.html", plan=plan, leavers=roster.leavers_code(plan))


@pages.post("/roster")
@for_instructors
def apply_roster() -> Response:
    add = request.form.getlist("add")
    leave_out = sorted(set(request.form.getlist("shown")) - set(add))
    leavers = request.form.get("leavers", "")
    return to_task(
        roster.apply_platform_roster.start(course(), "", add=add, leave_out=leave_out, leavers=leavers)
    )


def _back(*messages: object) -> Response:
    return done(url_for(".show"), *messages)
