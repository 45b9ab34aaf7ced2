"""The long actions on an assignment's source: uploads, proofs, previews and regrading."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

from autograder.gradebook.database import transaction
from autograder.gradebook.students import read_students
from autograder.gradebook.teams import Teams
from autograder.language.message import Message, joined, message_of
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.kernel import Kernel
from autograder.services import authoring, grading, library
from autograder.services.following import Done
from autograder.services.outlines import outline_of
from autograder.services.points import Points, set_points, trying_points
from autograder.services.tasks import Outcome, read_task, task
from autograder.services.verify import Sound
from autograder.system.progress import Stages


@task
def upload_assignment(
    course: Course, assignment: str, stages: Stages, *, files: list[str], replace: bool
) -> Outcome:
    with _using_up(files) as paths:
        return _installed(
            course, assignment, library.install(course, assignment, paths, replace=replace, stages=stages)
        )


@task
def upload_data(course: Course, assignment: str, stages: Stages, *, files: list[str]) -> Outcome:
    with _using_up(files) as paths:
        return _installed(course, assignment, library.add_data(course, assignment, paths, stages))


@task
def restore_version(course: Course, assignment: str, stages: Stages, *, file: str) -> Outcome:
    done = library.install(course, assignment, [course.root / file], replace=True, stages=stages)
    return _installed(course, assignment, done)


@task
def remove_assignment(course: Course, assignment: str, stages: Stages) -> Outcome:
    if assignment in course.assignments():
        library.remove(course, assignment)
    return Outcome([Message("library.removed", assignment=assignment)])


@task
def verify_assignment(course: Course, assignment: str, stages: Stages) -> Outcome:
    return Outcome(proof_in_words(library.prove(course, assignment, stages)))


@task
def preview_variant(
    course: Course,
    assignment: str,
    stages: Stages,
    *,
    variant: str,
    language: str | None,
    kernel: Kernel | None,
) -> Outcome:
    return Outcome(
        data={
            "files": [path.name for path in authoring.preview(course, assignment, variant, language, kernel)]
        }
    )


def previewed_file(course: Course, assignment: str, name: str) -> Path | None:
    return next(
        (path for path in (course.root / "preview" / assignment).glob("*") if path.name == name), None
    )


@task
def preview_regrade(course: Course, assignment: str, stages: Stages, *, points: Points | None) -> Outcome:
    with trying_points(course, assignment, points) if points else nullcontext(course) as tried:
        return _regraded(tried, assignment, stages, apply=False)


@task
def apply_regrade(course: Course, assignment: str, stages: Stages, *, preview: int) -> Outcome:
    """Saves what that task showed, and nothing else."""
    shown = read_task(course, preview)
    if not shown or (shown.name, shown.assignment, shown.state) != (preview_regrade.name, assignment, "done"):
        raise Problem(Message("library.changed-meanwhile", assignment=assignment))
    if outline_of(course, assignment).version != shown.data["version"] and shown.arguments["points"]:
        set_points(course, assignment, shown.arguments["points"])
    if outline_of(course, assignment).version != shown.data["version"]:
        raise Problem(Message("library.changed-meanwhile", assignment=assignment))
    return _regraded(course, assignment, stages, apply=True)


def has_work(course: Course, assignment: str) -> bool:
    return bool(course.students_in("submitted", assignment))


def proof_in_words(sound: Sound) -> list[str]:
    languages = [Message(f"library.in-{language}") for language in sound.languages]
    lines: list[str] = [Message("library.sound", variants=library.VARIANTS, languages=languages)]
    if sound.editions:
        lines.append(sound.editions)
    if sound.copied_share is not None:
        lines.append(Message("library.copied", percent=round(100.0 * sound.copied_share, 1)))
    for question, share in sound.often_copied.items():
        lines.append(Message("library.often-copied", question=question, percent=round(100 * share)))
    for question, obstacle in sound.not_replayed.items():
        lines.append(Message("library.not-replayed", question=question, obstacle=obstacle))
    return lines


def installed_in_words(assignment: str, installed: library.Installed) -> list[str]:
    return [
        Message("library.is-replaced" if installed.replaced else "library.is-added", assignment=assignment),
        *(proof_in_words(installed.sound) if installed.sound else [Message("library.plain")]),
        *installed.notes,
    ]


@contextmanager
def _using_up(files: list[str]) -> Iterator[list[Path]]:
    """Each is in a folder of its own. A kill leaves them for the next try."""
    try:
        yield list(map(Path, files))
    except Problem as problem:
        raise Problem(joined("\n", [Message("library.not-used"), message_of(problem)])) from problem
    finally:
        for file in files:
            shutil.rmtree(Path(file).parent, ignore_errors=True)


def _installed(course: Course, assignment: str, done: Done[library.Installed]) -> Outcome:
    lines = [*installed_in_words(assignment, done.value), *done.notes]
    return Outcome(lines, {"has_work": has_work(course, assignment)})


def _regraded(course: Course, assignment: str, stages: Stages, *, apply: bool) -> Outcome:
    version = outline_of(course, assignment).version
    with stages(Message("services.grading", assignment=assignment)) as progress:
        done = grading.regrade(course, assignment, apply=apply, progress=progress)
    summary = done.value
    head = Message("library.regraded" if apply else "library.judged", count=len(summary.graded))
    data = {"version": version, "rows": _who_moves(course, assignment, summary)}
    return Outcome([head, *summary.notices, *done.notes], data)


def _who_moves(course: Course, assignment: str, summary: grading.Summary) -> list[dict[str, Any]]:
    """Those who lose most come first."""
    with transaction(course) as db:
        names = {id: student.name for id, student in read_students(db, with_leavers=True).items()}
        names |= {id: team.name for id, team in Teams.read(db, assignment).all.items()}
    questions: dict[str, list[dict[str, Any]]] = {owner: [] for owner in summary.shifts}
    for change in summary.changes:
        questions.setdefault(change.student, []).append(vars(change))
    gains = {owner: summary.shifts[owner].gain if owner in summary.shifts else 0 for owner in questions}
    return [
        {
            "owner": owner,
            "name": names.get(owner, owner),
            "gain": gains[owner],
            "shift": vars(summary.shifts[owner]) if owner in summary.shifts else None,
            "questions": questions[owner],
        }
        for owner in sorted(questions, key=lambda owner: (gains[owner], owner))
    ]
