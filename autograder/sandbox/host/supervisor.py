"""See one job through: keep its time, and when a step kills the child, replay without that step."""

import contextlib
import errno
import os
import pickle
import shutil
import signal
import threading
import time
from dataclasses import replace

from autograder.language.message import Message
from autograder.sandbox import scratch, wire
from autograder.sandbox.host.launcher import Child, Lane
from autograder.sandbox.host.meter import TICK, Meter
from autograder.sandbox.protocol import Failure, Job, Read, Reply, Run, SandboxError

_TIMEOUT = Failure("timeout", "Timeout", "the time limit was reached")
_GARBAGE = Failure("crash", "Crash", "the interpreter stopped making sense")
_KILLED = -9
_START_SECONDS = 300
SPARE_REPLAY_SECONDS = 20
_LAST_WORDS_SECONDS, _LAST_WORDS_GIVING_WAY = 1, 10


class Supervisor:
    def __init__(self, job: Job, lane: Lane, closing: threading.Event) -> None:
        self.job, self.lane, self.closing = job, lane, closing
        self.replies: list[Reply] = []
        self.cut: dict[int, int] = {}  # for each fatal step, how many of its statements to replay
        self.time_left = job.limits.notebook_seconds
        # Replays are free to the student, but many fatal cells after a slow one must not hold up the class.
        self.replay_left = 4 * job.limits.notebook_seconds + SPARE_REPLAY_SECONDS
        self.output_left = job.limits.notebook_mb * 1e6
        self.killed_before = False
        self.files_left: dict[str, bytes] = {}

    def run(self) -> list[Reply]:
        while len(self.replies) < len(self.job.steps):
            if self.replay_left > 0:
                self.replay_left -= TICK
                self.attempt()
            else:
                self.replies.append(self.failed(len(self.replies), _TIMEOUT))
        self.blame_a_full_disk()
        if following := self.job.following:
            following = replace(following, files=following.files | self.files_left)
            return self.replies + Supervisor(following, self.lane, self.closing).run()
        return self.replies

    def blame_a_full_disk(self) -> None:
        """A write that failed within the limit is our failure, not the student's."""
        messages = [reply.failure.message for reply in self.replies if reply.failure]
        refused = any(f"[Errno {errno.ENOSPC}]" in message for message in messages)
        if refused and shutil.disk_usage(self.lane.folder).free < scratch.room_for(self.job):
            raise OSError(Message("sandbox.no-space", folder=self.lane.folder.parent))

    def attempt(self) -> None:
        """Run the job from its start in a new child, until it ends or the child does."""
        scratch.lay_out(self.lane.folder, self.job.files)
        self.transcript, self.unread = wire.Transcript(self.job), b""
        child = self.lane.start()
        try:
            steps = replace(self.job, files={}, following=None)
            child.send(pickle.dumps((steps, self.cut, scratch.room_for(self.job))))
            self.await_ready(child)
            failure = self.follow(child)
            if failure in (_TIMEOUT, _GARBAGE):
                failure = self.locate(failure, child)
        finally:
            code = child.end()
            if self.job.following:
                self.files_left = scratch.gather(self.lane.folder, scratch.room_for(self.job))
            scratch.empty(self.lane.folder)
        self.conclude(failure, code)

    def await_ready(self, child: Child) -> None:
        for _ in range(int(_START_SECONDS / TICK)):
            chunk = self.receive(child)
            self.unread += chunk or b""
            _, ready, rest = self.unread.partition(wire.READY + b"\n")
            if ready:
                self.unread = rest
                return
            if chunk == b"":
                break
        raise ChildProcessError(
            Message("sandbox.job-no-start", error=self.unread[-1000:].decode(errors="replace"))
        )

    def follow(self, child: Child) -> Failure | None:
        """Take replies in. Gives the reason if it is we who must stop the child."""
        meter, next_tick = None, time.monotonic() + TICK
        timed_step, seconds_left = -1, 0.0
        while True:
            try:
                if not self.take_lines():
                    return None
            except wire.Garbage:
                return _GARBAGE
            meter = meter or Meter(child.pid, self.lane.folder, self.job)  # a short job has already ended
            index = len(self.transcript.replies)
            if time.monotonic() >= next_tick:
                # If the grader itself was held up, what it now measures may be the work of several steps.
                seconds = min(meter.seconds_used(), 5 * TICK if index == timed_step else TICK)
                if index != timed_step:
                    timed_step, seconds_left = index, self.allowance(index)
                seconds_left -= seconds
                self.charge(index, seconds)
                if failure := _TIMEOUT if seconds_left < 0 else meter.excess():
                    return failure
                next_tick = time.monotonic() + TICK
            chunk = self.receive(child, max(0, next_tick - time.monotonic()))
            if chunk == b"":
                return None
            self.unread += chunk or b""

    def take_lines(self) -> bool:
        """Decode the whole lines received so far, and say whether more are due."""
        start = 0
        try:
            while (end := self.unread.find(b"\n", start)) >= 0:
                self.transcript.add(self.unread[start:end])
                self.keep_reply(end - start)
                start = end + 1
                if self.transcript.gave_up or self.transcript.complete:
                    return False
        finally:
            self.unread = self.unread[start:]
        if len(self.unread) > wire.longest_line(self.job.limits):
            raise wire.Garbage
        return True

    def keep_reply(self, size: int) -> None:
        """A step's first reply stands, whatever a replay of it gives."""
        replies = self.transcript.replies
        if len(replies) > len(self.replies):
            self.output_left -= size
            if self.output_left < 0 and replies[-1].outputs:
                errors = [wire.error_output(replies[-1].failure)] if replies[-1].failure else []
                replies[-1] = replace(replies[-1], outputs=[dict(wire.CUT_OUTPUT), *errors])
            self.replies.append(replies[-1])
        elif replies:
            index = len(replies) - 1
            if index in self.cut and replies[-1].changed:  # which the dying child could not say
                self.replies[index] = replace(self.replies[index], changed=replies[-1].changed)
            replies[-1] = self.replies[index]  # no need to hold both

    def allowance(self, index: int) -> float:
        limits, step = self.job.limits, self.job.steps[index]
        seconds = limits.cell_seconds * (step.patience if isinstance(step, Read) else 1)
        if index < len(self.replies):
            return 2 * seconds + 1  # it has finished in time before
        return min(seconds, max(self.time_left, limits.grace_seconds))

    def charge(self, index: int, seconds: float) -> None:
        if index < len(self.replies):
            self.replay_left -= seconds
        else:
            self.time_left -= seconds

    def locate(self, failure: Failure, child: Child) -> Failure:
        """Read the stack that a child writes as it crashes, or when it is asked to stop."""
        if failure == _TIMEOUT:
            with contextlib.suppress(OSError):
                os.kill(child.pid, signal.SIGTERM)
        deadline = time.monotonic() + (_LAST_WORDS_GIVING_WAY if self.job.gives_way else _LAST_WORDS_SECONDS)
        while (
            time.monotonic() < deadline and len(self.unread) < 1e6 and (chunk := self.receive(child)) != b""
        ):
            self.unread += chunk or b""
        step, line = wire.last_line(self.unread, self.job)
        return replace(failure, step=step, line=line)

    def conclude(self, failure: Failure | None, code: int) -> None:
        index = len(self.transcript.replies)
        if self.transcript.gave_up:
            index -= 1
        elif self.transcript.complete:
            return
        elif failure is None and code == _KILLED and not self.killed_before:
            self.killed_before = True  # perhaps by a machine short of memory
            return
        if index == len(self.replies):
            reply = self.failed(index, _explain(failure, code))
            self.replies.append(replace(reply, returned=self.transcript.returned))
        finished = self.transcript.statements
        while index > 0 and self.cut.get(index) == 0:  # it ran nothing, so an earlier step laid the trap
            index, finished = index - 1, 0
        self.cut[index] = max(0, min(finished, self.cut.get(index, finished + 1) - 1))

    def failed(self, index: int, failure: Failure) -> Reply:
        outputs = [wire.error_output(failure)] if isinstance(self.job.steps[index], Run) else []
        return Reply(outputs=outputs, failure=failure)

    def receive(self, child: Child, seconds: float = TICK) -> bytes | None:
        if self.closing.is_set():
            raise SandboxError(Message("sandbox.closed"))
        return child.receive(seconds)


def _explain(failure: Failure | None, code: int) -> Failure:
    if failure is None and 0 <= code < 256:
        return Failure("exit", "SystemExit", str(code))
    failure = failure or _GARBAGE
    if failure.kind == "crash" and -code in signal.valid_signals() and -code < 32 and code != _KILLED:
        return replace(failure, name=signal.Signals(-code).name, message=signal.strsignal(-code) or "")
    return failure
