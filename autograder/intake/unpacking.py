"""Copy one delivery's files to a folder, and unpack the zips among them."""

import os
from dataclasses import replace
from pathlib import Path

from autograder.intake.deliveries import Delivery
from autograder.intake.entries import zip_contents
from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.model.limits import Limits
from autograder.model.submission import MB


class Unpacker:
    """`used` is the files and bytes that the archive itself takes of the limits."""

    def __init__(self, limits: Limits, used: tuple[int, int] = (0, 0)):
        self.limits = limits
        self.files_left = limits.archive_files - used[0]
        self.bytes_left = limits.archive_mb * MB - used[1]
        self.notes: list[str] = []

    def copy(self, delivery: Delivery, folder: Path) -> tuple[list[str], list[str]]:
        """Gives the zips that were unpacked, and what could not be read."""
        folder.mkdir()
        faults = [fault for name, entry in delivery.files if (fault := entry.copy_to(folder / name))]
        zips = [
            path for path in sorted(folder.iterdir()) if path.suffix.casefold() == ".zip" and path.is_file()
        ]
        return [path.name for path in zips if self._unpack(delivery.student, path, faults)], faults

    def _unpack(self, student: str, path: Path, faults: list[str]) -> bool:
        """One level, and no more than grading could read, so that one upload cannot use up the class's limits."""
        megabytes = min(self.limits.notebook_mb + self.limits.scratch_mb, self.bytes_left // MB)
        limits = replace(self.limits, archive_mb=int(megabytes), archive_files=self.files_left)
        try:
            with zip_contents(path, limits) as contents:
                clash = any(os.path.lexists(path.parent / entry.parts[0]) for entry in contents.entries)
                home = path.with_name(f"{path.name}.unpacked") if clash else path.parent
                faults += filter(None, (entry.copy_to(home / str(entry)) for entry in contents.entries))
        except Problem as problem:
            cause = str(problem).replace(str(path), "it").rpartition(". ")[0]
            faults.append(Message("intake.not-unpacked", name=path.name, cause=cause, problem=problem))
            return False
        self.notes += [
            Message("intake.in-archive", student=student, path=path.name, note=note)
            for note in contents.notes
        ]
        self.files_left -= len(contents.entries)
        self.bytes_left -= contents.size
        return True
