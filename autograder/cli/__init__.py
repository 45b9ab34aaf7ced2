"""The command line. Each command imports what it needs when it runs, so `--help` is instant."""

import sys

from autograder.cli import authoring, collect, export, grading, mark, marks, practice, release, reports, roster, start  # noqa: F401
from autograder.cli.app import app, warn
from autograder.errors import Problem


def main() -> None:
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
