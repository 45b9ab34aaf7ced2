"""A student's assignments, their uploads, and what has been published for them."""

import threading
import time
from datetime import UTC, datetime
from pathlib import PurePath

from flask import Blueprint, abort, request, url_for
from werkzeug import Response

from autograder.model.errors import Problem
from autograder.services import appeals, my_work
from autograder.services.handing_in import Refused, hand_in
from autograder.services.modes import start_exam
from autograder.services.situation import Situation, situation_of
from autograder.services.wrong_call import WrongCall
from autograder.web.access import for_students
from autograder.web.context import course, person
from autograder.web.responses import document, done, download, page
from autograder.web.uploads import name_of, received_at, takes_upload
from autograder.web.wording import t

pages = Blueprint("mine", __name__, url_prefix="/my")

STATUSES = {"time": 409, "file": 422, "size": 413, "flood": 429}
SOONEST_RELOAD, LATEST_RELOAD = 2, 60  # seconds
PAUSE_SECONDS = 1
_pausing = threading.Semaphore(3)


@pages.get("")
@for_students
def home() -> Response:
    return page("student/home.html", listed=my_work.my_assignments(course(), person().id))


@pages.get("/<assignment>")
@for_students
def work(assignment: str) -> Response:
    return _work_page(_situation(assignment))


@pages.post("/<assignment>/start")
@for_students
def start(assignment: str) -> Response:
    start_exam(course(), assignment, _situation(assignment).student)
    return done(url_for(".work", assignment=assignment))


@pages.get("/<assignment>/notebook")
@for_students
def notebook(assignment: str) -> Response:
    suffix = request.args.get("as", ".ipynb")
    return download(*my_work.notebook_of(course(), _situation(assignment), suffix) or abort(404))


@pages.post("/<assignment>/uploads")
@for_students
@takes_upload(lambda course: course.settings.limits.notebook_mb)
def upload(assignment: str) -> Response:
    files: dict[str, bytes] = {}
    for sent in filter(None, request.files.getlist("files")):
        name = name_of(sent)
        if name in files:
            name = f"{PurePath(name).stem}-{len(files)}{PurePath(name).suffix}"
        files[name] = sent.read()
    try:
        kept = hand_in(course(), assignment, person().id, files, received_at())
    except Refused as refusal:
        if refusal.grounds == "flood":
            _slow_down()
        return _work_page(_situation(assignment), STATUSES[refusal.grounds], refusal=refusal)
    return done(url_for(".receipt", assignment=assignment, id=kept.id))


@pages.get("/<assignment>/uploads/<id>")
@for_students
def receipt(assignment: str, id: str) -> Response:
    situation = _situation(assignment)
    every = my_work.sent_by(course(), situation)
    sent = next((one for one in every if one.receipt and one.receipt.id == id), None) or abort(404)
    readback = my_work.readback_of(course(), situation, sent)
    is_latest = sent is next(one for one in every if one.receipt)
    waits = sent.awaits_marking or (readback is None and is_latest)
    answer = page(
        "student/receipt.html",
        situation=situation,
        sent=sent,
        readback=readback,
        waits=waits,
        names=my_work.teammates(course(), situation),
    )
    if waits and sent.at:
        # The longer the queue, the less often a whole class asks.
        waited = (datetime.now(UTC) - sent.at).total_seconds()
        answer.headers["Refresh"] = str(int(min(SOONEST_RELOAD + max(0, waited), LATEST_RELOAD)))
    return answer


@pages.get("/<assignment>/uploads/<id>/<int:index>")
@for_students
def sent_file(assignment: str, id: str, index: int) -> Response:
    situation = _situation(assignment)
    receipts = (one.receipt for one in my_work.sent_by(course(), situation) if one.receipt)
    found = next((one for one in receipts if one.id == id), None) or abort(404)
    return download(*my_work.sent_file(course(), situation, found, index) or abort(404))


@pages.get("/<assignment>/feedback")
@for_students
def feedback(assignment: str) -> Response:
    return document(my_work.feedback_of(course(), _situation(assignment)) or abort(404))


@pages.get("/<assignment>/solution")
@for_students
def solution(assignment: str) -> Response:
    return download(*my_work.solution_of(course(), _situation(assignment)) or abort(404))


@pages.post("/<assignment>/practice")
@for_students
def ask_for_practice(assignment: str) -> Response:
    my_work.ask_for_practice(course(), _situation(assignment))
    return done(url_for(".practice", assignment=assignment))


@pages.get("/<assignment>/practice")
@for_students
def practice(assignment: str) -> Response:
    situation = _situation(assignment)
    if not my_work.published(course(), situation).practice:
        abort(404)
    state = my_work.practice_state(course(), situation)
    answer = page("student/practice.html", situation=situation, state=state)
    if state == "drawing":
        answer.headers["Refresh"] = str(SOONEST_RELOAD)
    return answer


@pages.get("/<assignment>/practice/notebook")
@for_students
def practice_notebook(assignment: str) -> Response:
    return download(*my_work.practice_of(course(), _situation(assignment)) or abort(404))


@pages.post("/<assignment>/appeal")
@for_students
def appeal(assignment: str) -> Response:
    situation, form = _situation(assignment), request.form
    try:
        appeals.appeal(
            course(), assignment, situation.student, form.get("question", ""), form.get("text", "")
        )
    except (Problem, WrongCall) as refusal:
        return _work_page(situation, 422, refusal=refusal)
    return done(url_for(".work", assignment=assignment), t("mine.appeal-sent"))


def _slow_down() -> None:
    """A script that uploads in a loop waits for each answer. Most threads stay free for others."""
    if _pausing.acquire(blocking=False):
        time.sleep(PAUSE_SECONDS)
        _pausing.release()


def _situation(assignment: str) -> Situation:
    """An assignment that was not released to them looks like one that does not exist."""
    situation = situation_of(course(), assignment, person().id)
    return situation if situation.is_released else abort(404)


def _work_page(situation: Situation, status: int = 200, refusal: Exception | None = None) -> Response:
    sent, published = my_work.sent_by(course(), situation), my_work.published(course(), situation)
    asked = appeals.appeals_of(course(), situation.assignment, situation.student) if published.mark else []
    deadline = situation.window.deadline
    return page(
        "student/work.html",
        status,
        situation=situation,
        refusal=refusal,
        other_formats=my_work.other_formats(course(), situation),
        sent=sent,
        readback=my_work.readback_of(course(), situation, sent[0]) if sent else None,
        names=my_work.teammates(course(), situation),
        published=published,
        appeals=asked,
        may_question=appeals.may_be_questioned(published.mark, asked) if published.mark else [],
        longest_text=appeals.LONGEST_TEXT,
        minutes_left=int((deadline - datetime.now(UTC)).total_seconds() // 60) if deadline else 0,
    )
