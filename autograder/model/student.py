"""A student on the roster."""

from dataclasses import dataclass, field

from autograder.model.kernel import Kernel


@dataclass(frozen=True)
class Student:
    id: str  # also a folder name
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    language: str | None = None  # None for the course's
    enrolled: bool = True  # a student who left keeps their data and marks
    keys: dict[str, str] = field(default_factory=dict)  # what learning platforms call them
    group: str = ""  # their tutorial group
    team: str = ""  # for the assignments still to be released
    kernel: Kernel | None = None  # None for the course's

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.id
