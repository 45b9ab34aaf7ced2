"""One student's feedback page: what it says of their mark, and what they should revise first."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path

from autograder.gradebook.marks.reading import Mark
from autograder.language import phrase
from autograder.language.dates import in_words
from autograder.language.lists import listed
from autograder.language.numbers import in_prose
from autograder.language.shown_code import shown_code
from autograder.model.course import Course
from autograder.model.result import Verdict
from autograder.model.variant import read_record
from autograder.release.cells import points_in_words
from autograder.reports.materials import Material, read_materials, read_plain_materials
from autograder.reports.pages import render_page, shortened
from autograder.reports.rereading import to_reread
from autograder.reports.wrong_answers import echoed

TO_REVISE = 3
MINUS = re.compile(r"(?:(?<!\w)|(?<=\de))-(?=\d)")  # and not the hyphen of a word or a date
LONGEST_OUTPUT, LONGEST_VALUE = 1500, 400  # characters


@dataclass(frozen=True)
class Extras:
    """What a page may hold only once the assignment is closed."""

    solutions: bool = False
    edits: bool = False  # that mend the student's code, and the values that were expected


@dataclass(frozen=True)
class Answer:
    name: str
    position: int
    verdict: Verdict
    material: Material
    language: str
    reread: str  # the part of the course, if that would help

    @property
    def number(self) -> str:
        """As in their notebook, which a dropped question does not renumber."""
        return self.material.number or str(self.position)

    @property
    def title(self) -> str:
        return f"`{self.name}`" if self.verdict.title in ("", self.name) else self.verdict.title

    @property
    def outcome(self) -> str:
        return "follow-through" if self.verdict.follow_through else self.verdict.outcome

    @property
    def lost(self) -> float:
        return 0 if self.verdict.score is None else self.verdict.max_score - self.verdict.score

    @property
    def explanation(self) -> str:
        """Without the words that only repeat the outcome."""
        message = self.verdict.message.removeprefix(phrase(self.language, "marking.correct"))
        return message.strip()

    @property
    def code(self) -> str:
        return shown_code(self.verdict.work, self.language)

    @property
    def printed(self) -> str:
        return shortened(self.material.printed.rstrip(), LONGEST_OUTPUT)

    @property
    def value(self) -> str:
        value = self.verdict.value
        if value is None or "{'type'" in repr(value):
            return ""
        return shortened(MINUS.sub("−", in_prose(value, self.language, ".6g")), LONGEST_VALUE)


def feedback_page(course: Course, assignment: str, mark: Mark, stamp: str, extras: Extras) -> str:
    student = mark.student
    variant = read_record(course, mark.owner, assignment)
    language = (
        mark.result.language
        if mark.result and mark.questions
        else (variant.language if variant else student.language or course.settings.language)
    )
    if variant and mark.questions:
        materials = read_materials(course, variant, extras.solutions)
    else:
        materials = read_plain_materials(course, assignment, mark)
    # A mark given by hand hides the slip that the grader found.
    graded = mark.result.questions if mark.result else mark.questions
    answers = [
        Answer(name, position, verdict, materials.get(name, Material()), language, to_reread(graded[name]))
        for position, (name, verdict) in enumerate(mark.questions.items(), 1)
    ]

    def say(name: str, **values: object) -> str:
        return phrase(language, f"feedback.{name}", **values)

    def date(moment: datetime) -> str:
        return in_words(moment.astimezone(course.settings.timezone), language)

    practice = practice_path(course, student.id, assignment)
    return render_page(
        "feedback.html",
        language=language,
        kernel=variant.kernel if variant else "python",
        stamp=stamp,
        title=variant.cells[0].source.partition("\n")[0].removeprefix("# ") if variant else assignment,
        mark=mark,
        state="needs-marking" if mark.status == "grader-error" and answers else mark.status,
        notes=list(_notes(mark, answers, language, date(mark.deadline) if mark.deadline else "")),
        answers=answers,
        discloses=extras.edits,
        sections_to_reread={answer.material.section for answer in answers if answer.lost > 0},
        revise=to_revise(answers),
        practice_name=practice.name,
        practice=base64.b64encode(practice.read_bytes()).decode() if answers and practice.exists() else "",
        say=say,
        date=date,
        number=lambda value: in_prose(round(value, 3), language),
        points=partial(_points, language=language),
    )


def practice_path(course: Course, student: str, assignment: str) -> Path:
    return course.folder("practice", student, assignment) / f"{assignment}-practice.ipynb"


def to_revise(answers: list[Answer]) -> list[list[Answer]]:
    """Each topic holds the questions lost to one cause. A named cause, which is easy to mend, counts double."""
    topics: dict[str, list[Answer]] = {}
    causes: dict[str, str] = {}
    for answer in answers:
        if answer.lost > 0:
            has_its_own_slip = answer.verdict.explanation and answer.verdict.explanation.repaired
            origin = None if has_its_own_slip else echoed(answer.verdict, causes)
            causes[answer.name] = causes[origin] if origin else answer.verdict.cause_title or answer.name
            topics.setdefault(causes[answer.name], []).append(answer)

    def urgency(topic: list[Answer]) -> tuple[bool, float]:
        verdict = topic[0].verdict
        if verdict.outcome == "missing" and not verdict.cause_title and len(topic) == 1:
            return True, topic[0].position  # blanks come last, easiest first
        return False, -sum(answer.lost for answer in topic) * (2 if verdict.cause_title else 1)

    return sorted(topics.values(), key=urgency)[:TO_REVISE]


def _notes(mark: Mark, answers: list[Answer], language: str, deadline: str) -> Iterator[str]:
    """How the mark came about. A decision's reason is the instructor's own, and is never shown."""
    say, points = partial(phrase, language), partial(_points, language=language)
    if mark.decision:
        yield say("feedback.excused" if mark.status == "excused" else "feedback.override")
        return
    if mark.status == "unreadable":
        if mark.result and mark.result.cause:
            yield say(f"feedback.cause-{mark.result.cause}")
        yield say("feedback.unreadable")
        return
    if not mark.questions:
        yield say("feedback.grader-error")
        return
    marked = [verdict for verdict in mark.questions.values() if verdict.score is not None]
    total, most = sum(v.score or 0 for v in marked), sum(v.max_score for v in marked)
    if mark.score is None:
        if marked:
            score, out_of = (in_prose(round(value, 3), language) for value in (total, most))
            yield say("feedback.so-far", score=score, marked=out_of)
        waiting = [answer.number for answer in answers if answer.verdict.score is None]
        yield say(
            "feedback.waiting-one" if len(waiting) == 1 else "feedback.waiting-several",
            numbers=listed(waiting, language),
            points=points(mark.max_score - most),
        )
    elif total >= most > 0 and not any(verdict.follow_through for verdict in marked):
        yield say("feedback.all-right")
    if mark.days_late:
        days = say("feedback.day" if mark.days_late == 1 else "feedback.days", count=mark.days_late)
        yield say("feedback.late", days=days, date=deadline)
    if mark.penalty and mark.score is None:
        yield say("feedback.penalty-to-come")
    elif mark.penalty:
        yield say("feedback.penalty", total=points(total), penalty=points(mark.penalty))


def _points(points: float, language: str) -> str:
    return points_in_words(round(points, 3), language)
