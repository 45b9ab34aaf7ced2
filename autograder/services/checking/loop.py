"""Go round the assignments, for ever."""

import os
import signal
import sys
import threading
from contextlib import closing
from pathlib import Path

from autograder.gradebook.actors import NOBODY, acting_as
from autograder.model.course import NBGRADER_CONFIG, SETTINGS_FILE, Course
from autograder.services.checking.desk import Desk
from autograder.services.checking.sandbox import Sandbox
from autograder.services.checking.setbacks import Setbacks

BUSY_SECONDS, IDLE_SECONDS = 0.1, 0.5  # the longest wait, if no job ends meanwhile
NICENESS = 10  # receipts come first. Limits are in CPU time, so this changes no mark
COURSE = "the course"


def check_uploads(root: Path, scheduler: str | None) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that the sandbox clears up
    os.nice(NICENESS)
    woken = threading.Event()
    with closing(Sandbox(Course(root, patience=0), scheduler, woken.set)) as sandbox, acting_as(NOBODY):
        checker = Checker(sandbox)
        while True:
            woken.clear()
            woken.wait(BUSY_SECONDS if checker.advance() else IDLE_SECONDS)


class Checker:
    def __init__(self, sandbox: Sandbox):
        self._sandbox, self._setbacks = sandbox, Setbacks("Checking the uploads")
        self._desks: dict[str, Desk] = {}
        self._settings_from: list[int] = []

    def advance(self) -> bool:
        """False if there is nothing to do."""
        is_busy = False
        with self._setbacks.noting(COURSE):
            course = self._course()
            self._sandbox.advance()
            names = course.assignments()
            # Each in turn comes first, and has the pick of the lanes.
            order = [name for name in (*list(self._desks)[1:], *names) if name in names]
            self._desks = {name: self._desks.get(name) or Desk(name, self._sandbox) for name in order}
            for name, desk in self._desks.items():
                if self._setbacks.is_due(name):
                    with self._setbacks.noting(name):
                        is_busy |= desk.advance(course)
                        self._setbacks.forget(name)
            self._sandbox.advance()
            self._setbacks.forget(COURSE)
        return is_busy

    def _course(self) -> Course:
        """Read again whenever its settings change."""
        root = self._sandbox.course.root
        files = (root / name for name in (NBGRADER_CONFIG, SETTINGS_FILE))
        changed = [file.stat().st_mtime_ns if file.exists() else 0 for file in files]
        if changed != self._settings_from:
            self._sandbox.course, self._settings_from = Course(root, patience=0), changed
        return self._sandbox.course
