"""Coming in from the platform. `services/lti/launching.py` tells the steps."""

from urllib.parse import urlencode, urlsplit

from flask import Blueprint, jsonify, redirect, request, url_for
from werkzeug import Response

from autograder.model.errors import Problem
from autograder.model.lti import ToolAddresses
from autograder.services.lti import launching
from autograder.services.lti.signing import public_keys
from autograder.services.situation import situation_of
from autograder.web.access import for_anyone, sign_in
from autograder.web.context import address, course
from autograder.web.lti.framed import framed, refusal
from autograder.web.responses import done
from autograder.web.wording import t

OWN_WINDOW = "own_window"
LOGIN_FIELDS = ("iss", "client_id", "login_hint", "lti_message_hint", "target_link_uri")

pages = Blueprint("lti", __name__, url_prefix="/lti")
pages.register_error_handler(Problem, refusal)


@pages.get("/keys")
@for_anyone
def keys() -> Response:
    return jsonify(public_keys(course()))


@pages.route("/login", methods=["GET", "POST"])
@for_anyone
def login() -> Response:
    """In a frame our cookies may be blocked, so the launch waits for a window of its own."""
    tool = ToolAddresses(address())
    asked = {name: request.values[name] for name in LOGIN_FIELDS if name in request.values}
    in_window = request.headers.get("Sec-Fetch-Dest") == "document" or OWN_WINDOW in request.args
    if not (in_window or launching.is_choosing(asked, tool)):
        launching.check_login(course(), asked)
        return framed("open", url=f"{tool.login}?{urlencode(asked | {OWN_WINDOW: '1'})}")
    begun = launching.begin(course(), asked, tool)
    response = redirect(begun.url, 303)
    response.set_cookie(
        begun.cookie_name,
        begun.cookie,
        max_age=launching.STATE.life,
        path=f"{urlsplit(tool.root).path}/lti/enter",
        secure=tool.root.startswith("https:"),
        httponly=True,
        samesite="Lax",
    )
    return response


@pages.post("/launch")
@pages.post("/choose")
@for_anyone
def launch() -> Response:
    outcome = launching.arrive(course(), request.form, ToolAddresses(address()))
    if isinstance(outcome, launching.Choice):
        return framed("choose", choice=outcome)
    return redirect(url_for(".enter", ticket=outcome), 303)


@pages.get("/enter")
@for_anyone
def enter() -> Response:
    person, assignment = launching.enter(course(), request.args.get("ticket", ""), request.cookies)
    sign_in(person)
    if (
        person.role == "student"
        and assignment
        and not situation_of(course(), assignment, person.id).is_released
    ):
        return done(url_for("mine.home"), t("mine.not-released"))
    home, work = ("mine.home", "mine.work") if person.role == "student" else ("home.show", "week.show")
    return redirect(url_for(work, assignment=assignment) if assignment else url_for(home), 303)
