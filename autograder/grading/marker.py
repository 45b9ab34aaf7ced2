"""What the batch needs from each kind of assignment, and the marker of templated ones."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

from sqlalchemy import Connection

from autograder.authoring.assignment import load_assignment
from autograder.course import Course
from autograder.errors import Problem
from autograder.gradebook.layout import register
from autograder.grading.restore import foreign_data
from autograder.grading.result import Result
from autograder.grading.saved import SavedCell, read_cells
from autograder.grading.submission import TIMESTAMP, Submission
from autograder.grading.templated import Script
from autograder.release.ipynb import as_file
from autograder.release.record import Variant, read_record, record_path
from autograder.sandbox.protocol import Job, Reply

Graded = tuple[Result, dict[str, str | bytes]]  # and the files of its autograded/ folder


@dataclass(frozen=True)
class Task:
    jobs: list[Job]
    finish: Callable[[list[list[Reply]]], Graded]


class Marker(Protocol):
    @property
    def digest(self) -> str:
        """Changes whenever the same work could get another result."""

    @property
    def preload(self) -> Iterable[str]:
        """Modules for the sandbox to import once."""

    def register(self, db: Connection, submitters: list[str]) -> None:
        """Bring the gradebook's cells, points and students up to date."""

    def start(self, submission: Submission, chosen: str | None) -> Task:
        """Raises Unreadable. `chosen` is the notebook that the instructor picked among several."""


class TemplatedMarker:
    preload = ()

    def __init__(self, course: Course, assignment: str):
        self.course, self.assignment = course, load_assignment(course.source(assignment))
        self.digest = self.assignment.digest

    def register(self, db: Connection, submitters: list[str]) -> None:
        register(db, self.course, self.assignment)

    def start(self, submission: Submission, chosen: str | None) -> Task:
        name, student = self.assignment.name, submission.student
        if (variant := read_record(self.course, student, name)) is None:
            raise Problem(
                f"{record_path(self.course, student, name)} is missing, so this student's data are unknown. "
                f"Restore it from your backup or, if they never got a notebook, run `riskgrader release {name}`."
            )
        file = chosen if chosen and chosen in submission.files else submission.find_notebook(f"{name}.ipynb")
        saved = read_cells(submission.read_notebook(file), file, submission.limits)
        script = Script(self.assignment, variant, saved, file)
        files, repairs = submission.files_beside(file)
        if file != f"{name}.ipynb":
            repairs.append(f"graded {file}, which has another name")
        if TIMESTAMP in submission.files and submission.timestamp is None:
            repairs.append(
                f"{TIMESTAMP} is not a date such as 2026-10-12 21:59:00 UTC, so the time is unknown"
            )
        carries = self._carried(saved, variant)
        flags = [f"the notebook carries the data of {other}; graded on their own" for other in carries]

        def finish(replies: list[list[Reply]]) -> Graded:
            result = script.result(replies[0])
            result = replace(
                result, repairs=repairs + result.repairs, flags=flags + result.flags, carries=carries
            )
            return result, {f"{name}.ipynb": as_file(script.autograded(replies[0], result), compact=True)}

        return Task([script.plan.job(files, submission.limits)], finish)

    def _carried(self, saved: list[SavedCell], variant: Variant) -> dict[str, list[str]]:
        """The classmates whose data are in this notebook: all of one cell's values, held by nobody else."""
        found: dict[str, list[str]] = {}
        for exercise, values in foreign_data(saved, variant):
            owners = set.intersection(
                *(self._owners[exercise, name, repr(value)] for name, value in values.items())
            )
            numbers = sum(repr(value).count(",") + 1 for value in values.values())
            if len(owners) == 1 and numbers >= 4:
                found.setdefault(owners.pop(), []).extend(values)
        return found

    @cached_property
    def _owners(self) -> defaultdict[tuple[str, str, str], set[str]]:
        owners = defaultdict(set)
        for student in self.course.students_in("variants", self.assignment.name):
            try:
                variant = read_record(self.course, student, self.assignment.name)
            except Problem:
                continue  # reported when that student is graded
            for exercise, draw in variant.draws.items() if variant else ():
                for name, value in draw.data.items():
                    owners[exercise, name, repr(value)].add(student)
        return owners
