"""How far marking is, and which answer comes next."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select

from autograder.gradebook import tables as t
from autograder.gradebook.database import transaction
from autograder.gradebook.marks.questions import Question as Question
from autograder.gradebook.rubric import holders
from autograder.language import french_spacing
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.reports.marking.cells import role_of
from autograder.reports.marking.handwritten import source_notebook
from autograder.reports.marking.templated import current_assignment
from autograder.services.marking.desk import Desk, Marker

ON_SCREEN_SECONDS = 300

# By course and marker: the assignment, question and owner last shown to them, and when. Only a courtesy.
_on_screen: dict[tuple[Path, str], tuple[tuple[str, str, str], float]] = {}


@dataclass(frozen=True)
class Progress:
    question: Question
    title: str
    answers: int
    waiting: int
    by_hand: int


@dataclass(frozen=True)
class Listed:
    address: str
    position: int
    name: str
    score: float | None
    waits: bool
    by_hand: bool


def assignments_to_mark(course: Course) -> list[str]:
    with transaction(course) as db:
        handed_in = t.assignment.c.id.in_(select(t.submission.c.assignment_id))
        graded = set(db.scalars(select(t.assignment.c.name).where(handed_in)))
    return [name for name in course.assignments() if name in graded]


def require_answers(course: Course, assignment: str) -> None:
    if course.source(assignment).name not in assignments_to_mark(course):
        raise Problem(Message("services.nothing-to-mark", assignment=assignment))


def list_questions(course: Course, assignment: str, marker: Marker) -> list[Progress]:
    """In the order of the notebook. In a pool, one that none of the marker's students got is left out."""
    progress = []
    with transaction(course) as db:
        desk = Desk(db, course, assignment, marker)
        for question in desk.questions.values():
            if standings := desk.standings(question):
                counts = len(standings), sum(map(desk.waits, standings)), sum(s.by_hand for s in standings)
                progress.append((question, counts))
    titles = titles_of(course, assignment, marker.language, [question for question, _ in progress])
    order = list(titles)
    listed = [Progress(question, titles[question.name], *counts) for question, counts in progress]
    return sorted(listed, key=lambda row: order.index(row.question.name))


def titles_of(course: Course, assignment: str, language: str, questions: list[Question]) -> dict[str, str]:
    """Markdown, in the order of the notebook. A question that has none goes by its name."""
    titles = {}
    if course.is_templated(assignment):
        with suppress(Problem):  # the answer's page says why
            loaded = current_assignment(course, assignment)
            language = language if language in loaded.languages else loaded.languages[0]
            for part, asked in loaded.questions:
                titles[asked.name] = french_spacing(
                    part.templates[language].questions[asked.name].title, language
                )
    else:
        for notebook in sorted({question.notebook for question in questions}):
            for node in source_notebook(course, assignment, notebook).cells:
                name = f"{notebook}/{role_of(node).get('grade_id')}"
                titles[name] = f"`{name}`"
    return titles | {it.name: titles.get(it.name, f"`{it.name}`") for it in questions}


def list_answers(
    course: Course, assignment: str, name: str, marker: Marker, item: int | None
) -> list[Listed]:
    """All of them, or those that have one rubric item."""
    with transaction(course) as db:
        desk = Desk(db, course, assignment, marker)
        desk.read_roster()
        having = set(holders(db, assignment).get(item, ())) if item else None
        return [
            Listed(
                desk.addresses[it.owner],
                position,
                desk.name_of(it.owner),
                it.score,
                desk.waits(it),
                it.by_hand,
            )
            for position, it in enumerate(desk.standings(desk.question(name)), 1)
            if having is None or it.owner in having
        ]


def first_answer(course: Course, assignment: str, name: str, marker: Marker) -> str | None:
    """The address of one that waits or, failing that, of the first."""
    with transaction(course) as db:
        desk = Desk(db, course, assignment, marker)
        standings = desk.standings(desk.question(name))
        owners = [it.owner for it in standings if desk.waits(it)] or [it.owner for it in standings[:1]]
        return _free_one(desk, name, owners)


def next_unmarked(course: Course, assignment: str, name: str, address: str, marker: Marker) -> str | None:
    """It goes round the class, and may so come back to this one."""
    with transaction(course) as db:
        desk = Desk(db, course, assignment, marker)
        waiting = [it.owner for it in desk.standings(desk.question(name)) if desk.waits(it)]
        here = desk.address_of(desk.owner_at(address))
        return _free_one(desk, name, sorted(waiting, key=lambda owner: desk.addresses[owner] <= here))


def address_for(course: Course, assignment: str, address: str, marker: Marker) -> str:
    """The same answer's, once names are hidden or shown."""
    with transaction(course) as db:
        desk = Desk(db, course, assignment, marker)
        return desk.address_of(desk.owner_at(address))


def note_on_screen(desk: Desk, question: str, owner: str) -> None:
    shown = (desk.assignment, question, owner)
    _on_screen[desk.course.root, desk.marker.person.subject] = shown, time.monotonic()


def _free_one(desk: Desk, question: str, owners: list[str]) -> str | None:
    """The first that no colleague is reading, so that two markers share a class without meeting at each answer."""
    taken = {
        shown
        for (root, subject), (shown, since) in _on_screen.copy().items()
        if root == desk.course.root
        and subject != desk.marker.person.subject
        and time.monotonic() - since < ON_SCREEN_SECONDS
    }
    free = [owner for owner in owners if (desk.assignment, question, owner) not in taken]
    return next((desk.addresses[owner] for owner in free or owners), None)
