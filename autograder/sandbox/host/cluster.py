"""Run the same jobs on the workers of a Dask cluster. They get jobs only, and need no shared disk."""

import atexit
import contextlib
import functools
import threading
from collections.abc import Iterable, Mapping
from concurrent.futures import Future, InvalidStateError
from pathlib import Path
from typing import Any, Self

from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.model.note import reason_of
from autograder.sandbox import wire
from autograder.sandbox.guest.confinement import why_unconfinable
from autograder.sandbox.host.pool import Pool
from autograder.sandbox.protocol import Job, Reply, SandboxError

CONNECT_SECONDS = 10
# Dask itself moves a job off a lost worker a few times, then blames the job. Ours cannot be to blame.
_RESUBMISSIONS = 5
_starting = threading.Lock()

Folders = tuple[tuple[str, Path], ...]


class ClusterPool:
    def __init__(
        self,
        address: str,
        *,
        confined: bool = True,
        preload: Iterable[str] = (),
        data: Mapping[str, Path] | None = None,
    ) -> None:
        """The workers need the `data` folders at the same paths."""
        try:
            import distributed
        except ImportError:
            raise Problem(Message("sandbox.no-dask")) from None
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise Problem(Message("sandbox.no-scheduler", address=address, error=reason_of(error))) from None
        self._settings = confined, tuple(preload), tuple((data or {}).items())
        self._pending: dict[Future[list[Reply]], Any] = {}  # Dask drops a task that nobody holds

    @property
    def workers(self) -> int:
        """How many jobs the cluster can run at once, now. Jobs wait for workers that are yet to start."""
        try:
            return max(1, sum(self._client.nthreads().values()))
        except OSError:
            return 1

    def submit(self, job: Job) -> Future[list[Reply]]:
        future: Future[list[Reply]] = Future()
        self._send(job, future, _RESUBMISSIONS)
        return future

    def close(self) -> None:
        for future in list(self._pending):
            future.cancel()
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _send(self, job: Job, future: Future[list[Reply]], resubmissions: int) -> None:
        try:
            task = self._client.submit(functools.partial(_run_on_worker, job, *self._settings), pure=False)
        except Exception as error:
            self._fail(future, error)
        else:
            self._pending[future] = task
            task.add_done_callback(functools.partial(self._receive, job, future, resubmissions))

    def _receive(self, job: Job, future: Future[list[Reply]], resubmissions: int, task: Any) -> None:
        from distributed import KilledWorker

        self._pending.pop(future, None)
        try:
            future.set_result(wire.decode_replies(task.result(), job))
        except KilledWorker as error:
            if resubmissions:
                self._send(job, future, resubmissions - 1)
            else:
                self._fail(future, error)
        except BaseException as error:  # cancellation too, which is how a lost scheduler shows
            self._fail(future, error)

    def _fail(self, future: Future[list[Reply]], error: BaseException) -> None:
        with contextlib.suppress(InvalidStateError):  # the caller has cancelled it
            future.set_exception(
                SandboxError(
                    Message("sandbox.cluster-failed", kind=type(error).__name__, error=reason_of(error))
                )
            )


def _run_on_worker(job: Job, confined: bool, preload: tuple[str, ...], data: Folders) -> bytes:
    with _starting:
        pool = _worker_pool(confined, preload, data)
    return wire.encode_replies(pool.submit(job).result())


@functools.cache
def _worker_pool(confined: bool, preload: tuple[str, ...], data: Folders) -> Pool:
    """Stays warm for as long as the worker lives."""
    from distributed import get_worker

    if confined and (reason := why_unconfinable()):
        raise SandboxError(Message("sandbox.worker-unconfined", reason=reason))
    pool = Pool(get_worker().state.nthreads, confined=confined, preload=preload, data=dict(data))
    atexit.register(pool.close)
    return pool
