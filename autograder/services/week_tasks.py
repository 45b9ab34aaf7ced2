"""What the tasks of an assignment's page share."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autograder.model.course import Course
from autograder.services.cycle import Cycle
from autograder.services.tasks import Outcome

UPLOADS = ".uploads"
ABANDONED_SECONDS = 2 * 24 * 3600  # as by a task that was stopped


def outcome_of(cycle: Cycle, **data: object) -> Outcome:
    """The task has failed if students may still see what is out of date."""
    if cycle.failure:
        cycle.failure.__notes__ = cycle.lines
        raise cycle.failure
    return Outcome(cycle.lines, data)


@contextmanager
def using_upload(course: Course, name: str | None) -> Iterator[Path | None]:
    """`name` is relative to the course. The file goes when the block ends, but survives a kill, for the restart."""
    path = course.root / name if name else None
    try:
        yield path
    finally:
        with suppress(OSError):
            for folder in (course.root / UPLOADS).iterdir():
                if (
                    path and folder == path.parent
                ) or time.time() - folder.stat().st_mtime > ABANDONED_SECONDS:
                    shutil.rmtree(folder, ignore_errors=True)
