"""Export or erase one student's data."""

import tempfile

from flask import Blueprint, send_file
from werkzeug import Response
from wtforms import StringField
from wtforms.validators import AnyOf

from autograder.services.personal_data import erase_personal_data, export_student
from autograder.services.roster import student_with_id
from autograder.web.access import for_instructors
from autograder.web.context import course
from autograder.web.forms import Form
from autograder.web.responses import page, to_task
from autograder.web.wording import t

pages = Blueprint("personal_data", __name__, url_prefix="/personal-data/<student>")


class EraseForm(Form):
    typed = StringField("privacy.type-id", render_kw={"autocomplete": "off"})


@pages.route("", methods=["GET", "POST"])
@for_instructors
def show(student: str) -> Response:
    form, found = EraseForm(), student_with_id(course(), student)
    form.typed.validators = [AnyOf([student], t("privacy.not-their-id"))]
    if form.validate_on_submit():
        return to_task(erase_personal_data.start(course(), "", student=student))
    return page("staff/personal_data.html", student=found, form=form)


@pages.post("/export")
@for_instructors
def export(student: str) -> Response:
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    export_student(course(), student, file)
    file.seek(0)
    return send_file(file, "application/zip", as_attachment=True, download_name=f"{student}.zip")
