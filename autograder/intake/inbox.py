"""Where uploads wait. A request writes one file here, and needs no lock.

<shelf>/inbox/<id>-<sender>.zip                       receipt.json and files/, until they become an attempt
attempts/<owner>/<assignment>/receipts/<id>.json      the receipt from then on, with the attempt's number
attempts/<owner>/<assignment>/receipts/<id>.read      what the grader read in it
"""

import hashlib
import json
import secrets
import zipfile
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.intake.shelves import names_in, shelf
from autograder.model.course import Course
from autograder.model.readback import Readback
from autograder.model.stored import Format, moment_text
from autograder.system.durable import flush, make_folder

RECORD, FILES = "receipt.json", "files/"


@dataclass(frozen=True)
class SentFile:
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Receipt:
    id: str  # they sort by time
    sender: str
    at: datetime  # when it reached us
    files: list[SentFile]
    space: int  # the bytes that it takes, once unpacked
    attempt: int = 0


RECEIPT, READBACK = Format(Receipt), Format(Readback)


class Inbox:
    def __init__(self, course: Course, assignment: str):
        self.folder = shelf(course, assignment, "inbox")

    def put(self, sender: str, files: dict[str, bytes], at: datetime, space: int) -> Receipt:
        """It is on disk when this returns."""
        sent = [SentFile(name, len(data), hashlib.sha256(data).hexdigest()) for name, data in files.items()]
        receipt = Receipt(f"{at:%Y%m%d%H%M%S%f}{secrets.token_hex(4)}", sender, at, sent, space)
        make_folder(self.folder)
        draft = self.folder / f".{receipt.id}"
        try:
            with zipfile.ZipFile(draft, "x") as parcel:
                parcel.writestr(RECORD, json.dumps(RECEIPT.fields(receipt), default=moment_text))
                for name, data in files.items():
                    parcel.writestr(FILES + name, data)
            flush(draft)
            draft.rename(self.folder / f"{receipt.id}-{sender}.zip")
        finally:
            draft.unlink(missing_ok=True)
        flush(self.folder)
        return receipt

    def parcels(self) -> list[str]:
        """Their names, oldest first."""
        return names_in(self.folder)

    def receipts_of(self, senders: Collection[str]) -> list[Receipt]:
        receipts = []
        for name in self.parcels():
            if name.removesuffix(".zip").partition("-")[2] in senders:
                with suppress(FileNotFoundError), zipfile.ZipFile(self.folder / name) as parcel:
                    receipts.append(RECEIPT.decode(parcel.read(RECORD), name))
        return receipts


class Receipts:
    """Of one owner's uploads that have become attempts."""

    def __init__(self, course: Course, owner: str, assignment: str):
        self.folder = course.folder("attempts", owner, assignment) / "receipts"

    def all(self) -> list[Receipt]:
        return [RECEIPT.read(self.folder / name) for name in names_in(self.folder) if name.endswith(".json")]

    def find(self, id: str) -> Receipt:
        return RECEIPT.read(self.folder / f"{id}.json")

    def keep(self, receipt: Receipt) -> Path:
        RECEIPT.write(path := self.folder / f"{receipt.id}.json", receipt)
        return path

    def readback(self, id: str) -> Readback | None:
        path = self.folder / f"{id}.read"
        return READBACK.read(path) if path.exists() else None

    def keep_readback(self, id: str, readback: Readback) -> None:
        READBACK.write(self.folder / f"{id}.read", readback)


def receipts_for(course: Course, assignment: str, owner: str, members: list[str]) -> list[Receipt]:
    """Oldest first. The inbox is read first, so that one on its way out of it is not missed."""
    found = [*Inbox(course, assignment).receipts_of(members), *Receipts(course, owner, assignment).all()]
    return sorted({receipt.id: receipt for receipt in found}.values(), key=lambda receipt: receipt.id)
