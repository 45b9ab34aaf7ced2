"""How far a task is, and what came of it."""

from flask import Blueprint, abort
from werkzeug import Response

from autograder.services.tasks import Task, read_task, stop_task
from autograder.web.access import for_instructors
from autograder.web.context import course
from autograder.web.responses import page, to_task

pages = Blueprint("tasks", __name__, url_prefix="/tasks/<int(max=2147483647):id>")


@pages.get("")
@for_instructors
def show(id: int) -> Response:
    return page("staff/task.html", task=_task(id))


@pages.post("/stop")
@for_instructors
def stop(id: int) -> Response:
    stop_task(course(), _task(id).id)
    return to_task(id)


def _task(id: int) -> Task:
    return read_task(course(), id) or abort(404)
