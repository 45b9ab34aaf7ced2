"""Run jobs side by side, each in a fresh, confined process."""

import contextlib
import sys
import threading
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, Self

from autograder.language.message import Message
from autograder.model.kernel import Kernel
from autograder.model.note import reason_of
from autograder.sandbox.host.launcher import ForkServer, Lane, Spawner, settings_for
from autograder.sandbox.host.r import installation, why_no_r
from autograder.sandbox.host.supervisor import Supervisor
from autograder.sandbox.protocol import Job, Reply, SandboxError

# macOS has fork, but its system libraries do not survive one.
CAN_FORK = sys.platform == "linux"
_TRIES = 3


class Pool:
    """`preload` names modules to import once for all jobs. `hidden` paths are never readable.

    `data` are read-only folders, each by a path that leads to it from the folders above the notebook's.
    """

    def __init__(
        self,
        workers: int,
        *,
        confined: bool = True,
        preload: Iterable[str] = (),
        hidden: Iterable[Path] = (),
        data: Mapping[str, Path] | None = None,
    ) -> None:
        if confined and not CAN_FORK:
            raise SandboxError(Message("sandbox.linux-only"))
        self.workers = workers
        self._threads = ThreadPoolExecutor(workers, thread_name_prefix="sandbox")
        self._settings = partial(settings_for, confined, list(preload), list(hidden), data or {})
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._services: dict[Kernel, _Service] = {"python": _Service(self._settings(), self._closing)}

    def submit(self, job: Job) -> Future[list[Reply]]:
        """One reply per step, in order. The future raises SandboxError only for a failure of ours."""
        return self._threads.submit(lambda: self._service(job.kernel).run(job))

    def close(self) -> None:
        with self._lock:
            if self._closing.is_set():
                return
            self._closing.set()
            self._threads.shutdown(wait=False, cancel_futures=True)
            for service in self._services.values():
                service.stop()
        self._threads.shutdown()
        for service in self._services.values():
            service.remove_files()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _service(self, kernel: Kernel) -> "_Service":
        """R starts with the first job that needs it."""
        with self._lock:
            if kernel not in self._services:
                if reason := Message("sandbox.closed") if self._closing.is_set() else why_no_r():
                    raise SandboxError(reason)
                self._services[kernel] = _Service(self._settings(installation()), self._closing)
            return self._services[kernel]


class _Service:
    """The warm server of one programming language, which is replaced when it fails."""

    def __init__(self, settings: dict[str, Any], closing: threading.Event) -> None:
        self._settings, self._closing = settings, closing
        self._lock = threading.Lock()
        self._idle: list[Lane] = []
        self._servers: list[ForkServer | Spawner] = []  # only the last one is alive
        self._complaint = ""
        self._failed_starts = 0  # in a row
        self._start_server()

    def stop(self) -> None:
        with self._lock:
            self._stop_server()

    def remove_files(self) -> None:
        for server in self._servers:
            server.remove_files()

    def run(self, job: Job) -> list[Reply]:
        failures = 0
        while True:
            with self._lock:
                if self._failed_starts >= _TRIES:
                    raise SandboxError(
                        Message("sandbox.no-start-complaint", complaint=f"\n{self._complaint}".rstrip())
                    )
                server, lane = self._servers[-1], self._idle.pop() if self._idle else None
            try:
                lane = lane or server.open_lane()
                replies = Supervisor(job, lane, self._closing).run()
            except Exception as error:
                if lane:
                    lane.close()
                failures += self._recover(server, started=lane is not None)
                if failures == _TRIES or self._closing.is_set():
                    raise SandboxError(
                        Message(
                            "sandbox.failed",
                            error=reason_of(error),
                            complaint=f"\n{self._complaint}".rstrip(),
                        )
                    ) from error
            else:
                with self._lock:
                    self._failed_starts = 0
                    if server is self._servers[-1] and not self._closing.is_set():
                        self._idle.append(lane)
                    else:
                        lane.close()
                return replies

    def _recover(self, server: ForkServer | Spawner, started: bool) -> bool:
        """Replace a server that failed a job, and say so. Another worker may have done it already."""
        with self._lock:
            if server is not self._servers[-1] or self._closing.is_set():
                return False
            self._failed_starts = 0 if started else self._failed_starts + 1
            self._stop_server()
            with contextlib.suppress(OSError):  # a job may still be writing there, and `close` tries again
                server.remove_files()
            self._start_server()
            return True

    def _start_server(self) -> None:
        try:
            self._servers.append((ForkServer if CAN_FORK else Spawner)(self._settings))
        except OSError as error:
            raise SandboxError(Message("sandbox.no-start", error=reason_of(error))) from error

    def _stop_server(self) -> None:
        self._complaint = self._servers[-1].close()
        while self._idle:
            self._idle.pop().close()
