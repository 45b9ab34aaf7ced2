"""What needs a person, as one typed list for the terminal and for pages.

To add a kind, add a module here with `find(course, standing)`, which yields each `Concern` and is quick enough for a
page. Give the kind a title in language/pages/concerns.toml, and its controls in web/templates/concerns/KIND.html.
"""

import pkgutil
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, decide, every_decision
from autograder.language.message import Message, to_plain
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.services.concerns.concern import Concern as Concern
from autograder.services.status import Standing

Source = Callable[[Course, Standing], Iterable[Concern]]


def needs_a_person(course: Course, standing: Standing) -> list[Concern]:
    """The most urgent first. For part of a class, only what is about its students alone: a flag can name anyone."""
    with transaction(course) as db:
        seen = {made.value["key"] for made in every_decision(db, standing.assignment, "seen")}
    concerns = [concern for source in _sources() for concern in source(course, standing)]
    if not standing.whole_class:
        theirs = {id for mark in standing.marks for id in (mark.student.id, mark.owner)}
        concerns = [
            concern
            for concern in concerns
            if concern.students and theirs.issuperset(concern.students) and not concern.is_flag
        ]
    if seen:
        concerns = [concern for concern in concerns if not (concern.may_be_seen and concern.key in seen)]
    return sorted(concerns, key=lambda concern: concern.rank)


def mark_seen(course: Course, standing: Standing, which: Callable[[Concern], bool], reason: str = "") -> int:
    """Take flags off the list, and put in the history who saw them. No mark changes. Gives how many."""
    chosen = [
        concern for concern in needs_a_person(course, standing) if concern.may_be_seen and which(concern)
    ]
    if not chosen:
        raise Problem(Message("week.nothing-to-see"))
    with transaction(course, write=True) as db:
        for concern in chosen:
            value = {"key": concern.key, "text": to_plain(concern.text)}
            decide(db, standing.assignment, concern.owner or CLASS, "seen", value, reason)
    return len(chosen)


@cache
def _sources() -> list[Source]:
    modules = (import_module(module.name) for module in pkgutil.iter_modules(__path__, f"{__name__}."))
    return [module.find for module in modules if hasattr(module, "find")]
