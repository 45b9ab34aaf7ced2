"""Tell whether files have changed since they were last seen, without reading them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

SECOND = 1_000_000_000
TICK = SECOND // 50  # of the clock that dates files, unless the file system counts whole seconds


@dataclass(frozen=True, slots=True)
class Sighting:
    """A folder's own entry changes when a name in it comes or goes, so list folders with their files."""

    entries: dict[str, tuple[int, int, int] | None]  # None where there was nothing
    settled: bool  # false if a file is so new that another write could get the same date

    @classmethod
    def of(cls, paths: Iterable[str], began: int) -> "Sighting":
        """`began` is `time.time_ns()`, from before the paths were listed."""
        entries = {path: _entry(path) for path in paths}
        return cls(entries, all(_is_settled(entry[0], began) for entry in entries.values() if entry))

    def holds(self) -> bool:
        return self.settled and list(map(_entry, self.entries)) == list(self.entries.values())


def _entry(path: str) -> tuple[int, int, int] | None:
    """No program can set a file's change time, as it can its modification time."""
    try:
        found = os.stat(path)  # noqa: PTH116  (a Path for each file would double a page's time)
    except OSError:
        return None
    return found.st_ctime_ns, found.st_size, found.st_ino


def _is_settled(changed: int, began: int) -> bool:
    return began - changed > (TICK if changed % SECOND else 2 * SECOND)
