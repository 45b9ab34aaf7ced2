"""Files that match nobody. They are kept, and nobody gets a zero, until each is given to a student or dismissed.

<shelf>/<n>/files/         under their names in the archive
<shelf>/<n>/parcel.json    the fields of `Parcel`, and the format
"""

import shlex
import shutil
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from autograder.intake.deliveries import Delivery, Stray
from autograder.intake.entries import Entry, file_entry
from autograder.intake.shelves import numbered, shelf
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.stored import Format, Said
from autograder.model.submission import NOT_WORK, TIMESTAMP, Submission

RECORD = "parcel.json"


@dataclass(frozen=True)
class Parcel:
    """What seems to be one sender's. Files go by their path in the archive."""

    title: str
    cause: Said  # with the next step
    origin: str
    names: dict[str, str]  # the name that the sender gave each file
    hashes: dict[str, str]
    waiting: list[str] | None  # the files still to settle; None once its collect is undone
    collected: datetime
    time: datetime | None = None
    late: bool = False
    serial: int = 0
    other_keys: list[str] = field(default_factory=list)  # see `Stray`
    number: int = 0

    @property
    def line(self) -> str:
        return Message("intake.unmatched", number=self.number, title=self.title, cause=self.cause)


PARCEL = Format(Parcel, upgrades=[dict])  # in format 1, the cause is bare English


class Unmatched:
    def __init__(self, course: Course, assignment: str):
        self.assignment, self.limits = assignment, course.settings.limits
        self.folder = shelf(course, assignment, "unmatched")
        parcels = (PARCEL.read(path / RECORD) for path in numbered(self.folder))
        self.all = {parcel.number: parcel for parcel in parcels}
        self.now = datetime.now(UTC)
        self.still_unmatched: set[int] = set()  # in the collect under way

    @property
    def waiting(self) -> list[Parcel]:
        return [parcel for parcel in self.all.values() if parcel.waiting]

    @property
    def advice(self) -> str:
        return Message("intake.settle-unmatched", folder=self.folder, quoted=shlex.quote(self.assignment))

    def lines(self) -> list[str]:
        """One for each parcel that waits, then how to settle them."""
        lines = [parcel.line for parcel in self.waiting]
        return [*lines, self.advice] if lines else []

    def find(self, number: int) -> Parcel:
        if number not in self.all:
            raise Problem(
                Message(
                    "intake.no-such-unmatched", folder=self.folder, number=number, assignment=self.assignment
                )
            )
        return self.all[number]

    def entries(self, parcel: Parcel) -> list[Entry]:
        files = self.folder / str(parcel.number) / "files"
        sizes = Submission.at(files, "", self.limits).files
        return [file_entry(files, path, sizes.get(path, 0)) for path in parcel.names]

    def delivery(self, number: int, student: str) -> Delivery:
        parcel = self.find(number)
        files = [(parcel.names[str(entry)], entry) for entry in self.entries(parcel)]
        return Delivery(student, "", files, parcel.time, parcel.late, parcel.serial, parcel.collected)

    def keep(self, stray: Stray, origin: str, trust_timestamp: bool) -> None:
        """What was settled before stays settled."""
        sent = stray.delivery
        names = {str(entry): name for name, entry in reversed(sent.files)}
        hashes = {str(entry): entry.sha256() for name, entry in sent.files if name not in NOT_WORK}
        if known := next((parcel for parcel in self.all.values() if parcel.hashes == hashes), None):
            waiting = sorted(hashes) if known.waiting is None else known.waiting
            self.revise(replace(known, cause=stray.cause, waiting=waiting, time=known.time or sent.time))
            self.still_unmatched.add(known.number)
            return
        home = self.folder / str(max(self.all, default=0) + 1)
        staged = self.folder / ".part"
        shutil.rmtree(staged, ignore_errors=True)
        time = sent.time
        for name, entry in sent.files:
            copy = staged / "files" / str(entry)
            entry.copy_to(copy)
            if name == TIMESTAMP and trust_timestamp:
                time = Submission.at(copy.parent, "", self.limits).timestamp
        parcel = Parcel(
            title=stray.title,
            cause=stray.cause,
            origin=origin,
            names=names,
            hashes=hashes,
            waiting=sorted(hashes),
            collected=self.now,
            time=time,
            late=sent.late,
            serial=sent.serial,
            other_keys=stray.other_keys,
            number=int(home.name),
        )
        PARCEL.write(staged / RECORD, parcel)
        staged.rename(home)
        self.all[parcel.number] = parcel
        self.still_unmatched.add(parcel.number)

    def claim(self, delivery: Delivery) -> None:
        """Settle the files that this delivery holds, under any name. With no others, it gets their times."""
        parcels = [parcel for parcel in self.waiting if parcel.number not in self.still_unmatched]
        if not parcels:
            return
        held = {entry.sha256() for name, entry in delivery.files if name not in NOT_WORK} - {""}
        parcels = [parcel for parcel in parcels if not held.isdisjoint(parcel.hashes.values())]
        if whole := [parcel for parcel in parcels if held <= set(parcel.hashes.values())]:
            delivery.time = delivery.time or whole[0].time
            delivery.late |= whole[0].late
            delivery.serial = delivery.serial or whole[0].serial
            delivery.arrived = whole[0].collected
        for parcel in parcels:
            waiting = [path for path in parcel.waiting or () if parcel.hashes[path] not in held]
            self.revise(replace(parcel, waiting=waiting))

    def settle(self, number: int) -> None:
        self.revise(replace(self.find(number), waiting=[]))

    def revise(self, parcel: Parcel) -> None:
        if parcel != self.all[parcel.number]:
            PARCEL.write(self.folder / str(parcel.number) / RECORD, parcel)
            self.all[parcel.number] = parcel
