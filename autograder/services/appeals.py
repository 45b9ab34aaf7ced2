"""A student questions a published mark, and staff reply."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import decide, every_decision, record_change
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.person import Person
from autograder.services.marks import Mark, mark_of, override
from autograder.services.my_work import published
from autograder.services.situation import situation_of
from autograder.services.wrong_call import WrongCall

WHOLE = ""  # the question of an appeal about the whole mark
LONGEST_TEXT = 2000  # characters


@dataclass(frozen=True)
class Reply:
    text: str
    by: str
    at: datetime
    before: float | None
    after: float | None  # None if the score stays


@dataclass(frozen=True)
class Appeal:
    student: str
    question: str
    text: str
    at: datetime
    reply: Reply | None = None


def appeals_of(course: Course, assignment: str, student: str) -> list[Appeal]:
    with transaction(course) as db:
        return [appeal for appeal in _read(db, assignment) if appeal.student == student]


def open_appeals(course: Course, assignment: str) -> list[Appeal]:
    """Oldest first."""
    course.source(assignment)
    with transaction(course) as db:
        return [appeal for appeal in _read(db, assignment) if appeal.reply is None]


def may_be_questioned(mark: Mark, earlier: list[Appeal]) -> list[str]:
    """One at a time, and each score once."""
    if any(appeal.reply is None for appeal in earlier):
        return []
    scored = [name for name, verdict in mark.questions.items() if verdict.score is not None]
    asked = {appeal.question for appeal in earlier}
    return [name for name in (*scored, WHOLE) if name not in asked]


def appeal(course: Course, assignment: str, student: str, question: str, text: str) -> None:
    text = _tidy(text)
    if (mark := published(course, situation_of(course, assignment, student)).mark) is None:
        raise Problem(Message("appeals.not-published"))
    with transaction(course, write=True) as db:
        earlier = [one for one in _read(db, assignment) if one.student == student]
        if question not in may_be_questioned(mark, earlier):
            raise Problem(Message("appeals.one-at-a-time"))
        decide(db, assignment, student, "appeal", {"question": question, "text": text})
        record_change(
            db, assignment, Message("appeals.asked", about=subject_of(question), text=text), student
        )


def reply(
    course: Course,
    assignment: str,
    student: str,
    text: str,
    score: float | None = None,
    *,
    question: str | None = None,
    by: Person | None = None,
) -> Appeal:
    """To their open appeal, which must be about `question` if that is given. Only an instructor sets a whole mark."""
    text, mark = _tidy(text), mark_of(course, assignment, student)
    with transaction(course) as db:
        asked = _open_appeal(db, assignment, student, question).question
    verdict = mark.questions.get(asked)
    before = verdict.score if verdict else mark.score
    if score == before:
        score = None
    if score is not None:
        if asked == WHOLE and by and by.role != "instructor":
            raise Problem(Message("appeals.instructor-only"))
        override(course, assignment, student, score, text, question=asked or None)
    with transaction(course, write=True) as db:
        answered = _open_appeal(db, assignment, student, asked)
        value = {"question": asked, "reply": text, "before": before, "after": score}
        decide(db, assignment, student, "appeal", value)
        record_change(db, assignment, Message("appeals.replied", about=subject_of(asked), text=text), student)
    return answered


def _read(db: Connection, assignment: str) -> list[Appeal]:
    appeals: dict[tuple[str, str], Appeal] = {}
    for made in every_decision(db, assignment, "appeal"):
        key, value = (made.student, made.value["question"]), made.value
        if "reply" in value:
            answer = Reply(value["reply"], made.by, made.at, value["before"], value["after"])
            appeals[key] = Appeal(*key, appeals[key].text, appeals[key].at, answer)
        else:
            appeals[key] = Appeal(*key, value["text"], made.at)
    return list(appeals.values())


def _open_appeal(db: Connection, assignment: str, student: str, question: str | None) -> Appeal:
    for one in _read(db, assignment):
        if one.student == student and one.reply is None and question in (None, one.question):
            return one
    raise Problem(Message("appeals.none-open", student=student))


def subject_of(question: str) -> str:
    return question or Message("appeals.whole")


def _tidy(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\0", "").strip()
    if not 0 < len(text) <= LONGEST_TEXT:
        raise WrongCall(Message("appeals.bad-text", most=LONGEST_TEXT))
    return text
