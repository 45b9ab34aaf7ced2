"""Reply to a student who questions a mark."""

from flask import Blueprint, abort, url_for
from werkzeug import Response
from wtforms import HiddenField, TextAreaField
from wtforms.validators import InputRequired

from autograder.services import appeals
from autograder.services.marks import mark_of
from autograder.web.access import for_staff
from autograder.web.context import course, person
from autograder.web.forms import Form, NumberField
from autograder.web.responses import done, page
from autograder.web.wording import t

pages = Blueprint("appeals", __name__, url_prefix="/assignments/<assignment>/appeals")


class ReplyForm(Form):
    question = HiddenField()
    text = TextAreaField("appeals.reply", [InputRequired()], description="appeals.reply-hint")
    score = NumberField("appeals.score", description="appeals.score-hint")


@pages.get("/<student>")
@for_staff
def show(assignment: str, student: str) -> Response:
    return _page(assignment, student, None)


@pages.post("/<student>")
@for_staff
def reply(assignment: str, student: str) -> Response:
    form = ReplyForm()
    if form.validate():
        with form.showing_refusals():
            text, question = form.text.data or "", form.question.data or appeals.WHOLE
            appeals.reply(
                course(), assignment, student, text, form.score.data, question=question, by=person()
            )
            return done(url_for("week.show", assignment=assignment, _anchor="settle"), t("appeals.sent"))
    return _page(assignment, student, form)


def _page(assignment: str, student: str, form: ReplyForm | None) -> Response:
    *earlier, latest = appeals.appeals_of(course(), assignment, student) or abort(404)
    return page(
        "staff/appeal.html",
        assignment=assignment,
        mark=mark_of(course(), assignment, student),
        appeal=latest,
        earlier=earlier,
        form=form or ReplyForm(formdata=None, question=latest.question),
    )
