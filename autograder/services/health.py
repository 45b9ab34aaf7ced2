"""Whether the server can do its work."""

import os
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from autograder.gradebook.database import transaction
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.sandbox.guest.confinement import Confinement, why_unconfinable
from autograder.services.processes import start_child

FORBIDDEN = (
    "The service or container forbids a system call that confinement needs. Run `riskgrader doctor` in it."
)


@dataclass(frozen=True)
class Behind:
    """A server's, as it started. An application with no server has none of it."""

    children: Sequence[BaseProcess] = ()
    confines: bool = False


def health(course: Course, behind: Behind) -> dict[str, bool]:
    return {
        "gradebook": _is_reachable(course),
        "workers": bool(behind.children) and not wait([child.sentinel for child in behind.children], 0),
        "confinement": behind.confines,
    }


def _is_reachable(course: Course) -> bool:
    try:
        with transaction(course):
            return True
    except Problem:
        return False


def why_not_confining() -> str | None:
    """Found by trying, since a kernel may offer what the service is denied. Call it before any thread starts."""
    if reason := why_unconfinable():
        return reason
    with tempfile.TemporaryDirectory() as scratch:
        trial = start_child(_read_confined, Path(scratch))
        trial.join()
    return None if trial.exitcode == 0 else FORBIDDEN


def _read_confined(scratch: Path) -> None:
    confinement = Confinement([], scratch)
    confinement.prepare()
    confinement.enter()
    try:
        os.open(__file__, os.O_RDONLY)
    except PermissionError:
        os._exit(0)
    sys.exit(1)
