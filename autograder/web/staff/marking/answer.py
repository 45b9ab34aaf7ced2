"""One answer, and the form that marks it."""

from flask import redirect, request, session, url_for
from werkzeug import Response
from wtforms import HiddenField, SelectMultipleField, TextAreaField

from autograder.services.marking.progress import address_for, first_answer, next_unmarked
from autograder.services.marking.reading import Answer, open_answer
from autograder.services.marking.scoring import Entered, Given, Outdated, Refused, Saved, save_answer
from autograder.web.access import for_staff
from autograder.web.context import course
from autograder.web.forms import NumberField
from autograder.web.responses import done, page
from autograder.web.staff.marking.shared import (
    ASSIGNMENT,
    HIDES_NAMES,
    ItemForm,
    answer_url,
    asked_address,
    marker,
    pages,
)
from autograder.web.wording import number, t

PAGES_BY_BUTTON = {
    "identical": ".identical",
    "notebook": ".notebook",
    "rubric": ".rubric",
    "answers": ".answers",
}


class MarkForm(ItemForm):
    version = HiddenField()
    ticked = SelectMultipleField(coerce=int, validate_choice=False)
    score = NumberField("marking.score")
    extra = NumberField("marking.extra")
    comment = TextAreaField("marking.comment")

    @classmethod
    def of(cls, answer: Answer) -> "MarkForm":
        given = answer.given
        values = {"score": given.score, "extra": given.extra, "comment": given.comment, "ticked": given.items}
        return cls(formdata=None, data=values | {"version": answer.version})

    @property
    def given(self) -> Given:
        return Given.tidied(self.score.data, self.extra.data, self.comment.data or "", self.ticked.data or ())

    def entered(self) -> Entered:
        over = request.form.get("insist")  # the version that a refusal showed
        new_item = self.wording() if self.has_item else None
        return Entered(self.given, over or self.version.data or "", new_item, insists=bool(over))


@pages.get(f"{ASSIGNMENT}/marking/<path:question>")
@for_staff
def answer(assignment: str, question: str) -> Response:
    if not (address := asked_address()):
        first = first_answer(course(), assignment, question, marker())
        return redirect(answer_url(assignment, question, first) if first else _questions_url(assignment), 303)
    sheet = open_answer(course(), assignment, question, address, marker())
    if sheet.address != address:  # it names a team's member, or someone whose name is hidden
        return redirect(answer_url(assignment, question, sheet.address), 303)
    form = MarkForm.of(sheet.answer)
    return page(
        "staff/marking/answer.html",
        assignment=assignment,
        sheet=sheet,
        form=form,
        refusal=None,
        outdated=False,
    )


@pages.post(f"{ASSIGNMENT}/marking/<path:question>")
@for_staff
def save(assignment: str, question: str) -> Response:
    form, address = MarkForm(), asked_address()
    refusal: object = t("marking.check-fields")
    if form.validate():
        try:
            saved = save_answer(course(), assignment, question, address, marker(), form.entered()).value
        except Refused as problem:
            refusal = problem
        else:
            return _move_on(assignment, question, address, [_saved(saved)] if saved else [])
    outdated = isinstance(refusal, Outdated)
    return page(
        "staff/marking/answer.html",
        status=409 if outdated else 422,
        assignment=assignment,
        sheet=open_answer(course(), assignment, question, address, marker()),
        form=form,
        refusal=refusal,
        outdated=outdated,
    )


@pages.get(f"{ASSIGNMENT}/notebook-of/<path:question>")
@for_staff
def notebook(assignment: str, question: str) -> Response:
    sheet = open_answer(course(), assignment, question, asked_address(), marker())
    if sheet.address != asked_address():
        return redirect(
            url_for(".notebook", assignment=assignment, question=question, answer=sheet.address), 303
        )
    return page("staff/marking/notebook.html", assignment=assignment, sheet=sheet)


def _move_on(assignment: str, question: str, address: str, messages: list[str]) -> Response:
    """To where the button that was pressed leads."""
    go = request.form.get("go", "")
    if neighbour := request.form.get("to"):
        address = neighbour
    elif go == "unmarked":
        if (waiting := next_unmarked(course(), assignment, question, address, marker())) is None:
            return done(_questions_url(assignment), *messages, t("marking.all-marked"))
        address = waiting
    elif go in ("hide", "show"):
        session[HIDES_NAMES] = go == "hide"
        address = address_for(course(), assignment, address, marker())
    elif go == "questions":
        return done(_questions_url(assignment), *messages)
    elif go in PAGES_BY_BUTTON:
        return done(
            url_for(PAGES_BY_BUTTON[go], assignment=assignment, question=question, answer=address), *messages
        )
    return done(answer_url(assignment, question, address), *messages)


def _saved(saved: Saved) -> str:
    if saved.score is None:
        return t("marking.saved-unmarked")
    return t("marking.saved", score=number(saved.score), points=number(saved.points))


def _questions_url(assignment: str) -> str:
    return url_for(".questions", assignment=assignment)
