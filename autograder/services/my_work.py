"""What a student may see of their own work. Until a mark is published, nothing here depends on it."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, in_force_for
from autograder.gradebook.marks.life import Life
from autograder.gradebook.marks.reading import Mark
from autograder.gradebook.students import read_student
from autograder.intake.attempts import Attempt, Attempts
from autograder.intake.inbox import Receipt, Receipts, receipts_for
from autograder.intake.tries import Try, read_tries
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.readback import Readback
from autograder.model.rmarkdown import SUFFIXES
from autograder.platforms.handout import Handout
from autograder.release.rmarkdown import twin_of
from autograder.reports.feedback import is_due, is_published, page_path
from autograder.reports.stamp import Stamp
from autograder.services.fresh_practice import fresh_practice_path, is_being_drawn, request_fresh_practice
from autograder.services.marks import mark_of
from autograder.services.situation import Situation, situation_of

State = Literal["received", "counts", "replaced", "held", "refused", "no-notebook"]
File = tuple[str, bytes]


@dataclass(frozen=True)
class Sent:
    """An upload, or an attempt that came another way."""

    at: datetime | None
    state: State
    is_late: bool
    receipt: Receipt | None
    marked_try: Try | None = None
    try_number: int = 0
    awaits_marking: bool = False  # as a try


@dataclass(frozen=True)
class Published:
    mark: Mark | None = None  # once their feedback is out, and up to date
    solution: bool = False
    practice: bool = False
    is_updating: bool = False  # their mark was out, has changed, and its page is not yet written again
    holds_uploads: bool = False  # since they may have seen feedback or a solution
    is_withdrawn: bool = False  # their mark was out, and staff must publish it again


@dataclass(frozen=True)
class Listed:
    situation: Situation
    has_sent: bool
    mark: Mark | None


def my_assignments(course: Course, student: str) -> list[Listed]:
    """Those released to them, the nearest deadline first, then those that are over."""
    listed = []
    for name in course.assignments():
        if (situation := situation_of(course, name, student)).is_released:
            has_sent = course.folder("submitted", situation.owner, name).is_dir() or bool(
                receipts_for(course, name, situation.owner, situation.members)
            )
            listed.append(Listed(situation, has_sent, published(course, situation).mark))
    now = datetime.now(UTC)

    def urgency(entry: Listed) -> tuple[bool, float]:
        deadline = entry.situation.window.deadline
        is_over = entry.mark is not None or (deadline is not None and deadline < now)
        return is_over, abs((deadline - now).total_seconds()) if deadline else float("inf")

    return sorted(listed, key=urgency)


def sent_by(course: Course, situation: Situation) -> list[Sent]:
    """The latest first."""
    assignment, owner = situation.assignment, situation.owner
    receipts = receipts_for(course, assignment, owner, situation.members)
    attempts = Attempts(course, owner, assignment)
    with transaction(course) as db:
        counting = attempts.counting(in_force_for(db, assignment, owner, "attempt"))
    is_mastery = situation.mode.name == "mastery"
    tries = read_tries(attempts) if is_mastery else {}
    numbers = [number for number, record in tries.items() if record.is_marked]
    by_time = {receipt.at: receipt for receipt in receipts}
    sent_here = set(by_time)

    def is_late(moment: datetime | None) -> bool:
        return situation.deadlines.days_late(situation.student, moment) > 0

    def state_of(attempt: Attempt) -> State:
        if is_mastery and not attempt.held and attempt.number not in numbers:
            return "refused" if attempt.number in tries else "received"
        if attempt == counting:
            return (
                "counts" if attempt.time in sent_here or _has_notebook(attempts, attempt) else "no-notebook"
            )
        return "held" if attempt.held else "replaced"

    sent = [
        Sent(
            attempt.sent,
            state_of(attempt),
            is_late(attempts.time_of(attempt)),
            by_time.pop(attempt.time, None) if attempt.time else None,
            tries.get(attempt.number),
            numbers.index(attempt.number) + 1 if attempt.number in numbers else 0,
            is_mastery and not attempt.held and attempt.number not in tries,
        )
        for attempt in attempts.all
    ]
    sent += [Sent(at, "received", is_late(at), one, awaits_marking=is_mastery) for at, one in by_time.items()]
    return sent[::-1]


def _has_notebook(attempts: Attempts, attempt: Attempt) -> bool:
    return bool(attempts.files_of(attempt).notebooks)


def readback_of(course: Course, situation: Situation, sent: Sent) -> Readback | None:
    receipts = Receipts(course, situation.owner, situation.assignment)
    return receipts.readback(sent.receipt.id) if sent.receipt else None


def teammates(course: Course, situation: Situation) -> dict[str, str]:
    """Their names, by id. Empty for a student who works alone."""
    if situation.team is None:
        return {}
    with transaction(course) as db:
        return {id: found.name for id in situation.members if (found := read_student(db, id))}


def published(course: Course, situation: Situation) -> Published:
    assignment, student = situation.assignment, situation.student
    has_page = (page := page_path(course, student, assignment)).is_file()
    with transaction(course) as db:
        solutions_out = in_force_for(db, assignment, CLASS, "solutions") is not None
        fed_back = in_force_for(db, assignment, situation.owner, "feedback") is not None
        holds_uploads, is_withdrawn = solutions_out or fed_back, fed_back and not has_page
        if situation.window.at_work or not (situation.window.is_open and (has_page or solutions_out)):
            return Published(holds_uploads=holds_uploads, is_withdrawn=is_withdrawn)
        life = Life.read(db, course, assignment, situation.deadlines)
    mark = mark_of(course, assignment, student) if has_page else None
    is_updating = False
    if mark and not is_published(course, assignment, mark, life):
        is_updating = is_due(mark, life) and Stamp.read(page) is not None
        mark = None
    may_yet_sit = situation.sitting is not None and not (mark and mark.questions)
    solved = course.notebook("solutions", student, assignment)
    solution = solutions_out and life.closed and not may_yet_sit and solved.is_file()
    practice = course.is_templated(assignment) and not may_yet_sit and bool(mark or solution)
    return Published(mark, solution, practice, is_updating, holds_uploads, is_withdrawn)


def other_formats(course: Course, situation: Situation) -> tuple[str, ...]:
    """The suffixes of the files that they may take in place of their notebook."""
    notebook = course.notebook("release", situation.student, situation.assignment)
    return SUFFIXES if twin_of(notebook).is_file() else ()


def notebook_of(course: Course, situation: Situation, suffix: str = ".ipynb") -> File | None:
    """A plain assignment's files come as one zip."""
    if not situation.may_have_notebook or suffix not in (".ipynb", *other_formats(course, situation)):
        return None
    handout, student = Handout(course, situation.assignment, feedback=False), situation.student
    return handout.notebook_of(student, suffix) if handout.personal else handout.file_of(student)


def feedback_of(course: Course, situation: Situation) -> bytes | None:
    if published(course, situation).mark is None:
        return None
    return page_path(course, situation.student, situation.assignment).read_bytes()


def solution_of(course: Course, situation: Situation) -> File | None:
    if not published(course, situation).solution:
        return None
    path = course.notebook("solutions", situation.student, situation.assignment)
    return f"{path.stem}-solution{path.suffix}", path.read_bytes()


def sent_file(course: Course, situation: Situation, receipt: Receipt, index: int) -> File | None:
    """None until the upload has become an attempt."""
    if not (receipt.attempt and index < len(receipt.files)):
        return None
    folder = course.folder("attempts", situation.owner, situation.assignment) / str(receipt.attempt)
    path = folder / "files" / receipt.files[index].name
    return (path.name, path.read_bytes()) if path.is_file() else None


def ask_for_practice(course: Course, situation: Situation) -> None:
    if not published(course, situation).practice:
        raise Problem(Message("uploads.no-practice-yet"))
    request_fresh_practice(course, situation.assignment, situation.student)


def practice_state(course: Course, situation: Situation) -> Literal["drawing", "ready", "none"]:
    if is_being_drawn(course, situation.assignment, situation.student):
        return "drawing"
    return (
        "ready" if fresh_practice_path(course, situation.assignment, situation.student).exists() else "none"
    )


def practice_of(course: Course, situation: Situation) -> File | None:
    path = fresh_practice_path(course, situation.assignment, situation.student)
    if not (published(course, situation).practice and path.exists()):
        return None
    return f"{situation.assignment}-practice.ipynb", path.read_bytes()
