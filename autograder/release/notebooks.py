"""What release/ holds of an assignment: a notebook for each student, or one handwritten set for all."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from autograder.gradebook.teams import Teams
from autograder.model.course import Course
from autograder.model.submission import Submission
from autograder.release.rmarkdown import twin_of
from autograder.system.presence import changed_at


@dataclass
class Notebooks(ABC):
    course: Course
    assignment: str

    personal: ClassVar[bool]
    command: ClassVar[str]  # that releases them

    @abstractmethod
    def files_of(self, student: str) -> dict[str, bytes]: ...

    @abstractmethod
    def are_ready_for(self, student: str) -> bool:
        """Whether there is something to hand out now."""

    @abstractmethod
    def were_released_to(self, student: str) -> bool:
        """At any time, though release/ may have been emptied since."""

    @abstractmethod
    def reach(self, roster: Collection[str]) -> int:
        """How many of these students they were released to."""


class PersonalNotebooks(Notebooks):
    personal = True
    command = "riskgrader release"

    def files_of(self, student: str) -> dict[str, bytes]:
        path = self.course.notebook("release", student, self.assignment)
        twins = [twin_of(path)] if twin_of(path).is_file() else []
        return {file.name: file.read_bytes() for file in (path, *twins)}

    def are_ready_for(self, student: str) -> bool:
        return self.course.notebook("release", student, self.assignment).is_file()

    def were_released_to(self, student: str) -> bool:
        return self.course.folder("variants", self._teams.owner_of(student), self.assignment).is_dir()

    def reach(self, roster: Collection[str]) -> int:
        owners = [self._teams.owner_of(student) for student in roster]
        served = changed_at(self.course.step("variants"), owners, self.assignment)
        return sum(owner in served for owner in owners)

    @cached_property
    def _teams(self) -> Teams:
        return Teams.of(self.course, self.assignment)


class HandwrittenNotebooks(Notebooks):
    personal = False
    command = "nbgrader generate_assignment"

    def files_of(self, student: str) -> dict[str, bytes]:
        return self.files

    def are_ready_for(self, student: str) -> bool:
        return self._has_notebook

    def were_released_to(self, student: str) -> bool:
        return self._folder.is_dir() or self._has_submissions

    def reach(self, roster: Collection[str]) -> int:
        """At least 1 once they are released, since they need no roster."""
        return max(1, len(roster)) if self._folder.is_dir() else 0

    @cached_property
    def files(self) -> dict[str, bytes]:
        names = Submission.at(self._folder, "", self.course.settings.limits).files
        return {name: (self._folder / name).read_bytes() for name in names}

    @property
    def _folder(self) -> Path:
        return self.course.step("release") / self.assignment

    @cached_property
    def _has_notebook(self) -> bool:
        return any(self._folder.glob("*.ipynb"))

    @cached_property
    def _has_submissions(self) -> bool:
        return bool(self.course.students_in("submitted", self.assignment))


def notebooks_of(course: Course, assignment: str) -> Notebooks:
    kind = PersonalNotebooks if course.is_templated(assignment) else HandwrittenNotebooks
    return kind(course, assignment)
