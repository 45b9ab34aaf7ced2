"""The course's assignments and their files. Only instructors come here, since an assignment is code."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flask import Blueprint, abort, request
from flask_wtf.file import FileRequired, MultipleFileField
from werkzeug import Response

from autograder.services import library, library_tasks, source_zips
from autograder.services.outlines import in_use, outlines
from autograder.web.access import for_instructors
from autograder.web.context import course
from autograder.web.forms import Form
from autograder.web.menus import in_menu
from autograder.web.responses import download, page, to_task
from autograder.web.text_fields import line_field
from autograder.web.uploads import keep_upload, takes_upload

pages = Blueprint("library", __name__, url_prefix="/assignments")
takes_source = takes_upload(lambda course: source_zips.LARGEST_MB)


class NewForm(Form):
    files = MultipleFileField("library.files", [FileRequired()], description="library.files-hint")
    name = line_field("library.name", description="library.name-hint")


class VersionForm(Form):
    files = MultipleFileField("library.files", [FileRequired()], description="library.version-hint")


class DataForm(Form):
    data_files = MultipleFileField("library.data-files", [FileRequired()], description="library.data-hint")


@pages.route("", methods=["GET", "POST"])
@for_instructors
@takes_source
@in_menu("main", 20, "library.title")
def catalogue() -> Response:
    form = NewForm()
    if form.validate_on_submit():
        with form.showing_refusals(), _kept(form.files) as files:
            return _install(form.name.data or library.name_for(files), files, replace=False)
    return page("staff/library.html", form=form, outlines=outlines(course()), used=in_use(course()))


@pages.get("/<assignment>/files")
@for_instructors
def files(assignment: str) -> Response:
    return _files_page(assignment, VersionForm(), DataForm())


@pages.post("/<assignment>/version")
@for_instructors
@takes_source
def replace(assignment: str) -> Response:
    form = VersionForm()
    if form.validate():
        with form.showing_refusals(), _kept(form.files) as files:
            return _install(assignment, files, replace=True)
    return _files_page(assignment, form, DataForm(formdata=None))


@pages.post("/<assignment>/data")
@for_instructors
@takes_source
def add_data(assignment: str) -> Response:
    form = DataForm()
    if form.validate():
        with form.showing_refusals(), _kept(form.data_files) as files:
            library.require_data(files)
            return to_task(library_tasks.upload_data.start(course(), assignment, files=list(map(str, files))))
    return _files_page(assignment, VersionForm(formdata=None), form)


@pages.get("/<assignment>/source")
@for_instructors
def source(assignment: str) -> Response:
    """As it is, or a version that was replaced."""
    if "version" in request.args:
        return download(f"{assignment}.zip", _version(assignment, request.args["version"]).read_bytes())
    return download(f"{assignment}.zip", source_zips.source_zip(course(), assignment))


@pages.post("/<assignment>/restore")
@for_instructors
def restore(assignment: str) -> Response:
    file = _version(assignment, request.form["version"]).relative_to(course().root)
    return to_task(library_tasks.restore_version.start(course(), assignment, file=str(file)))


@pages.post("/<assignment>/remove")
@for_instructors
def remove(assignment: str) -> Response:
    library.require_unused(course(), assignment)
    return to_task(library_tasks.remove_assignment.start(course(), assignment))


def _files_page(assignment: str, version_form: Form, data_form: Form) -> Response:
    return page(
        "staff/source.html",
        assignment=assignment,
        version_form=version_form,
        data_form=data_form,
        files=library.files_of(course(), assignment),
        versions=source_zips.kept_versions(course(), assignment),
        is_used=assignment in in_use(course()),
    )


def _install(assignment: str, files: list[Path], *, replace: bool) -> Response:
    library.require_installable(course(), assignment, files, replace=replace)
    paths = list(map(str, files))
    return to_task(library_tasks.upload_assignment.start(course(), assignment, files=paths, replace=replace))


@contextmanager
def _kept(field: MultipleFileField) -> Iterator[list[Path]]:
    """For the task that the block starts. If it starts none, they go."""
    files = [keep_upload(upload) for upload in field.data]
    try:
        yield files
    except BaseException:
        for file in files:
            shutil.rmtree(file.parent)
        raise


def _version(assignment: str, name: str) -> Path:
    kept = (version.path for version in source_zips.kept_versions(course(), assignment))
    return next((path for path in kept if path.stem == name), None) or abort(404)
