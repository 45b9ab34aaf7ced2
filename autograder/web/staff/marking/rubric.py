"""A question's rubric items."""

from flask import request, url_for
from werkzeug import Response

from autograder.services.marking.rubrics import Item, add_item, change_item, read_rubric, version_of
from autograder.web.access import for_instructors, for_staff
from autograder.web.context import course
from autograder.web.responses import done, page
from autograder.web.staff.marking.shared import ASSIGNMENT, ItemForm, asked_address, marker, pages
from autograder.web.wording import t


@pages.route(f"{ASSIGNMENT}/rubric/<path:question>", methods=["GET", "POST"])
@for_staff
def rubric(assignment: str, question: str) -> Response:
    form = ItemForm()
    if form.validate_on_submit():
        with form.showing_refusals():
            add_item(course(), assignment, question, marker(), form.wording())
            return done(_url(assignment, question), t("marking.item-added"))
    return _page(assignment, question, {0: form})


@pages.post(f"{ASSIGNMENT}/rubric-item/<int(min=1, max=2147483647):id>/<path:question>")
@for_instructors
def edit_item(assignment: str, question: str, id: int) -> Response:
    form, deletes = ItemForm(prefix=f"item{id}"), "delete" in request.form
    if form.validate():
        with form.showing_refusals():
            wording, version = None if deletes else form.wording(), request.form.get("version", "")
            count = change_item(course(), assignment, question, marker(), id, wording, version).value
            return done(_url(assignment, question), t("marking.item-changed", count=count))
    return _page(assignment, question, {} if deletes else {id: form}, form.form_errors)


def _page(
    assignment: str, question: str, sent: dict[int, ItemForm], errors: list[str] | None = None
) -> Response:
    """`sent` has the form that was sent, by its item. A new item's is 0."""
    found = read_rubric(course(), assignment, question, marker())
    forms = {item.id: _form_of(item, found.question.points) for item in found.items}
    return page(
        "staff/marking/rubric.html",
        assignment=assignment,
        question=question,
        address=asked_address() or None,
        rubric=found,
        forms={0: ItemForm(formdata=None)} | forms | sent,
        sent=sent,
        errors=errors or [],
        version_of=version_of,
    )


def _form_of(item: Item, out_of: float) -> ItemForm:
    texts = {f"text_{language}": text for language, text in item.texts.items()}
    return ItemForm(formdata=None, prefix=f"item{item.id}", data={**texts, "points": item.points(out_of)})


def _url(assignment: str, question: str) -> str:
    return url_for(".rubric", assignment=assignment, question=question, answer=asked_address() or None)
