"""A question's rubric items. Changing or deleting one changes every answer that has it."""

import hashlib
from dataclasses import dataclass, replace

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import record_change
from autograder.gradebook.marks.answers import Outdated, Refused
from autograder.gradebook.marks.questions import Question
from autograder.gradebook.rubric import Item as Item
from autograder.gradebook.rubric import follow_item, holders, rubric_of, store_item
from autograder.language import LANGUAGES
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.services.following import Done, follow
from autograder.services.marking.desk import Desk, Marker

LONGEST_TEXT = 500  # characters
MOST_ITEMS = 50


@dataclass(frozen=True)
class Wording:
    """An item as a marker types it."""

    texts: dict[str, str]  # by language
    points: float
    adds: bool | None = None  # only the first item of a question must say


@dataclass(frozen=True)
class Rubric:
    question: Question
    items: list[Item]
    uses: dict[int, int]  # by item: how many of the marker's answers have it


def version_of(item: Item) -> str:
    return hashlib.sha256(ascii(item).encode()).hexdigest()[:16]


def read_rubric(course: Course, assignment: str, name: str, marker: Marker) -> Rubric:
    with transaction(course) as db:
        desk = Desk(db, course, assignment, marker)
        question, items, having = (
            desk.question(name),
            rubric_of(db, assignment, name),
            holders(db, assignment),
        )
        uses = {item.id: sum(owner in desk.addresses for owner in having.get(item.id, ())) for item in items}
    return Rubric(question, items, uses)


def add_item(course: Course, assignment: str, name: str, marker: Marker, wording: Wording) -> Item:
    with transaction(course, write=True) as db:
        desk = Desk(db, course, assignment, marker)
        return find_or_add(desk, desk.question(name), wording)


def find_or_add(desk: Desk, question: Question, wording: Wording) -> Item:
    """A form that is sent twice makes one item."""
    rubric = rubric_of(desk.db, desk.assignment, question.name)
    adds = rubric[0].adds if rubric else wording.adds
    if adds is None:
        raise Refused(Message("marking.which-way"))
    item = _worded(Item(0, question.name, {}, 0, adds), question, wording)
    if same := next((other for other in rubric if replace(other, id=0) == item), None):
        return same
    if len(rubric) >= MOST_ITEMS:
        raise Refused(Message("marking.too-many-items", limit=MOST_ITEMS))
    told = Message("marking.item-added", question=question.name, item=_described(item, question))
    record_change(desk.db, desk.assignment, told)
    return store_item(desk.db, desk.assignment, item)


def change_item(
    course: Course,
    assignment: str,
    name: str,
    marker: Marker,
    id: int,
    wording: Wording | None,
    version: str | None = None,
) -> Done[int]:
    """With no wording, delete it. Gives the number of answers that had it. `version` is the one that was seen."""
    if marker.person.role != "instructor":  # it reaches students outside an assistant's groups
        raise Refused(Message("marking.for-instructors"))
    with transaction(course, write=True) as db:
        question = Desk(db, course, assignment, marker).question(name)
        old = next((item for item in rubric_of(db, assignment, name) if item.id == id), None)
        if old is None:
            raise Refused(Message("marking.no-such-item"))
        new = _worded(old, question, wording) if wording else replace(old, deleted=True)
        count = 0
        if new != old:
            if version not in (None, version_of(old)):
                raise Outdated(Message("marking.item-changed-meanwhile", item=_described(old, question)))
            store_item(db, assignment, new)
            key = "marking.item-deleted" if new.deleted else "marking.item-changed"
            before, after = _described(old, question), _described(new, question)
            record_change(db, assignment, Message(key, question=name, before=before, after=after))
            count = follow_item(db, assignment, id)
    return Done(count, follow(course, assignment))


def _worded(item: Item, question: Question, wording: Wording) -> Item:
    if wording.adds not in (None, item.adds):
        raise Refused(Message("marking.items-add" if item.adds else "marking.items-take-off"))
    typed = {
        language: " ".join(wording.texts.get(language, "").replace("\0", "").split())
        for language in LANGUAGES
    }
    texts = {language: text for language, text in typed.items() if text}
    if not texts or any(len(text) > LONGEST_TEXT for text in texts.values()):
        raise Refused(Message("marking.item-text", limit=LONGEST_TEXT))
    points = wording.points if item.adds else abs(wording.points)  # "1" and "-1" both take one off
    if not 0 <= points <= question.points:
        raise Refused(Message("marking.item-points", limit=float(question.points)))
    same = points == item.points(question.points)
    return replace(item, texts=texts, share=item.share if same else points / question.points)


def _described(item: Item, question: Question) -> Message:
    key = "marking.item-adding" if item.adds else "marking.item-taking-off"
    return Message(key, text=" / ".join(item.texts.values()), points=float(item.points(question.points)))
