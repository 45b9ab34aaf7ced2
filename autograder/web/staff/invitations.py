"""Students' sign-in links."""

from flask import Blueprint, request
from werkzeug import Response

from autograder.services import invitations
from autograder.web.access import for_instructors
from autograder.web.context import address, course, language
from autograder.web.forms import Form
from autograder.web.menus import in_menu
from autograder.web.responses import download, page
from autograder.web.text_fields import line_field

pages = Blueprint("invitations", __name__, url_prefix="/settings/invitations")


class WhoForm(Form):
    who = line_field("common.student", required=True, description="invitations.who-hint")


@pages.get("")
@for_instructors
@in_menu("settings", 30, "invitations.title")
def show() -> Response:
    return page(
        "staff/invitations.html", form=WhoForm(who=request.args.get("who")), address=address(), link=None
    )


@pages.post("")
@for_instructors
def link() -> Response:
    """The page itself holds the link, which must stay out of addresses and cookies."""
    form = WhoForm()
    if form.validate():
        with form.showing_refusals():
            student, revoked = invitations.identify(course(), form.who.data or ""), "revoke" in request.form
            if revoked:
                invitations.revoke_invitation(course(), student.id)
            return page(
                "staff/invitations.html",
                200,
                form=WhoForm(formdata=None),
                address=address(),
                link=invitations.invitation(course(), student.id, address()),
                student=student,
                revoked=revoked,
            )
    return page("staff/invitations.html", form=form, address=address(), link=None)


@pages.post("/sheet")
@for_instructors
def sheet() -> Response:
    return download(
        "invitations.csv", invitations.mail_merge(course(), address(), language()).encode("utf-8-sig")
    )
