"""Save what a marker gives to an answer."""

from dataclasses import dataclass, replace

from autograder.gradebook.database import transaction
from autograder.gradebook.marks.answers import Answer, give, is_untouched
from autograder.gradebook.marks.answers import Given as Given
from autograder.gradebook.marks.answers import Outdated as Outdated
from autograder.gradebook.marks.answers import Refused as Refused
from autograder.gradebook.rubric import rubric_of
from autograder.model.course import Course
from autograder.services.following import Done, Followed, follow
from autograder.services.marking.desk import Desk, Marker
from autograder.services.marking.rubrics import Wording, find_or_add


@dataclass(frozen=True)
class Entered:
    given: Given
    version: str  # of the answer, as the marker saw it
    new_item: Wording | None = None  # to add to the rubric, and to give
    insists: bool = False  # the marker has seen what changed, and sends this over it


@dataclass(frozen=True)
class Saved:
    score: float | None  # with any extra credit
    points: float


def read_answer(course: Course, assignment: str, name: str, address: str, marker: Marker) -> Answer:
    with transaction(course) as db:
        desk = Desk(db, course, assignment, marker)
        return desk.answer(desk.question(name), address)


def save_answer(
    course: Course, assignment: str, name: str, address: str, marker: Marker, entered: Entered
) -> Done[Saved | None]:
    """A form that was not touched saves nothing, whatever has changed since."""
    given = entered.given
    if is_untouched(given, entered.version) and not (entered.new_item or entered.insists):
        return Done(None, Followed([], None))
    with transaction(course, write=True) as db:
        desk = Desk(db, course, assignment, marker)
        question = desk.question(name)
        answer = desk.answer(question, address)
        if entered.new_item:
            item = find_or_add(desk, question, entered.new_item)
            given = replace(given, items=tuple(sorted({*given.items, item.id})))
        score = give(db, assignment, answer, given, entered.version, rubric_of(db, assignment, name))
    # Not `changes_course`: a save that fails has changed nothing, and must be told at once.
    return Done(Saved(score, answer.points), follow(course, assignment))
