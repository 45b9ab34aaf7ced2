"""What changes in the roster, field by field, and its record in the course's history."""

from dataclasses import dataclass, field, fields

from sqlalchemy import Connection

from autograder.gradebook.decisions import COURSE, record_change
from autograder.gradebook.students import save_students
from autograder.language.message import Message, joined
from autograder.model.student import Student
from autograder.system.digests import value_digest


@dataclass
class RosterChange:
    before: dict[str, Student]
    added: list[Student] = field(default_factory=list)
    updated: list[Student] = field(default_factory=list)
    unchanged: int = 0
    absent: list[Student] = field(default_factory=list)  # enrolled until now, and not in the file
    left: list[Student] = field(default_factory=list)  # the same, if they are no longer enrolled
    notes: list[str] = field(default_factory=list)

    @property
    def saved(self) -> list[Student]:
        return self.added + self.updated + self.left

    @property
    def digest(self) -> str:
        return value_digest([repr((self.before.get(student.id), student)) for student in self.saved])

    def differences(self, student: Student) -> list[str]:
        old, new = vars(self.before[student.id]), vars(student)
        return [
            Message(
                "people.difference",
                field=Message(f"people.field-{each.name}"),
                before=_shown(old[each.name]),
                after=_shown(new[each.name]),
            )
            for each in fields(Student)
            if old[each.name] != new[each.name]
        ]


def save_change(db: Connection, change: RosterChange, file: str | None = None) -> None:
    """With no file, it was made by hand."""
    save_students(db, change.saved)
    for student in change.updated + change.left:
        changes = joined("; ", change.differences(student))
        record_change(db, COURSE, Message("people.edited", name=student.name, changes=changes), student.id)
    if not file:
        for student in change.added:
            record_change(db, COURSE, Message("people.added", name=student.name), student.id)
    elif change.saved:
        added, updated, left = len(change.added), len(change.updated), len(change.left)
        record_change(
            db, COURSE, Message("people.imported", file=file, added=added, updated=updated, left=left)
        )


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return Message("people.yes" if value else "people.no")
    if isinstance(value, dict):
        value = ", ".join(value.values())
    return str(value or "–")
