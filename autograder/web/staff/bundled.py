"""Take newer bundled assignments."""

from flask import Blueprint, request
from werkzeug import Response

from autograder.services.bundled import bundled_changes, describe, take_bundled
from autograder.web.access import for_instructors
from autograder.web.context import course
from autograder.web.menus import in_menu
from autograder.web.responses import page, to_task

pages = Blueprint("bundled", __name__, url_prefix="/settings/updates")


@pages.get("")
@for_instructors
@in_menu("settings", 55, "backups.updates")
def show() -> Response:
    changes = [change for change in bundled_changes(course()) if change.state != "current"]
    return page("staff/bundled.html", changes=[(change, describe(change, done=False)) for change in changes])


@pages.post("")
@for_instructors
def take() -> Response:
    asked, overwritten = request.form.getlist("also"), request.form.getlist("overwrite")
    bundled_changes(course(), asked, overwritten)  # refuses a name that is not bundled
    return to_task(take_bundled.start(course(), "", asked=asked, overwritten=overwritten))
