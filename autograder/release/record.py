"""The variant record: what one student was given. Grading reads it and never draws again."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from autograder.authoring.assignment import Assignment, Part
from autograder.authoring.key import Key
from autograder.course import Course
from autograder.errors import Problem
from autograder.files import write_whole

FORMAT = 1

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


@dataclass(frozen=True)
class Variant:
    assignment: str
    student: str
    language: str
    draws: dict[str, Draw]  # by exercise
    redraws: int = 0
    rendered_from: str = ""  # a digest of all that the notebook depends on
    cells: list[Cell] = field(default_factory=list)

    def key(self, part: Part) -> Key:
        draw = self.draws[part.name]
        return Key(part.exercise, draw.data, draw.seed)

    def keys(self, assignment: Assignment) -> dict[str, Key]:
        return {part.name: self.key(part) for part in assignment.parts if part.name in self.draws}


def record_path(course: Course, student: str, assignment: str) -> Path:
    return course.folder("variants", student, assignment) / "variant.json"


def write_record(course: Course, variant: Variant) -> None:
    text = json.dumps({"format": FORMAT, **vars(variant)}, default=vars, ensure_ascii=False)
    write_whole(record_path(course, variant.student, variant.assignment), text)


def read_record(course: Course, student: str, assignment: str) -> Variant | None:
    path = record_path(course, student, assignment)
    if not path.exists():
        return None
    try:
        fields = json.loads(path.read_bytes())
        if (found := fields.pop("format")) != FORMAT:
            raise Problem(f"{path} has format {found}, from a later riskgrader. Upgrade riskgrader.")
        fields["draws"] = {name: Draw(**draw) for name, draw in fields["draws"].items()}
        fields["cells"] = [Cell(**cell) for cell in fields["cells"]]
        return Variant(**fields)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Problem(f"{path} is damaged ({error!r}). Restore it from your backup.") from error
