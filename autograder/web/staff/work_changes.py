"""Change one student's deadline, mark, attempts or team."""

import shutil
from typing import Literal

from flask import Blueprint, abort, request, url_for
from werkzeug import Response

from autograder.language.message import to_plain
from autograder.services import collect, deadlines, grading, marks
from autograder.services.student_work import grade_student, move_student
from autograder.web.access import for_instructors
from autograder.web.context import course
from autograder.web.responses import done, to_task
from autograder.web.staff import work_forms as forms
from autograder.web.staff.students import work_page
from autograder.web.uploads import keep_upload, takes_upload
from autograder.web.wording import t, when

pages = Blueprint("work_changes", __name__, url_prefix="/students/<student>/<assignment>")


@pages.post("/extend")
@for_instructors
def extend(student: str, assignment: str) -> Response:
    form = forms.Extend()
    if form.validate():
        with form.showing_refusals():
            until = form.until.data or deadlines.NO_DEADLINE
            extended = deadlines.extend(course(), assignment, student, until, form.reason.data or "").value
            said = [
                t("work.now-due", deadline=when(extended.deadline))
                if extended.deadline
                else t("work.not-due")
            ]
            if extended.set_by_platform:
                said.append(t("work.by-platform"))
            if extended.team:
                said.append(t("work.not-the-team"))
            return _back(student, assignment, " ".join(said))
    return work_page(student, assignment, form)


@pages.post("/override")
@for_instructors
def override(student: str, assignment: str) -> Response:
    form = forms.Override()
    if form.validate():
        with form.showing_refusals():
            score, reason = form.score.data, form.reason.data or ""
            marks.override(course(), assignment, student, score, reason, question=form.question.data)
            return _back(student, assignment, t("work.taken-back" if score is None else "work.overridden"))
    return work_page(student, assignment, form)


@pages.post("/excuse")
@for_instructors
def excuse(student: str, assignment: str) -> Response:
    form, undo = forms.Excuse(), "undo" in request.args
    if form.validate():
        with form.showing_refusals():
            marks.excuse(course(), assignment, student, form.reason.data or "", undo=undo)
            return _back(student, assignment, t("work.unexcused" if undo else "work.excused"))
    return work_page(student, assignment, form)


@pages.post("/upload")
@for_instructors
@takes_upload(lambda course: course.settings.limits.notebook_mb)
def upload(student: str, assignment: str) -> Response:
    form = forms.Upload()
    if form.validate():
        file = keep_upload(form.file.data)
        try:
            with form.showing_refusals():
                sent, reason = form.sent.data, form.reason.data or ""
                taken = collect.collect_for(course(), assignment, student, file, when=sent, reason=reason)
                return _then_grade(student, assignment, taken.value)
        finally:
            shutil.rmtree(file.parent)
    return work_page(student, assignment, form)


@pages.post("/pick")
@for_instructors
def pick(student: str, assignment: str) -> Response:
    form = forms.Pick()
    if form.validate():
        if form.attempt.data is None:
            abort(400)
        with form.showing_refusals():
            number, reason = form.attempt.data, form.reason.data or ""
            chosen: int | Literal["none"] = "none" if number == forms.NO_ATTEMPT else number
            taken = collect.collect_for(course(), assignment, student, pick=chosen, reason=reason)
            return _then_grade(student, assignment, taken.value)
    return work_page(student, assignment, form)


@pages.post("/redate")
@for_instructors
def redate(student: str, assignment: str) -> Response:
    form = forms.Redate()
    if form.validate():
        with form.showing_refusals():
            sent, reason = form.sent.data, form.reason.data or ""
            taken = collect.collect_for(course(), assignment, student, when=sent, reason=reason)
            return _then_grade(student, assignment, taken.value)
    return work_page(student, assignment, form)


@pages.post("/notebook")
@for_instructors
def notebook(student: str, assignment: str) -> Response:
    form = forms.ChooseNotebook()
    with form.showing_refusals():
        grading.choose_notebook(course(), assignment, student, form.notebook.data or "")
        return to_task(grade_student.start(course(), assignment, student=student, force=True))
    return work_page(student, assignment, form)


@pages.post("/move")
@for_instructors
def move(student: str, assignment: str) -> Response:
    form = forms.Move()
    if form.validate():
        team, reason = form.team.data or abort(400), form.reason.data or ""
        return to_task(move_student.start(course(), assignment, student=student, team=team, reason=reason))
    return work_page(student, assignment, form)


def _back(student: str, assignment: str, message: str) -> Response:
    return done(url_for("students.work", student=student, assignment=assignment), message)


def _then_grade(student: str, assignment: str, taken: collect.CollectedForOne) -> Response:
    notes = to_plain(taken.collected.notes)
    return to_task(grade_student.start(course(), assignment, student=student, notes=notes))
