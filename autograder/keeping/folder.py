"""The course's backups/ folder, where backups are made and kept."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.gradebook.database import UNDER_WAY
from autograder.gradebook.replacing import await_replacement
from autograder.keeping.archive import SUFFIX, pack
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.system.progress import Progress, no_progress

BACKUPS = "backups"
REPLACED, BENCH = "replaced", ".work-"


def backups_folder(course: Course) -> Path:
    (course.root / BACKUPS).mkdir(0o700, exist_ok=True)
    return course.root / BACKUPS


def new_backup_path(course: Course, kind: str, suffix: str = SUFFIX) -> Path:
    """Dated in the machine's time, since the course's settings may be what needs restoring."""
    stem, folder = f"{kind}-{datetime.now().astimezone():%Y-%m-%d-%H%M%S}", backups_folder(course)
    taken = len(list(folder.glob(f"{stem}*")))
    return folder / (f"{stem}-{taken + 1}{suffix}" if taken else f"{stem}{suffix}")


@contextmanager
def workbench(course: Course) -> Iterator[Path]:
    """A folder on the course's own disk, so that files can be linked and moved. One process has them at a time."""
    path = course.root / ".locks" / f".{BACKUPS}"
    path.parent.mkdir(exist_ok=True)
    lock = FileLock(path, is_singleton=True)  # so that a process may take it twice
    try:
        held = lock.acquire(timeout=course.patience)
    except Timeout:
        raise Problem(Message("keeping.busy")) from None
    with held:
        if lock.lock_counter == 1:
            _clear_up_after_a_kill(course)
        bench = Path(tempfile.mkdtemp(prefix=BENCH, dir=backups_folder(course)))
        try:
            yield bench
        finally:
            if not (course.root / UNDER_WAY).exists():  # or the next command needs it, to finish the restore
                shutil.rmtree(bench)


def pack_replaced(folder: Path, progress: Progress = no_progress) -> Path:
    """Turn what a restore set aside into a backup. On a full disk it stays a folder, which holds as much."""
    path = folder.with_name(folder.name + SUFFIX)
    try:
        if not path.exists():
            pack(folder, path, progress=progress)
    except OSError:
        return folder
    shutil.rmtree(folder)
    return path


def _clear_up_after_a_kill(course: Course) -> None:
    await_replacement(course)
    for path in sorted(backups_folder(course).iterdir()):
        if path.name.startswith(BENCH):
            shutil.rmtree(path)
        elif path.name.endswith(f"{SUFFIX}.part"):
            path.unlink()
        elif path.name.startswith(f"{REPLACED}-") and path.is_dir():
            pack_replaced(path)
