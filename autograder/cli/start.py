"""Commands that start a course."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from autograder.cli.app import command, current_course, say, say_table


@command
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    lang: Annotated[
        Literal["en", "fr"], typer.Option(help="The students' language, unless the roster says otherwise.")
    ] = "en",
) -> None:
    """Make a course with the bundled assignments and a fresh secret."""
    from autograder.new_course import create_course

    course = create_course(folder, lang)
    say(f"Made a course in {folder}, with {', '.join(course.assignments())}.")
    say(f"Deadlines are in {course.settings.timezone}; riskgrader.toml sets that.")
    say(f"Next: cd {folder}, then `riskgrader roster FILE`.")


@command
def doctor() -> None:
    """Try each protection against student code on this machine, and say what holds."""
    from autograder.course import Course
    from autograder.errors import Problem
    from autograder.sandbox import why_unconfinable
    from autograder.sandbox.doctor import try_protections

    if reason := why_unconfinable():
        raise Problem(reason)
    protections = try_protections(current_course().private_paths if Course.is_at(Path.cwd()) else [])
    say_table(
        ("Protection", "Holds", "Detail"),
        ((p.name, "yes" if p.holds else "NO", p.detail) for p in protections),
    )
    if not all(protection.holds for protection in protections):
        raise Problem("Some protections do not hold. Grade on another machine; see docs/protection.md.")
