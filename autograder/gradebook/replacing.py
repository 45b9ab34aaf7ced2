"""Put other files and another gradebook in a course's place, all or nothing.

A record in the course says that it is under way. While it is there, every other transaction waits. If the restorer was
killed, the first of them finishes its work, each step of which is safe to repeat.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.gradebook.copying import copy_rows, save_snapshot, sqlite_url
from autograder.gradebook.database import UNDER_WAY, transaction
from autograder.gradebook.lti import doubt_deliveries
from autograder.gradebook.succession import carry_over, forget_tasks
from autograder.gradebook.tables import lti_delivery
from autograder.language.message import Message
from autograder.model.course import PATIENCE_SECONDS, Course
from autograder.model.errors import Problem
from autograder.model.stored import decode, encode
from autograder.system.files import write_whole

_REPLACING = ContextVar("replacing", default=False)


@dataclass(frozen=True)
class Replacement:
    """`incoming` and `outgoing` are folders in the course, each with a `gradebook.db` and a `course/`."""

    incoming: str
    outgoing: str
    arriving: list[str]  # names at the top of the course
    leaving: list[str]
    db_url: str
    same_secret: bool
    spared: str  # who stays signed in, whatever the secret


def replace_course(course: Course, plan: Replacement) -> None:
    record = course.root / UNDER_WAY
    with _alone(course):
        write_whole(record, encode(plan), private=True)
        try:
            _carry_out(course, plan)
        except Exception:
            _take_back(course.root, plan)
            record.unlink()
            shutil.rmtree(course.root / plan.outgoing, ignore_errors=True)
            raise
        record.unlink()


def await_replacement(course: Course) -> None:
    if _REPLACING.get():
        return
    record = course.root / UNDER_WAY
    with _alone(course):
        if record.exists():
            _carry_out(course, decode(record.read_bytes(), Replacement, record))
            record.unlink()


@contextmanager
def _alone(course: Course) -> Iterator[None]:
    path = course.root / ".locks" / UNDER_WAY
    path.parent.mkdir(exist_ok=True)
    try:
        held = FileLock(path).acquire(timeout=PATIENCE_SECONDS)
    except Timeout:
        raise Problem(Message("keeping.under-way")) from None
    earlier = _REPLACING.set(True)
    try:
        with held:
            yield
    finally:
        _REPLACING.reset(earlier)


def _carry_out(course: Course, plan: Replacement) -> None:
    incoming, outgoing = course.root / plan.incoming, course.root / plan.outgoing
    (outgoing / "course").mkdir(parents=True, exist_ok=True)
    with (
        transaction(course, write=True, url=plan.db_url) as db,
        transaction(course, url=sqlite_url(incoming / "gradebook.db")) as restored,
    ):
        if not (outgoing / "gradebook.db").exists():
            save_snapshot(course, outgoing / "gradebook.db", plan.db_url)
        untouched = carry_over(db, restored, same_secret=plan.same_secret, spared=plan.spared)
        forget_tasks(db)
        copy_rows(restored, db, untouched)
        if lti_delivery not in untouched:
            doubt_deliveries(db)
        for name in sorted({*plan.leaving, *plan.arriving}):
            new, place, old = incoming / "course" / name, course.root / name, outgoing / "course" / name
            if name in plan.leaving and not os.path.lexists(old):
                _set_aside(place, old, stays=new.is_file())
            if os.path.lexists(new):
                new.replace(place)


def _set_aside(place: Path, old: Path, *, stays: bool) -> None:
    """A file stays until its successor takes its place: a course with no secret would make itself one."""
    if stays and place.is_file():
        Path(shutil.copy2(place, old.parent.parent / "draft")).replace(old)
    elif os.path.lexists(place):
        place.rename(old)


def _take_back(root: Path, plan: Replacement) -> None:
    for name in {*plan.leaving, *plan.arriving}:
        new, place, old = (
            root / plan.incoming / "course" / name,
            root / name,
            root / plan.outgoing / "course" / name,
        )
        if name in plan.arriving and not os.path.lexists(new) and not (old.is_file() and place.is_file()):
            place.rename(new)
        if os.path.lexists(old):
            old.replace(place)
