"""Every attempt a student sent, and which of them counts.

attempts/<student>/<assignment>/<n>/files/          as received, with any uploaded zip also unpacked
attempts/<student>/<assignment>/<n>/attempt.json    the fields of `Attempt`, and the format
"""

import hashlib
import json
import shutil
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import msgspec
from sqlalchemy import Connection

from autograder.gradebook.decisions import Decision, every_decision, in_force
from autograder.intake.shelves import numbered
from autograder.model.course import Course
from autograder.model.rmarkdown import is_rmarkdown
from autograder.model.saved import read_cells
from autograder.model.stored import Fields, Format, encode, moment_text
from autograder.model.submission import NOT_WORK, TIMESTAMP, Submission, Unreadable, timestamp_text

RECORD = "attempt.json"
DATED_BY_STAFF = ", with --at"  # ends the origin of a file that staff gave with its time
UPLOADED = "the student's page"  # ends the origin of what was handed in there
RESTORED = "a collect was undone"  # the reason of a decision that an undo brings back


@dataclass(frozen=True)
class Attempt:
    origin: str
    digest: str  # of its names and bytes
    work: str  # of what the student wrote: running or saving it again changes nothing
    collected: datetime
    time: datetime | None = None  # when it was sent, as the platform said or staff gave with the file
    corrected_time: datetime | None = None  # the instructor's later word
    late: bool = False  # said so by a platform that gives no time
    serial: int = 0  # the platform's own order, if any
    damaged: bool = False  # some of its files could not be read
    held: str = ""  # why it counts only if a person picks it
    number: int = 0

    @property
    def sent(self) -> datetime | None:
        return self.corrected_time or self.time

    @property
    def is_dated_by_staff(self) -> bool:
        return bool(self.corrected_time) or self.origin.endswith(DATED_BY_STAFF)

    def precedes(self, other: "Attempt") -> bool:
        """For certain, whichever was collected first. Backdating one does not make it an earlier version."""
        if self.corrected_time and other.sent and other.number < self.number:
            return bool(self.time and max(self.time, self.corrected_time) < other.sent)
        if self.sent and other.sent:
            return self.sent < other.sent
        return 0 < self.serial < other.serial

    def is_superseded_by(self, counting: "Attempt") -> bool:
        """Staff who bring in an earlier version, and date it, may well mean it to count."""
        is_brought_in_since = self.is_dated_by_staff and self.number > counting.number
        return self.work == counting.work or (self.precedes(counting) and not is_brought_in_since)


def _with_rfc_3339_times(fields: Fields) -> Fields:
    """Format 1 could hold an offset with seconds, after `collect --at` with a mistyped year."""
    given = [name for name in ("time", "corrected_time") if fields.get(name)]
    return fields | {name: moment_text(datetime.fromisoformat(fields[name])) for name in given}


# The journal holds these fields too, so a change of their names or meaning needs an upgrade there as well.
ATTEMPT = Format(Attempt, upgrades=[_with_rfc_3339_times])


class Attempts:
    """One student's, for one assignment."""

    def __init__(self, course: Course, student: str, assignment: str):
        self.folder = course.folder("attempts", student, assignment)
        self.submitted = course.folder("submitted", student, assignment)
        self.student, self.limits = student, course.settings.limits
        self.all = [read_attempt(path) for path in numbered(self.folder)]

    def add(self, staged: Path, attempt: Attempt) -> Attempt:
        """`staged` holds files/, and moves into place whole."""
        attempt = replace(attempt, number=self.all[-1].number + 1 if self.all else 1)
        ATTEMPT.write(staged / RECORD, attempt)
        self.folder.mkdir(parents=True, exist_ok=True)
        staged.rename(self.folder / str(attempt.number))
        self.all.append(attempt)
        return attempt

    def revise(self, attempt: Attempt) -> None:
        ATTEMPT.write(self.folder / str(attempt.number) / RECORD, attempt)
        self.all = [attempt if old.number == attempt.number else old for old in self.all]

    def counting(self, choice: Decision | None) -> Attempt | None:
        """The one that staff picked, or else the latest that is not held."""
        for attempt in self.all:
            if choice and attempt.number == choice.value:
                return attempt
        free = [attempt for attempt in self.all if not attempt.held]
        latest = [attempt for attempt in free if not any(map(attempt.precedes, free))]
        return (latest or free)[-1] if free else None

    def waiting(self, choice: Decision | None) -> list[Attempt]:
        """Held, new in substance, and not yet seen by the person who chose."""
        counting = self.counting(choice)
        return [
            attempt
            for attempt in self.all
            if attempt.held
            and not (choice and choice.at >= attempt.collected)
            and not (counting and attempt.is_superseded_by(counting))
        ]

    def first_sent(self, attempt: Attempt) -> Attempt:
        """The first attempt with this work. Sending it again does not make it late."""
        twins = [other for other in self.all if other.work == attempt.work]
        if attempt.sent:  # one that is held with no time does not show that the work came earlier
            twins = [twin for twin in twins if twin.sent or twin.late or not twin.held]
        if not (twins[0].sent or twins[0].late):
            return twins[0]
        return next((twin for twin in twins if not any(other.precedes(twin) for other in twins)), twins[0])

    def time_of(self, attempt: Attempt) -> datetime | None:
        first = self.first_sent(attempt)
        return attempt.corrected_time or first.sent or (attempt.time if first.late else None)

    def is_late_by_unknown(self, attempt: Attempt) -> bool:
        return self.first_sent(attempt).late and not self.time_of(attempt)

    def files_of(self, attempt: Attempt) -> Submission:
        return Submission.at(self.folder / str(attempt.number) / "files", self.student, self.limits)

    def current(self) -> Submission:
        return Submission.at(self.submitted, self.student, self.limits)

    def place(self, attempt: Attempt) -> None:
        """Make submitted/ hold this attempt. It holds the old one or the new, never a mixture."""
        current, time = self.current(), self.time_of(attempt)
        digest, _ = digests(current)
        if self.submitted.is_dir() and digest == attempt.digest and current.timestamp == time:
            return
        # Two levels down, so that nothing takes these for a student's assignment.
        spare = self.submitted.with_name(".collecting")
        new, old = spare / f"{self.submitted.name}.new", spare / f"{self.submitted.name}.old"
        for leftover in (new, old):
            _remove(leftover)
        try:
            shutil.copytree(self.folder / str(attempt.number) / "files", new, symlinks=True)
            _remove(new / TIMESTAMP)
            if time:
                (new / TIMESTAMP).write_text(timestamp_text(time))
            if self.submitted.exists():
                self.submitted.rename(old)
            new.rename(self.submitted)
        finally:
            if old.exists() and not self.submitted.exists():
                old.rename(self.submitted)
            for leftover in (new, old):
                _remove(leftover)
            with suppress(OSError):
                spare.rmdir()


def read_choices(db: Connection, assignment: str) -> dict[str, Decision]:
    """The attempts that staff picked. A pick that an undo brought back keeps its first date."""
    first_made = {
        (pick.student, pick.value): pick
        for pick in every_decision(db, assignment, "attempt")
        if pick.reason != RESTORED
    }
    picks = in_force(db, assignment, "attempt")
    return {student: first_made.get((student, pick.value), pick) for student, pick in picks.items()}


def held_attempts(course: Course, assignment: str) -> list[str]:
    """A line for each held attempt, unmatched file and other conflict that waits for a person."""
    from autograder.intake.conflicts import attempt_conflicts
    from autograder.intake.unmatched import Unmatched

    return [*attempt_conflicts(course, assignment), *Unmatched(course, assignment).lines()]


def digests(files: Submission, unpacked: Collection[str] = ()) -> tuple[str, str]:
    """An attempt's `digest` and `work`. Names are no part of the work, since platforms change them."""
    exact, work = {}, set()
    for name in files.files.keys() - NOT_WORK:
        with (files.folder / name).open("rb") as file:
            exact[name] = hashlib.file_digest(file, "sha256").hexdigest()
        if name not in unpacked:
            work.add(_cell_sources(files, name) or exact[name])
    return _hash(sorted(exact.items())), _hash(sorted(work))


def _cell_sources(files: Submission, name: str) -> str | None:
    if ".ipynb" not in name.casefold() and not is_rmarkdown(name):
        return None
    try:
        cells = read_cells(files.read_notebook(name), name, files.limits)
    except Unreadable:
        return None
    return _hash(
        [(cell.kind, cell.source.rstrip(), cell.attachments) for cell in cells if cell.source.strip()]
    )


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def fields_of(attempt: Attempt) -> Fields:
    """As JSON holds them."""
    return dict(json.loads(encode(attempt)))


def attempt_from(fields: Fields) -> Attempt:
    return msgspec.convert(fields, Attempt)


def read_attempt(folder: Path) -> Attempt:
    return ATTEMPT.read(folder / RECORD)
