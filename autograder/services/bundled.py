"""Bring newer bundled assignments into a course, without losing its edits."""

import shutil
from collections.abc import Collection
from pathlib import Path

from autograder.authoring.assignment import load_assignment
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import COURSE, record_change
from autograder.keeping.bundled_base import Received, read_base, read_files, write_base
from autograder.keeping.bundled_changes import Change as Change
from autograder.keeping.bundled_changes import part_of, plan_changes
from autograder.keeping.contents import standing_still
from autograder.keeping.folder import new_backup_path, workbench
from autograder.language.message import Message, joined
from autograder.model.course import ASSIGNMENT_FILE, TEXTBOOK, Course
from autograder.model.errors import Problem
from autograder.services import new_course
from autograder.services.overview import released_assignments
from autograder.services.tasks import Outcome, task
from autograder.system.files import write_whole
from autograder.system.progress import Stages


def bundled_changes(
    course: Course, asked: Collection[str] = (), overwritten: Collection[str] = ()
) -> list[Change]:
    """Changes nothing, and runs no exercise."""
    bundled = read_files(new_course.BUNDLED)
    parts = sorted(set(map(part_of, bundled)))
    if unknown := sorted({*asked, *overwritten} - set(parts)):
        raise Problem(Message("bundled.unknown", name=unknown[0], parts=parts))
    released = [name for name in released_assignments(course) if _students_have(course, name)]
    return plan_changes(
        course, bundled, read_base(course.root), released, asked=asked, overwritten=overwritten
    )


def _students_have(course: Course, assignment: str) -> bool:
    return bool(set(course.students_in("variants", assignment)) - {TEXTBOOK})


def update_bundled(
    course: Course, asked: Collection[str] = (), overwritten: Collection[str] = ()
) -> list[str]:
    """Gives the report. Each file that it replaces is first copied to backups/."""
    with workbench(course) as bench, standing_still(course):
        changes = bundled_changes(course, asked, overwritten)
        due, lines = [change for change in changes if change.goes_ahead], report(changes, done=True)
        if due:
            _require_loadable(course, due, bench)
            if kept := _keep_earlier(course, due):
                lines.append(Message("bundled.earlier-kept", folder=kept))
            for change in due:
                _write(course.step("source"), change)
            with transaction(course, write=True) as db:
                record_change(db, COURSE, Message("bundled.changed", parts=[change.part for change in due]))
        taken = {change.part for change in changes if change.goes_ahead or change.state == "current"}
        base = {
            path: received for path, received in read_base(course.root).items() if part_of(path) not in taken
        }
        bundled = read_files(new_course.BUNDLED)
        write_base(
            course.root,
            base | {path: Received.of(bundled[path]) for path in bundled if part_of(path) in taken},
        )
    return lines


def report(changes: list[Change], *, done: bool) -> list[str]:
    return [describe(change, done=done) for change in changes if change.state != "current"] or [
        Message("bundled.all-current")
    ]


def describe(change: Change, *, done: bool) -> str:
    state = f"{change.state}-done" if done and change.goes_ahead else change.state
    parts = [
        Message(f"bundled.{state}", part=change.part, because=change.because, files=_names(change.conflicts))
    ]
    if change.state in ("newer", "released"):
        if change.merged:
            parts.append(Message("bundled.edits-merged", files=_names(change.merged)))
        if change.kept:
            parts.append(Message("bundled.edits-kept", files=_names(change.kept)))
    if change.state == "newer" and change.because:
        parts.append(Message("bundled.release-again", because=change.because))
    return joined(" ", parts)


def _names(paths: list[str]) -> list[str]:
    return [path.partition("/")[2] or path for path in paths]


def _require_loadable(course: Course, due: list[Change], bench: Path) -> None:
    """Edits can merge line by line and still not fit together. What was broken before is not our doing."""
    source = course.step("source")
    trial = shutil.copytree(source, bench / "source") if source.is_dir() else bench / "source"
    for change in due:
        _write(trial, change)
    for folder in sorted(path.parent for path in trial.glob(f"*/{ASSIGNMENT_FILE}")):
        problem, was_there = _problem_of(folder), (source / folder.name).is_dir()
        if problem and not (was_there and _problem_of(source / folder.name)):
            cause = str(problem).replace(f"{bench}/", "")
            raise Problem(Message("bundled.does-not-load", assignment=folder.name, cause=cause))


def _problem_of(folder: Path) -> Problem | None:
    try:
        load_assignment(folder)
    except Problem as problem:
        return problem
    return None


def _keep_earlier(course: Course, due: list[Change]) -> Path | None:
    folder = new_backup_path(course, "source", "")
    for change in due:
        for path, content in read_files(course.step("source"), change.part).items():
            write_whole(folder / path, content)
    return folder if folder.exists() else None


def _write(source: Path, change: Change) -> None:
    earlier = read_files(source, change.part)
    for path, content in change.files.items():
        if earlier.get(path) != content:
            write_whole(source / path, content)
    for path in earlier.keys() - change.files.keys():
        (source / path).unlink()


@task
def take_bundled(
    course: Course, assignment: str, stages: Stages, *, asked: list[str], overwritten: list[str]
) -> Outcome:
    return Outcome(update_bundled(course, asked, overwritten))
