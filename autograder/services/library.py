"""Add, replace and remove assignments. Nothing reaches source/ unless it loads and is sound."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.authoring.starter import require_file_names
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import COURSE, record_change
from autograder.language.message import Message
from autograder.model.course import ASSIGNMENT_FILE, Course
from autograder.model.errors import Problem
from autograder.services.authoring import import_assignment
from autograder.services.following import changes_course
from autograder.services.outlines import in_use, outline_of
from autograder.services.source_zips import keep_version, top_folder, unpack
from autograder.services.staging import Staged, move_in, require_others_whole, staging, take_out
from autograder.services.verify import Sound, verify
from autograder.spreadsheets.spelling import words
from autograder.system.digests import files_under
from autograder.system.files import write_whole
from autograder.system.progress import Stages, no_stages

VARIANTS = 20
LONGEST_NAME = 40
EXERCISE = "exercise"  # the file that a solved notebook becomes
NOT_DATA = re.compile(r"assignment\.toml|.*\.(py|r|ipynb|(en|fr)\.md)", re.IGNORECASE)


@dataclass(frozen=True)
class Installed:
    sound: Sound | None  # None for a plain assignment, which has no proof
    replaced: bool
    notes: list[str] = field(default_factory=list)


def name_for(files: Sequence[Path]) -> str:
    """After the zip's folder, or else the file, without the " (1)" that a browser adds."""
    main = _main_file(files)
    name = re.sub(r" \(\d+\)$", "", (top_folder(main) if _is_zip(main) else None) or main.stem)
    return name if re.fullmatch(r"[\w-]+", name, re.ASCII) else "-".join(words(name))[:LONGEST_NAME]


def require_installable(course: Course, assignment: str, files: Sequence[Path], *, replace: bool) -> None:
    """What can be told at once."""
    if _is_zip(main := _main_file(files)):
        top_folder(main)
    if replace:
        course.source(assignment)
        return
    require_file_names(assignment)
    for existing in course.assignments():
        if existing.casefold() == assignment.casefold():
            raise Problem(Message("library.exists", assignment=existing))


@changes_course
def install(
    course: Course, assignment: str, files: Sequence[Path], *, replace: bool, stages: Stages = no_stages
) -> Installed:
    """`files` are a folder's zip, or a solved notebook with its data. The version replaced is kept."""
    with staging(course) as staged:
        require_installable(course, assignment, files, replace=replace)
        folder, main = staged.step("source") / assignment, _main_file(files)
        shutil.rmtree(folder, ignore_errors=True)
        if _is_zip(main):
            unpack(main, folder)
        for file in files:
            if file != main or not _is_zip(main):
                write_whole(folder / file.name, file.read_bytes())
        notes: list[str] = []
        if notebook := _solved_notebook(staged, assignment, is_zip=_is_zip(main)):
            with stages(Message("library.importing", file=notebook.name)):
                aside = folder.rename(folder.parent.with_name("notebook"))
                notes = import_assignment(staged, assignment, EXERCISE, aside / notebook.name).notes
            notes.append(Message("library.same-data", assignment=assignment))
        is_other_kind = replace and staged.is_templated(assignment) != course.is_templated(assignment)
        if is_other_kind and _is_used(course, assignment):
            raise Problem(Message("library.other-kind", assignment=assignment))
        sound = _proved(course, staged, assignment, stages)
        if replace:
            with course.working_on(assignment):
                keep_version(course, assignment)
                move_in(course, staged, assignment)
        else:
            move_in(course, staged, assignment)
    what = Message("library.replaced" if replace else "library.added", assignment=assignment, file=main.name)
    _record(course, assignment, what)
    return Installed(sound, replace, notes + _on_released(course, assignment))


def require_data(files: Sequence[Path]) -> None:
    for file in files:
        if NOT_DATA.fullmatch(file.name):
            raise Problem(Message("library.not-data", file=file.name))


@changes_course
def add_data(course: Course, assignment: str, files: Sequence[Path], stages: Stages = no_stages) -> Installed:
    """Each replaces the assignment's only file of that name, in whichever subfolder, or else goes at its top."""
    require_data(files)
    with staging(course) as staged:
        folder = staged.source(assignment)
        places = {_place_of(file.name, folder): file for file in files}
        for place, file in places.items():
            write_whole(folder / place, file.read_bytes())
        sound = _proved(course, staged, assignment, stages)
        with course.working_on(assignment):
            keep_version(course, assignment)
            for place, file in places.items():
                write_whole(course.source(assignment) / place, file.read_bytes())
    _record(course, assignment, Message("library.data", assignment=assignment, files=list(map(str, places))))
    return Installed(sound, replaced=True, notes=_on_released(course, assignment))


def files_of(course: Course, assignment: str) -> dict[str, int]:
    """The size of each."""
    folder = course.source(assignment)
    return {str(file.relative_to(folder)): file.stat().st_size for file in files_under(folder)}


def remove(course: Course, assignment: str) -> None:
    """Its last version is kept."""
    with staging(course) as staged, course.working_on(assignment):
        require_unused(course, assignment)
        shutil.rmtree(staged.source(assignment))
        require_others_whole(course, staged, assignment)
        keep_version(course, assignment)
        take_out(course, assignment)
    _record(course, assignment, Message("library.removed", assignment=assignment))


def require_unused(course: Course, assignment: str) -> None:
    if _is_used(course, assignment):
        raise Problem(Message("library.in-use", assignment=assignment))


def prove(course: Course, assignment: str, stages: Stages) -> Sound:
    verified = verify(course, assignment, VARIANTS, stages)
    if verified.failures:
        raise Problem(verified.failures[0])
    return verified.sound[0]


def _proved(course: Course, staged: Staged, assignment: str, stages: Stages) -> Sound | None:
    outline = outline_of(staged, assignment)
    if outline.fault:
        raise Problem(outline.fault)
    require_others_whole(course, staged, assignment)
    return prove(staged, assignment, stages) if outline.templated else None


def _on_released(course: Course, assignment: str) -> list[str]:
    return [Message("library.release-again")] if course.students_in("variants", assignment) else []


def _is_used(course: Course, assignment: str) -> bool:
    """Work can also be put in its folders by hand."""
    steps = ("variants", "attempts", "submitted")
    return assignment in in_use(course) or any(course.students_in(step, assignment) for step in steps)


def _is_zip(file: Path) -> bool:
    return file.suffix.casefold() == ".zip"


def _main_file(files: Sequence[Path]) -> Path:
    found = [file for file in files if file.suffix.casefold() == ".ipynb"] or list(filter(_is_zip, files))
    if len(found) != 1:
        raise Problem(Message("library.one-file"))
    return found[0]


def _solved_notebook(staged: Staged, assignment: str, *, is_zip: bool) -> Path | None:
    """In a zip, a notebook with nbgrader's marked cells is a plain assignment, and stays as it is."""
    if is_zip and (staged.is_templated(assignment) or not outline_of(staged, assignment).fault):
        return None
    notebooks = [file for file in staged.source(assignment).iterdir() if file.suffix.casefold() == ".ipynb"]
    if len(notebooks) != 1:
        raise Problem(Message("library.not-an-assignment", settings=ASSIGNMENT_FILE))
    return notebooks[0]


def _place_of(name: str, folder: Path) -> Path:
    namesakes = [file.relative_to(folder) for file in files_under(folder) if file.name == name]
    return namesakes[0] if len(namesakes) == 1 else Path(name)


def _record(course: Course, assignment: str, what: Message) -> None:
    with transaction(course, write=True) as db:
        for history in (COURSE, assignment):
            record_change(db, history, what)
