"""Start next year's course from this one."""

from flask import Blueprint
from werkzeug import Response
from wtforms import BooleanField
from wtforms.validators import InputRequired

from autograder.services.backups import start_next_year
from autograder.web.access import for_instructors
from autograder.web.context import course
from autograder.web.forms import Form
from autograder.web.menus import in_menu
from autograder.web.responses import page, to_task
from autograder.web.staff.backups import spare_me

pages = Blueprint("next_year", __name__)


class AfreshForm(Form):
    sure = BooleanField("backups.year-sure", [InputRequired()])


@pages.route("/settings/next-year", methods=["GET", "POST"])
@for_instructors
@in_menu("settings", 60, "backups.year")
def show() -> Response:
    form = AfreshForm()
    if form.validate_on_submit():
        return to_task(start_next_year.start(course(), "", spared=spare_me()))
    return page("staff/next_year.html", form=form)
