"""What the grader read in an upload, for its sender. Nothing here says whether an answer is right."""

from dataclasses import dataclass, field
from typing import Literal

from autograder.model.result import Cause

Found = Literal["well-formed", "malformed", "missing", "fails", "present", "unchecked"]


@dataclass(frozen=True)
class ReadAnswer:
    title: str  # Markdown in the notebook's language, like every text here
    found: Found  # "present" for an answer that has no form to check
    remark: str = ""


@dataclass(frozen=True)
class Readback:
    answers: list[ReadAnswer] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # of their own cells
    foreign_data: bool = False
    other_kernel: bool = False  # it is not in the programming language that they were given
    unreadable: Cause | None = None
    unchecked: bool = False  # by a failure of ours
