"""Make a course what a backup holds, and keep what it was as another backup."""

import secrets
import shutil
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import make_url
from sqlalchemy.exc import DataError, IntegrityError

from autograder.gradebook.copying import sqlite_url
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import COURSE, record_change
from autograder.gradebook.replacing import Replacement, replace_course
from autograder.keeping.archive import FILES, GRADEBOOK, Label, unpack
from autograder.keeping.contents import is_local, own_names, standing_still
from autograder.keeping.folder import REPLACED, new_backup_path, pack_replaced, workbench
from autograder.language.message import Message
from autograder.model.course import NBGRADER_CONFIG, SECRET_FILE, Course
from autograder.model.errors import Problem
from autograder.system.files import write_whole
from autograder.system.progress import Stages


@dataclass(frozen=True)
class Restored:
    label: Label
    replaced: Path | None  # a backup of what the course was
    same_secret: bool


def restore(course: Course, path: Path, stages: Stages, *, keep: bool = True, spared: str = "") -> Restored:
    with workbench(course) as incoming:
        with stages(Message("keeping.unpacking")) as progress:
            label = unpack(path, incoming, progress)
        _prepare(course, incoming, label, path)
        outgoing = new_backup_path(course, REPLACED, "")
        with stages(Message("keeping.replacing")), standing_still(course):
            _set_aside_if_damaged(course)
            plan = Replacement(
                incoming=str(incoming.relative_to(course.root)),
                outgoing=str(outgoing.relative_to(course.root)),
                arriving=sorted(
                    new.name for new in (incoming / FILES).iterdir() if not is_local(course, new.name)
                ),
                leaving=own_names(course),
                db_url=course.db_url,
                same_secret=_secret(course.root) == _secret(incoming / FILES),
                spared=spared,
            )
            try:
                replace_course(course, plan)
            except (IntegrityError, DataError) as error:
                raise Problem(Message("keeping.damaged", path=path)) from error
        if not keep:
            shutil.rmtree(outgoing)
            return Restored(label, None, plan.same_secret)
        with stages(Message("keeping.packing")) as progress:
            return Restored(label, pack_replaced(outgoing, progress), plan.same_secret)


def _prepare(course: Course, incoming: Path, label: Label, path: Path) -> None:
    """All that can refuse a backup comes here, before the course is touched."""
    if not _is_whole(incoming / GRADEBOOK):
        raise Problem(Message("keeping.damaged", path=path))
    if label.starter or not _secret(incoming / FILES):
        write_whole(incoming / FILES / SECRET_FILE, secrets.token_hex(32) + "\n", private=True)
    _point_here(course, Course(incoming / FILES))
    # This upgrades an older gradebook, and refuses a later one.
    with transaction(course, write=True, url=sqlite_url(incoming / GRADEBOOK)) as db:
        done = Message("keeping.started") if label.starter else Message("keeping.restored", made=label.made)
        record_change(db, COURSE, done)


def _point_here(course: Course, incoming: Course) -> None:
    """The backup's config may name the original's folder or database, which a copy must never write to."""
    theirs, lines = incoming.nbgrader_config.CourseDirectory, []
    if (incoming.root / theirs.get("root", "")).resolve() not in (incoming.root.resolve(), course.root):
        lines.append(f"get_config().CourseDirectory.root = {str(course.root)!r}")
    ours = course.nbgrader_config.CourseDirectory.get("db_url", "")
    if theirs.get("db_url", "") != ours:
        setting = f"db_url = {ours!r}" if ours else 'pop("db_url", None)'
        lines.append(f"get_config().CourseDirectory.{setting}")
    if lines:
        config = incoming.root / NBGRADER_CONFIG
        added = "\n".join(["", "# Set when the course was restored here.", *lines, ""])
        write_whole(config, (config.read_bytes() if config.exists() else b"") + added.encode(), private=True)


def _secret(root: Path) -> bytes:
    return (root / SECRET_FILE).read_bytes().strip() if (root / SECRET_FILE).is_file() else b""


def _is_whole(gradebook: Path) -> bool:
    try:
        with closing(sqlite3.connect(gradebook)) as db:
            return bool(db.execute("PRAGMA quick_check").fetchall() == [("ok",)])
    except sqlite3.OperationalError:  # it is locked, which is no damage
        return True
    except sqlite3.DatabaseError:
        return False


def _set_aside_if_damaged(course: Course) -> None:
    """That is the very time when a restore is needed."""
    url = make_url(course.db_url)
    gradebook = Path(url.database or "")
    if url.get_backend_name() == "sqlite" and gradebook.is_file() and not _is_whole(gradebook):
        shutil.move(gradebook, new_backup_path(course, "damaged", ".db"))
