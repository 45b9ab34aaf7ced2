"""An assignment's folder as a zip, both ways, and the versions that were replaced."""

import io
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.intake.entries import Entry, zip_contents
from autograder.language.message import Message, clause
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.limits import Limits
from autograder.system.digests import files_under
from autograder.system.files import write_whole

LARGEST_MB = 200  # unpacked
MOST_FILES = 2000
BOUNDS = Limits(archive_mb=LARGEST_MB, archive_files=MOST_FILES)
WINDOWS_CLUTTER = ("thumbs.db", "desktop.ini")
VERSIONS = "versions"
STAMP = "%Y%m%dT%H%M%S%fZ"


@dataclass(frozen=True)
class Version:
    path: Path
    replaced: datetime


def zipped(folder: Path, files: Iterable[Path], top: str) -> bytes:
    with zipfile.ZipFile(
        content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, strict_timestamps=False
    ) as archive:
        for file in files:
            archive.write(file, Path(top, file.relative_to(folder)))
    return content.getvalue()


def source_zip(course: Course, assignment: str) -> bytes:
    folder = course.source(assignment)
    return zipped(folder, files_under(folder), assignment)


def top_folder(path: Path) -> str | None:
    """The innermost folder that holds all the zip's files."""
    with _opened(path) as (top, _):
        return top


def unpack(path: Path, folder: Path) -> None:
    """Without its top folders."""
    with _opened(path) as (_, entries):
        for entry in entries:
            # A Mac splits accents from their letters, and the code that names the file does not.
            if fault := entry.copy_to(folder / unicodedata.normalize("NFC", str(entry))):
                raise Problem(fault)


def keep_version(course: Course, assignment: str) -> None:
    name = f"{datetime.now(UTC):{STAMP}}.zip"
    write_whole(course.root / VERSIONS / assignment / name, source_zip(course, assignment))


def kept_versions(course: Course, assignment: str) -> list[Version]:
    """Newest first."""
    folder = course.root / VERSIONS / assignment
    paths = sorted(folder.glob(f"{'[0-9]' * 8}T{'[0-9]' * 12}Z.zip"), reverse=True)
    return [Version(path, datetime.strptime(path.stem, STAMP).replace(tzinfo=UTC)) for path in paths]


@contextmanager
def _opened(path: Path) -> Iterator[tuple[str | None, list[Entry]]]:
    with ExitStack() as stack:
        try:
            contents = stack.enter_context(zip_contents(path, BOUNDS))
        except Problem:  # its own words are about a class's archive
            raise Problem(
                Message("library.bad-zip", file=path.name, mb=LARGEST_MB, files=MOST_FILES)
            ) from None
        if contents.notes:
            raise Problem(Message("library.unsafe-zip", file=path.name, note=clause(contents.notes[0])))
        entries, top = [entry for entry in contents.entries if not _is_clutter(entry)], None
        while len({entry.parts[0] for entry in entries}) == 1 and all(entry.parts[1:] for entry in entries):
            top, entries = entries[0].parts[0], [replace(entry, parts=entry.parts[1:]) for entry in entries]
        if not entries:
            raise Problem(Message("library.empty-zip", file=path.name))
        yield top, entries


def _is_clutter(entry: Entry) -> bool:
    return any(part.startswith((".", "~$")) or part.casefold() in WINDOWS_CLUTTER for part in entry.parts)
