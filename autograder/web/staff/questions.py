"""An assignment's questions: their points, their proof, any variant of them, and regrading."""

from flask import Blueprint, abort, request, url_for
from werkzeug import Response
from wtforms import BooleanField, HiddenField, SelectField, ValidationError
from wtforms.validators import InputRequired

from autograder.model.course import TEXTBOOK
from autograder.model.kernel import KERNELS
from autograder.services import library_tasks as tasks
from autograder.services.outlines import Outline, outline_of
from autograder.services.points import Points, draft_points, set_points
from autograder.web.access import for_instructors
from autograder.web.context import course
from autograder.web.forms import Form, NumberField
from autograder.web.menus import in_menu
from autograder.web.responses import document, done, download, page, to_task
from autograder.web.text_fields import LANGUAGE_NAMES, choices, line_field
from autograder.web.wording import t

pages = Blueprint("questions", __name__, url_prefix="/assignments/<assignment>")


class PreviewForm(Form):
    variant = line_field("questions.variant", longest=100, description="questions.variant-hint")
    language = SelectField("roster.language", default="")
    kernel = SelectField("settings.kernel", default="")


@pages.route("/questions", methods=["GET", "POST"])
@for_instructors
@in_menu("assignment", 50, "questions.title")
def show(assignment: str) -> Response:
    outline = outline_of(course(), assignment)
    form = _points_form(outline)
    if form.validate_on_submit():
        with form.showing_refusals():
            names = [question.name for question in outline.questions]
            wanted = Points(
                points={name: form[f"points-{name}"].data for name in names},
                dropped=[name for name in names if not form[f"counts-{name}"].data],
                version=form.version.data,
            )
            if tasks.has_work(course(), assignment) and draft_points(course(), assignment, wanted).changes:
                return to_task(tasks.preview_regrade.start(course(), assignment, points=wanted))
            changes = set_points(course(), assignment, wanted).value
            said = t("questions.saved" if changes else "questions.unchanged")
            return done(url_for(".show", assignment=assignment), said)
    return page("staff/questions.html", assignment=assignment, outline=outline, form=form)


@pages.post("/verify")
@for_instructors
def verify(assignment: str) -> Response:
    return to_task(tasks.verify_assignment.start(course(), assignment))


@pages.route("/preview", methods=["GET", "POST"])
@for_instructors
def preview(assignment: str) -> Response:
    form, outline = PreviewForm(), outline_of(course(), assignment)
    written = {code: name for code, name in LANGUAGE_NAMES.items() if code in outline.titles}
    form.language.choices = choices({"": t("questions.usual-language"), **written})
    editions = {kernel: KERNELS[kernel] for kernel in outline.kernels}
    form.kernel.choices = choices({"": t("questions.usual-kernel")}) + choices(editions)
    if form.validate_on_submit():
        variant, language, kernel = form.variant.data or TEXTBOOK, form.language.data, form.kernel.data
        started = tasks.preview_variant.start(
            course(), assignment, variant=variant, language=language or None, kernel=kernel or None
        )
        return to_task(started)
    return page("staff/preview.html", assignment=assignment, form=form)


@pages.get("/preview/<name>")
@for_instructors
def previewed(assignment: str, name: str) -> Response:
    path = tasks.previewed_file(course(), assignment, name) or abort(404)
    return document(path.read_bytes()) if path.suffix == ".html" else download(path.name, path.read_bytes())


@pages.get("/regrade")
@for_instructors
def regrade(assignment: str) -> Response:
    return page("staff/regrade.html", assignment=assignment, has_work=tasks.has_work(course(), assignment))


@pages.post("/regrade")
@for_instructors
def start_regrade(assignment: str) -> Response:
    """Marks are never saved unseen."""
    if 0 < (preview := request.form.get("preview", 0, type=int)) < 2**31:
        return to_task(tasks.apply_regrade.start(course(), assignment, preview=preview))
    return to_task(tasks.preview_regrade.start(course(), assignment, points=None))


def _points_form(outline: Outline) -> Form:
    fields: dict[str, object] = {"version": HiddenField(default=outline.version)}
    for question in outline.questions:
        fields[f"points-{question.name}"] = NumberField(
            "", [InputRequired(), _is_positive], default=question.points
        )
        fields[f"counts-{question.name}"] = BooleanField("", default=not question.dropped)
    form: Form = type("PointsForm", (Form,), fields)()
    return form


def _is_positive(form: Form, field: NumberField) -> None:
    if field.data is not None and field.data <= 0:
        raise ValidationError(t("questions.above-zero"))
