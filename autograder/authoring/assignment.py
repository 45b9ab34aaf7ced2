"""Load `source/<assignment>/`: assignment.toml, and the exercises and templates that it lists."""

import importlib
import math
import sys
import threading
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.authoring.blame import blaming
from autograder.authoring.exercise import Exercise, Question
from autograder.authoring.key import Key
from autograder.authoring.r_edition import add_r_edition
from autograder.authoring.template import Template, read_template
from autograder.language import LANGUAGES
from autograder.language.message import Message
from autograder.model.course import ASSIGNMENT_FILE
from autograder.model.errors import Problem
from autograder.model.kernel import Kernel
from autograder.model.note import reason_of
from autograder.model.variant import Draw, Variant
from autograder.system.digests import content_digest, files_under
from autograder.system.manual import manual

PACKAGE = "course_source"  # source/ is imported under this name, so exercises can share helper modules
_IMPORTING = threading.RLock()  # a process has one such package, and a server has several threads
SETTINGS = {
    "exercises": list,
    "title": dict,
    "intro": dict,
    "minutes": int,
    "points": dict,
    "drop": list,
    "pick": int,
    "teams": bool,
}


@dataclass(frozen=True)
class Part:
    """An exercise as an assignment uses it."""

    name: str
    exercise: Exercise
    templates: dict[str, Template]


@dataclass(frozen=True)
class Assignment:
    name: str
    folder: Path
    title: dict[str, str]
    intro: dict[str, str]
    minutes: int | None
    parts: list[Part]
    dropped: frozenset[str]
    digest: str  # changes whenever a check, a template or a file beside them does
    pick: int | None = None  # how many of the exercises each student gets, if they are a pool
    teams: bool = False

    @property
    def languages(self) -> list[str]:
        return list(self.title)

    @property
    def python_only(self) -> list[str]:
        """The exercises that have no R edition."""
        return [part.name for part in self.parts if part.exercise.in_r is None]

    @property
    def kernels(self) -> list[Kernel]:
        return ["python"] if self.python_only else ["python", "r"]

    def require_kernel(self, kernel: Kernel) -> None:
        if kernel not in self.kernels:
            raise Problem(Message("r.python-only", assignment=self.name, exercises=self.python_only))

    def require_language(self, language: str, reader: str) -> None:
        if language not in self.title:
            raise Problem(
                Message(
                    "authoring.no-language",
                    folder=self.folder,
                    language=repr(language),
                    reader=reader,
                    code=language,
                )
            )

    @property
    def questions(self) -> list[tuple[Part, Question]]:
        """Those that count, in order."""
        every = ((part, question) for part in self.parts for question in part.exercise.questions.values())
        return [(part, question) for part, question in every if question.name not in self.dropped]

    @property
    def totals(self) -> dict[str, float]:
        """The points of each exercise that still has a question."""
        totals: dict[str, float] = {}
        for part, question in self.questions:
            totals[part.name] = totals.get(part.name, 0) + question.points
        return totals

    @property
    def points(self) -> float:
        """What a notebook that is released now is out of."""
        return float(sum(list(self.totals.values())[: self.pick]))

    def only(self, exercises: Collection[str]) -> "Assignment":
        return replace(self, parts=[part for part in self.parts if part.name in exercises], pick=None)

    def asked_in(self, variant: Variant) -> "Assignment":
        """As this student has it, whatever `pick` says now."""
        return self.only(self.draws_in(variant)) if variant.picked else self

    def draws_in(self, variant: Variant) -> dict[str, Draw]:
        """By the names that the exercises have now."""
        names = {part.name for part in self.parts}
        renamed = {
            asked: draw
            for name, draw in variant.draws.items()
            if name not in names
            for asked in draw.questions
        }
        found = {}
        for part in self.parts:
            known = (renamed[name] for name in part.exercise.questions if name in renamed)
            if draw := variant.draws.get(part.name) or next(known, None):
                found[part.name] = draw
        return found

    def keys_for(self, variant: Variant) -> dict[str, Key]:
        draws = self.draws_in(variant)
        return {
            part.name: Key(
                part.exercise,
                draws[part.name].data,
                draws[part.name].seed,
                Message("authoring.variant", exercise=part.name, variant=variant.student),
                variant.kernel,
            )
            for part in self.parts
            if part.name in draws
        }


def load_assignment(folder: Path, *, draft: str | None = None) -> Assignment:
    """Always as the files are now. `draft` is a text to try in place of its assignment.toml."""
    folder = folder.absolute()
    path = folder / ASSIGNMENT_FILE
    settings = _read_settings(path, draft)
    files = [_exercise_file(path, name) for name in settings["exercises"]]
    parts = []
    with _IMPORTING, _importable(folder.parent):
        for name, file in zip(settings["exercises"], files, strict=True):
            exercise = _import_exercise(file)
            add_r_edition(exercise, file.with_suffix(".R"))
            templates = {
                language: read_template(file.with_suffix(f".{language}.md"), language, exercise)
                for language in settings["title"]
            }
            parts.append(Part(name, exercise, templates))
    _apply_settings(path, settings, parts)
    assignment = Assignment(
        folder.name,
        folder,
        settings["title"],
        settings.get("intro", {}),
        settings.get("minutes"),
        parts,
        frozenset(settings.get("drop", ())),
        _digest(path, files),
        settings.get("pick"),
        settings.get("teams", False),
    )
    if assignment.pick is not None:
        _require_fair_pool(path, assignment.pick, assignment.totals)
    return assignment


def _read_settings(path: Path, draft: str | None) -> dict[str, Any]:
    try:
        settings = tomllib.loads(draft or path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise Problem(
            Message("authoring.bad-toml", file=path, error=reason_of(error), manual=manual("authors"))
        ) from error
    for name, value in settings.items():
        if not isinstance(value, SETTINGS.get(name, ())):
            known = ", ".join(f"{name} ({kind.__name__})" for name, kind in SETTINGS.items())
            raise Problem(Message("authoring.bad-setting", file=path, name=name, known=known))
    if not settings.get("exercises"):
        raise Problem(Message("authoring.no-exercises", file=path))
    if not settings.get("title") or not set(settings["title"]) <= set(LANGUAGES):
        raise Problem(Message("authoring.no-title", file=path))
    return settings


def _exercise_file(path: Path, name: object) -> Path:
    file = (path.parent.parent if "/" in str(name) else path.parent) / f"{name}.py"
    if not file.is_file() or file.parent.parent != path.parent.parent:
        raise Problem(Message("authoring.no-such-exercise", file=path, exercise=file))
    return file


@contextmanager
def _importable(source: Path) -> Iterator[None]:
    for name in [name for name in sys.modules if name.partition(".")[0] == PACKAGE]:
        del sys.modules[name]
    sys.modules[PACKAGE] = package = ModuleType(PACKAGE)
    package.__path__ = [str(source)]
    importlib.invalidate_caches()
    # Bytecode is dated to the second, so it could hide a quick fix to a check.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield
    finally:
        sys.dont_write_bytecode = before


def _import_exercise(file: Path) -> Exercise:
    with blaming((file, 1), Message("authoring.loading")):
        module = importlib.import_module(f"{PACKAGE}.{file.parent.name}.{file.stem}")
    found = {
        value for value in vars(module).values() if isinstance(value, Exercise) and value.place[0] == file
    }
    if len(found) != 1:
        raise Problem(Message("authoring.not-one-exercise", file=file, found=len(found)))
    return found.pop()


def _apply_settings(path: Path, settings: dict[str, Any], parts: list[Part]) -> None:
    owners: dict[str, Part] = {}
    for part in parts:
        for name in part.exercise.questions:
            if name in owners:
                raise Problem(
                    Message(
                        "authoring.asked-twice",
                        file=path,
                        one=owners[name].name,
                        other=part.name,
                        question=name,
                    )
                )
            owners[name] = part
    for name in [*settings.get("drop", ()), *settings.get("points", {})]:
        if name not in owners:
            raise Problem(
                Message("authoring.no-such-question", file=path, question=repr(name), known=", ".join(owners))
            )
    for name, points in settings.get("points", {}).items():
        if not isinstance(points, int | float) or not points > 0:
            raise Problem(Message("authoring.bad-points", file=path, question=name))
        questions = owners[name].exercise.questions
        questions[name] = replace(questions[name], points=points)


def _require_fair_pool(path: Path, pick: int, totals: dict[str, float]) -> None:
    if isinstance(pick, bool) or not 1 <= pick <= len(totals):
        raise Problem(Message("authoring.bad-pick", file=path, most=len(totals)))
    if not math.isclose(min(totals.values()), max(totals.values())):
        listed = [
            Message("authoring.has-points", exercise=name, points=points) for name, points in totals.items()
        ]
        raise Problem(Message("authoring.uneven-pick", file=path, totals=listed))


def _digest(path: Path, exercises: list[Path]) -> str:
    """Of every file of the assignment's folder, of those it borrows from, and at the top of source/."""
    folders = {path.parent, *(file.parent for file in exercises)}
    shared = (file for file in path.parent.parent.glob("[!.]*") if file.is_file())
    files = [*shared, *(file for folder in folders for file in files_under(folder))]
    return content_digest(file for file in files if file.suffix != ".ipynb")  # an author's scratch work
