"""An assignment's history."""

from flask import Blueprint, abort, request
from werkzeug import Response

from autograder.services.naming import names_for
from autograder.services.past import read_past
from autograder.web.access import for_staff
from autograder.web.context import course, person
from autograder.web.menus import in_menu
from autograder.web.responses import page

LAST_PAGE = 100_000

pages = Blueprint("past", __name__)


@pages.get("/assignments/<assignment>/history")
@for_staff
@in_menu("assignment", 70, "past.title")
def show(assignment: str) -> Response:
    number, names = request.args.get("page", 1, type=int), names_for(course(), assignment, person())
    if not 1 <= number <= LAST_PAGE:
        abort(404)
    past = read_past(course(), assignment, number, None if person().role == "instructor" else list(names))
    if number > 1 and not past.events:
        abort(404)
    return page("staff/past.html", assignment=assignment, past=past, number=number, names=names)
