"""A whole class uploads in the minute before a deadline. Then the server is killed in another such rush."""

import hashlib
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from http.client import HTTPException
from pathlib import Path

from autograder.gradebook.database import transaction
from autograder.gradebook.marks.deadlines import set_deadline
from autograder.gradebook.marks.reading import read_marks
from autograder.intake.inbox import Inbox, Receipts
from autograder.intake.queues import Queue
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.ipynb import as_file, free_cell
from autograder.model.person import Person
from autograder.model.variant import write_record
from autograder.services.release import release
from autograder.system.files import write_whole
from benchmark.cohort import Cohort, grade_id, student_id
from benchmark.row import Row, none_of, within
from benchmark.served import Page, Server, Visitor, percentile_95, serving, until
from benchmark.slips import slips_of
from benchmark.timings import TEN, Timings

PER_SECOND = 1000 / 60
ONE_WITH_SLIPS_IN = 4
LOOPER, FLOODER = 1, 2  # by their place in the rush
KILLED_RUSH, KILLED_AFTER = 0.2, 0.8  # shares: of the class, and of that rush
RECEIPT_SECONDS, CHECKED_SECONDS = 1, 60
LONGEST_WAIT_SECONDS = 180  # after the last upload


@dataclass
class Sender:
    id: str
    assignment: str
    notebook: bytes
    visitor: Visitor
    token: str
    is_accepted: bool = False
    receipt_seconds: float | None = None

    def upload(self) -> Page:
        path, name = f"/my/{self.assignment}/uploads", f"{self.assignment}.ipynb"
        return self.visitor.upload(path, self.token, "files", name, self.notebook)

    def hand_in(self, due: float, over: threading.Event) -> None:
        """Timed from when it was due, so that a late start counts. The receipt then reloads as in a browser."""
        with suppress(OSError, HTTPException):
            answer = self.upload()
            self.is_accepted = answer.status == 303
            page = self.visitor.follow(answer)
            if self.is_accepted and hashlib.sha256(self.notebook).hexdigest().encode() in page.body:
                self.receipt_seconds = time.monotonic() - due
            while "Refresh" in page.headers and not over.wait(int(page.headers["Refresh"])):
                page = self.visitor.get(page.path)

    def flood(self, end: float) -> None:
        with suppress(OSError, HTTPException):
            while time.monotonic() < end:
                self.upload()


def rush(timings: Timings, size: int) -> Iterator[Row]:
    cohort = timings.cohort(TEN)
    course = _released(cohort, timings.new_folder(), size)
    with serving(course) as server:
        senders = [_at_the_form(course, cohort, server, number) for number in range(size)]
        yield from _whole_class(course, senders)
        _compare_scores(timings, course, cohort)
        again = [
            replace(sender, notebook=sender.notebook + b"\n", is_accepted=False)
            for sender in senders[FLOODER + 1 :][: round(size * KILLED_RUSH)]
        ]
        killing = threading.Timer(KILLED_AFTER * len(again) / PER_SECOND, server.process.kill)
        killing.start()
        with _rushing(again):
            killing.join()
    with serving(course):
        until(lambda: not Inbox(course, cohort.name).parcels(), "the uploads to be taken in")
    if not (promised := [sender for sender in again if sender.is_accepted]):
        raise Problem("No upload had a receipt when the server was killed.")
    lost = sum(not _is_kept(course, sender) for sender in promised)
    method = f"SIGKILL during a rush of {len(again)}; each file is compared after a restart"
    yield none_of("Uploads lost to a kill", lost, len(promised), "with a receipt", method)


def _whole_class(course: Course, senders: list[Sender]) -> Iterator[Row]:
    name, seconds = senders[0].assignment, len(senders) / PER_SECOND
    end = time.monotonic() + seconds
    flooding = threading.Timer(1, senders[FLOODER].flood, [end])
    flooding.start()
    with _rushing(senders):
        until(lambda: all(sender.is_accepted for sender in senders) or time.monotonic() > end + 5, "uploads")
        read = _seconds_until_empty(course, Queue(course, name, "unread"), end)
        graded = _seconds_until_empty(course, Queue(course, name, "ungraded"), end)
    flooding.join()
    receipts = [sender.receipt_seconds for sender in senders if sender.receipt_seconds is not None]
    how = f"{len(senders):,} students in {seconds:.0f} s, on two cores with the load"
    failed = sum(sender.receipt_seconds is None or not _is_checked(course, sender) for sender in senders)
    yield none_of("Uploads with no receipt or no check", failed, len(senders), "in the rush", how)
    yield within("Receipt", percentile_95(receipts), RECEIPT_SECONDS, f"95th percentile; {how}")
    waits = [wait for sender in senders if (wait := _seconds_to_check(course, sender)) is not None]
    yield within("Check, from its upload", percentile_95(waits), CHECKED_SECONDS, "95th percentile")
    yield within("All uploads checked, after the rush", read, CHECKED_SECONDS, "What their senders see")
    yield within("All uploads graded, after the rush", graded, CHECKED_SECONDS, "In full, for staff")


@contextmanager
def _rushing(senders: list[Sender]) -> Iterator[None]:
    """The block begins once the last has set off. None waits for another's answer."""
    start, over, threads = time.monotonic(), threading.Event(), []
    try:
        for place, sender in enumerate(senders):
            due = start + place / PER_SECOND
            time.sleep(max(0, due - time.monotonic()))
            threads.append(threading.Thread(target=sender.hand_in, args=(due, over)))
            threads[-1].start()
        yield
    finally:
        over.set()
        for thread in threads:
            thread.join()


def _seconds_until_empty(course: Course, queue: Queue, since: float) -> float:
    inbox = Inbox(course, TEN.name)
    until(lambda: not (inbox.parcels() or queue.waiting()), f"{queue.folder} to empty", LONGEST_WAIT_SECONDS)
    return time.monotonic() - since


def _released(cohort: Cohort, root: Path, size: int) -> Course:
    course, name = cohort.enrolled(root, size), cohort.name
    release(course, name, only=[student_id(0)])
    for number in range(size):
        given = cohort.rendered(number)
        write_record(course, replace(given.variant, student=student_id(number)))
        write_whole(course.notebook("release", student_id(number), name), as_file(given.released))
    with transaction(course, write=True) as db:
        set_deadline(db, course, name, datetime.now(UTC) + timedelta(hours=1))
    return course


def _at_the_form(course: Course, cohort: Cohort, server: Server, number: int) -> Sender:
    id = student_id(number)
    visitor = Visitor(server.port).sign_in(course, Person("student", id))
    token = visitor.get(f"/my/{cohort.name}").value_of("csrf_token")
    return Sender(id, cohort.name, _notebook(cohort, number), visitor, token)


def _notebook(cohort: Cohort, number: int) -> bytes:
    given = cohort.rendered(number)
    worked = cohort.answered(number, given.released, given, plot=False)
    slips = slips_of(number) if _has_slips(number) else {}
    cells = [node | {"source": slips.get(grade_id(node), node["source"])} for node in worked["cells"]]
    if number == LOOPER:
        cells.append(free_cell("loop", "code", "while True:\n    pass"))
    return as_file(worked | {"cells": cells}).encode()


def _has_slips(number: int) -> bool:
    return number % ONE_WITH_SLIPS_IN == 0


def _compare_scores(timings: Timings, course: Course, cohort: Cohort) -> None:
    """What a slip costs is not known beforehand."""
    marks = dict(enumerate(read_marks(course, cohort.name)))
    scores = {mark.student.id: mark.auto_score for mark in marks.values() if mark.auto_score is not None}
    timings.compare("riskgrader", "rush", scores, TEN, [number for number in marks if not _has_slips(number)])


def _is_checked(course: Course, sender: Sender) -> bool:
    receipts = Receipts(course, sender.id, sender.assignment)
    readbacks = [receipts.readback(latest.id) for latest in receipts.all()[-1:]]
    return any(readback and readback.answers and not readback.unchecked for readback in readbacks)


def _seconds_to_check(course: Course, sender: Sender) -> float | None:
    receipts = Receipts(course, sender.id, sender.assignment)
    for latest in receipts.all()[-1:]:
        if (path := receipts.folder / f"{latest.id}.read").exists():
            return path.stat().st_mtime - latest.at.timestamp()
    return None


def _is_kept(course: Course, sender: Sender) -> bool:
    files = course.folder("attempts", sender.id, sender.assignment).glob("*/files/*.ipynb")
    return any(file.read_bytes() == sender.notebook for file in files)
