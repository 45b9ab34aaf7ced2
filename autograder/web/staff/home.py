"""The first page."""

from flask import Blueprint
from werkzeug import Response

from autograder.web.access import for_staff
from autograder.web.menus import in_menu
from autograder.web.responses import page
from autograder.web.wording import t

pages = Blueprint("home", __name__)


@pages.get("/")
@for_staff
@in_menu("main", 10, "common.home")
def show() -> Response:
    return page("base.html", title=t("common.home"))
