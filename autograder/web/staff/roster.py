"""Bring the roster up to date: from a file, once its preview is confirmed, or by hand."""

import shutil
from dataclasses import replace
from pathlib import Path

from flask import Blueprint, abort, redirect, request, url_for
from flask_wtf.file import FileField, FileRequired
from werkzeug import Response
from wtforms import BooleanField, SelectField

from autograder.model.kernel import KERNELS
from autograder.model.student import Student
from autograder.services import roster
from autograder.web.access import for_instructors
from autograder.web.context import course, person
from autograder.web.forms import Form
from autograder.web.responses import done, page
from autograder.web.text_fields import LANGUAGE_NAMES, choices, email_field, line_field
from autograder.web.uploads import keep_upload, takes_upload
from autograder.web.wording import UPLOADS, t

pages = Blueprint("roster", __name__, url_prefix="/roster")
LARGEST_MB = 20


class RosterForm(Form):
    file = FileField("roster.file", [FileRequired()], description="roster.file-hint")


class StudentForm(Form):
    id = line_field("roster.id", required=True, description="roster.id-hint")
    first_name = line_field("roster.first-name")
    last_name = line_field("roster.last-name")
    email = email_field("roster.email")
    group = line_field("roster.group")
    team = line_field("roster.team", description="roster.team-hint")
    language = SelectField("roster.language", default="")
    kernel = SelectField("settings.kernel", default="")
    enrolled = BooleanField("roster.enrolled", description="roster.enrolled-hint")

    def __init__(self, student: Student | None = None):
        super().__init__(
            data={name: value or "" for name, value in vars(student).items()} if student else None
        )
        self.language.choices = choices({"": t("roster.as-the-course"), **LANGUAGE_NAMES})
        self.kernel.choices = choices({"": t("roster.usual-kernel")}) + choices(KERNELS)
        if student and student.email:
            self.email.description = "roster.email-revokes"
        del self["id" if student else "enrolled"]

    def applied_to(self, student: Student) -> Student:
        typed = {name: value for name, value in self.data.items() if name in vars(student)}
        typed |= {name: typed[name] or None for name in ("language", "kernel")}
        return replace(student, **typed)


@pages.route("", methods=["GET", "POST"])
@for_instructors
@takes_upload(lambda course: LARGEST_MB)
def upload() -> Response:
    form = RosterForm()
    if form.validate_on_submit():
        _discard()
        file = keep_upload(form.file.data)
        file = file.parent.rename(_waiting_folder()) / file.name
        with form.showing_refusals():
            roster.preview_roster(course(), file)
            return done(url_for(".preview"))
        _discard()
    return page(
        "staff/roster.html", form=form, is_first=not roster.list_students(course(), with_leavers=True)
    )


@pages.get("/preview")
@for_instructors
def preview() -> Response:
    if not (file := _waiting_file()):
        return redirect(url_for(".upload"), 303)
    sync = "sync" in request.args
    change = roster.preview_roster(course(), file, sync=sync)
    return page("staff/roster_preview.html", file=file.name, sync=sync, change=change)


@pages.post("/preview")
@for_instructors
def confirm() -> Response:
    file, sync = _waiting_file() or abort(404), "sync" in request.args
    imported = roster.import_roster(course(), file, sync=sync, previewed=request.form["previewed"]).value
    _discard()
    counts = {name: len(getattr(imported.change, name)) for name in ("added", "updated", "left")}
    return done(_next_steps(imported), t("roster.imported", **counts))


@pages.post("/cancel")
@for_instructors
def cancel() -> Response:
    _discard()
    return done(url_for(".upload"))


@pages.route("/new", methods=["GET", "POST"])
@for_instructors
def add() -> Response:
    form = StudentForm()
    if form.validate_on_submit():
        with form.showing_refusals():
            imported = roster.add_student(course(), form.applied_to(Student(""))).value
            return done(_next_steps(imported), t("roster.added", name=imported.change.added[0].name))
    return page("staff/student_form.html", form=form, student=None)


@pages.route("/edit/<student>", methods=["GET", "POST"])
@for_instructors
def edit(student: str) -> Response:
    form = StudentForm(known := roster.student_with_id(course(), student))
    if form.validate_on_submit():
        with form.showing_refusals():
            roster.edit_student(course(), form.applied_to(known))
            return done(url_for("students.show", student=student), t("roster.saved"))
    return page("staff/student_form.html", form=form, student=known)


@pages.get("/next")
@for_instructors
def next_steps() -> Response:
    known = course().assignments()
    steps = {
        step: [name for name in request.args.getlist(step) if name in known]
        for step in ("release", "rematch")
    }
    return page("staff/roster_next.html", steps=steps)


def _next_steps(imported: roster.Imported) -> str:
    return url_for(".next_steps", release=imported.to_release, rematch=imported.to_rematch)


def _waiting_folder() -> Path:
    """Each instructor has one file waiting at most, so that abandoned lists do not pile up."""
    return course().root / UPLOADS / f"roster-{person().id}"


def _waiting_file() -> Path | None:
    return next(_waiting_folder().glob("*"), None)


def _discard() -> None:
    shutil.rmtree(_waiting_folder(), ignore_errors=True)
