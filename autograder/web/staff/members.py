"""Staff's accounts and their sign-in links."""

from flask import Blueprint, abort, url_for
from werkzeug import Response
from wtforms import RadioField, SelectField, SelectMultipleField
from wtforms.widgets import CheckboxInput

from autograder.model.person import Person
from autograder.services import accounts, staff
from autograder.services.roster import groups_of, list_students
from autograder.web.access import for_instructors, sign_in
from autograder.web.context import address, course, person
from autograder.web.forms import Form
from autograder.web.menus import in_menu
from autograder.web.responses import done, page
from autograder.web.text_fields import LANGUAGE_NAMES, choices, email_field, line_field
from autograder.web.wording import t

pages = Blueprint("members", __name__, url_prefix="/settings/staff")


class MemberForm(Form):
    name = line_field("members.name", required=True)
    email = email_field("roster.email")
    role = RadioField("members.role", default="assistant")
    groups = SelectMultipleField("members.groups", option_widget=CheckboxInput())
    language = SelectField("roster.language", default="")

    def __init__(self, member: Person | None = None):
        super().__init__(data=vars(member) | {"language": member.language or ""} if member else None)
        groups = {*groups_of(list_students(course())), *(member.groups if member else ())} - {staff.NO_GROUP}
        self.role.choices = choices(
            {role: t(f"members.{role}-choice") for role in ("assistant", "instructor")}
        )
        named = {name: name for name in sorted(groups)}
        self.groups.choices = choices(named | {staff.NO_GROUP: t("members.no-group")})
        self.language.choices = choices({"": t("roster.as-the-course"), **LANGUAGE_NAMES})

    def member(self, id: str) -> Person:
        name, email, groups = self.name.data or "", self.email.data or "", tuple(self.groups.data or ())
        return Person(self.role.data, id, name, email, groups, self.language.data or None)


@pages.route("", methods=["GET", "POST"])
@for_instructors
@in_menu("settings", 20, "members.title")
def listing() -> Response:
    form = MemberForm()
    if form.validate_on_submit():
        with form.showing_refusals():
            added = staff.add_member(course(), form.member(""))
            return done(url_for(".edit", id=added.id), t("members.added", name=added.label))
    return page("staff/members.html", form=form, members=staff.list_staff(course()))


@pages.route("/<id>", methods=["GET", "POST"])
@for_instructors
def edit(id: str) -> Response:
    form = MemberForm(member := _member(id))
    if form.validate_on_submit():
        with form.showing_refusals():
            staff.edit_member(course(), form.member(id), by=person())
            return done(url_for(".listing"), t("members.saved"))
    return page("staff/member.html", form=form, member=member)


@pages.post("/<id>/link")
@for_instructors
def invite(id: str) -> Response:
    return page(
        "staff/member_link.html", status=200, invitation=staff.invite(course(), _member(id), address())
    )


@pages.post("/<id>/revoke")
@for_instructors
def revoke(id: str) -> Response:
    accounts.revoke(course(), member := _member(id))
    if member.id == person().id:
        sign_in(member)  # or they would lock themselves out
    return done(url_for(".edit", id=id), t("members.revoked"))


@pages.post("/<id>/remove")
@for_instructors
def remove(id: str) -> Response:
    staff.remove_member(course(), (member := _member(id)).id, by=person())
    return done(url_for(".listing"), t("members.removed", name=member.label))


def _member(id: str) -> Person:
    return next((member for member in staff.list_staff(course()) if member.id == id), None) or abort(404)
