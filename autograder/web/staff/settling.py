"""The controls that settle what needs a person, on an assignment's page."""

from flask import Blueprint, abort, request, url_for
from werkzeug import Response

from autograder.services import collect, grading_tasks
from autograder.services.concerns import mark_seen
from autograder.services.following import follow
from autograder.services.naming import who_is
from autograder.services.status import glance_at
from autograder.web.access import for_instructors
from autograder.web.context import course, person
from autograder.web.responses import done, to_task
from autograder.web.wording import t

NUMBER = "<int(min=1, max=1000000):number>"

pages = Blueprint("settling", __name__, url_prefix="/assignments/<assignment>/settle")


@pages.post("/grade")
@for_instructors
def grade(assignment: str) -> Response:
    return to_task(grading_tasks.grade_again.start(course(), assignment))


@pages.post("/compare")
@for_instructors
def compare(assignment: str) -> Response:
    return to_task(grading_tasks.compare_work.start(course(), assignment))


@pages.post("/seen")
@for_instructors
def seen(assignment: str) -> Response:
    key = _field("key")
    mark_seen(course(), glance_at(course(), assignment, person()), lambda concern: concern.key == key)
    return done(_list(assignment), t("week.seen"))


@pages.post(f"/unmatched/{NUMBER}/give")
@for_instructors
def give(assignment: str, number: int) -> Response:
    student = who_is(course(), assignment, _field("student"))
    return to_task(
        grading_tasks.take_students_work.start(course(), assignment, student=student, unmatched=number)
    )


@pages.post(f"/unmatched/{NUMBER}/dismiss")
@for_instructors
def dismiss(assignment: str, number: int) -> Response:
    collect.dismiss(course(), assignment, [number])
    return done(_list(assignment), t("week.dismissed"))


@pages.post("/rematch")
@for_instructors
def rematch(assignment: str) -> Response:
    return to_task(grading_tasks.match_again.start(course(), assignment))


@pages.post(f"/attempt/<student>/{NUMBER}")
@for_instructors
def pick(assignment: str, student: str, number: int) -> Response:
    return to_task(
        grading_tasks.take_students_work.start(course(), assignment, student=student, attempt=number)
    )


@pages.post("/time/<student>")
@for_instructors
def date(assignment: str, student: str) -> Response:
    when = _field("when")
    return to_task(grading_tasks.take_students_work.start(course(), assignment, student=student, when=when))


@pages.post("/notebook/<student>")
@for_instructors
def choose_notebook(assignment: str, student: str) -> Response:
    notebook = _field("notebook")
    return to_task(
        grading_tasks.grade_chosen_notebook.start(course(), assignment, student=student, notebook=notebook)
    )


@pages.post("/undo")
@for_instructors
def undo(assignment: str) -> Response:
    return to_task(grading_tasks.undo_collection.start(course(), assignment, key=_field("key")))


@pages.post("/forget")
@for_instructors
def forget(assignment: str) -> Response:
    return to_task(grading_tasks.forget_worksheets.start(course(), assignment))


@pages.post("/follow")
@for_instructors
def follow_again(assignment: str) -> Response:
    follow(course(), None if request.form.get("whole_course") else assignment)
    return done(url_for("week.show", assignment=assignment))


def _field(name: str) -> str:
    return request.form.get(name) or abort(400)


def _list(assignment: str) -> str:
    return url_for("week.show", assignment=assignment, _anchor="settle")
