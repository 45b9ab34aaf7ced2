"""What the server still owes students. Each debt is an empty file, so a restart loses none."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal

from autograder.intake.shelves import names_in, shelf
from autograder.model.course import Course

Owed = Literal["unread", "ungraded", "practice"]


class Queue:
    def __init__(self, course: Course, assignment: str, owed: Owed):
        self.folder = shelf(course, assignment, owed)

    def add(self, owner: str, upload: str = "") -> None:
        """With no upload's id, the debt is known by its time."""
        self.folder.mkdir(parents=True, exist_ok=True)
        id = upload or f"{datetime.now(UTC):%Y%m%d%H%M%S%f}"
        (self.folder / f"{id}-{owner}").touch()

    def waiting(self) -> dict[str, list[str]]:
        """The ids of each owner, who has one place in the queue however many they are."""
        ids: dict[str, list[str]] = {}
        for name in names_in(self.folder):
            id, _, owner = name.partition("-")
            ids.setdefault(owner, []).append(id)
        return ids

    def remove(self, owner: str, ids: Iterable[str]) -> None:
        for id in ids:
            (self.folder / f"{id}-{owner}").unlink(missing_ok=True)
