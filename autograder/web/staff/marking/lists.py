"""The assignments, an assignment's questions, and a question's answers."""

from flask import Response as FlaskResponse
from flask import request, session, url_for
from werkzeug import Response

from autograder.services.marking.progress import assignments_to_mark, list_answers, list_questions
from autograder.services.marking.reading import FORMULA_FONT
from autograder.web.access import for_staff
from autograder.web.context import course
from autograder.web.menus import in_menu
from autograder.web.responses import done, page
from autograder.web.staff.marking.shared import ASSIGNMENT, HIDES_NAMES, asked_page, marker, pages

PAGE = 100


@pages.get("/marking")
@for_staff
def assignments() -> Response:
    return page("staff/marking/assignments.html", assignments=assignments_to_mark(course()))


@pages.get(f"{ASSIGNMENT}/marking")
@for_staff
@in_menu("assignment", 20, "marking.title")
def questions(assignment: str) -> Response:
    rows = list_questions(course(), assignment, marker())
    return page("staff/marking/questions.html", assignment=assignment, rows=rows, marker=marker())


@pages.post(f"{ASSIGNMENT}/marking")
@for_staff
def choose_names(assignment: str) -> Response:
    session[HIDES_NAMES] = request.form.get("names") == "hide"
    return done(url_for(".questions", assignment=assignment))


@pages.get(f"{ASSIGNMENT}/answers/<path:question>")
@for_staff
def answers(assignment: str, question: str) -> Response:
    item, number = request.args.get("item", type=int), asked_page()
    listed = list_answers(course(), assignment, question, marker(), item)
    return page(
        "staff/marking/answers.html",
        assignment=assignment,
        question=question,
        item=item,
        rows=listed[(number - 1) * PAGE : number * PAGE],
        page=number,
        pages=-(-len(listed) // PAGE),
    )


@pages.get("/marking/formulas.woff2")
@for_staff
def font() -> Response:
    return FlaskResponse(FORMULA_FONT.read_bytes(), mimetype="font/woff2")
