"""The command line. Each command imports what it needs when it runs, so `--help` is instant."""

import io
import sys

from autograder.cli import (  # noqa: F401
    appeals,
    authoring,
    close,
    collect,
    cycle,
    export,
    grading,
    handout,
    invite,
    keeping,
    library,
    lti,
    mark,
    marks,
    mode,
    personal,
    practice,
    release,
    reports,
    roster,
    serve,
    staff,
    start,
    team,
    term,
)
from autograder.cli.app import app, warn
from autograder.model.errors import Problem
from autograder.system.encoding import leave_ascii_locale


def main() -> None:
    leave_ascii_locale()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # exports are piped to files, whatever the locale
    try:
        app(prog_name="riskgrader")
    except Problem as problem:
        warn(f"Error: {problem}")
        sys.exit(1)
    except OSError as error:
        where = f"{error.filename}: " if error.filename else ""
        warn(
            f"Error: {where}{error.strerror or error}. Nothing is half-written. Put that right, then run this again."
        )
        sys.exit(1)
