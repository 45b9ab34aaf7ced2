"""The autograder zip: this package, one assignment's source and variants, and who has which email."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import tomlkit

import reference
from autograder.authoring.assignment import PACKAGE, load_assignment
from autograder.gradebook.publications import Publication, save_publication
from autograder.gradebook.teams import Teams
from autograder.language.message import Message
from autograder.model.course import SETTINGS_FILE, Course
from autograder.model.errors import Problem
from autograder.model.variant import record_path
from autograder.platforms.gradescope import FORMAT, MANIFEST
from autograder.platforms.handout import Handout, as_zip, require_someone, zip_comment
from autograder.system.files import write_whole

HERE = Path(__file__).parent
# A container has 768 MB by default, and the grader and the warm server need their share.
CEILINGS = {"memory_mb": 384, "scratch_mb": 32, "notebook_mb": 20}
DEFAULT_MINUTES = 10  # Gradescope's timeout
SPARE_SECONDS = 60  # to start, and to say that time has run out


def to_gradescope(handout: Handout, path: Path, *, confined: bool, minutes: int | None) -> None:
    entries = _entries(handout, confined, 60 * (minutes or DEFAULT_MINUTES) - SPARE_SECONDS)
    write_whole(path, as_zip(entries.items(), zip_comment(handout, "gradescope", path)), private=True)
    students: dict[str, list[str]] = {student.id: [] for student in handout.students}
    publication = Publication(handout.assignment, "gradescope", "notebooks", path, files=students)
    save_publication(handout.course, publication)


def _entries(handout: Handout, confined: bool, seconds: int) -> dict[str, bytes]:
    course, assignment = handout.course, handout.assignment
    if not handout.personal:
        raise Problem(Message("platforms.gradescope-plain", assignment=course.source(assignment)))
    holders = Counter(student.email.casefold() for student in handout.students)
    by_email = {
        s.email.casefold(): s for s in handout.students if s.email and holders[s.email.casefold()] == 1
    }
    if unknown := [student.id for student in handout.students if student.email.casefold() not in by_email]:
        handout.notes.append(Message("platforms.gradescope-no-email", unknown=unknown))
    handout.students = list(by_email.values())
    require_someone(handout)
    teams = Teams.of(course, assignment)
    manifest = {
        "format": FORMAT,
        "assignment": assignment,
        "confined": confined,
        "seconds": seconds,
        "students": {email: teams.owner_of(student.id) for email, student in by_email.items()},
    }
    limits = course.settings.limits
    limits = replace(limits, **{name: min(getattr(limits, name), most) for name, most in CEILINGS.items()})
    texts = {
        MANIFEST: json.dumps(manifest),
        "python-version": "{}.{}".format(*sys.version_info),
        "requirements.txt": "".join(_requirements()),
        f"course/{SETTINGS_FILE}": tomlkit.dumps(
            {"language": course.settings.language, "limits": vars(limits)}
        ),
    }
    files = {name: HERE / name for name in ("setup.sh", "run_autograder")}
    for package in (HERE.parents[1], Path(reference.__file__).parent):
        files |= {f"package/{path.relative_to(package.parent)}": path for path in _files(package)}
    files |= {
        f"course/source/{path.relative_to(course.step('source'))}": path
        for path in _source(course, assignment)
    }
    for student in handout.students:
        current = record_path(course, teams.owner_of(student.id), assignment)
        for record in {current, *_files(current.parent)}:  # they may hand in an earlier edition
            files[f"course/variants/{record.relative_to(course.step('variants'))}"] = record
    entries = {name: path.read_bytes() for name, path in files.items()}
    return entries | {name: text.encode() for name, text in texts.items()}


def _requirements() -> Iterator[str]:
    """The very versions that grade here, so that marks are the same there."""
    for requirement in metadata.requires("riskgrader") or ():
        if "extra ==" not in requirement:
            name = re.split(r"[^\w.-]", requirement)[0]
            installed = next(iter(metadata.distributions(name=name)), None)
            yield f"{name}=={installed.version}\n" if installed else f"{requirement}\n"


def _source(course: Course, assignment: str) -> set[Path]:
    """Its folder, and whatever its exercises import from the rest of source/."""
    load_assignment(course.source(assignment))
    modules = [module for name, module in sys.modules.items() if name.startswith(f"{PACKAGE}.")]
    imported = {Path(file) for module in modules if (file := getattr(module, "__file__", None))}
    folders = {course.source(assignment), *(file.parent for file in imported)} - {course.step("source")}
    return imported | {path for folder in folders for path in _files(folder)}


def _files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        # A wheel's `bundled` folder holds every other assignment's checks.
        if path.is_file() and not any(part in ("__pycache__", "bundled") or part[0] == "." for part in parts):
            yield path
