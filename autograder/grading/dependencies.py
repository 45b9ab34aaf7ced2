"""Everything that a mark depends on, besides the student's work. When any of it changes, results are outdated."""

import hashlib
import os
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from autograder.model.course import Course
from autograder.system.digests import files_under, our_folders, program_digest
from autograder.system.presence import names_in

_watchers: list[set[str]] = []


def setting_digest(course: Course) -> str:
    """Of what both kinds of assignment share: this program, the libraries, the limits and the data folders."""
    data = [
        _stamp(path) for folder in sorted(set(course.data_folders.values())) for path in files_under(folder)
    ]
    parts = (program_digest(), _libraries(), course.settings.limits, data)
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()


@contextmanager
def watching_reads() -> Iterator[set[Path]]:
    """Once the block ends, the set holds the files that it opened, apart from Python's and its libraries'."""
    _start_watching()
    opened: set[str] = set()
    found: set[Path] = set()
    _watchers.append(opened)
    try:
        yield found
    finally:
        _watchers.pop()
    # Which of these are opened depends on what was imported before.
    standard = [sysconfig.get_path("stdlib"), "/proc", "/sys", "/etc", "/usr/share"]
    homes = [*map(Path, standard), *_library_folders(), *our_folders()]
    for path in (Path(name).absolute() for name in opened):
        if path.is_file() and path.suffix != ".pyc" and not any(map(path.is_relative_to, homes)):
            found.add(path)


@cache
def _start_watching() -> None:
    def notice(event: str, arguments: tuple[Any, ...]) -> None:
        if _watchers and event in ("open", "sqlite3.connect") and not isinstance(arguments[0], int):
            _watchers[-1].add(os.fsdecode(arguments[0]))

    sys.addaudithook(notice)


def _library_folders() -> list[Path]:
    return [Path(folder) for folder in sys.path if Path(folder).name in ("site-packages", "dist-packages")]


def _libraries() -> list[str]:
    installed = {name for folder in _library_folders() for name in names_in(folder) if name[0] != "_"}
    return [sys.version, *sorted(installed)]


def _stamp(path: Path) -> tuple[str, int, int]:
    """Data folders can be too large to read on every command."""
    status = path.stat()
    return path.name, status.st_size, int(status.st_mtime)
