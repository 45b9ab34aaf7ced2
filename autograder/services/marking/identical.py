"""Give one answer's mark to the identical ones.

The same words can be right for one student's data and wrong for another's, so the marker chooses among them.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup

from autograder.gradebook.database import transaction
from autograder.gradebook.marks.answers import Answer, Outdated, Refused, give
from autograder.gradebook.rubric import rubric_of
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.reports.marking.paper import Guide, Paper
from autograder.services.following import Done, follow
from autograder.services.marking.desk import Desk, Marker
from autograder.services.marking.reading import Judged, display_for, guide_of, identical_to, judged, paper_of

AT_ONCE = 40


@dataclass(frozen=True)
class Twin:
    answer: Answer
    address: str
    name: str
    work: list[Markup]
    guide: Guide
    judged: Judged | None


@dataclass(frozen=True)
class Identical:
    original: Twin
    count: int
    twins: list[Twin]  # one page of them, those with no score by hand first

    def is_alike(self, twin: Twin) -> bool:
        """Its outputs, its guide and its right answer are the same too."""
        this = self.original
        return not this.guide.fault and (twin.work, twin.guide, twin.judged) == (
            this.work,
            this.guide,
            this.judged,
        )

    def is_suggested(self, twin: Twin) -> bool:
        known = bool(
            twin.guide.rubric or twin.guide.model or twin.judged
        )  # or nothing shows that they are alike
        return known and self.is_alike(twin) and twin.answer.ready and twin.answer.given.is_empty


def read_identical(
    course: Course, assignment: str, name: str, address: str, marker: Marker, page: int = 1
) -> Identical:
    with transaction(course) as db:
        desk = Desk(db, course, assignment, marker)
        answer = desk.answer(desk.question(name), address)
        others = sorted(
            identical_to(answer, desk.standings(answer.question)), key=lambda standing: standing.by_hand
        )
        owners = [standing.owner for standing in others[(page - 1) * AT_ONCE : page * AT_ONCE]]
        desk.read_roster()
        answers = [answer, *desk.answers(answer.question, owners).values()]
    # Files are read once the gradebook is free again.
    original, *twins = (_twin(desk, each, paper_of(desk, each)) for each in answers)
    return Identical(original, len(others), twins)


def mark_identical(
    course: Course,
    assignment: str,
    name: str,
    address: str,
    marker: Marker,
    version: str,
    chosen: Mapping[str, str],
) -> Done[int]:
    """All or none. `chosen` has the version seen at each address."""
    with transaction(course, write=True) as db:
        desk = Desk(db, course, assignment, marker)
        answer = desk.answer(desk.question(name), address)
        if version != answer.version or not answer.ready:
            raise Outdated(Message("marking.original-changed"))
        if answer.given.is_empty:
            raise Refused(Message("marking.nothing-to-copy"))
        identical = {
            desk.addresses[standing.owner]: standing.owner
            for standing in identical_to(answer, desk.standings(answer.question))
        }
        if not chosen.keys() <= identical.keys():
            raise Outdated(Message("marking.twin-changed"))
        twins = desk.answers(answer.question, [identical[at] for at in chosen])
        seen = {identical[at]: its_version for at, its_version in chosen.items()}
        if seen != {owner: twin.version for owner, twin in twins.items() if twin.ready}:
            raise Outdated(Message("marking.twin-changed"))
        rubric = rubric_of(db, assignment, name)
        for twin in twins.values():
            if twin.points != answer.points:
                raise Outdated(Message("marking.twin-changed"))
            give(db, assignment, twin, answer.given, twin.version, rubric, "marked with an identical answer")
    return Done(len(twins), follow(course, assignment))


def _twin(desk: Desk, answer: Answer, paper: Paper) -> Twin:
    question, owner = answer.question, answer.owner
    verdict = (
        None
        if question.written
        else judged(question.name, answer.verdict, display_for(desk, owner), desk.marker)
    )
    return Twin(
        answer,
        desk.address_of(owner),
        desk.name_of(owner),
        paper.work(),
        guide_of(paper, desk.marker),
        verdict,
    )
