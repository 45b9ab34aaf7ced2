"""What a platform is: a name, and any of four abilities.

    Exporter     writes marks in its format           `export --to NAME`
    Outlet       hands files out, and follows them    `handout --to NAME`
    Archives     reads the names in its downloads     `collect ZIP`
    Worksheets   reads its list of who sent when      `collect --worksheet FILE`

`--help` loads every platform to list the choices. So a platform's module imports this one at the top, and
anything slow inside its methods. tests/platforms/test_contract.py holds it to all this.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    from collections.abc import Collection
    from datetime import datetime
    from pathlib import Path
    from typing import TypeVar

    from sqlalchemy import Connection

    from autograder.gradebook.marks.life import Life
    from autograder.gradebook.marks.reading import Mark
    from autograder.gradebook.publications import Publication
    from autograder.model.course import Course
    from autograder.model.student import Student
    from autograder.platforms.handout import Handout
    from autograder.platforms.shared.changes import Changes
    from autograder.platforms.shared.shown import Shown
    from autograder.roster.directory import Directory

    File = TypeVar("File")


@dataclass(frozen=True)
class Platform:
    name: str  # after --to, and in what is stored
    title: str  # in messages
    exporter: type[Exporter] | None = None
    outlet: Outlet | None = None
    archives: Archives | None = None
    worksheets: Worksheets | None = None


@dataclass(frozen=True)
class ExportOptions:
    scale: float | None = None
    worksheet: Path | None = None
    column: str | None = None
    lang: str | None = None  # of the spreadsheet that will open it


@dataclass(frozen=True)
class Exported:
    text: str
    notes: list[str] = field(default_factory=list)


@dataclass
class Exporter(ABC):
    """One export of one assignment."""

    course: Course
    assignment: str
    options: ExportOptions

    takes: ClassVar[tuple[str, ...]] = ()  # its options besides `scale`, which all take

    def read_worksheet(self, path: Path) -> None:  # noqa: B027  (most have nothing to learn)
        """Called before the marks are read, since a platform's own file can move deadlines."""

    @abstractmethod
    def write(self, marks: list[Mark]) -> Exported:
        """A mark whose score is None must not leave as a number."""


@dataclass(frozen=True)
class HandoutOptions:
    feedback: bool = False
    worksheet: Path | None = None
    url: str = ""
    output: Path | None = None
    unconfined: bool = False
    minutes: int | None = None


class Outlet(ABC):
    takes: ClassVar[tuple[str, ...]]  # its options
    left_to_staff: ClassVar[str]  # what following cannot reach, as a sentence

    @abstractmethod
    def usual_place(self, handout: Handout) -> Path: ...

    @abstractmethod
    def hand_out(self, handout: Handout, place: Path, options: HandoutOptions) -> str:
        """Put the files there, and save a `Publication`. Gives the next step for staff, as a sentence."""

    @abstractmethod
    def follow(self, handout: Handout, publication: Publication) -> Changes:
        """Replace what is stale, and withdraw the files of those who are not in `handout.students`."""

    def read_worksheet(self, course: Course, assignment: str, path: Path) -> list[str]:
        """Called before it is decided who gets what, since it can move deadlines. Gives notes."""
        return []

    def recognise(self, handout: Handout, publication: Publication) -> None:  # noqa: B027
        """Fill in `publication.files` from what lies in the usual place with no record."""

    def may_hold(self, course: Course, assignment: str) -> bool:
        """Whether it may have files with no record. Asked after every command, so it must be quick."""
        return (course.step("handout") / assignment).is_dir()

    def follow_others(self, course: Course, assignment: str, life: Life) -> list[str]:
        """Withdraw the stale files that another program has put there. Gives notes."""
        return []


@dataclass(frozen=True)
class Label:
    """What a platform writes in the name of a downloaded file."""

    key: str  # stands for the sender
    file: str = ""  # the name that the sender gave it
    name: str = ""  # the sender's
    when: str = ""
    late: str = ""  # any text, if it says so and gives no time
    serial: str = ""  # digits that grow with time


class Archives:
    form: ClassVar[str]  # a regular expression for a whole path, whose groups are fields of `Label`
    # For the contract suite: paths of quiz.ipynb from Ada Lovelace, whose username is a_lovelace and id 4217.
    samples: ClassVar[tuple[str, ...]]
    next_step: ClassVar[str]  # when a sender matches nobody
    looseness: ClassVar[int] = 50  # where two forms fit as many files, the less loose wins
    own_files: ClassVar[tuple[str, ...]] = ()  # which the platform adds, and are nobody's work
    names_groups: ClassVar[bool] = False  # a group's label has the group's name, and one member's key

    def label(self, path: str) -> Label | None:
        found = re.fullmatch(self.form, path)
        return Label(**found.groupdict("")) if found else None

    def group_label(self, path: str) -> Label | None:
        """For a platform whose groups have keys of their own: the path as it reads if students submit in groups."""
        return None

    def roster_keys(self, platform: str, assignment: str) -> tuple[str, ...]:
        """Where `Student.keys` holds a label's key, the surest first."""
        return (platform,)

    def usernames(self, keys: Collection[str]) -> dict[str, list[str]]:
        """If keys are no ids: the usernames that each of an archive's keys could hold, the likeliest first."""
        return {}

    def as_sent(self, files: list[tuple[str, File]]) -> list[tuple[str, File]]:
        """One sending's files, by name, without what the platform did to them."""
        return files

    def next_step_for(self, label: Label, *, after_worksheet: bool) -> str:
        return self.next_step

    def why_refuse_unlabelled(self, path: str) -> str | None:
        """For a path that has no label, and yet shows that the whole archive cannot be used."""
        return None

    def why_refuse_match(self, path: str, label: Label, student: Student, directory: Directory) -> str | None:
        """For a label with this student's key, whose name shows that the whole archive cannot be used."""
        return None


class Worksheet(ABC):
    """One download of a platform's list, for one assignment."""

    notes: list[str]

    @abstractmethod
    def with_keys(self, students: dict[str, Student]) -> list[Student]:
        """The roster, with the ids that this gives."""

    def groups(self) -> dict[str, str]:
        """By student, their group's name, if they submit in groups. That name is then a sender's key."""
        return {}

    @abstractmethod
    def require_archive(self, source: Path, keys: list[str]) -> None:
        """Refuse an archive whose senders show that it is of another assignment."""

    @abstractmethod
    def sent_at(self, key: str, downloaded: datetime | None) -> tuple[datetime | None, list[str]]:
        """When a sender's files were sent, given when their archive was downloaded, and remarks."""

    @abstractmethod
    def remember(self) -> None:
        """Save its ids, its deadlines and whose work it shows."""


class Worksheets(ABC):
    """For a platform whose archive has no times, which come in a second download."""

    @abstractmethod
    def check(self, course: Course, assignment: str, path: Path) -> Worksheet:
        """Raises every refusal, and remembers nothing of what the file says."""

    @abstractmethod
    def forget(self, course: Course, assignment: str) -> None:
        """All that its worksheets have taught about this assignment."""

    @abstractmethod
    def last_shown(self, db: Connection, assignment: str) -> dict[str, Shown]:
        """By student, from the latest worksheet that listed them."""

    @abstractmethod
    def deadline_conflicts(self, db: Connection, assignment: str) -> list[str]:
        """Where its dates and the course's disagree."""
