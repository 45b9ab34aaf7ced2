"""Where an assignment stands, and the step to take next."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.marks.life import Life
from autograder.gradebook.marks.reading import Mark, Status, one_per_owner, read_marks
from autograder.grading.choice import grader_for
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.person import Person
from autograder.release.notebooks import notebooks_of
from autograder.reports.feedback import has_feedback, is_current, is_due
from autograder.services.overview import current_marks
from autograder.services.survey import (
    Copying,
    count_outdated,
    look_for_copying,
    recall_checks,
    recall_copying,
)
from autograder.system.presence import changed_at

# "settle" is for a held answer or a failed check.
Step = Literal["roster", "regrade", "grade", "settle", "release", "collect", "mark", "feedback", "export"]


@dataclass(frozen=True)
class Standing:
    assignment: str
    templated: bool
    marks: list[Mark]  # one for each student on the roster, or in the reader's groups
    whole_class: bool
    released: int
    deadlines: Deadlines
    life: Life
    submitted: int
    stale: int  # graded by checks that have changed since
    pages: Counter[str]  # current, outdated, unwritten, or held back by an open deadline
    notices: list[str]  # on the assignment itself
    copying: Copying

    def count(self, *statuses: Status) -> int:
        return sum(self._statuses[status] for status in statuses)

    @cached_property
    def _statuses(self) -> Counter[Status]:
        return Counter(mark.status for mark in self.marks)

    @property
    def held(self) -> int:
        return sum(mark.status == "grader-error" and mark.status_in_words == "held" for mark in self.marks)

    @property
    def to_mark(self) -> int:
        """Students with an answer that waits for a marker, even beside one that is held."""
        unsettled = (mark.questions.values() for mark in self.marks if mark.status == "grader-error")
        beside = sum(any(verdict.outcome == "needs-marking" for verdict in own) for own in unsettled)
        return self.count("needs-marking") + beside

    @property
    def to_publish(self) -> int:
        return self.pages["outdated"] + self.pages["unwritten"]

    @property
    def meanwhile(self) -> Step | None:
        """What need not wait until a held answer or a failed check is settled."""
        if not self.count("grader-error"):
            return None
        if self.to_mark:
            return "mark"
        return "feedback" if self.to_publish else None

    @property
    def next_step(self) -> Step:
        steps: list[tuple[object, Step]] = [
            (self.templated and not self.marks, "roster"),
            (self.stale, "regrade"),
            (self.count("not-graded"), "grade"),
            (self.count("grader-error"), "settle"),
            (not self.submitted and self.released < max(1, len(self.marks)), "release"),
            (not self.submitted, "collect"),
            (self.count("needs-marking"), "mark"),
            (self.to_publish, "feedback"),
            (self.life.is_open_for(CLASS) or self.pages["held"], "collect"),
        ]
        return next((step for due, step in steps if due), "export")


def read_standing(course: Course, assignment: str, *, with_copying: bool = False) -> Standing:
    """It runs the checks and opens every feedback page, so it takes seconds on a large class."""
    marks = read_marks(course, assignment)
    standing, digests = _counted(course, assignment, marks), _graded_by(marks)
    grader = grader_for(course, assignment) if standing.templated or digests else None
    pages = standing.pages.copy()
    with_page = _with_page(course, assignment, marks)
    for mark in marks:
        if mark.student.id in with_page and not is_current(course, assignment, mark, standing.life):
            pages.update(current=-1, outdated=1)
    return replace(
        standing,
        stale=sum(digest != grader.digest for digest in digests) if grader else 0,
        pages=pages,
        notices=_sentences(grader.notices) if grader else [],
        copying=look_for_copying(course, assignment, marks) if with_copying else Copying(),
    )


def glance_at(course: Course, assignment: str, reader: Person) -> Standing:
    """The same for a page, of the students whom the reader looks after. What is slow comes from the last grading."""
    marks = [mark for mark in current_marks(course, assignment) if reader.looks_after(mark.student)]
    checks = recall_checks(course, assignment)
    return replace(
        _counted(course, assignment, marks),
        whole_class=reader.role == "instructor",
        stale=count_outdated(course, assignment, checks, _graded_by(marks)),
        notices=_sentences(checks.notices),
        copying=recall_copying(course, assignment),
    )


def _counted(course: Course, assignment: str, marks: list[Mark]) -> Standing:
    notebooks, with_page = notebooks_of(course, assignment), _with_page(course, assignment, marks)
    with transaction(course) as db:
        deadlines = Deadlines.read(db, assignment)
        life = Life.read(db, course, assignment, deadlines)
    unseen = [mark.owner for mark in marks if not _shows_work(mark)]
    submitters = changed_at(course.step("submitted"), unseen, assignment)
    # Personal work is graded on the data that were released, so only the others need a look at the disk.
    in_doubt = [mark.student.id for mark in marks if not (notebooks.personal and mark.questions)]
    return Standing(
        assignment,
        templated=notebooks.personal,
        marks=marks,
        whole_class=True,
        released=len(marks) - len(in_doubt) + notebooks.reach(in_doubt),
        deadlines=deadlines,
        life=life,
        submitted=sum(_shows_work(mark) or mark.owner in submitters for mark in marks),
        stale=0,
        pages=Counter("current" if mark.student.id in with_page else _no_page(mark, life) for mark in marks),
        notices=[],
        copying=Copying(),
    )


def _shows_work(mark: Mark) -> bool:
    return mark.status == "not-graded" or bool(mark.questions)


def _graded_by(marks: list[Mark]) -> list[str]:
    return [mark.checks for mark in one_per_owner(marks) if mark.checks and mark.status != "not-submitted"]


def _sentences(notices: list[str]) -> list[str]:
    return [Message("grading.sentence", text=notice) for notice in notices]


def _with_page(course: Course, assignment: str, marks: list[Mark]) -> dict[str, int]:
    ids = (mark.student.id for mark in marks)
    return changed_at(course.step("feedback"), ids, f"{assignment}/{assignment}.html")


def _no_page(mark: Mark, life: Life) -> str:
    if is_due(mark, life):
        return "unwritten"
    return "held" if has_feedback(mark) else "none"
