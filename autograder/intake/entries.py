"""List and copy the files of an archive or a folder, without following one out of it."""

import errno
import hashlib
import os
import re
import shutil
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import IO

from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.model.limits import Limits
from autograder.model.submission import CLUTTER, MB, Submission

MAX_DEPTH = 30
UTF8_NAME = 0x800
# zipfile stops these at the size that the header declares. It expands the other methods without bound.
BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)
OUR_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS)


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]
    size: int
    open: Callable[[], IO[bytes]]

    def __str__(self) -> str:
        return "/".join(self.parts)

    def sha256(self) -> str:
        """Empty if it cannot be read."""
        digest = hashlib.sha256()
        try:
            with self.open() as file:
                while block := file.read(MB):
                    digest.update(block)
        except DAMAGE:
            return ""
        return digest.hexdigest()

    def copy_to(self, path: Path) -> str | None:
        """Gives the cause if the entry is at fault."""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as copy:
                try:
                    with self.open() as original:
                        shutil.copyfileobj(original, copy)
                except DAMAGE:
                    path.unlink()
                    raise
        except DAMAGE as error:
            if isinstance(error, OSError) and error.errno in OUR_FAULTS:
                raise
            return Message("intake.unreadable", file=self, error=getattr(error, "strerror", None) or error)
        return None


@dataclass
class Contents:
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.entries)


def folder_contents(folder: Path, limits: Limits) -> Contents:
    found = Submission.at(folder, "", limits)
    _require_within(folder, len(found.files) + len(found.links), sum(found.files.values()), limits)
    return Contents(
        [file_entry(folder, name, size) for name, size in found.files.items()],
        [Message("intake.link-or-device", link=link) for link in found.links],
    )


def file_entry(folder: Path, name: str, size: int) -> Entry:
    def opened() -> IO[bytes]:
        # A student who can still write here might swap a file for a link or a pipe after it is listed.
        path = folder.resolve() / name
        if path.resolve() != path or not path.is_file():
            raise ValueError(Message("intake.not-plain"))
        return os.fdopen(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb")

    return Entry(tuple(name.split("/")), size, opened)


@contextmanager
def zip_contents(path: Path, limits: Limits) -> Iterator[Contents]:
    try:
        archive = zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise Problem(Message("intake.broken-zip", path=path, error=error)) from error
    with archive:
        files = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
        _require_within(path, len(files), sum(info.file_size for info in files), limits)
        contents = Contents()
        for info in files:
            name = _name(info)
            parts = tuple(part for part in name.split("/") if part not in ("", "."))
            if ".." in parts or re.match(r"/|[A-Za-z]:/", name) or not 0 < len(parts) <= MAX_DEPTH:
                contents.notes.append(Message("intake.outside", name=name))
            elif stat.S_ISLNK(info.external_attr >> 16):
                contents.notes.append(Message("intake.link", name=name))
            elif not any(part in CLUTTER or part.startswith("._") for part in parts):
                contents.entries.append(Entry(parts, info.file_size, partial(_open_member, archive, info)))
        yield contents


def _open_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.compress_type not in BOUNDED_METHODS:
        raise ValueError(Message("intake.compression"))
    return archive.open(info)


def _name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _require_within(path: Path, files: int, size: int, limits: Limits) -> None:
    if files > limits.archive_files:
        raise Problem(Message("intake.too-many-files", path=path, archive_files=limits.archive_files))
    if size > limits.archive_mb * MB:
        raise Problem(Message("intake.too-large", path=path, archive_mb=float(limits.archive_mb)))
