"""Take back the latest collect of an assignment. Nothing that it brought in is destroyed."""

from dataclasses import dataclass, replace
from typing import Any, cast

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, Kind, decide
from autograder.gradebook.students import read_students, save_students
from autograder.intake.admission import Intake
from autograder.intake.attempts import RESTORED, Attempts, attempt_from
from autograder.intake.journal import Fact, Journal
from autograder.intake.unmatched import Unmatched
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.student import Student


@dataclass(frozen=True)
class Undone:
    what: str
    withdrawn: int  # attempts
    to_grade: list[str]  # whose marks were up to date before it, and have since been made from other work
    previous: str | None  # what another undo would take back


def undo_collect(course: Course, assignment: str, reason: str = "") -> Undone:
    with course.working_on(assignment):
        journal = Journal(course, assignment)
        if not (entry := journal.latest()):
            raise Problem(Message("intake.nothing-to-undo", folder=journal.folder, assignment=assignment))
        intake = Intake(course, assignment)
        touched = {fact.student for fact in entry.changed if "attempt" in (fact.topic, fact.item)}
        attempts = {id: intake.attempts_of(id) for id in sorted(touched)}
        now, after = journal.facts(touched), entry.after or {}
        # What a later `handout`, `export` or edit by hand has changed again is not this collect's any more.
        earlier = {
            fact: entry.before[fact]
            for fact in entry.changed
            if now.get(fact) == after[fact] or (fact.topic == "attempt" and entry.before[fact] is None)
        }
        _restore_gradebook(course, assignment, earlier)
        unmatched = Unmatched(course, assignment)
        for fact, waiting in earlier.items():
            if fact.topic == "unmatched":
                unmatched.revise(replace(unmatched.find(int(fact.item)), waiting=waiting))
        intake.read_decisions()
        withdrawn = sum(_restore_attempts(intake, own, earlier) for own in attempts.values())
        with transaction(course, write=True) as db:
            decide(db, assignment, CLASS, "collect", f"undone, {entry.what}", reason)
        journal.drop_latest()
        were_graded = touched.intersection(entry.graded)
        previous = journal.latest()
        to_grade = sorted(were_graded.difference(journal.graded(were_graded)))
        return Undone(entry.what, withdrawn, to_grade, previous.what if previous else None)


def _restore_gradebook(course: Course, assignment: str, earlier: dict[Fact, Any]) -> None:
    with transaction(course, write=True) as db:
        students = read_students(db, with_leavers=True)
        changed: dict[str, Student] = {}
        for fact, value in earlier.items():
            if fact.topic == "decision":
                decide(db, assignment, fact.student, cast(Kind, fact.item), value, RESTORED)
            elif fact.topic == "key" and (student := changed.get(fact.student) or students.get(fact.student)):
                keys = student.keys | {fact.item: value}
                changed[student.id] = replace(student, keys={kind: key for kind, key in keys.items() if key})
        save_students(db, changed.values())


def _restore_attempts(intake: Intake, attempts: Attempts, earlier: dict[Fact, Any]) -> int:
    """submitted/ changes before any attempt moves, so that an undo that is killed can be run again."""
    added = []
    for attempt in list(attempts.all):
        fact = Fact("attempt", attempts.student, str(attempt.number))
        if earlier.get(fact):
            attempts.revise(attempt_from(earlier[fact]))
        elif fact in earlier:
            added.append(attempt)
            attempts.all.remove(attempt)
    if not intake.place(attempts):
        intake.withdrawn.take_submission(attempts)
    for attempt in added:
        intake.withdrawn.take_attempt(attempts, attempt)
    return len(added)
