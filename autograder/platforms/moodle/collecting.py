"""The worksheet that is given with an archive: it says whose each file is, and when it was sent."""

from datetime import UTC, datetime
from pathlib import Path

from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.student import Student
from autograder.platforms.moodle.worksheet import (
    SUBMITTED_AT,
    check_worksheet,
    groups_in,
    remember_worksheet,
    shown_in,
    with_moodle_ids,
)
from autograder.platforms.shared.interface import Worksheet
from autograder.platforms.shared.shown import Shown
from autograder.roster.groups import called
from autograder.spreadsheets.listing import Listed


class CollectedWorksheet(Worksheet):
    def __init__(self, course: Course, assignment: str, path: Path):
        self.course, self.assignment, self.name = course, assignment, path.name
        self.sheet = check_worksheet(course, assignment, path)
        self.notes = self.sheet.notes
        self.by_participant = {person.moodle: person for person in self.sheet.people}

    def groups(self) -> dict[str, str]:
        return groups_in(self.sheet)

    def _row_of(self, key: str) -> Listed | None:
        """Every member's row shows their group's submission."""
        if groups := self.groups():
            return next((self.sheet.rows[id] for id in sorted(called(key, groups))), None)
        return self.by_participant.get(key)

    def with_keys(self, students: dict[str, Student]) -> list[Student]:
        return with_moodle_ids(students, self.assignment, self.sheet)

    def require_archive(self, source: Path, keys: list[str]) -> None:
        if len(keys) > 1 and not any(map(self._row_of, keys)):
            sender = Message("moodle.group") if self.groups() else Message("moodle.participant-id")
            raise Problem(Message("moodle.two-assignments", sender=sender, source=source, name=self.name))

    def sent_at(self, key: str, downloaded: datetime | None) -> tuple[datetime | None, list[str]]:
        row, zone = self._row_of(key), self.course.settings.timezone
        shown = shown_in(self.sheet, row, zone) if row else Shown()
        time = shown.sent_at(zone)
        remarks: list[str] = []
        if downloaded and time and downloaded < time <= datetime.now(UTC):
            time = None
            remarks.append(Message("moodle.newer-worksheet", name=self.name))
        elif not time:
            text = self.sheet.cell_of(row, SUBMITTED_AT) if row else ""
            remarks.append(Message("moodle.undated", name=self.name, text=repr(text)))
        if shown.work == "draft":
            remarks.append(Message("moodle.draft"))
        return time, remarks

    def remember(self) -> None:
        remember_worksheet(self.course, self.assignment, self.sheet)
