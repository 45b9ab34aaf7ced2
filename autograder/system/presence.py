"""Look at one path for each student of a large class. A `Path` for each would cost more than the disk does."""

import os
from collections.abc import Iterable
from pathlib import Path


def changed_at(folder: Path, names: Iterable[str], inner: str) -> dict[str, int]:
    """For each name such that folder/name/inner exists: when that last changed, in nanoseconds."""
    if not folder.is_dir():
        return {}
    home, found = str(folder), {}
    for name in names:
        try:
            found[name] = os.stat(f"{home}/{name}/{inner}").st_mtime_ns  # noqa: PTH116
        except OSError:
            continue
    return found


def names_in(folder: Path) -> list[str]:
    return os.listdir(folder) if folder.is_dir() else []  # noqa: PTH208
