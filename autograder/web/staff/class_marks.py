"""An assignment's marks across the class, and its teams."""

from collections import Counter

from flask import Blueprint, request
from werkzeug import Response

from autograder.services import roster
from autograder.services.outlines import outline_of
from autograder.services.overview import current_marks
from autograder.services.student_work import move_as_on_roster
from autograder.services.teams import lineup
from autograder.web.access import for_instructors, for_staff
from autograder.web.context import course, person
from autograder.web.menus import in_menu
from autograder.web.pagination import paged
from autograder.web.responses import page, to_task

pages = Blueprint("class_marks", __name__, url_prefix="/assignments/<assignment>")


@pages.get("/marks")
@for_staff
@in_menu("assignment", 30, "class_marks.title")
def show(assignment: str) -> Response:
    reader, status, group = person(), request.args.get("status", ""), request.args.get("group", "")
    seen = [mark for mark in current_marks(course(), assignment) if reader.looks_after(mark.student)]
    in_group = [mark for mark in seen if group in ("", mark.student.group)]
    shown = [mark for mark in in_group if status in ("", mark.status_in_words)]
    return page(
        "staff/class_marks.html",
        assignment=assignment,
        listing=paged(sorted(shown, key=lambda mark: roster.in_class_order(mark.student))),
        statuses=Counter(mark.status_in_words for mark in seen),
        groups=roster.groups_of(mark.student for mark in seen),
        chosen={"status": status, "group": group},
        in_teams=outline_of(course(), assignment).teams,
    )


@pages.get("/teams")
@for_instructors
def teams(assignment: str) -> Response:
    found = lineup(course(), assignment)
    names = {student.id: student.name for student in roster.list_students(course(), with_leavers=True)}
    return page(
        "staff/teams.html", assignment=assignment, lineup=found, listing=paged(found.teams), names=names
    )


@pages.post("/teams")
@for_instructors
def follow_roster(assignment: str) -> Response:
    return to_task(move_as_on_roster.start(course(), assignment))
