"""The server's one sandbox. It starts with the first job, and stays warm."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass, field

from autograder.grading.grader import Runner
from autograder.grading.lanes import Lanes, lanes_needed
from autograder.grading.preloading import libraries_in
from autograder.grading.running import Running
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.sandbox import Job, Reply, Run, SandboxError, why_unconfinable
from autograder.system.processors import cores

RETRY_SECONDS = 10  # before a sandbox that would not start is tried again
MANY_IMPORTERS = 10
REPLACE_SECONDS = 60
RESIZE_SECONDS = 10  # a cluster's workers come and go


@dataclass
class Opened:
    runner: Runner
    closing: ExitStack
    made_for: object
    jobs: list[Future[list[Reply]]] = field(default_factory=list)
    failed: bool = False
    since: float = field(default_factory=time.monotonic)

    @property
    def is_spent(self) -> bool:
        """A pool that has given up stays so. But a job may fail in any pool, as one in R does without R."""
        return self.failed and time.monotonic() - self.since > REPLACE_SECONDS


class Sandbox:
    """Readings and gradings have lanes of their own, so that no reading waits for a run with hidden calls."""

    def __init__(self, course: Course, scheduler: str | None, wake: Callable[[], None]):
        self.course, self.running, self._wake = course, Running(scheduler=scheduler), wake
        self.readings, self.gradings = Lanes(self._submit, cores()), Lanes(self._submit, cores())
        self._preload: set[str] = set()
        self._importers: defaultdict[str, set[str]] = defaultdict(set)
        self._opened: list[Opened] = []  # the last takes the jobs, and the others are finishing theirs
        self._refusal: Exception | None = None
        self._tried_at = self._sized_at = -float("inf")

    def preload(self, libraries: Iterable[str]) -> None:
        self._preload.update(libraries)

    def note_imports(self, owner: str, job: Job) -> None:
        """Preload what many import. That starts the sandbox afresh, so one student is not enough."""
        sources = (step.source for link in job.chain for step in link.steps if isinstance(step, Run))
        for library in libraries_in(sources) - self._preload:
            self._importers[library].add(owner)
            if len(self._importers[library]) >= MANY_IMPORTERS:
                self._preload.add(library)

    def advance(self) -> None:
        for opened in self._opened:
            opened.failed |= any(job.exception() for job in opened.jobs if job.done())
            opened.jobs = [job for job in opened.jobs if not job.done()]
        for opened in [opened for opened in self._opened[:-1] if not opened.jobs]:
            self._opened.remove(opened)
            opened.closing.close()
        self.readings.advance()
        self.gradings.advance()

    def close(self) -> None:
        for opened in self._opened:
            opened.closing.close()

    def _submit(self, job: Job) -> Future[list[Reply]]:
        try:
            opened = self._current()
            opened.jobs.append(future := opened.runner.submit(job))
        except (Problem, SandboxError) as refusal:
            future = Future()
            future.set_exception(refusal)
        future.add_done_callback(lambda _: self._wake())
        return future

    def _current(self) -> Opened:
        course = self.course
        wanted = (sorted(self._preload), course.data_folders, course.off_limits, course.exchange_root)
        if not self._opened or self._opened[-1].made_for != wanted or self._opened[-1].is_spent:
            closing = ExitStack()
            self._opened.append(Opened(self._open(closing), closing, wanted))
        if self.running.scheduler and time.monotonic() - self._sized_at > RESIZE_SECONDS:
            self._sized_at = time.monotonic()
            self.readings.size = self.gradings.size = max(1, self._opened[-1].runner.workers // 3)
        return self._opened[-1]

    def _open(self, closing: ExitStack) -> Runner:
        if self._refusal and time.monotonic() - self._tried_at < RETRY_SECONDS:
            raise self._refusal
        try:
            if not self.running.scheduler and (reason := why_unconfinable()):
                raise Problem(Message("uploads.unconfined", reason=reason))
            lanes = 2 * lanes_needed(cores())
            return closing.enter_context(self.running.open(self.course, lanes, sorted(self._preload)))
        except (Problem, SandboxError) as refusal:
            self._refusal, self._tried_at = refusal, time.monotonic()
            raise
