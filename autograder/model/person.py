"""Someone who can sign in."""

from dataclasses import dataclass
from typing import Literal

from autograder.model.student import Student

Role = Literal["instructor", "assistant", "student"]


@dataclass(frozen=True)
class Person:
    role: Role
    id: str  # a student's is the roster's
    name: str = ""
    email: str = ""
    groups: tuple[str, ...] = ()  # the tutorial groups that an assistant looks after
    language: str | None = None  # None for the course's

    @property
    def subject(self) -> str:
        """Unique among staff and students together."""
        return f"{'student' if self.role == 'student' else 'staff'}:{self.id}"

    @property
    def label(self) -> str:
        return self.name or self.email or self.id

    def looks_after(self, student: Student) -> bool:
        return self.role == "instructor" or (self.role == "assistant" and student.group in self.groups)
