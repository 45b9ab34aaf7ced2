"""Commands that start a course."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from autograder.cli.app import command, counted, current_course, progress_bar, say, say_table
from autograder.cli.release import say_released

NewFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]
Language = Annotated[
    Literal["en", "fr"], typer.Option(help="The students' language, unless the roster gives one.")
]


@command
def demo(
    folder: NewFolder,
    students: Annotated[int, typer.Option(min=1, max=10_000, help="The size of the class.")] = 30,
    lang: Language = "en",
) -> None:
    """Make a course with an invented class, and take it through release, grading and feedback."""
    from autograder.services.demo import make_demo

    made = make_demo(folder, students, lang, progress_bar)
    say_released(made.released)
    say(f"Graded {counted(students, 'notebook')} in {made.grading_seconds:.1f} s.\n")
    rows = [
        (s.student, s.habit, s.auto_score, s.auto_max, s.status, ", ".join(s.mistakes)) for s in made.students
    ]
    say_table(("Student", "Simulated as", "Automatic", "Out of", "Status", "Mistakes named"), rows)
    say(f"\nThe feedback is in {made.course.step('feedback')}. Open {made.example}")
    say("Written answers wait for a person. To open the course in a browser, run:\n")
    say(f"    cd {shlex.quote(str(folder))} && {_this_program()} serve")


def _this_program() -> str:
    """As it can be typed in any folder. `make demo` leaves its environment unactivated."""
    script = Path(sys.executable).with_name("riskgrader")
    if not script.exists():
        return f"{shlex.quote(sys.executable)} -m autograder"
    return "riskgrader" if shutil.which("riskgrader") == str(script) else shlex.quote(str(script))


@command
def init(
    folder: NewFolder,
    lang: Annotated[
        Literal["en", "fr"] | None,
        typer.Option(help="The students' language, unless the roster gives one. English unless told."),
    ] = None,
    earlier: Annotated[
        Path | None,
        typer.Option(
            "--from", metavar="COURSE", help="Take that course's exercises, data, settings and weights."
        ),
    ] = None,
) -> None:
    """Make a course with a fresh secret, and the bundled assignments or another course's."""
    from autograder.model.course import Course
    from autograder.services.new_course import create_course

    if earlier and lang:
        raise typer.BadParameter(
            "--from keeps that course's language. Change it afterwards, in riskgrader.toml."
        )
    if earlier:
        from autograder.services.backups import start_from

        course = start_from(folder, Course.at(earlier))
    else:
        course = create_course(folder, lang or "en")
    say(f"Made a course in {folder}, with {', '.join(course.assignments())}.")
    say(f"Deadlines are in {course.settings.timezone}; riskgrader.toml sets that.")
    say(f"Next: cd {folder}, then `riskgrader roster FILE`.")


@command
def doctor() -> None:
    """Try each protection against student code on this machine, and say what holds."""
    from autograder.model.course import Course
    from autograder.model.errors import Problem
    from autograder.services.doctor import check_protections
    from autograder.system.manual import manual

    protections = check_protections(current_course() if Course.is_at(Path.cwd()) else None)
    say_table(
        ("Protection", "Holds", "Detail"),
        ((p.name, "yes" if p.holds else "NO", p.detail) for p in protections),
    )
    if not all(protection.holds for protection in protections):
        raise Problem(f"Some protections do not hold. Grade on another machine; see {manual('protection')}.")
