"""What each assignment asks, for pages. It is read again when source/ changes, and a broken one says why."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from autograder.authoring.assignment import load_assignment
from autograder.gradebook.database import transaction
from autograder.gradebook.layout import known_assignments
from autograder.language.message import Message, message_of
from autograder.model.course import ASSIGNMENT_FILE, Course
from autograder.model.errors import Problem
from autograder.model.kernel import Kernel
from autograder.model.limits import Limits
from autograder.model.note import reason_of
from autograder.model.saved import read_cells
from autograder.model.submission import Unreadable
from autograder.system.digests import content_digest, files_under, value_digest


@dataclass(frozen=True)
class Asked:
    name: str
    exercise: str  # or the notebook, in a plain assignment
    titles: dict[str, str]  # by language
    points: float
    written: bool  # a person marks it
    dropped: bool = False


@dataclass(frozen=True)
class Outline:
    name: str
    templated: bool
    titles: dict[str, str] = field(default_factory=dict)
    questions: list[Asked] = field(default_factory=list)
    points: float | None = None
    pick: int | None = None
    teams: bool = False
    version: str = ""  # a digest of its files
    kernels: list[Kernel] = field(default_factory=list)  # its editions
    fault: str | None = None  # why it does not load

    def title(self, language: str) -> str:
        return str(self.titles.get(language) or next(iter(self.titles.values()), self.name))


def outline_of(course: Course, assignment: str) -> Outline:
    return _outline(course.source(assignment), _stamp(course))


def outlines(course: Course) -> list[Outline]:
    stamp = _stamp(course)
    return [_outline(course.step("source") / name, stamp) for name in course.assignments()]


def in_use(course: Course) -> set[str]:
    """Those of source/ that the gradebook knows."""
    with transaction(course) as db:
        return known_assignments(db).intersection(course.assignments())


def _stamp(course: Course) -> str:
    """Of all source/, since assignments borrow from each other."""
    source = course.step("source")
    try:
        files = [
            *source.glob("[!.]*"),
            *(f for name in course.assignments() for f in files_under(source / name)),
        ]
        stats = ((file, file.stat()) for file in files if file.exists())
        return value_digest([(str(file), s.st_ino, s.st_size, s.st_ctime_ns) for file, s in stats])
    except FileNotFoundError:  # a version is being replaced
        return _stamp(course)


@lru_cache(maxsize=128)
def _outline(folder: Path, stamp: str) -> Outline:
    templated = (folder / ASSIGNMENT_FILE).exists()
    try:
        return _templated(folder) if templated else _plain(folder)
    except (Problem, Unreadable) as problem:
        return Outline(folder.name, templated, fault=message_of(problem))
    except Exception as error:  # an author's files can be wrong in any way
        fault = Message("library.broken", assignment=folder.name, error=reason_of(error))
        return Outline(folder.name, templated, fault=fault)


def _templated(folder: Path) -> Outline:
    loaded = load_assignment(folder)
    questions = [
        Asked(
            name,
            part.name,
            {language: template.questions[name].title for language, template in part.templates.items()},
            float(question.points),
            written=question.kind == "written",
            dropped=name in loaded.dropped,
        )
        for part in loaded.parts
        for name, question in part.exercise.questions.items()
    ]
    return Outline(
        folder.name,
        templated=True,
        titles=loaded.title,
        questions=questions,
        points=loaded.points,
        pick=loaded.pick,
        teams=loaded.teams,
        version=loaded.digest,
        kernels=loaded.kernels,
    )


def _plain(folder: Path) -> Outline:
    questions = [
        Asked(cell.labels[0], path.name, {}, cell.points, written=cell.role != "test")
        for path in sorted(folder.glob("[!.]*.ipynb"))
        for cell in read_cells(path.read_bytes(), path.name, Limits())
        if cell.points is not None
    ]
    if not questions:
        raise Problem(Message("library.nothing-asked", assignment=folder.name))
    points = sum(question.points for question in questions)
    return Outline(folder.name, False, {}, questions, points, version=content_digest(files_under(folder)))
