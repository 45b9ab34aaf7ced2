"""The application, its tour, and what every command shares."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperGroup

from autograder.model.errors import Problem
from autograder.services.wrong_call import WrongCall

if TYPE_CHECKING:
    from autograder.model.course import Course

TOUR = {
    "1. Start a course": ["demo", "init", "serve", "roster", "invite", "staff", "lti", "doctor"],
    "2. Write exercises": ["library", "new", "preview", "verify"],
    "3. Hand out": ["mode", "deadline", "release", "handout", "extend", "team"],
    "4. Grade": ["cycle", "collect", "grade", "mark", "score", "rubric", "show", "status"],
    "5. Return": ["close", "feedback", "export", "report", "practice"],
    "6. Put right": ["regrade", "override", "excuse", "appeals", "history", "changes"],
    "7. Keep the course": ["term", "backup", "restore", "update", "personal"],
}
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")

SheetLanguage = Annotated[
    Literal["en", "fr"] | None,
    typer.Option("--lang", help="In CSV, fr gives French headers, semicolons and decimal commas."),
]
AssignmentName = Annotated[str, typer.Argument(metavar="ASSIGNMENT", help="A folder of source/.")]
StudentOrTeam = Annotated[str, typer.Argument(metavar="STUDENT", help="An id on the roster, or a team's id.")]
Students = Annotated[
    list[str] | None, typer.Option("--student", metavar="ID", help="Only this student. Repeatable.")
]


class Tour(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return sorted(self.commands, key=[name for names in TOUR.values() for name in names].index)


app = typer.Typer(
    cls=Tour,
    help="Give each student a notebook with their own data, grade the class in seconds, and say why an answer is "
    "wrong. Try `riskgrader demo DIR` first. All but `demo`, `init` and `restore` run in a course folder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


def command(function: Callable[..., None]) -> Callable[..., None]:
    stage = next(stage for stage, names in TOUR.items() if function.__name__ in names)
    tell = warn if function.__name__ == "export" else say  # its standard output is the marks

    @wraps(function)
    def run(**options: Any) -> None:
        try:
            function(**options)
        except WrongCall as wrong:
            raise typer.BadParameter(str(wrong)) from None
        except (Problem, OSError, KeyboardInterrupt) as error:
            for note in getattr(
                error, "__notes__", ()
            ):  # what was published has followed the part that was done
                tell(note)
            raise

    return app.command(rich_help_panel=stage)(run)


def current_course() -> "Course":
    from autograder.model.course import Course

    return Course.at(Path.cwd())


def say(text: str = "") -> None:
    """Students' text reaches the terminal through here, and must not steer it."""
    print(CONTROL.sub("\ufffd", text))


def warn(text: str) -> None:
    print(CONTROL.sub("\ufffd", text), file=sys.stderr)


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    def shown(value: object) -> str:
        if value is None:
            return "-"
        if isinstance(value, float):
            return f"{value:g}"
        return " ".join(str(value).split())

    body = [[shown(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    rule = ["-" * width for width in widths]
    for line in [header, rule, *body]:
        say("  ".join(map(str.ljust, line, widths)).rstrip())


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives `report(done, total)`. Shown only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    # No refresh thread: release forks while the bar is up.
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(label, total=None)

        def report(done: int, total: int) -> None:
            bar.update(task, completed=done, total=total, refresh=done % (total // 200 + 1) == 0)

        yield report
