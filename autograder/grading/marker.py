"""What the batch needs from each kind of assignment, and the marker of templated ones."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Protocol

from sqlalchemy import Connection

from autograder.authoring.assignment import load_assignment
from autograder.course import Course
from autograder.errors import Problem
from autograder.gradebook.layout import register
from autograder.grading.provenance import Classmates, edition_of
from autograder.grading.result import Result
from autograder.grading.saved import read_cells
from autograder.grading.submission import Submission
from autograder.grading.templated import Script
from autograder.release.ipynb import as_file
from autograder.release.record import read_record, record_path, reinstate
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
        self.digest, self.classmates = self.assignment.digest, Classmates(course, assignment)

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
        variant = reinstate(self.course, variant, edition_of(saved, name))
        script = Script(self.assignment, variant, saved, file)
        files, repairs = submission.files_beside(file)
        if file != f"{name}.ipynb":
            repairs.append(f"graded {file}, which has another name")
        repairs += submission.timestamp_repairs
        carries = self.classmates.carried_by(saved, variant)
        flags = [f"the notebook carries the data of {other}; graded on their own" for other in carries]
        if record_path(self.course, student, name, variant.edition + 1).exists():
            flags.append(f"handed in edition {variant.edition} of their notebook, and was graded on it")
        others = [other for other in submission.notebooks if other != file]

        def finish(replies: list[list[Reply]]) -> Graded:
            result = script.result(replies[0])
            if (
                others
                and not chosen
                and any(verdict.outcome == "missing" for verdict in result.questions.values())
            ):
                flags.append(
                    f"{file} has blanks, and {others[0]} was not graded; `grade --notebook` picks it"
                )
            result = replace(
                result, repairs=repairs + result.repairs, flags=flags + result.flags, carries=carries
            )
            return result, {f"{name}.ipynb": as_file(script.autograded(replies[0], result), compact=True)}

        return Task([script.plan.job(files, submission.limits)], finish)
