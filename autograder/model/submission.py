"""Read what a student handed in. Nothing here writes, and no link is followed."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path, PurePosixPath

from autograder.language.message import Message
from autograder.model.limits import Limits
from autograder.model.rmarkdown import FINGERPRINT, Block, fingerprint, is_rmarkdown
from autograder.model.saved import read_cells
from autograder.model.timestamps import parse_timestamp
from autograder.model.unreadable import Unreadable as Unreadable
from autograder.system.files import decode

TIMESTAMP = "timestamp.txt"
NOT_WORK = (TIMESTAMP, "submission_secret.txt")
CLUTTER = (".ipynb_checkpoints", "__MACOSX", "__pycache__", ".git", ".DS_Store", ".Rproj.user", ".quarto")
MOST_VERSIONS = 10  # notebooks of one submission that are compared
MB = 1_000_000


@dataclass(frozen=True)
class Submission:
    student: str
    folder: Path
    files: dict[str, int]  # the size of each regular file, by relative path
    links: list[str]
    limits: Limits

    @classmethod
    def at(cls, folder: Path, student: str, limits: Limits) -> "Submission":
        files, links = {}, []
        for name, entry in _walk(folder):
            if entry.is_file(follow_symlinks=False) and os.access(entry, os.F_OK):
                files[name] = entry.stat().st_size
            else:
                links.append(name)
            if len(files) + len(links) > limits.archive_files:
                break
        return cls(student, folder, dict(sorted(files.items())), links, limits)

    @property
    def digest(self) -> str:
        """Changes with any file that grading could read."""
        digest = hashlib.sha256(repr((self.files, self.links)).encode())
        budget = (self.limits.notebook_mb + self.limits.scratch_mb) * MB
        for name, size in sorted(self.files.items(), key=lambda file: file[1]):
            if (budget := budget - size) >= 0:
                try:
                    digest.update(self.read(name))
                except Unreadable as cause:
                    digest.update(repr(cause).encode())
        return digest.hexdigest()

    @cached_property
    def timestamp(self) -> datetime | None:
        """None when absent or garbled. A time without a zone is UTC, as nbgrader writes it."""
        if self.files.get(TIMESTAMP, MB) >= MB:
            return None
        try:
            return parse_timestamp(decode(self.read(TIMESTAMP)), self.folder)
        except Unreadable:
            return None

    @property
    def timestamp_repairs(self) -> list[str]:
        if TIMESTAMP in self.files and self.timestamp is None:
            return [Message("submission.bad-timestamp", file=TIMESTAMP)]
        return []

    @property
    def notebooks(self) -> list[str]:
        """Shallowest first, and R Markdown last. Some browsers save a notebook as `name.ipynb.txt`."""
        named = [name for name in self.files if ".ipynb" in PurePosixPath(name).name.casefold()]
        proper = [name for name in named if name.casefold().endswith(".ipynb")]
        found = {*(proper or named), *filter(is_rmarkdown, self.files)}
        return sorted(found, key=lambda name: (is_rmarkdown(name), name.count("/"), name))

    @cached_property
    def versions(self) -> list[str]:
        """The notebooks, less those that were only handed back: a student of R gets two, and works on one."""
        if not self._released or len(self.notebooks) > MOST_VERSIONS:
            return self.notebooks
        distinct: dict[str, str] = {}
        for name in self.notebooks:
            try:
                cells = read_cells(self.read_notebook(name), name, self.limits)
                distinct.setdefault(fingerprint(Block(cell.kind, cell.source) for cell in cells), name)
            except Unreadable:
                distinct[name] = name
        worked = [name for work, name in distinct.items() if work not in self._released.values()]
        return worked or self.notebooks[:1]

    @cached_property
    def _released(self) -> dict[str, str]:
        """For each R Markdown file that we wrote, the fingerprint that it had then."""
        found = {}
        for name in list(filter(is_rmarkdown, self.notebooks))[:MOST_VERSIONS]:
            with suppress(Unreadable):
                if declared := FINGERPRINT.search(self.read_notebook(name)):
                    found[name] = declared[1].decode()
        return found

    def read(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except OSError as error:
            raise Unreadable(
                "closed", Message("submission.closed", file=name, error=error.strerror)
            ) from error

    def notebook_that_counts(self, usual: str, chosen: str | None) -> str:
        """The one that staff picked, as long as it is there."""
        return chosen if chosen and chosen in self.files else self.find_notebook(usual)

    def find_notebook(self, wanted: str) -> str:
        """The one with the right name, or else the only one."""
        if len(self.files) + len(self.links) > self.limits.archive_files:
            raise Unreadable("large", Message("submission.too-many-files", limit=self.limits.archive_files))
        # Other R Markdown, such as a report, counts only for want of anything else.
        likely = [name for name in self.versions if name in self._released or not is_rmarkdown(name)]
        likely = likely or self.versions
        if len(set(map(is_rmarkdown, likely))) > 1:
            raise self.undecided(likely)
        if wanted in likely:
            return wanted
        usual = {
            wanted.casefold(),
            *(wanted.removesuffix(".ipynb").casefold() + end for end in (".rmd", ".qmd")),
        }
        candidates = [name for name in likely if PurePosixPath(name).name.casefold() in usual] or likely
        if not candidates:
            found = [*self.files, *(Message("submission.link", file=link) for link in self.links)][:5] or [
                Message("submission.nothing")
            ]
            raise Unreadable("format", Message("submission.no-notebook", found=found, wanted=wanted))
        if any(self.files[name] != self.files[candidates[0]] for name in candidates) or (
            len(candidates) > 1
            and len({hashlib.sha256(self.read_notebook(name)).digest() for name in candidates}) > 1
        ):
            raise self.undecided(candidates)
        return candidates[0]

    def undecided(self, candidates: list[str]) -> Unreadable:
        return Unreadable(
            "several",
            Message(
                "submission.several",
                candidates=", ".join(candidates[:5]),
                assignment=self.folder.name,
                student=self.student,
            ),
        )

    def read_notebook(self, name: str) -> bytes:
        if self.files[name] > self.limits.notebook_mb * MB:
            raise Unreadable(
                "large",
                Message("submission.too-large", file=name, limit=self.limits.notebook_mb),
            )
        return self.read(name)

    def files_beside(self, notebook: str) -> tuple[dict[str, bytes], list[str]]:
        """The helper modules and data files that fit in the scratch folder, and a note for each that does not."""
        home = PurePosixPath(notebook).parent
        files = {}
        notes: list[str] = [Message("submission.not-followed", file=link) for link in self.links[:5]]
        budget = self.limits.scratch_mb * MB
        for name, size in sorted(self.files.items(), key=lambda file: file[1]):
            if (
                name in (*NOT_WORK, notebook)
                or name.casefold().endswith(".ipynb")
                or home not in PurePosixPath(name).parents
            ):
                continue
            if (budget := budget - size) < 0:
                notes.append(Message("submission.left-out", file=name, limit=self.limits.scratch_mb))
                break
            files[str(PurePosixPath(name).relative_to(home))] = self.read(name)
        return files, notes


def paths_in(folder: Path) -> list[str]:
    """The folder, and all in it that a submission's digest can depend on."""
    return [str(folder), *(entry.path for _, entry in _walk(folder, with_folders=True))]


def timestamp_text(moment: datetime) -> str:
    """As nbgrader writes it."""
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f} UTC"


def _walk(folder: Path, *, with_folders: bool = False) -> Iterator[tuple[str, os.DirEntry[str]]]:
    pending = [""]
    while pending:
        prefix = pending.pop()
        try:
            entries = list(os.scandir(folder / prefix))
        except OSError:
            continue
        for entry in entries:
            if entry.name in CLUTTER or entry.name.startswith("._"):
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append(f"{prefix}{entry.name}/")
                if with_folders:
                    yield prefix + entry.name, entry
            else:
                yield prefix + entry.name, entry
