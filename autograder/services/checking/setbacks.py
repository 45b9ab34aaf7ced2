"""What failed is put off, so that it holds up nothing else."""

import logging
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from autograder.model.errors import Problem
from autograder.services.processes import log_failure

FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 1, 30

log = logging.getLogger(__name__)


class Setbacks:
    def __init__(self, what: str):
        self.what = what
        self.counts: Counter[str] = Counter()  # failures in a row
        self._until: dict[str, float] = {}

    def is_due(self, name: str) -> bool:
        return time.monotonic() >= self._until.get(name, 0)

    def note(self, name: str, error: Exception) -> None:
        wait = min(FIRST_WAIT_SECONDS * 2 ** min(self.counts[name], 10), LONGEST_WAIT_SECONDS)
        self._until[name] = time.monotonic() + wait
        self.counts[name] += 1
        if self.counts[name] > 1:
            return
        if isinstance(error, Problem | OSError):
            log.warning("%s is put off: %s", self.what, error)  # the name may be a student's
        else:
            log_failure(self.what, error)

    def forget(self, name: str) -> None:
        del self.counts[name]
        self._until.pop(name, None)

    @contextmanager
    def noting(self, name: str) -> Iterator[None]:
        """A failure in the block goes no further."""
        try:
            yield
        except Exception as error:
            self.note(name, error)
