"""Tell whether an upload holds a notebook, and turn the uploads of the inbox into attempts."""

import io
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from autograder.intake.admission import Intake
from autograder.intake.attempts import UPLOADED
from autograder.intake.deliveries import Delivery
from autograder.intake.entries import DAMAGE, Entry
from autograder.intake.inbox import FILES, RECEIPT, RECORD, Inbox, Receipts
from autograder.intake.journal import Journal
from autograder.intake.queues import Queue
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.limits import Limits
from autograder.model.rmarkdown import is_rmarkdown
from autograder.model.saved import SavedCell, read_cells
from autograder.model.submission import MB, Unreadable
from autograder.system.durable import flush

MOST_IN_A_ZIP = 1000  # files


@dataclass(frozen=True)
class Inspected:
    files: dict[str, bytes]
    cells: list[SavedCell]  # of the notebooks that are in no zip
    space: int  # bytes, once unpacked


def inspect(files: dict[str, bytes], limits: Limits) -> Inspected:
    """Raises Unreadable unless a notebook is among them. One that has lost its extension gets it back."""
    zipped = [entry for name, content in files.items() for entry in _entries_of(name, content)]
    space = sum(map(len, files.values())) + sum(entry.file_size for entry in zipped)
    if space > limits.notebook_mb * MB or len(zipped) > MOST_IN_A_ZIP:
        raise Unreadable("large", Message("uploads.cause-large"))
    notebooks = [name for name in files if _is_named_as_notebook(name)]
    if notebooks or any(_is_named_as_notebook(entry.filename) for entry in zipped):
        # A stray report must not get a good notebook refused.
        notebooks = [name for name in notebooks if not is_rmarkdown(name)] or notebooks
        cells = [cell for name in notebooks for cell in read_cells(files[name], name, limits)]
        return Inspected(files, cells, space)
    (name, content), *others = files.items()
    if others or not content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{"):
        raise Unreadable("format", Message("uploads.cause-format"))
    return Inspected({f"{name}.ipynb": content}, read_cells(content, name, limits), space)


def _is_named_as_notebook(name: str) -> bool:
    return ".ipynb" in name.casefold() or is_rmarkdown(name)


def _entries_of(name: str, content: bytes) -> list[zipfile.ZipInfo]:
    if not name.casefold().endswith(".zip"):
        return []
    try:
        return zipfile.ZipFile(io.BytesIO(content)).infolist()
    except DAMAGE:
        raise Unreadable("damaged", Message("uploads.cause-damaged")) from None


def take_in(course: Course, assignment: str, parcels: Iterable[str] | None = None) -> dict[str, Exception]:
    """These parcels, or all. Gives those that stay in the inbox, and why. Hold the assignment's lock."""
    inbox = Inbox(course, assignment)
    waiting = [name for name in inbox.parcels() if parcels is None or name in parcels]
    if not waiting:
        return {}
    Journal(course, assignment).latest()  # or the undo of a collect that was killed would take these too
    intake, failures = Intake(course, assignment), dict[str, Exception]()
    for name in waiting:
        try:
            _take(intake, inbox.folder / name)
        except (Problem, LookupError, *DAMAGE) as failure:
            failures[name] = failure
    return failures


def _take(intake: Intake, path: Path) -> None:
    """Safe to repeat: the parcel goes last, once all that comes of it is on disk."""
    course, assignment = intake.course, intake.assignment
    with zipfile.ZipFile(path) as parcel:
        receipt = RECEIPT.decode(parcel.read(RECORD), path)
        entries = [Entry((f.name,), f.size, partial(parcel.open, FILES + f.name)) for f in receipt.files]
        files = [(str(entry), entry) for entry in entries]
        owner = intake.teams.owner_of(receipt.sender)
        attempts = intake.attempts_of(owner)
        delivery = Delivery(receipt.sender, "", files, receipt.at, arrived=receipt.at, assigned=True)
        intake.take(attempts, delivery, UPLOADED, trust_timestamp=False)
    number = [attempt.number for attempt in attempts.all if attempt.time == receipt.at][-1]
    intake.place(attempts)
    kept = Receipts(course, owner, assignment).keep(replace(receipt, attempt=number))
    Queue(course, assignment, "unread").add(owner, receipt.id)
    Queue(course, assignment, "ungraded").add(owner, receipt.id)
    home = attempts.folder / str(number)
    flush(*home.rglob("*"), home, kept, kept.parent, attempts.folder, *attempts.folder.parents[:2])
    path.unlink()
