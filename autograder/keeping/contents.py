"""Which parts of a course folder a backup holds, and how to have them stand still."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy import make_url

from autograder.gradebook.database import UNDER_WAY
from autograder.gradebook.publications import publishing
from autograder.keeping.archive import SUFFIX
from autograder.keeping.bundled_base import BASE_FILE
from autograder.keeping.folder import BACKUPS
from autograder.language.message import Message
from autograder.model.course import NBGRADER_CONFIG, SETTINGS_FILE, Course
from autograder.model.errors import Problem
from autograder.model.weighting import TERM_FILE

# They belong to this machine, or can be made again. A restore leaves them where they are.
LOCAL = {BACKUPS, UNDER_WAY, ".locks", ".uploads", ".staging", ".runs", ".git", ".venv", "__pycache__"}
STEPS = ("source", "variants", "release", "solutions", "attempts", "submitted", "autograded", "feedback")
REPLACED_WHOLE = ("variants", "release", "solutions", "attempts", "autograded", "feedback")


def is_local(course: Course, name: str) -> bool:
    path, database = course.root / name, make_url(course.db_url).database or ""
    is_gradebook = name.startswith("gradebook.db") or str(path).startswith(str(course.root / database))
    return name in LOCAL or name.endswith((SUFFIX, ".part")) or is_gradebook or path == course.exchange_root


def own_names(course: Course) -> list[str]:
    """At the top of the course folder."""
    for step in STEPS:
        if not Path(os.path.normpath(course.step(step))).is_relative_to(course.root):
            raise Problem(Message("keeping.outside", folder=course.step(step)))
    return sorted(path.name for path in course.root.iterdir() if not is_local(course, path.name))


def starter_paths(course: Course) -> list[Path]:
    """What the instructor wrote, with the modules that nbgrader's config may name."""
    files = [
        course.root / name for name in (SETTINGS_FILE, NBGRADER_CONFIG, TERM_FILE, BASE_FILE, ".gitignore")
    ]
    data = [folder for folder in course.data_folders.values() if folder.is_relative_to(course.root)]
    paths = {*files, *course.root.glob("*.py"), course.step("source"), *data}
    return sorted(path for path in paths if path.exists() and not paths & set(path.parents))


def take(course: Course, path: Path, into: Path) -> None:
    """Files that are only ever replaced whole are linked, which is quick. Those that people edit are copied."""
    target = into / path.relative_to(course.root)
    target.parent.mkdir(parents=True, exist_ok=True)
    if path.is_dir():
        copy = _link if path in map(course.step, REPLACED_WHOLE) else _copy
        shutil.copytree(
            path, target, symlinks=True, copy_function=copy, ignore=shutil.ignore_patterns("__pycache__")
        )
    else:
        _copy(str(path), str(target))


def _link(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # another disk, or one with no links
        _copy(source, target)


def _copy(source: str, target: str) -> None:
    if Path(source).is_file():  # not a pipe or a socket
        shutil.copy2(source, target)


@contextmanager
def standing_still(course: Course) -> Iterator[None]:
    """Waits for what is writing an assignment's files. Marking goes on, since it writes only to the gradebook."""
    with ExitStack() as locks:
        for assignment in course.assignments():
            locks.enter_context(course.working_on(assignment))
        for assignment in course.assignments():
            locks.enter_context(publishing(course, assignment))
        yield
