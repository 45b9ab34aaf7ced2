"""Back the course up, and restore it."""

from flask import Blueprint, abort, request, send_file, url_for
from flask_wtf.file import FileField, FileRequired
from werkzeug import Response
from wtforms import BooleanField
from wtforms.validators import InputRequired

from autograder.services.backups import (
    Backup,
    delete_backup,
    make_backup,
    restore_backup,
    stay_signed_in,
    stored_backups,
)
from autograder.web.access import for_instructors, sign_in
from autograder.web.context import course, person
from autograder.web.forms import Form
from autograder.web.menus import in_menu
from autograder.web.responses import done, page, to_task
from autograder.web.uploads import keep_upload, takes_upload
from autograder.web.wording import t

pages = Blueprint("backups", __name__, url_prefix="/settings/backup")

LARGEST_MB = 1000


class RestoreForm(Form):
    sure = BooleanField("backups.sure", [InputRequired()])


class UploadForm(Form):
    file = FileField("backups.file", [FileRequired()], description="backups.file-hint")
    sure = BooleanField("backups.sure", [InputRequired()])


@pages.route("", methods=["GET", "POST"])
@for_instructors
@in_menu("settings", 50, "backups.title")
@takes_upload(lambda course: LARGEST_MB)
def show() -> Response:
    form = UploadForm()
    if form.validate_on_submit():
        path = keep_upload(form.file.data)
        return to_task(restore_backup.start(course(), "", path=str(path), uploaded=True, spared=spare_me()))
    return page("staff/backups.html", form=form, backups=stored_backups(course()))


@pages.post("/make")
@for_instructors
def make() -> Response:
    return to_task(make_backup.start(course(), "", starter="starter" in request.form))


@pages.route("/files/<name>", methods=["GET", "POST"])
@for_instructors
def one(name: str) -> Response:
    backup, form = _backup(name), RestoreForm()
    if form.validate_on_submit():
        return to_task(
            restore_backup.start(course(), "", path=str(backup.path), uploaded=False, spared=spare_me())
        )
    return page("staff/backup.html", form=form, backup=backup)


@pages.get("/files/<name>/download")
@for_instructors
def fetch(name: str) -> Response:
    return send_file(_backup(name).path, "application/octet-stream", as_attachment=True)


@pages.post("/files/<name>/delete")
@for_instructors
def delete(name: str) -> Response:
    delete_backup(course(), _backup(name))
    return done(url_for(".show"), t("backups.deleted"))


def spare_me() -> str:
    """Begins the one session that outlives a change of secret."""
    me = person()
    stay_signed_in(course(), me)
    sign_in(me)
    return me.subject


def _backup(name: str) -> Backup:
    return next((backup for backup in stored_backups(course()) if backup.path.name == name), None) or abort(
        404
    )
