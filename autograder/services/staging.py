"""Try a change of source/ on a copy, so that a faulty upload breaks nothing."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from autograder.language.message import Message, from_plain, message_of, to_plain
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.services.outlines import outlines

STAGE = ".staging"


@dataclass(frozen=True)
class Staged(Course):
    """The same course with another source/. Its files are hard links: replace them, and never write in them."""

    def step(self, step: str) -> Path:
        return self.root / STAGE / step if step == "source" else super().step(step)


@contextmanager
def staging(course: Course) -> Iterator[Staged]:
    """One at a time. A problem in the block names files as they would be in source/."""
    staged, stage = Staged(course.root), course.root / STAGE
    (locks := course.root / ".locks").mkdir(exist_ok=True)
    with FileLock(locks / STAGE):
        shutil.rmtree(stage, ignore_errors=True)  # what a killed run left
        course.step("source").mkdir(exist_ok=True)
        try:
            ignore = shutil.ignore_patterns(".*", "__pycache__")
            shutil.copytree(
                course.step("source"),
                staged.step("source"),
                ignore=ignore,
                copy_function=_link,
                ignore_dangling_symlinks=True,
            )
            yield staged
        except Problem as problem:
            plain = json.dumps(to_plain(message_of(problem))).replace(f"{STAGE}/", "")
            raise Problem(from_plain(json.loads(plain))) from problem
        finally:
            shutil.rmtree(stage, ignore_errors=True)


def require_others_whole(course: Course, staged: Staged, assignment: str) -> None:
    """Another assignment may borrow its exercises or its code."""
    working = {outline.name for outline in outlines(course) if not outline.fault} - {assignment}
    for outline in outlines(staged):
        if outline.fault and outline.name in working:
            raise Problem(
                Message("library.needed", other=outline.name, assignment=assignment, fault=outline.fault)
            )


def move_in(course: Course, staged: Staged, assignment: str) -> None:
    """The folder holds the old version or the new, never a mixture."""
    folder = course.step("source") / assignment
    new, old = (folder.with_name(f".{assignment}.{age}") for age in ("new", "old"))
    for leftover in (new, old):
        _remove(leftover)
    shutil.move(staged.source(assignment), new)
    if folder.exists():
        folder.rename(old)
    new.rename(folder)
    _remove(old)


def take_out(course: Course, assignment: str) -> None:
    folder = course.source(assignment)
    _remove(old := folder.with_name(f".{assignment}.old"))
    _remove(folder.rename(old))


def _remove(folder: Path) -> None:
    if folder.is_symlink():
        folder.unlink()
    shutil.rmtree(folder, ignore_errors=True)


def _link(original: str, copy: str) -> None:
    try:
        os.link(os.path.realpath(original), copy)
    except OSError:  # another disk, or one without links
        shutil.copy2(original, copy)
