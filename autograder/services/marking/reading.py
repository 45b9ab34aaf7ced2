"""Show a marker one answer."""

from dataclasses import dataclass, replace
from datetime import datetime

from markupsafe import Markup

from autograder.gradebook.database import transaction
from autograder.gradebook.marks.answers import Answer as Answer
from autograder.gradebook.marks.answers import last_marker
from autograder.gradebook.marks.reading import Mark, read_marks
from autograder.gradebook.marks.standings import Standing
from autograder.gradebook.rubric import Item, rubric_of
from autograder.language.message import Message, worded
from autograder.language.numbers import in_prose
from autograder.model.course import Course
from autograder.model.result import Verdict
from autograder.reports.marking.cells import Display, masking
from autograder.reports.marking.handwritten import HandwrittenPaper
from autograder.reports.marking.paper import Guide, Paper
from autograder.reports.marking.templated import TemplatedPaper
from autograder.reports.pages import TEMPLATES, prose, shortened
from autograder.services.marking.desk import Desk, Marker
from autograder.services.marking.progress import note_on_screen, titles_of

FORMULA_FONT = TEMPLATES / "formulas.woff2"
LONGEST_VALUE = 200  # characters


@dataclass(frozen=True)
class Judged:
    """What the grader made of some code."""

    name: str
    outcome: str
    value: str
    expected: str
    message: Markup
    held: str


@dataclass(frozen=True)
class Sheet:
    answer: Answer
    address: str
    title: str
    name: str  # empty if names are hidden
    position: int | None  # None if it is not among those to mark
    count: int
    waiting: int
    previous: str | None
    next: str | None
    identical: int  # other answers
    rubric: list[Item]
    last_marker: tuple[str, datetime] | None
    totals: list[tuple[str, Mark]]  # with a name, for each member of a team
    paper: Paper
    guide: Guide
    judged: Judged | None
    earlier: list[Judged]


def open_answer(course: Course, assignment: str, name: str, address: str, marker: Marker) -> Sheet:
    with transaction(course) as db:
        desk = Desk(db, course, assignment, marker)
        question = desk.question(name)
        standings = desk.standings(question)
        answer = desk.answer(question, address)
        members = [student for student in desk.members(answer.owner) if marker.person.looks_after(student)]
        rubric, marked = rubric_of(db, assignment, name), last_marker(db, assignment, answer)
        waiting, paper, named = (
            sum(map(desk.waits, standings)),
            paper_of(desk, answer),
            desk.name_of(answer.owner),
        )
        display = display_for(desk, answer.owner)
    note_on_screen(desk, name, answer.owner)
    here = desk.address_of(answer.owner)
    addresses = [desk.addresses[standing.owner] for standing in standings]
    marks = read_marks(course, assignment, [student.id for student in members])
    verdicts = answer.result.questions if answer.result else {}
    return Sheet(
        answer,
        here,
        titles_of(course, assignment, marker.language, [question])[name],
        named,
        position=addresses.index(here) + 1 if here in addresses else None,
        count=len(addresses),
        waiting=waiting,
        previous=next((other for other in reversed(addresses) if other < here), None),
        next=next((other for other in addresses if other > here), None),
        identical=len(identical_to(answer, standings)),
        rubric=rubric,
        last_marker=marked,
        totals=[("" if marker.hides_names or not mark.team else mark.student.name, mark) for mark in marks],
        paper=paper,
        guide=guide_of(paper, marker),
        judged=judged(name, answer.verdict, display, marker)
        if answer.result and not question.written
        else None,
        earlier=[
            judged(other, verdicts[other], display, marker)
            for other in paper.earlier()
            if other in verdicts and not verdicts[other].written
        ],
    )


def identical_to(answer: Answer, standings: list[Standing]) -> list[Standing]:
    digest = next((standing.digest for standing in standings if standing.owner == answer.owner), None)
    if not (digest and answer.is_comparable):
        return []
    return [it for it in standings if it.digest == digest and it.owner != answer.owner]


def paper_of(desk: Desk, answer: Answer) -> Paper:
    course, assignment, display = desk.course, desk.assignment, display_for(desk, answer.owner)
    if course.is_templated(assignment):
        return TemplatedPaper(course, assignment, answer, display, desk.marker.language)
    return HandwrittenPaper(course, assignment, answer, display)


def display_for(desk: Desk, owner: str) -> Display:
    figure = worded(Message("marking.figure"), desk.marker.language)
    return Display(figure, masking(desk.members(owner)) if desk.marker.hides_names else str)


def guide_of(paper: Paper, marker: Marker) -> Guide:
    """The cause of a fault names the student."""
    guide = paper.guide()
    return replace(guide, fault=Message("marking.no-guide")) if guide.fault and marker.hides_names else guide


def judged(name: str, verdict: Verdict, display: Display, marker: Marker) -> Judged:
    plain = verdict.value is not None and "{'type'" not in repr(verdict.value)
    return Judged(
        name,
        "follow-through" if verdict.follow_through else "held" if verdict.held else verdict.outcome,
        shortened(display.masked(in_prose(verdict.value, "en", ".6g")), LONGEST_VALUE) if plain else "",
        shortened(verdict.expected, LONGEST_VALUE),
        prose(display.masked(verdict.message)) if verdict.outcome != "correct" else Markup(),
        display.masked(worded(verdict.held, marker.language)),
    )
