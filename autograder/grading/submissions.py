"""Grade submissions: read each, run it or find its kept run, and judge it.

`begin` and `finish` write nothing and open no gradebook, so any number of processes can call them at once.
"""

import os
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path

from autograder.gradebook.writer import Entry
from autograder.grading.grader import Further, Graded, Grader, Recalling, Runner, Task, values_only
from autograder.grading.kept_runs import MODEL_ANSWER, KeptRuns, further_run_of, is_lasting, run_of
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.note import reason_of
from autograder.model.result import Result
from autograder.model.submission import TIMESTAMP, Submission, Unreadable, timestamp_text
from autograder.sandbox.protocol import Job, Reply, SandboxError
from autograder.system.files import replace_contents, write_whole

IN_HAND_PER_LANE = 2  # so that a lane never waits, and memory does not grow with the class
PAUSE_SECONDS = 1


@dataclass(frozen=True)
class Started:
    """A job's run, under way or found among those kept."""

    replies: Future[list[Reply]]
    keep: Callable[[], None] = lambda: None


@dataclass
class Begun:
    submission: Submission
    digest: str  # taken before the files were read, so that a change meanwhile is graded next time
    task: Task
    run: Started
    recalled: bool = False
    further: Further | None = None  # what it waits for, once its first run is judged
    later_runs: list[Started] = field(default_factory=list)  # of every round so far

    @property
    def awaited(self) -> list[Future[list[Reply]]]:
        runs = self.later_runs[-len(self.further.jobs) :] if self.further else [self.run]
        return [run.replies for run in runs]


@dataclass(frozen=True)
class Grading:
    course: Course
    assignment: str
    grader: Grader
    chosen: dict[str, str]  # by student, the notebook that staff picked among several
    kept: KeptRuns | None
    reuse: bool  # the kept runs
    dry_run: bool
    instead: dict[str, Submission] = field(default_factory=dict)  # of submitted/, in a dry run

    @cached_property
    def _recalling(self) -> Recalling | None:
        return self.grader if isinstance(self.grader, Recalling) else None

    def stream(self, students: Iterator[str], runner: Runner, *, leads: bool) -> Iterator[Entry | None]:
        """Results as they come, each after its files are written. None means that nothing came for a while.

        Of the processes that share a class, one `leads`: it keeps what they all ran.
        """
        rehearsals: list[Started] = []

        def rehearse(job: Job) -> Future[list[Reply]]:
            rehearsals.append(self._start(MODEL_ANSWER, job, runner))
            return rehearsals[-1].replies

        self.grader.rehearse(rehearse)
        submissions = (
            self.instead.get(id) or submission_of(self.course, self.assignment, id) for id in students
        )
        for outcome in self.outcomes(submissions, runner):
            if outcome and not self.dry_run:
                begun, entry, files = outcome
                self.write_files(begun, entry.result, files)
            yield outcome[1] if outcome else None
        for rehearsal in rehearsals:
            if leads and not self.dry_run and not rehearsal.replies.exception():
                rehearsal.keep()

    def outcomes(
        self, submissions: Iterator[Submission], runner: Runner
    ) -> Iterator[tuple[Begun, Entry, dict[str, str | bytes]] | None]:
        """As they come, with the files of autograded/, which are not written."""
        in_hand: list[Begun] = []
        while True:
            room = max(0, IN_HAND_PER_LANE * runner.workers - len(in_hand))
            in_hand += [self.begin(submission, runner) for submission in islice(submissions, room)]
            if not in_hand:
                break
            ready = _ready(in_hand)
            if not ready:
                yield None
            for begun in ready:
                if finished := self.finish(begun, runner):
                    in_hand = [other for other in in_hand if other is not begun]
                    yield begun, *finished

    def begin(self, submission: Submission, runner: Runner) -> Begun:
        student, digest = submission.student, submission.digest
        try:
            if recalled := self._recall(student, digest):
                return Begun(submission, digest, Task(None, lambda _: recalled), Started(_given([])), True)
            task = self.grader.start(submission, self.chosen.get(student))
        except Exception as error:
            graded: Graded = without_marks(student, error), {}
            task = Task(None, lambda replies: graded)
        run = self._start(run_of(student), task.job, runner) if task.job else Started(_given([]))
        return Begun(submission, digest, task, run)

    def finish(self, begun: Begun, runner: Runner) -> tuple[Entry, dict[str, str | bytes]] | None:
        """None if it needs further runs, which are then under way."""
        submission = begun.submission
        try:
            if begun.further:
                outcome = begun.further.finish([values_only(run.result()) for run in begun.awaited])
            else:
                outcome = begun.task.finish(begun.run.replies.result())
        except Exception as error:
            outcome = without_marks(submission.student, error), {}
        if isinstance(outcome, Further):
            begun.further = outcome
            for job in outcome.jobs:
                name = further_run_of(submission.student, len(begun.later_runs))
                begun.later_runs.append(self._start(name, job, runner, values_only))
            return None
        result, files = outcome
        if files and (timestamp := submission.timestamp):
            files[TIMESTAMP] = timestamp_text(timestamp)
        return Entry(result, begun.digest, self.grader.digest, submission.timestamp), files

    def _recall(self, student: str, digest: str) -> Graded | None:
        if self.kept is None or self._recalling is None or not self.reuse:
            return None
        memo = self.kept.find_memo(student, self.kept.memo_key(digest, self.chosen.get(student)))
        return self._recalling.recall(student, memo) if memo else None

    def _start(
        self, name: Path, job: Job, runner: Runner, sift: Callable[[list[Reply]], list[Reply]] = list
    ) -> Started:
        if (kept := self.kept) is None:
            return Started(runner.submit(job))
        key = kept.key(job)
        if self.reuse and (replies := kept.find(name, key, job)) is not None:
            return Started(_given(replies))
        future = runner.submit(job)
        return Started(future, lambda: kept.keep(name, key, sift(future.result())))

    def write_files(self, begun: Begun, result: Result, files: dict[str, str | bytes]) -> None:
        """Before the result is saved, so that a mark in the gradebook always has its notebook."""
        begun.task.adopt()
        _update(self.course.folder("autograded", result.student, self.assignment), files)
        self.keep_runs(begun, result)

    def keep_runs(self, begun: Begun, result: Result) -> None:
        if self.kept is None or begun.recalled:
            return
        lasts = result.status == "graded"  # a run that failed by our fault must be tried again
        if lasts:
            for run in (begun.run, *begun.later_runs):
                run.keep()
        if self._recalling:
            memo = begun.task.memo() if lasts and is_lasting(begun.run.replies.result()) else b""
            key = self.kept.memo_key(begun.digest, self.chosen.get(result.student))
            self.kept.keep_memo(result.student, key, memo)


def _ready(in_hand: list[Begun]) -> list[Begun]:
    """Those whose runs have all ended, after a short wait if there is none yet."""
    pending = [[run for run in begun.awaited if not run.done()] for begun in in_hand]
    if all(pending):
        wait([runs[-1] for runs in pending], PAUSE_SECONDS, FIRST_COMPLETED)
    return [begun for begun in in_hand if all(run.done() for run in begun.awaited)]


def _update(folder: Path, files: dict[str, str | bytes]) -> None:
    """Of a folder that already has these files, only those that differ are written."""
    present = {path.name: path for path in folder.iterdir()} if folder.is_dir() else {}
    if not files or present.keys() != files.keys() or not all(path.is_file() for path in present.values()):
        replace_contents(folder, files)
        return
    for name, content in files.items():
        encoded = content.encode(errors="replace") if isinstance(content, str) else content
        if present[name].stat().st_size != len(encoded) or present[name].read_bytes() != encoded:
            write_whole(present[name], encoded)
        else:
            os.utime(present[name])  # its time says when the work was last graded


def submission_of(course: Course, assignment: str, student: str) -> Submission:
    return Submission.at(course.folder("submitted", student, assignment), student, course.settings.limits)


def without_marks(student: str, error: Exception) -> Result:
    if isinstance(error, Unreadable):
        return Result(student, "unreadable", reason_of(error), error.cause)
    if isinstance(error, Problem | SandboxError):
        return Result(student, "grader-error", reason_of(error))
    return Result(student, "grader-error", "".join(traceback.format_exception(error)))


def _given(replies: list[Reply]) -> Future[list[Reply]]:
    future: Future[list[Reply]] = Future()
    future.set_result(replies)
    return future
