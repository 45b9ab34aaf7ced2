"""Find a student, and see their marks and their work."""

from flask import Blueprint, abort, request
from werkzeug import Response

from autograder.language.numbers import in_full
from autograder.model.errors import Problem
from autograder.services import marks, roster, student_work
from autograder.services.collect import list_attempts
from autograder.services.outlines import in_use, outlines
from autograder.services.prose import shortened
from autograder.web.access import for_staff
from autograder.web.context import course, person
from autograder.web.forms import Form
from autograder.web.menus import in_menu
from autograder.web.pagination import paged
from autograder.web.responses import document, download, page
from autograder.web.staff.work_forms import forms_for

pages = Blueprint("students", __name__, url_prefix="/students")


@pages.get("")
@for_staff
@in_menu("main", 30, "students.title")
def find() -> Response:
    query = request.args.get("q", "")[:200]
    found = list(filter(person().looks_after, roster.search_students(course(), query)))
    return page("staff/students.html", query=query, listing=paged(found))


@pages.get("/<student>")
@for_staff
def show(student: str) -> Response:
    used = in_use(course())
    rows = [(each, *_mark_or_problem(each.name, student)) for each in outlines(course()) if each.name in used]
    return page("staff/student.html", student=roster.student_with_id(course(), student), rows=rows)


@pages.get("/<student>/<assignment>")
@for_staff
def work(student: str, assignment: str) -> Response:
    return work_page(student, assignment, None)


@pages.get("/<student>/<assignment>/sent")
@pages.get("/<student>/<assignment>/sent/<int:attempt>")
@for_staff
def sent(student: str, assignment: str, attempt: int | None = None) -> Response:
    return download(*student_work.work_sent(course(), assignment, student, attempt) or abort(404))


@pages.get("/<student>/<assignment>/<any(released, solved, graded, feedback):kind>")
@for_staff
def file(student: str, assignment: str, kind: str) -> Response:
    files = student_work.files_for(course(), assignment, marks.mark_of(course(), assignment, student))
    content = (files.get(kind) or abort(404)).read_bytes()
    return (
        document(content) if kind == "feedback" else download(f"{assignment}-{student}-{kind}.ipynb", content)
    )


def work_page(student: str, assignment: str, refused: Form | None) -> Response:
    """`refused` is the form that was just sent, with its errors."""
    mark = marks.mark_of(course(), assignment, student)
    attempts = list_attempts(course(), assignment, student)
    is_instructor = person().role == "instructor"
    events = [
        event
        for event in marks.history(course(), assignment, student)
        if is_instructor or not event.may_name_anyone
    ]
    return page(
        "staff/work.html",
        assignment=assignment,
        mark=mark,
        attempts=attempts,
        files=student_work.files_for(course(), assignment, mark),
        has_sent=student_work.has_sent(course(), assignment, mark),
        events=paged(events[::-1]),
        forms=forms_for(assignment, mark, attempts, refused) if is_instructor else {},
        refused=refused,
        in_full=in_full,
        shortened=shortened,
    )


def _mark_or_problem(assignment: str, student: str) -> tuple[marks.Mark | None, Problem | None]:
    try:
        return marks.mark_of(course(), assignment, student), None
    except Problem as problem:
        return None, problem
