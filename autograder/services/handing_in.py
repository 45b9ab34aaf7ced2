"""Take a student's upload. This runs in a request, so it takes no lock and runs no code."""

from datetime import UTC, datetime, timedelta
from typing import Literal

from autograder.intake.attempts import Attempts
from autograder.intake.inbox import Inbox, receipts_for
from autograder.intake.inbox import Receipt as Receipt
from autograder.intake.tries import read_tries
from autograder.intake.uploads import Inspected, inspect
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.ipynb import HEADING_TAG
from autograder.model.submission import MB, Unreadable
from autograder.services.situation import Situation, situation_of

MOST_FILES = 20
MOST_IN_A_MINUTE = 10
MOST_UPLOADS = 200  # of one owner, for one assignment
MOST_SPACE = 10  # times the largest upload

Grounds = Literal["time", "file", "size", "flood"]


class Refused(Problem):
    """Nothing was kept, and any earlier attempt stands."""

    def __init__(self, message: str, grounds: Grounds):
        super().__init__(message)
        self.grounds = grounds


def hand_in(
    course: Course, assignment: str, student: str, files: dict[str, bytes], at: datetime | None = None
) -> Receipt:
    """`files` have plain names. `at` is when they reached us, or else now."""
    at = (at or datetime.now(UTC)).astimezone(UTC)
    situation = situation_of(course, assignment, student, at)
    if situation.refusal:
        raise Refused(Message(f"uploads.refused-{situation.refusal}"), "time")
    earlier = receipts_for(course, assignment, situation.owner, situation.members)
    recent = [one for one in earlier if one.sender == student and at - one.at < timedelta(minutes=1)]
    if len(recent) >= MOST_IN_A_MINUTE:
        raise Refused(Message("uploads.too-often", most=MOST_IN_A_MINUTE), "flood")
    upload = _inspected(course, files)
    space = upload.space + sum(receipt.space for receipt in earlier)
    if len(earlier) >= MOST_UPLOADS or space > MOST_SPACE * course.settings.limits.notebook_mb * MB:
        raise Refused(Message("uploads.quota"), "flood")
    if situation.mode.name == "mastery":
        _require_open_try(course, situation, upload)
    return Inbox(course, assignment).put(student, upload.files, at, upload.space)


def _inspected(course: Course, files: dict[str, bytes]) -> Inspected:
    if not 0 < len(files) <= MOST_FILES:
        raise Refused(Message("uploads.choose-files", most=MOST_FILES), "file")
    try:
        return inspect(files, course.settings.limits)
    except Unreadable as error:
        raise Refused(
            Message(f"uploads.cause-{error.cause}"), "size" if error.cause == "large" else "file"
        ) from error


def _require_open_try(course: Course, situation: Situation, upload: Inspected) -> None:
    """By the notebook's heading, so as to say it at once. Marking goes by its data."""
    tries = read_tries(Attempts(course, situation.owner, situation.assignment)).values()
    closed = [record.edition for record in tries if record.is_marked]
    if situation.mode.tries and len(closed) >= situation.mode.tries:
        raise Refused(Message("uploads.no-try-left"), "time")
    tags = filter(None, (HEADING_TAG.search(cell.source) for cell in upload.cells))
    if any(tag[1] == situation.assignment and int(tag[2]) in closed for tag in tags):
        raise Refused(Message("uploads.closed-try"), "file")
