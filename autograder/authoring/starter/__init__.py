"""`riskgrader new`: copy a small working exercise into an assignment."""

import re
from pathlib import Path

import tomlkit

from autograder.language import LANGUAGES
from autograder.language.message import Message
from autograder.model.course import ASSIGNMENT_FILE, Course
from autograder.model.errors import Problem
from autograder.model.note import reason_of
from autograder.system.files import write_whole

NAME = re.compile(r"[A-Za-z][\w-]{0,39}", re.ASCII)


def require_file_names(*names: str) -> None:
    for name in names:
        if not NAME.fullmatch(name):
            raise Problem(Message("authoring.bad-name", name=repr(name)))


def start_exercise(course: Course, assignment: str, exercise: str) -> list[Path]:
    require_file_names(assignment, exercise)
    folder = course.step("source") / assignment
    listing = folder / ASSIGNMENT_FILE
    if not listing.exists() and any(folder.glob("*.ipynb")):
        raise Problem(Message("authoring.plain-assignment", folder=folder))
    fresh = f'title.en = "{assignment}"\ntitle.fr = "{assignment}"\nexercises = []\n'
    try:
        settings = tomlkit.parse(listing.read_text(encoding="utf-8-sig") if listing.exists() else fresh)
        settings.setdefault("exercises", []).append(exercise)
    except (ValueError, AttributeError) as error:
        raise Problem(Message("authoring.bad-listing", file=listing, error=reason_of(error))) from error
    files = {}
    for suffix in ("py", *(f"{language}.md" for language in LANGUAGES)):
        if (path := folder / f"{exercise}.{suffix}").exists():
            raise Problem(Message("authoring.exists", file=path, assignment=assignment))
        # Names hold the exercise's own, so that two starters can share a notebook.
        model = Path(__file__).with_name(f"{suffix}.txt").read_text(encoding="utf-8")
        files[path] = model.replace("NAME", exercise.replace("-", "_"))
    files[listing] = tomlkit.dumps(settings)
    for path, content in files.items():
        write_whole(path, content)
    return list(files)
