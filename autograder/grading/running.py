"""Where and how student code runs."""

from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property

from autograder.grading.grader import Runner
from autograder.model.course import Course
from autograder.sandbox import Job, Pool, Reply
from autograder.system.processors import cores


@dataclass(frozen=True)
class Running:
    jobs: int | None = None  # submissions at once; one per core unless told
    unconfined: bool = False
    scheduler: str | None = None  # a Dask scheduler's address

    @property
    def lanes(self) -> int:
        return self.jobs or cores()

    @property
    def is_reproducible(self) -> bool:
        """Unconfined code can read any file, and a cluster's packages are not known here."""
        return not (self.unconfined or self.scheduler)

    def open(self, course: Course, lanes: int, preload: Iterable[str]) -> AbstractContextManager[Runner]:
        confined, data = not self.unconfined, course.data_folders
        if self.scheduler:
            from autograder.sandbox.host.cluster import ClusterPool

            return ClusterPool(self.scheduler, confined=confined, preload=preload, data=data)
        return Pool(lanes, confined=confined, preload=preload, hidden=course.private_paths, data=data)


HERE = Running()  # confined, on this machine
USUAL = ContextVar("where code runs when no command says", default=HERE)  # a server's tasks follow its option


class OnDemand(ExitStack):
    """A runner that starts with its first job. Judging kept runs again needs none."""

    def __init__(self, open_runner: Callable[[], AbstractContextManager[Runner]]):
        super().__init__()
        self._open_runner, self._started = open_runner, False

    @cached_property
    def _runner(self) -> Runner:
        runner = self.enter_context(self._open_runner())
        self._started = True
        return runner

    @property
    def workers(self) -> int:
        return self._runner.workers if self._started else 1

    def submit(self, job: Job) -> Future[list[Reply]]:
        return self._runner.submit(job)
