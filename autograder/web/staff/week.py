"""An assignment's week: release, collect and grade, then publish and download."""

from itertools import groupby

from flask import Blueprint, redirect, request, url_for
from werkzeug import Response
from werkzeug.datastructures import FileStorage

from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.services import downloads, grading_tasks, handing_tasks
from autograder.services.export import require_scale
from autograder.services.naming import names_for, who_is
from autograder.services.outlines import in_use, outline_of
from autograder.services.week import read_week
from autograder.web.access import for_instructors, for_staff, may_open
from autograder.web.context import course, language, person
from autograder.web.forms import Form
from autograder.web.menus import in_menu
from autograder.web.responses import download, page, to_task
from autograder.web.staff import week_forms as forms
from autograder.web.uploads import keep_upload, takes_upload

SHOWN, MOST_SHOWN = 10, 200  # concerns of each kind
WORKSHEET_MB = 20

pages = Blueprint("week", __name__, url_prefix="/assignments/<assignment>")
pages.add_app_template_global(forms.words_on)


@pages.get("")
@for_staff
@in_menu("assignment", 10, "week.title")
def show(assignment: str) -> Response:
    if assignment not in in_use(course()) and (mending := _to_mending(assignment)):
        return mending
    try:
        return _page(assignment)
    except Problem:
        if mending := _to_mending(assignment):
            return mending
        raise


def _to_mending(assignment: str) -> Response | None:
    """The Questions tab says why an assignment does not load, and leads to its files."""
    if may_open("questions.show") and outline_of(course(), assignment).fault:
        return redirect(url_for("questions.show", assignment=assignment), 303)
    return None


@pages.post("/release")
@for_instructors
def release(assignment: str) -> Response:
    return to_task(handing_tasks.release_class.start(course(), assignment))


@pages.post("/pack/<any(notebooks, feedback):what>")
@for_instructors
@takes_upload(lambda _: WORKSHEET_MB)
def pack(assignment: str, what: str) -> Response:
    form = forms.PackForm(prefix=what)
    form.to.offer(downloads.handout_ways(feedback=what == "feedback"), "route")
    if not form.validate():
        return _page(assignment, **{what: form})
    task = handing_tasks.pack_feedback if what == "feedback" else handing_tasks.pack_notebooks
    worksheet, url = _kept(form.to.given(form.worksheet)), form.to.given(form.url) or ""
    return to_task(task.start(course(), assignment, to=form.to.data, worksheet=worksheet, url=url.strip()))


@pages.get("/packed/<any(notebooks, feedback):what>/<route>")
@for_instructors
def packed(assignment: str, what: str, route: str) -> Response:
    file = downloads.packed_file(course(), assignment, route, feedback=what == "feedback")
    return download(file.name, file.content)


@pages.post("/collect")
@for_instructors
@takes_upload(lambda course: course.settings.limits.archive_mb + WORKSHEET_MB)
def collect(assignment: str) -> Response:
    form = forms.ArchiveForm(prefix="collect")
    if not form.validate():
        return _page(assignment, collect=form)
    archive, worksheet = _kept(form.archive.data), _kept(form.worksheet.data)
    return to_task(
        grading_tasks.collect_and_grade.start(course(), assignment, archive=archive, worksheet=worksheet)
    )


@pages.post("/collect/exchange")
@for_instructors
def collect_exchange(assignment: str) -> Response:
    return to_task(grading_tasks.collect_and_grade.start(course(), assignment, archive=None, worksheet=None))


def _one_students_mb(course: Course) -> float:
    return course.settings.limits.notebook_mb + course.settings.limits.scratch_mb


@pages.post("/collect/file")
@for_instructors
@takes_upload(_one_students_mb)
def collect_file(assignment: str) -> Response:
    form = forms.FileForm(prefix="one")
    if form.validate():
        with form.showing_refusals():
            student = who_is(course(), assignment, form.student.data or "")
            file, when = _kept(form.file.data), form.when.data or None
            return to_task(
                grading_tasks.take_students_work.start(
                    course(), assignment, student=student, file=file, when=when
                )
            )
    return _page(assignment, one=form)


@pages.post("/publish")
@for_instructors
def publish(assignment: str) -> Response:
    form, was_shown = (
        forms.PublishForm(prefix="publish"),
        read_week(course(), assignment, person()).shows_edits,
    )
    return to_task(
        handing_tasks.publish_feedback.start(
            course(),
            assignment,
            solutions=form.solutions.data,
            practice=form.practice.data,
            edits=None if form.edits.data == was_shown else form.edits.data,
        )
    )


@pages.post("/export")
@for_instructors
@takes_upload(lambda _: WORKSHEET_MB)
def export(assignment: str) -> Response:
    form = forms.MarksForm(prefix="marks")
    form.to.offer(downloads.export_ways(), "format")
    if form.validate():
        with form.showing_refusals():
            require_scale(form.scale.data)
            return to_task(
                handing_tasks.prepare_marks.start(
                    course(),
                    assignment,
                    to=form.to.data,
                    scale=form.scale.data,
                    zero_for_missing=form.zero.data,
                    worksheet=_kept(form.to.given(form.worksheet)),
                    column=form.to.given(form.column) or None,
                    lang=language() if form.to.data == "csv" else None,
                )
            )
    return _page(assignment, marks=form)


@pages.get("/exported/<int(max=2147483647):task>")
@for_instructors
def exported(assignment: str, task: int) -> Response:
    file = downloads.marks_file(course(), assignment, task)
    return download(file.name, file.content)


def _kept(upload: object) -> str | None:
    if not (isinstance(upload, FileStorage) and upload.filename):
        return None
    return keep_upload(upload).relative_to(course().root).as_posix()


def _page(assignment: str, **refused: Form) -> Response:
    """A form that was refused keeps what was typed."""
    week = read_week(course(), assignment, person())
    usual = downloads.usual_choices(course())
    blank = {"formdata": None}
    shown: dict[str, Form] = {
        "collect": forms.ArchiveForm(prefix="collect", **blank),
        "one": forms.FileForm(prefix="one", **blank),
        "publish": forms.PublishForm(
            prefix="publish", solutions=week.solutions_out, edits=week.shows_edits, **blank
        ),
        "marks": forms.MarksForm(prefix="marks", to=usual.format, scale=usual.scale, **blank),
    }
    shown["marks"].to.offer(downloads.export_ways(), "format")
    ready = {}
    for what in ("notebooks", "feedback"):
        shown[what] = forms.PackForm(prefix=what, to=usual.route, **blank)
        shown[what].to.offer(downloads.handout_ways(feedback=what == "feedback"), "route")
        ready[what] = downloads.packed_routes(course(), assignment, feedback=what == "feedback")
    by_kind = groupby(sorted(week.overview.concerns, key=lambda c: (c.rank, c.kind)), key=lambda c: c.kind)
    return page(
        "staff/week.html",
        assignment=assignment,
        week=week,
        forms=shown | refused,
        refused=refused,
        ready=ready,
        names=names_for(course(), assignment, person()),
        concerns=[list(alike) for _, alike in by_kind],
        shown=MOST_SHOWN if "more" in request.args else SHOWN,
    )
