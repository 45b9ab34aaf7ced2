"""The variant record: what one student was given. Grading reads it and never draws again."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from autograder.model.course import Course
from autograder.model.kernel import Kernel
from autograder.model.stored import Fields, Format
from autograder.system.files import write_whole

Role = Literal["text", "figure", "statement", "written", "given", "data", "answer", "check", "checker"]
PROSE: tuple[Role, ...] = ("text", "figure", "statement", "written")


@dataclass(frozen=True)
class Cell:
    """A released cell. A figure's source is its description, so that grading never handles the image."""

    id: str
    role: Role
    source: str
    question: str = ""
    data: list[str] = field(default_factory=list)  # the variables that a data cell defines


@dataclass(frozen=True)
class Draw:
    seed: int  # for the hidden inputs of function questions
    data: dict[str, Any]
    questions: list[str]  # by which the exercise is still known if its file is renamed


@dataclass(frozen=True)
class Variant:
    assignment: str
    student: str
    language: str
    draws: dict[str, Draw]  # by exercise
    edition: int = 1  # goes up when a release changes the student's data, questions or their wording
    redraws: int = 0
    rendered_from: str = ""  # a digest of all that the notebook depends on
    cells: list[Cell] = field(default_factory=list)
    picked: bool = False  # from a pool: the exercises that have no draw here were not asked
    kernel: Kernel = "python"  # the programming language of this edition


def _with_every_exercise(fields: Fields) -> Fields:
    """Format 1 knew no pools, and its data held no tables."""
    return fields | {"picked": False}


def _in_python(fields: Fields) -> Fields:
    """Format 2 knew no other programming language."""
    return fields | {"kernel": "python"}


VARIANT = Format(Variant, upgrades=[_with_every_exercise, _in_python])


def record_path(course: Course, student: str, assignment: str, edition: int | None = None) -> Path:
    """Of the record in force, or of another edition that the student was given."""
    name = "variant.json" if edition is None else f"edition-{edition}.json"
    return course.folder("variants", student, assignment) / name


def write_record(course: Course, variant: Variant, *, aside: bool = False) -> None:
    """`aside` keeps it as one of the student's editions, without putting it in force."""
    path = record_path(course, variant.student, variant.assignment, variant.edition if aside else None)
    # Spelt as the notebook is, so that the cells of both lose the same characters that UTF-8 cannot hold.
    write_whole(path, json.dumps(VARIANT.fields(variant), ensure_ascii=False))


def read_record(course: Course, student: str, assignment: str, edition: int | None = None) -> Variant | None:
    path = record_path(course, student, assignment, edition)
    return VARIANT.read(path) if path.exists() else None


def latest_edition(course: Course, current: Variant) -> int:
    """It is not the one in force once the student has handed in an earlier one."""
    kept = record_path(course, current.student, current.assignment).parent.glob("edition-*.json")
    numbers = (path.stem.removeprefix("edition-") for path in kept)
    return max([current.edition, *(int(number) for number in numbers if number.isdecimal())])


def reinstate(course: Course, current: Variant, handed_in: Variant) -> None:
    """Put in force the edition that the student handed in, so that marks, rubric and solution all follow it."""
    if handed_in.edition != current.edition:
        write_record(course, current, aside=True)
        write_record(course, replace(handed_in, rendered_from=""))
