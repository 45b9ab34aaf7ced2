"""A backup file: a gzipped tar of `backup.json`, then `gradebook.db` (always SQLite) and `course/`."""

import gzip
import io
import json
import os
import shutil
import tarfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath

from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.model.stored import decode, encode, require_format
from autograder.system.progress import Progress, no_progress

SUFFIX = ".rgbackup"  # no browser unpacks it, as Safari does a .gz
FORMAT = 1
LABEL, GRADEBOOK, FILES = "backup.json", "gradebook.db", "course"
MB = 1_000_000


@dataclass(frozen=True)
class Label:
    format: int
    made: datetime
    starter: bool  # it has no student and no secret, and starts a new year
    entries: int
    size: int  # in bytes, once unpacked


def pack(folder: Path, path: Path, *, starter: bool = False, progress: Progress = no_progress) -> None:
    """`folder` holds the gradebook and the files. The backup holds the secret, so only its owner may read it."""
    entries = [entry for name in (GRADEBOOK, FILES) for entry in _entries(folder / name)]
    size = sum(entry.lstat().st_size for entry in entries if entry.is_file())
    label = encode(Label(FORMAT, datetime.now(UTC), starter, len(entries), size)).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}{SUFFIX}.part")
    try:
        draft.touch(0o600)
        with draft.open("wb") as file:
            with tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as tar:
                header = tarfile.TarInfo(LABEL)
                header.size = len(label)
                tar.addfile(header, io.BytesIO(label))
                for done, entry in enumerate(entries, 1):
                    _add(tar, entry, entry.relative_to(folder).as_posix())
                    progress(done, len(entries))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _entries(path: Path) -> Iterator[Path]:
    if path.is_symlink() or path.is_file():
        yield path
    elif path.is_dir():
        yield path
        for child in sorted(path.iterdir()):
            yield from _entries(child)


def _add(tar: tarfile.TarFile, path: Path, name: str) -> None:
    header, found = tarfile.TarInfo(name), path.lstat()
    header.mode, header.mtime = found.st_mode & 0o777, int(found.st_mtime)
    if path.is_symlink():
        header.type, header.linkname = tarfile.SYMTYPE, str(path.readlink())
        tar.addfile(header)
    elif path.is_dir():
        header.type = tarfile.DIRTYPE
        tar.addfile(header)
    else:
        header.size = found.st_size
        with path.open("rb") as file:
            tar.addfile(header, file)


def unpack(path: Path, folder: Path, progress: Progress = no_progress) -> Label:
    """Into an empty folder. It reads to the very end, where gzip's checksum tells of any damage."""
    try:
        with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            label = _label(tar, path)
            if label.size > shutil.disk_usage(folder).free:
                raise Problem(Message("keeping.no-room", path=path, size=label.size // MB))
            _extract(tar, label, path, folder, progress)
            if len(stream.read(MB)) == MB:
                raise _damaged(path)
    except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, FileExistsError) as error:
        raise _damaged(path) from error
    if not ((folder / FILES).is_dir() and (folder / GRADEBOOK).is_file()):
        raise _damaged(path)
    return label


def _label(tar: tarfile.TarFile, path: Path) -> Label:
    first = tar.next()
    if not (
        first
        and first.name == LABEL
        and first.isfile()
        and first.size < MB
        and (file := tar.extractfile(first))
    ):
        raise _damaged(path)
    content = file.read()
    fields = json.loads(content)
    require_format(path, fields.get("format") if isinstance(fields, dict) else None, FORMAT)
    return decode(content, Label, path)


def _extract(tar: tarfile.TarFile, label: Label, path: Path, folder: Path, progress: Progress) -> None:
    """An entry's parent must be a folder that this has made, so nothing is ever written through a link."""
    folders, done, size = {PurePosixPath()}, 0, 0
    while entry := tar.next():
        name, done, size = PurePosixPath(entry.name), done + 1, size + entry.size
        expected = {GRADEBOOK: entry.isfile(), FILES: entry.isdir()}.get(entry.name, len(name.parts) > 1)
        plain = entry.isdir() or entry.isfile() or entry.issym()
        if not (expected and plain and name.parent in folders and name.name != ".."):
            raise Problem(Message("keeping.unsafe", path=path, name=ascii(entry.name[:80])))
        if done > label.entries or size > label.size:
            raise _damaged(path)
        target = folder / name
        if entry.isdir():
            target.mkdir(entry.mode & 0o777 | 0o700)
            folders.add(name)
        elif entry.issym():
            target.symlink_to(entry.linkname)
        elif content := tar.extractfile(entry):
            with target.open("xb") as file:
                target.chmod(entry.mode & 0o777 | 0o600)
                shutil.copyfileobj(content, file)
            os.utime(target, (entry.mtime, entry.mtime))
        progress(done, label.entries)
    if done != label.entries:
        raise _damaged(path)


def _damaged(path: Path) -> Problem:
    return Problem(Message("keeping.damaged", path=path))
