"""A course folder: where its files are, its settings and its secret."""

import re
import secrets
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from filelock import FileLock, Timeout

from autograder.language import LANGUAGES
from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.model.kernel import KERNELS, Kernel
from autograder.model.limits import Limits
from autograder.system.files import write_whole
from autograder.system.manual import manual
from autograder.system.presence import changed_at, names_in

ASSIGNMENT_FILE = "assignment.toml"
TRY_FILE = "try.json"  # beside an attempt at mastery
SETTINGS_FILE = "riskgrader.toml"
NBGRADER_CONFIG = "nbgrader_config.py"
SECRET_FILE = ".secret"
TEXTBOOK = "textbook"  # the student who gets the chapters' own data
PATIENCE_SECONDS = 120
BAD_SETTING = (ValueError, TypeError, ZoneInfoNotFoundError, IsADirectoryError)


@dataclass(frozen=True)
class Settings:
    language: str
    timezone: ZoneInfo
    limits: Limits
    data_folders: tuple[str, ...] = ()  # which student code may read
    kernel: Kernel = "python"  # of the students whom the roster gives none


@dataclass(frozen=True)
class Course:
    root: Path
    # How long to wait for an assignment that another command, or the server, is working on.
    patience: float = field(default_factory=lambda: PATIENCE_SECONDS, compare=False, kw_only=True)

    @staticmethod
    def is_at(folder: Path) -> bool:
        return any((folder / name).exists() for name in (NBGRADER_CONFIG, SETTINGS_FILE, "gradebook.db"))

    @classmethod
    def at(cls, folder: Path) -> "Course":
        if not cls.is_at(folder):
            raise Problem(Message("course.not-a-course", folder=folder, nbgrader_config=NBGRADER_CONFIG))
        course = cls(folder.resolve())
        root = course.nbgrader_config.CourseDirectory.get("root")
        return cls((folder / root).resolve()) if root and (folder / root).resolve() != course.root else course

    @cached_property
    def nbgrader_config(self) -> Any:
        """The settings that nbgrader itself would read here, without the seconds it takes to import it."""
        from jupyter_core.paths import jupyter_config_path
        from traitlets.config.loader import Config, PyFileConfigLoader

        config = Config()
        for folder in [*reversed(jupyter_config_path()), str(self.root)]:
            if Path(folder, NBGRADER_CONFIG).is_file():
                try:
                    config.merge(PyFileConfigLoader(NBGRADER_CONFIG, folder).load_config())
                except Problem:
                    raise
                except Exception as error:
                    raise Problem(
                        Message(
                            "course.bad-configuration",
                            folder=Path(folder, NBGRADER_CONFIG),
                            error=repr(error),
                        )
                    ) from error
        return config

    @cached_property
    def db_url(self) -> str:
        if configured := self.nbgrader_config.CourseDirectory.get("db_url"):
            return str(configured)
        # nbgrader puts the path in a URL as it is, and would open another file.
        if re.search(r"\?|%[0-9a-fA-F]{2}", str(self.root)):
            raise Problem(Message("course.bad-path", root=self.root))
        return f"sqlite:///{self.root}/gradebook.db"

    @property
    def course_id(self) -> str:
        return str(self.nbgrader_config.CourseDirectory.get("course_id") or "default_course")

    @cached_property
    def settings(self) -> Settings:
        path = self.root / SETTINGS_FILE
        try:
            return parse_settings(
                tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
            )
        except BAD_SETTING as error:
            raise Problem(
                Message("course.bad-settings", path=path, error=error, instructors=manual("instructors"))
            ) from error

    @cached_property
    def secret(self) -> bytes:
        """Made on first use. Recorded variants do not need it, so a new one changes nobody's data."""
        path = self.root / SECRET_FILE
        if not path.exists():
            write_whole(path, secrets.token_hex(32) + "\n", private=True)
        if not (secret := path.read_bytes().strip()):
            raise Problem(Message("course.empty-secret", path=path))
        return secret

    @property
    def exchange_root(self) -> Path:
        return self.root / str(
            self.nbgrader_config.Exchange.get("root", "/usr/local/share/nbgrader/exchange")
        )

    @property
    def private_paths(self) -> list[Path]:
        """What student code must never read, wherever it lies."""
        return [self.root, self.exchange_root, self.step("release").resolve(), *self.off_limits]

    @cached_property
    def off_limits(self) -> tuple[Path, ...]:
        """What no student could open either. Code that tries has made an error, and has met no obstacle."""
        steps = ("source", "solutions", "variants", "attempts", "submitted", "autograded", "feedback")
        files = (self.root / name for name in (SECRET_FILE, "gradebook.db"))
        return (*(self.step(step).resolve() for step in steps), *files)

    @cached_property
    def data_folders(self) -> dict[str, Path]:
        """Each by the paths that lead to it from above a notebook: its name, and its place in the course."""
        folders = {}
        for given in self.settings.data_folders:
            folder = (self.root / Path(given).expanduser()).resolve()
            setting = Message("course.data-folder", root=self.root / SETTINGS_FILE, given=repr(given))
            if not folder.is_dir():
                raise Problem(Message("course.no-data-folder", setting=setting, folder=folder))
            inside = any(folder.is_relative_to(path) for path in self.private_paths if path != self.root)
            if inside or self.root.is_relative_to(folder):
                raise Problem(Message("course.private-data", setting=setting))
            folders[Path(given).name or folder.name] = folder
            if folder.is_relative_to(self.root):
                folders[folder.relative_to(self.root).as_posix()] = folder
        return folders

    def step(self, step: str) -> Path:
        """The folder of one step, such as `submitted`, under the name that nbgrader's config gives it."""
        if step not in self._steps:
            name = self.nbgrader_config.CourseDirectory.get(f"{step}_directory", step)
            self._steps[step] = self.root / str(name)
        return self._steps[step]

    @cached_property
    def _steps(self) -> dict[str, Path]:
        return {}

    def folder(self, step: str, student: str, assignment: str) -> Path:
        return self.step(step).joinpath(student, assignment)

    def notebook(self, step: str, student: str, assignment: str) -> Path:
        return self.folder(step, student, assignment) / f"{assignment}.ipynb"

    def students_in(self, step: str, assignment: str) -> list[str]:
        """Who has a folder for this assignment at this step."""
        folders = self.step(step).iterdir() if self.step(step).is_dir() else ()
        return sorted(folder.name for folder in folders if (folder / assignment).is_dir())

    def assignments(self) -> list[str]:
        names = (name for name in names_in(self.step("source")) if not name.startswith((".", "_")))
        return sorted(changed_at(self.step("source"), names, ""))  # only a folder can end in a slash

    def source(self, assignment: str) -> Path:
        if assignment not in (known := self.assignments()):
            raise Problem(
                Message(
                    "course.no-such-assignment",
                    source=self.step("source"),
                    assignment=repr(assignment),
                    known=list(known) or Message("course.none-yet"),
                )
            )
        return self.step("source") / assignment

    def is_templated(self, assignment: str) -> bool:
        """False for a plain nbgrader assignment, made of hand-written notebooks."""
        return (self.source(assignment) / ASSIGNMENT_FILE).exists()

    @contextmanager
    def working_on(self, assignment: str) -> Iterator[None]:
        """Let one command at a time change an assignment. The system frees the lock if it is killed."""
        path = self.root / ".locks" / f"{self.source(assignment).name}.lock"
        path.parent.mkdir(exist_ok=True)
        try:
            held = FileLock(path).acquire(timeout=self.patience)
        except Timeout:
            raise Problem(Message("serving.busy", assignment=assignment, path=path)) from None
        with held:
            yield


def parse_settings(values: dict[str, Any]) -> Settings:
    if unknown := set(values) - {setting.name for setting in fields(Settings)}:
        raise ValueError(Message("course.unknown-setting", unknown=repr(min(unknown))))
    if (language := values.get("language", "en")) not in LANGUAGES:
        raise ValueError(Message("course.bad-language", languages=list(LANGUAGES)))
    if (kernel := str(values.get("kernel", "python")).casefold()) not in KERNELS:
        raise ValueError(Message("r.bad-setting"))
    limits = dict(values.get("limits", {}))
    for name, limit in limits.items():
        if name not in vars(Limits()) or not isinstance(limit, int | float) or not limit > 0:
            raise ValueError(Message("course.bad-limit", name=name, limits=list(vars(Limits()))))
    data = values.get("data_folders", [])
    if not isinstance(data, list) or not all(isinstance(folder, str) for folder in data):
        raise ValueError(Message("course.bad-data-folders"))
    return Settings(language, ZoneInfo(values.get("timezone", "UTC")), Limits(**limits), tuple(data), kernel)
