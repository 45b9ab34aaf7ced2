"""Where one student stands with one assignment. It reads neither the roster nor anyone's work."""

import tomllib
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import in_force_for
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.marks.window import Window, read_window
from autograder.gradebook.modes import Mode, read_mode
from autograder.model.course import ASSIGNMENT_FILE, Course
from autograder.model.team import Team
from autograder.release.notebooks import notebooks_of

Refusal = Literal["not-open", "not-started", "cut-off", "closed"]


@dataclass(frozen=True)
class Sitting:
    started: datetime | None
    minutes: int  # with their extra time
    may_start: bool


@dataclass(frozen=True)
class Situation:
    assignment: str
    student: str
    is_released: bool  # to them
    window: Window
    mode: Mode
    sitting: Sitting | None  # of an exam
    deadlines: Deadlines

    @property
    def team(self) -> Team | None:
        return self.deadlines.teams.team_of(self.student)

    @property
    def owner(self) -> str:
        return self.deadlines.teams.owner_of(self.student)

    @property
    def members(self) -> list[str]:
        return self.deadlines.teams.students_of(self.owner)

    @property
    def refusal(self) -> Refusal | None:
        """Of an upload."""
        if not self.is_released:
            return "not-open"
        if self.window.refusal is None and self.sitting and not self.sitting.started:
            return "not-started"
        return self.window.refusal

    @property
    def may_have_notebook(self) -> bool:
        return self.is_released and self.window.is_open and not (self.sitting and not self.sitting.started)


def situation_of(course: Course, assignment: str, student: str, at: datetime | None = None) -> Situation:
    at = at or datetime.now(UTC)
    is_released = notebooks_of(course, assignment).are_ready_for(student)
    with transaction(course) as db:
        deadlines = Deadlines.read(db, assignment)
        window, sitting = read_window(db, assignment, student, at, deadlines), None
        if exam := deadlines.exam:
            members = deadlines.teams.students_of(deadlines.teams.owner_of(student))
            started = exam.start_of(members)
            in_time = window.refusal is None and (window.deadline is None or at <= window.deadline)
            # Results do not wait for someone who is excused, or whose work came another way.
            is_done = in_force_for(db, assignment, student, "excused") or (
                course.folder("submitted", deadlines.teams.owner_of(student), assignment).is_dir()
            )
            may_start = is_released and in_time and not (started or is_done)
            sitting = Sitting(
                started, (exam.duration + exam.extra_time(members)) // timedelta(minutes=1), may_start
            )
        return Situation(
            assignment, student, is_released, window, read_mode(db, assignment), sitting, deadlines
        )


def title_of(course: Course, assignment: str, language: str) -> str:
    """Without loading the author's code. A plain assignment has only its name."""
    try:
        text = (course.step("source") / assignment / ASSIGNMENT_FILE).read_text(encoding="utf-8-sig")
        titles = tomllib.loads(text)["title"]
        return str(titles.get(language) or next(iter(titles.values()), assignment))
    except (OSError, ValueError, LookupError, AttributeError):
        return assignment
