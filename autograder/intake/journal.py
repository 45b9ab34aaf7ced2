"""What each collect changed, so that it can be undone.

All that a collect can change is listed as facts, before and after. Its record keeps those that differ.
"""

import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, NamedTuple

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, Kind, decide, in_force
from autograder.gradebook.scores import read_states
from autograder.gradebook.students import read_students
from autograder.intake.attempts import Attempts, attempt_from, fields_of
from autograder.intake.shelves import next_numbered, numbered, shelf
from autograder.intake.unmatched import Unmatched
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.stored import Format, reading
from autograder.model.submission import Submission
from autograder.roster.directory import MOODLE_NAME, moodle_key

RECORD = "collect.json"
DECISIONS: tuple[Kind, ...] = ("attempt", "platform-deadline", "platform-status", "platform-group")

Topic = Literal["attempt", "decision", "key", "unmatched"]


class Fact(NamedTuple):
    topic: Topic
    student: str
    item: str  # an attempt's or a parcel's number, a decision's kind, or the name of one of `Student.keys`


@dataclass(frozen=True)
class Entry:
    what: str  # in words
    reason: str
    students: list[str]  # whose attempts it could change
    graded: list[str]  # those of them whose marks were up to date
    before: dict[Fact, Any]
    after: dict[Fact, Any] | None  # None while it runs, and if it was killed

    @property
    def changed(self) -> list[Fact]:
        after = self.after or {}
        return sorted(fact for fact in self.before | after if self.before.get(fact) != after.get(fact))


@dataclass(frozen=True)
class StoredFact:
    topic: Topic
    student: str
    item: str
    value: Any


@dataclass(frozen=True)
class StoredEntry:
    """An `Entry` with its facts in lists, since the keys of JSON are texts."""

    what: str
    reason: str
    students: list[str]
    graded: list[str]
    before: list[StoredFact]
    after: list[StoredFact] | None


ENTRY = Format(StoredEntry)


@dataclass(frozen=True)
class Recorded:
    what: str
    key: str  # tells it from a later collect that takes its number


class Journal:
    """Use it while holding the assignment's lock."""

    def __init__(self, course: Course, assignment: str):
        self.course, self.assignment = course, assignment
        self.folder = shelf(course, assignment, "collects")

    @contextmanager
    def recording(self, what: str, students: Collection[str], reason: str = "") -> Iterator[None]:
        """A collect that changes nothing leaves no record. One that fails halfway can be undone too."""
        self.latest()  # finishes the record of a collect that was killed
        entry = Entry(what, reason, list(students), self.graded(students), self.facts(students), None)
        home = next_numbered(self.folder)
        _write(home, entry)
        try:
            yield
        finally:
            self._finish(home, entry)

    def latest(self) -> Entry | None:
        for home in reversed(self._recorded()):
            entry = _read(home)
            if entry.after is not None:
                return entry
            if finished := self._finish(home, entry):
                return finished
        return None

    def last_recorded(self) -> Recorded | None:
        """It only reads, so it needs no lock."""
        try:
            path = self._recorded()[-1] / RECORD
            return Recorded(ENTRY.read(path).what, f"{path.parent.name}-{path.stat().st_mtime_ns}")
        except (IndexError, OSError, Problem):  # there is none, or it is being undone
            return None

    def drop_latest(self) -> None:
        shutil.rmtree(self._recorded()[-1])

    def facts(self, students: Collection[str]) -> dict[Fact, Any]:
        facts: dict[Fact, Any] = {}
        for id in students:
            for attempt in Attempts(self.course, id, self.assignment).all:
                facts[Fact("attempt", id, str(attempt.number))] = fields_of(attempt)
        for parcel in Unmatched(self.course, self.assignment).all.values():
            facts[Fact("unmatched", CLASS, str(parcel.number))] = parcel.waiting
        with transaction(self.course) as db:
            for kind in DECISIONS:
                for id, made in in_force(db, self.assignment, kind).items():
                    facts[Fact("decision", id, kind)] = made.value
            for student in read_students(db, with_leavers=True).values():
                for key in student.keys.keys() & {moodle_key(self.assignment), MOODLE_NAME}:
                    facts[Fact("key", student.id, key)] = student.keys[key]
        return facts

    def graded(self, students: Collection[str]) -> list[str]:
        """Those whose stored result is that of the work now in submitted/."""
        with transaction(self.course) as db:
            states = read_states(db, self.assignment)

        def digest(id: str) -> str:
            folder = self.course.folder("submitted", id, self.assignment)
            return Submission.at(folder, id, self.course.settings.limits).digest

        return [id for id in students if id in states and states[id].work == digest(id)]

    def _recorded(self) -> list[Path]:
        return [home for home in numbered(self.folder) if (home / RECORD).exists()]

    def _finish(self, home: Path, entry: Entry) -> Entry | None:
        after = self.facts(entry.students)
        if not (changed := replace(entry, after=after).changed):
            shutil.rmtree(home)
            return None
        entry = replace(
            entry,
            before={fact: entry.before.get(fact) for fact in changed},
            after={fact: after.get(fact) for fact in changed},
        )
        _write(home, entry)
        with transaction(self.course, write=True) as db:
            decide(db, self.assignment, CLASS, "collect", entry.what, entry.reason)
            for fact in changed:
                if fact.topic == "attempt" and (words := self._redating(entry.before[fact], after.get(fact))):
                    decide(db, self.assignment, fact.student, "redated", words, entry.reason or entry.what)
        return entry

    def _redating(self, before: dict[str, Any] | None, after: dict[str, Any] | None) -> str | None:
        def worded(time: datetime | None) -> str:
            return f"{time.astimezone(self.course.settings.timezone):%Y-%m-%d %H:%M}" if time else "no time"

        if not (before and after):
            return None
        old, new = attempt_from(before), attempt_from(after)
        if old.sent == new.sent:
            return None
        return f"attempt {new.number}, {worded(old.sent)} → {worded(new.sent)}"


def _write(home: Path, entry: Entry) -> None:
    def listed(facts: dict[Fact, Any]) -> list[StoredFact]:
        return [StoredFact(fact.topic, fact.student, fact.item, value) for fact, value in facts.items()]

    after = None if entry.after is None else listed(entry.after)
    stored = StoredEntry(entry.what, entry.reason, entry.students, entry.graded, listed(entry.before), after)
    ENTRY.write(home / RECORD, stored)


def _read(home: Path) -> Entry:
    def by_fact(listed: list[StoredFact]) -> dict[Fact, Any]:
        return {Fact(fact.topic, fact.student, fact.item): fact.value for fact in listed}

    stored = ENTRY.read(home / RECORD)
    with reading(home / RECORD):  # now, rather than halfway through an undo
        for fact in stored.before + (stored.after or []):
            if fact.topic == "attempt" and fact.value:
                attempt_from(fact.value)
    after = None if stored.after is None else by_fact(stored.after)
    return Entry(stored.what, stored.reason, stored.students, stored.graded, by_fact(stored.before), after)
