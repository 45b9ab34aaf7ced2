"""Share a class among trusted processes. Each has a sandbox of its own, and sends its results to the one writer."""

import gc
import multiprocessing
import os
import signal
import sys
import traceback
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, closing
from multiprocessing.connection import Connection, wait
from typing import Any, cast

from autograder.gradebook.writer import Entry
from autograder.grading.grader import Runner
from autograder.grading.running import OnDemand
from autograder.grading.submissions import PAUSE_SECONDS, Grading, without_marks
from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.sandbox import SandboxError
from autograder.sandbox.guest.confinement import die_with_parent

SUBMISSIONS_PER_WORKER = 40  # fewer do not repay the start of another sandbox
LOST = Message("grading.process-lost")

OpenRunner = Callable[[int], AbstractContextManager[Runner]]  # given the number of lanes


def grade_all(
    grading: Grading, students: list[str], lanes: int, open_runner: OpenRunner
) -> Generator[Entry | None, None, None]:
    """One result for each student, in the order that they finish, with None now and then during a wait."""
    count = min(lanes, len(students) // SUBMISSIONS_PER_WORKER)
    gc.freeze()  # or the collector walks all that was imported, again and again
    if count < 2 or sys.platform != "linux":
        with OnDemand(lambda: open_runner(lanes)) as runner:
            yield from grading.stream(iter(students), runner, leads=True)
        return
    shares = [len(range(lanes)[number::count]) for number in range(count)]
    while students:
        waiting = dict.fromkeys(students)
        with closing(Workers(grading, students, shares, open_runner)) as workers:
            for entry in workers.results():
                if entry:
                    del waiting[entry.result.student]
                yield entry
        if not workers.taken:
            raise Problem(Message("grading.processes-stopped"))
        # A worker that died loses what it had in hand. New ones take up what nobody had begun.
        for student in students[: workers.taken]:
            if student in waiting:
                yield Entry(without_marks(student, Problem(LOST)), "", grading.grader.digest, None)
        students = students[workers.taken :]


class Workers:
    """They are forked, so they inherit the checks. Their sandboxes start by exec, and so inherit nothing."""

    def __init__(self, grading: Grading, students: list[str], shares: list[int], open_runner: OpenRunner):
        context: Any = multiprocessing.get_context("fork")
        self._grading, self._students, self._open_runner = grading, students, open_runner
        self._next = context.Value("q", 0)
        self._processes: dict[Connection, Any] = {}
        for number, lanes in enumerate(shares):
            ours, theirs = context.Pipe()
            process = context.Process(target=self._work, args=(theirs, lanes, number == 0))
            process.start()
            theirs.close()
            self._processes[ours] = process

    @property
    def taken(self) -> int:
        return min(int(self._next.get_obj().value), len(self._students))

    def results(self) -> Iterator[Entry | None]:
        listening = list(self._processes)
        while listening:
            ready = cast(list[Connection], wait(listening, PAUSE_SECONDS))
            if not ready:
                yield None
            for connection in ready:
                try:
                    message = connection.recv()
                except (EOFError, OSError):
                    listening.remove(connection)
                    continue
                if isinstance(message, Exception):
                    raise message
                yield message

    def close(self) -> None:
        """A sandbox clears up and leaves when its worker goes."""
        for connection, process in self._processes.items():
            process.kill()
            process.join()
            connection.close()

    def _work(self, writer: Connection, lanes: int, leads: bool) -> None:
        die_with_parent()
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the writer, which then ends the workers
        try:
            with OnDemand(lambda: self._open_runner(lanes)) as runner:
                for entry in self._grading.stream(self._share(), runner, leads=leads):
                    if entry:
                        writer.send(entry)
        except (Problem, SandboxError, OSError) as error:
            writer.send(error)
        except Exception:
            writer.send(RuntimeError(traceback.format_exc()))
        finally:
            os._exit(0)

    def _share(self) -> Iterator[str]:
        while True:
            with self._next.get_lock():
                index = self._next.value
                self._next.value += 1
            if index >= len(self._students):
                return
            yield self._students[index]
