"""Make a course folder. It appears whole or not at all."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tzlocal

from autograder.gradebook.database import transaction
from autograder.keeping.bundled_base import Received, read_files, write_base
from autograder.language.message import Message
from autograder.model.course import NBGRADER_CONFIG, SETTINGS_FILE, Course
from autograder.model.errors import Problem

PACKAGE = Path(__file__).parents[1]
# A wheel carries the assignments inside the package; a clone has them beside it.
BUNDLED = PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent / "source"

CONFIG = """from autograder.bridge import configure

c = get_config()  # noqa: F821
configure(c, __file__)
"""
SETTINGS = """language = "{language}"  # for students to whom the roster gives none
timezone = "{timezone}"  # for deadlines, such as "Europe/Paris"
"""
GITIGNORE = """# Only what the instructor writes is tracked: never the secret, nor any student's file.
/*
!/.bundled.json
!/.gitignore
!/source/
!/nbgrader_config.py
!/riskgrader.toml
!/term.toml
__pycache__/
"""


def create_course(folder: Path, language: str) -> Course:
    with new_folder(folder):
        shutil.copytree(
            BUNDLED,
            folder / "source",
            ignore=shutil.ignore_patterns("__pycache__"),
            copy_function=shutil.copyfile,
        )
        write_base(folder, {path: Received.of(content) for path, content in read_files(BUNDLED).items()})
        (folder / ".gitignore").write_text(GITIGNORE)
        (folder / SETTINGS_FILE).write_text(
            SETTINGS.format(language=language, timezone=tzlocal.get_localzone_name() or "UTC")
        )
        (folder / NBGRADER_CONFIG).write_text(CONFIG)
        course = Course.at(folder)
        with transaction(course, write=True):
            course.secret  # noqa: B018  (made on first use)
    return course


@contextmanager
def new_folder(folder: Path) -> Iterator[None]:
    """It is emptied again if the block fails."""
    existing = {path.name for path in folder.iterdir()} if folder.is_dir() else set()
    if existing - {".git", ".venv", ".DS_Store"}:
        raise Problem(Message("services.not-empty", folder=folder))
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    except BaseException:
        for made in (path for path in folder.iterdir() if path.name not in existing):
            if made.is_dir() and not made.is_symlink():
                shutil.rmtree(made)
            else:
                made.unlink()
        raise
