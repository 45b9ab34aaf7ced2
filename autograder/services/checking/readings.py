"""Read each owner's latest upload back to them."""

from concurrent.futures import Future
from dataclasses import dataclass

from autograder.grading.lanes import Share
from autograder.grading.readback.choice import start_reading
from autograder.grading.readback.reader import Reading
from autograder.intake.inbox import Receipts
from autograder.intake.queues import Queue
from autograder.model.errors import Problem
from autograder.model.readback import Readback
from autograder.model.submission import Submission, Unreadable
from autograder.sandbox import Reply, SandboxError
from autograder.services.checking.checks import Checks
from autograder.services.checking.sandbox import Sandbox
from autograder.services.processes import log_failure


@dataclass(frozen=True)
class Underway:
    uploads: list[str]  # the last is the one that is read
    share: Share
    reading: Reading
    replies: Future[list[Reply]]


class Readings:
    def __init__(self, sandbox: Sandbox):
        self._sandbox, self._lanes = sandbox, sandbox.readings
        self._underway: dict[str, Underway] = {}

    def advance(self, checks: Checks, waiting: dict[str, list[str]]) -> None:
        for owner, underway in list(self._underway.items()):
            if waiting.get(owner) != underway.uploads:
                self._underway.pop(owner).share.abandon()
        for owner, uploads in waiting.items():
            try:
                readback = self._advance(checks, owner, uploads)
            except Unreadable as error:
                readback = Readback(unreadable=error.cause)
            except Exception as error:
                if not isinstance(error, Problem | SandboxError):  # grading tells staff of those
                    log_failure(f"Reading back an upload of {checks.assignment}", error)
                readback = Readback(unchecked=True)
            if readback:
                self._underway.pop(owner, None)
                Receipts(checks.course, owner, checks.assignment).keep_readback(uploads[-1], readback)
                Queue(checks.course, checks.assignment, "unread").remove(owner, uploads)

    def _advance(self, checks: Checks, owner: str, uploads: list[str]) -> Readback | None:
        if underway := self._underway.get(owner):
            return underway.reading.finish(underway.replies.result()) if underway.replies.done() else None
        if not self._lanes.has_room:
            return None
        receipts = Receipts(checks.course, owner, checks.assignment)
        folder = receipts.folder.with_name(str(receipts.find(uploads[-1]).attempt)) / "files"
        reading = start_reading(checks.grader, Submission.at(folder, owner, checks.course.settings.limits))
        if reading.job is None:
            return reading.finish([])
        self._sandbox.note_imports(owner, reading.job)
        share = Share(self._lanes, owner)
        self._underway[owner] = Underway(uploads, share, reading, share.submit(reading.job))
        return None
