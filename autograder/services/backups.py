"""Back a live course up as one file, restore one, and start next year's course."""

import shutil
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from autograder.gradebook.accounts import access_key, set_generation
from autograder.gradebook.copying import save_rubrics, save_snapshot
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import COURSE, record_change
from autograder.gradebook.succession import unused_generation
from autograder.keeping import restoring
from autograder.keeping.archive import FILES, GRADEBOOK, pack
from autograder.keeping.archive import SUFFIX as SUFFIX
from autograder.keeping.contents import own_names, standing_still, starter_paths, take
from autograder.keeping.folder import BACKUPS, new_backup_path, workbench
from autograder.language.message import Message, message_of
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.person import Person
from autograder.services.following import follow
from autograder.services.new_course import new_folder
from autograder.services.tasks import Outcome, task
from autograder.system.progress import Stages, no_stages


@dataclass(frozen=True)
class Backup:
    path: Path
    made: datetime
    size: int  # in bytes

    @property
    def kind(self) -> str:
        return next((kind for kind in ("replaced", "starter") if self.path.name.startswith(kind)), "backup")


def back_up(course: Course, output: Path | None = None, stages: Stages = no_stages) -> Path:
    """Files and gradebook are taken at one instant. The slow part, packing them, holds nobody up."""
    path = _destination(course, output, "backup")
    with workbench(course) as bench:
        with stages(Message("keeping.taking")), standing_still(course):
            save_snapshot(course, bench / GRADEBOOK)
            (bench / FILES).mkdir()
            for name in own_names(course):
                take(course, course.root / name, bench / FILES)
        with stages(Message("keeping.packing")) as progress:
            pack(bench, path, progress=progress)
    return path


def write_starter(course: Course, output: Path | None = None) -> Path:
    """A backup of the exercises, rubric items and settings alone. Restoring it starts a course with a new secret."""
    own_names(course)  # refuses folders that lie outside the course
    path = _destination(course, output, "starter")
    with workbench(course) as bench:
        for part in starter_paths(course):
            take(course, part, bench / FILES)
        save_rubrics(course, bench / GRADEBOOK)
        pack(bench, path, starter=True)
    return path


def _destination(course: Course, output: Path | None, kind: str) -> Path:
    if output is None:
        return new_backup_path(course, kind)
    if output.is_dir():
        return output / new_backup_path(course, kind).name
    path = (
        output
        if output.suffix == SUFFIX or not _is_in(course, output)
        else output.with_name(output.name + SUFFIX)
    )
    if path.exists() and path.suffix != SUFFIX:
        raise Problem(Message("keeping.exists", path=path))
    return path


def _is_in(course: Course, path: Path) -> bool:
    """There, only its suffix keeps one backup out of the next."""
    return path.resolve().is_relative_to(course.root)


def restore_over(course: Course, path: Path, stages: Stages = no_stages, spared: str = "") -> list[str]:
    """Gives what happened. `spared` is the subject of whoever has called `stay_signed_in`."""
    restored = restoring.restore(course, path, stages, spared=spared)
    lines = [_what(course, restored), Message("keeping.kept", path=restored.replaced)]
    if not restored.same_secret:
        lines.append(Message("keeping.links-ended"))
    followed = follow(Course(course.root, patience=course.patience))
    return [*lines, *followed.notes, *([message_of(followed.failure)] if followed.failure else [])]


def restore_into(folder: Path, path: Path, stages: Stages = no_stages) -> list[str]:
    with new_folder(folder):
        course = Course(folder.resolve())
        if course.nbgrader_config.CourseDirectory.get("db_url"):
            raise Problem(Message("keeping.shared-database"))
        restored = restoring.restore(course, path, stages, keep=False)
    return [_what(course, restored), *([] if restored.label.starter else [Message("keeping.links-ended")])]


def _what(course: Course, restored: restoring.Restored) -> str:
    if restored.label.starter:
        return Message("keeping.started")
    try:
        made = restored.label.made.astimezone(Course(course.root).settings.timezone)
    except Problem:
        made = restored.label.made
    return Message("keeping.restored", made=made)


def start_from(folder: Path, earlier: Course) -> Course:
    with workbench(earlier) as bench:
        restore_into(folder, write_starter(earlier, bench))
    return Course.at(folder)


def stay_signed_in(course: Course, person: Person) -> None:
    """Ends their sessions and links. A session begun after this is safe to keep, whatever secret a restore brings."""
    with transaction(course, write=True) as db:
        set_generation(db, access_key(person.subject), unused_generation(db))


def stored_backups(course: Course) -> list[Backup]:
    """Newest first."""
    found = [(path, path.stat()) for path in (course.root / BACKUPS).glob(f"*{SUFFIX}") if path.is_file()]
    backups = [Backup(path, datetime.fromtimestamp(its.st_mtime, UTC), its.st_size) for path, its in found]
    return sorted(backups, key=lambda backup: backup.made, reverse=True)


def delete_backup(course: Course, backup: Backup) -> None:
    with transaction(course, write=True) as db:
        record_change(db, COURSE, Message("keeping.deleted", name=backup.path.name))
        backup.path.unlink(missing_ok=True)


@task
def make_backup(course: Course, assignment: str, stages: Stages, *, starter: bool) -> Outcome:
    path = write_starter(course) if starter else back_up(course, stages=stages)
    return Outcome([Message("keeping.ready")], {"name": path.name})


@task
def restore_backup(
    course: Course, assignment: str, stages: Stages, *, path: str, uploaded: bool, spared: str
) -> Outcome:
    try:
        return Outcome(restore_over(course, Path(path), stages, spared))
    finally:
        if uploaded:
            shutil.rmtree(Path(path).parent, ignore_errors=True)


@task
def start_next_year(course: Course, assignment: str, stages: Stages, *, spared: str) -> Outcome:
    with workbench(course) as bench:
        return Outcome(restore_over(course, write_starter(course, bench), stages, spared))
