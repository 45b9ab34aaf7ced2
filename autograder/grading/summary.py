"""What a run of `grade` or `regrade` did."""

from dataclasses import dataclass, field

from autograder.gradebook.writer import Change
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.note import Note
from autograder.model.team import is_team


@dataclass(frozen=True)
class Shift:
    before: float
    max_before: float
    after: float
    max_after: float

    @property
    def gain(self) -> float:
        """In points of the new maximum, so that dropping a question helps those who failed it."""
        rescaled = self.before * self.max_after / self.max_before if self.max_before else 0
        return round(self.after - rescaled, 6)


@dataclass
class Summary:
    graded: list[str] = field(default_factory=list)
    unchanged: int = 0
    changes: list[Change] = field(default_factory=list)  # to marks given before
    attention: dict[str, list[Note]] = field(default_factory=dict)  # by student, for the whole class
    shifts: dict[str, Shift] = field(default_factory=dict)  # by student, where their share moved
    notices: list[str] = field(default_factory=list)  # on the assignment itself, and on held questions


def note_on_stranger(course: Course, assignment: str, name: str) -> Note:
    folder = course.folder("submitted", name, assignment)
    if is_team(name):
        return Note(
            "not graded",
            Message("grading.empty-team", folder=folder),
        )
    return Note("not graded", Message("grading.stranger", folder=folder))
