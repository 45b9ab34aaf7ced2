"""Coming in by a link, leaving, and choosing a language."""

import re

from flask import Blueprint, abort, redirect, request, session, url_for
from werkzeug import Response

from autograder.language import LANGUAGES
from autograder.services.accounts import person_with_link
from autograder.services.settings import needs_set_up
from autograder.web.access import for_anyone, for_signed_in, sign_in
from autograder.web.context import course
from autograder.web.responses import page

OWN_PAGE = re.compile(r"(/[\w%.~-]+)+", re.ASCII)  # so that no link can lead to another site

pages = Blueprint("sign_in", __name__)


@pages.get("/sign-in")
@for_anyone
def explain() -> Response:
    return page("sign_in.html", refused=False)


@pages.get("/sign-in/<token>")
@for_anyone
def by_link(token: str) -> Response:
    if (person := person_with_link(course(), token)) is None:
        return page("sign_in.html", status=403, refused=True)
    sign_in(person)
    if OWN_PAGE.fullmatch(onward := request.args.get("next", "")):
        return redirect(request.script_root + onward, 303)
    if needs_set_up(course(), person):
        return redirect(url_for("setup.start"), 303)
    return redirect(f"{request.script_root}/", 303)


@pages.post("/sign-out")
@for_signed_in
def sign_out() -> Response:
    session.clear()
    return redirect(url_for(".explain"), 303)


@pages.post("/language")
@for_anyone
def choose_language() -> Response:
    if request.form.get("language") not in LANGUAGES:
        abort(400)
    session["language"] = request.form["language"]
    came_from = request.referrer or ""
    return redirect(came_from if came_from.startswith(request.url_root) else f"{request.script_root}/", 303)
