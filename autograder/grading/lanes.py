"""Share one sandbox fairly among students.

A job first runs in a quick lane, under short limits. A run that reaches none of them is the run that the real limits
would give. Any other starts again in a slow lane, so code that loops for ever waits only with its like.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace

from autograder.sandbox.protocol import Job, Reply

QUICK_SECONDS = 2.0  # of CPU, for a whole notebook
QUICK_GRACE_SECONDS = 0.1
OVERSTAY_SECONDS = 3.0  # after which a job moves to a spare lane, and frees its quick one


def lanes_needed(size: int) -> int:
    """By one `Lanes` of this size: its quick, spare and slow ones."""
    return size + 2 * size + _slow_lanes(size)


def _slow_lanes(size: int) -> int:
    return max(1, size // 2)


@dataclass(eq=False)
class Ticket:
    owner: str
    job: Job
    replies: Future[list[Reply]] = field(default_factory=Future)
    slow: bool = False
    since: float = 0


class Lanes:
    """For one thread, which calls `advance` again and again. An owner has one quick and one slow lane at most."""

    def __init__(self, submit: Callable[[Job], Future[list[Reply]]], size: int):
        self._submit, self.size = submit, size
        self._waiting: list[Ticket] = []
        self._running: dict[Ticket, Future[list[Reply]]] = {}

    @property
    def has_room(self) -> bool:
        """For another owner's work, so that memory does not grow with the queue."""
        quick = {ticket.owner for ticket in (*self._waiting, *self._running) if not ticket.slow}
        return len(quick) < 4 * self.size

    def submit(self, owner: str, job: Job) -> Future[list[Reply]]:
        self._waiting.append(ticket := Ticket(owner, job))
        return ticket.replies

    def advance(self) -> None:
        """A job whose future was cancelled does not start, or start again."""
        for ticket in [ticket for ticket, run in self._running.items() if run.done()]:
            self._end(ticket, self._running.pop(ticket))
        self._waiting = [ticket for ticket in self._waiting if not ticket.replies.cancelled()]
        for ticket in list(self._waiting):
            if self._may_start(ticket):
                self._waiting.remove(ticket)
                ticket.since = time.monotonic()
                self._running[ticket] = self._submit((_giving_way if ticket.slow else _hurried)(ticket.job))

    def _may_start(self, ticket: Ticket) -> bool:
        alike = [other for other in self._running if other.slow == ticket.slow]
        if any(other.owner == ticket.owner for other in alike):
            return False
        if ticket.slow:
            return len(alike) < _slow_lanes(self.size)
        recent = sum(time.monotonic() - other.since < OVERSTAY_SECONDS for other in alike)
        return recent < self.size and len(alike) < 3 * self.size

    def _end(self, ticket: Ticket, run: Future[list[Reply]]) -> None:
        if ticket.replies.cancelled():
            return
        if error := run.exception():
            ticket.replies.set_exception(error)
        elif (
            not ticket.slow
            and _ran_out_of_time(run.result())
            and _hurried(ticket.job).limits != ticket.job.limits
        ):
            ticket.slow = True
            self._waiting.append(ticket)
        else:
            ticket.replies.set_result(run.result())


@dataclass
class Share:
    """The `Runner` of one piece of an owner's work."""

    lanes: Lanes
    owner: str
    workers: int = 1
    _futures: list[Future[list[Reply]]] = field(default_factory=list)

    def submit(self, job: Job) -> Future[list[Reply]]:
        self._futures.append(self.lanes.submit(self.owner, job))
        return self._futures[-1]

    def abandon(self) -> None:
        for future in self._futures:
            future.cancel()


def _hurried(job: Job) -> Job:
    limits = replace(
        job.limits,
        cell_seconds=min(job.limits.cell_seconds, QUICK_SECONDS),
        notebook_seconds=min(job.limits.notebook_seconds, QUICK_SECONDS),
        grace_seconds=min(job.limits.grace_seconds, QUICK_GRACE_SECONDS),
    )
    return replace(job, limits=limits, following=job.following and _hurried(job.following))


def _giving_way(job: Job) -> Job:
    return replace(job, gives_way=True, following=job.following and _giving_way(job.following))


def _ran_out_of_time(replies: list[Reply]) -> bool:
    return any(reply.failure and reply.failure.kind == "timeout" for reply in replies)
