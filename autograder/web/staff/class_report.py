"""The class report. It shows the whole class, so assistants do not get it."""

from flask import Blueprint, abort
from werkzeug import Response

from autograder.services.report_page import draw_report, last_drawn, report_html
from autograder.web.access import for_instructors
from autograder.web.context import course, language
from autograder.web.menus import in_menu
from autograder.web.responses import document, download, page, to_task

pages = Blueprint("class_report", __name__, url_prefix="/assignments/<assignment>/report")


@pages.get("")
@for_instructors
@in_menu("assignment", 60, "class_report.title")
def show(assignment: str) -> Response:
    drawn = last_drawn(course(), assignment, language())
    return page("staff/class_report.html", assignment=assignment, drawn=drawn)


@pages.post("")
@for_instructors
def draw(assignment: str) -> Response:
    return to_task(draw_report.start(course(), assignment, language=language()))


@pages.get("/page")
@for_instructors
def alone(assignment: str) -> Response:
    return document(report_html(course(), assignment, language()) or abort(404))


@pages.get("/file")
@for_instructors
def file(assignment: str) -> Response:
    return download(f"{assignment}.html", report_html(course(), assignment, language()) or abort(404))
