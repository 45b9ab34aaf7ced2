"""The one folder that a job may write in: fill it, measure it, empty it."""

import contextlib
import itertools
import os
from pathlib import Path

from autograder.sandbox.protocol import Failure, Job

FULL = Failure("memory", "ScratchFull", "the files written exceed the limit")
_BLOCK = 4096  # what even an empty file or folder costs
_DEEPEST = 40


def lay_out(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        path = Path(os.path.normpath(folder / name))
        if path.is_relative_to(folder) and len(path.relative_to(folder).parts) <= _DEEPEST:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)


def room_for(job: Job) -> float:
    """How many bytes the folder may hold. The files that the job is given are free."""
    return job.limits.scratch_mb * 2**20 + sum(len(content) + _BLOCK for content in job.files.values())


def overflows(folder: Path, room: float) -> bool:
    used, folders = 0, [(str(folder), 0)]
    while folders and used <= room:
        path, depth = folders.pop()
        try:
            with os.scandir(path) as entries:
                for entry in entries:
                    with contextlib.suppress(FileNotFoundError):
                        used += max(entry.stat(follow_symlinks=False).st_size, _BLOCK)
                    if used > room or depth > _DEEPEST:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append((entry.path, depth + 1))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return True  # a folder that cannot be measured could hold anything
    return used > room


def empty(folder: Path) -> None:
    """Unlike `shutil.rmtree`, this copes with any depth and any permissions, by moving folders up."""
    spare_names = (folder / f"{os.urandom(8).hex()}-{number}" for number in itertools.count())
    pending = [folder]
    while pending:
        current = pending.pop()
        with os.scandir(current) as listing:
            entries = list(listing)
        for entry in entries:
            path = Path(entry.path)
            if entry.is_dir(follow_symlinks=False):
                path.chmod(0o700)
                pending.append(path.rename(next(spare_names)))
            else:
                path.unlink()
        if current != folder:
            current.rmdir()


def remove(folder: Path) -> None:
    with contextlib.suppress(FileNotFoundError):
        empty(folder)
        folder.rmdir()
