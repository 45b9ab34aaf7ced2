"""Turn an exception in an author's code into a message that gives their file and line."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.authoring.exercise import Place, Redraw
from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.model.note import reason_of


def show_place(place: Place) -> str:
    path, line = place
    return Message(
        "authoring.place",
        file=path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path,
        line=line,
    )


@contextmanager
def blaming(place: Place, doing: str) -> Iterator[None]:
    """Blame the innermost line in the course's source folder, or else `place`."""
    try:
        yield
    except (Problem, Redraw):
        raise
    except (Exception, SystemExit) as error:
        lines = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            lines.append((error.filename or "", error.lineno))
        source = place[0].parent.parent
        own = [(Path(file), line or 1) for file, line in lines if Path(file).is_relative_to(source)]
        fault = Message(
            "authoring.failed",
            place=show_place(own[-1] if own else place),
            doing=doing,
            kind=type(error).__name__,
            error=reason_of(error),
        )
        raise Problem(Message("authoring.fix-and-verify", fault=fault)) from error
