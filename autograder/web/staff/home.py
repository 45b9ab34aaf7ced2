"""The first page: the assignments in use, and the next step for each."""

from flask import Blueprint
from werkzeug import Response

from autograder.services.week import read_home
from autograder.web.access import for_staff
from autograder.web.context import course, person
from autograder.web.menus import in_menu
from autograder.web.responses import page

pages = Blueprint("home", __name__)


@pages.get("/")
@for_staff
@in_menu("main", 10, "common.home")
def show() -> Response:
    return page("staff/home.html", home=read_home(course(), person()))
