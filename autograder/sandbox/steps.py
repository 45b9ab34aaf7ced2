"""Carry out a job's steps, in the process that runs the student's code."""

import builtins
import copy
import getpass
import linecache
import mmap
import os
import re
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from IPython.core.error import StdinNotImplementedError

from autograder.sandbox import scratch, seeding, wire
from autograder.sandbox.plain import Plain, to_plain
from autograder.sandbox.protocol import Expression, Failure, Job, Read, Reply, Run
from autograder.sandbox.shell import Shell

_PROMPTS_BEFORE_GIVING_UP = 20
_TRACEBACK_LINES = 10


class Steps:
    def __init__(self, shell: Shell, job: Job, room: float, send: Callable[[bytes], object]) -> None:
        self.shell, self.job, self.send = shell, job, send
        self.folder, self.room = Path.cwd(), room
        self.watched: dict[str, object] = {}
        self.settled: set[str] = set()
        # Given back when memory runs out, so that there is enough to say so.
        self.reserve = mmap.mmap(-1, 32 << 20, access=mmap.ACCESS_COPY)
        shell.on_error = self.fail
        builtins.input = getpass.getpass = self.refuse_input

    def run(self, cut: dict[int, int]) -> None:
        """`cut` gives, for each step that killed an earlier child, how many of its statements to keep."""
        seeding.reseed(self.job.seed)
        for index, step in enumerate(self.job.steps):
            self.step = step
            self.failure: Failure | None = None
            self.trace: list[str] = []
            self.prompts = 0
            self.shell.outputs.start(int(self.job.limits.text_kb * 1e3), int(self.job.limits.images_mb * 1e6))
            if isinstance(step, Run):
                reply = self.run_cell(step, index, cut.get(index))
            elif index in cut or (step.name in self.settled and not step.again):
                self.settled.add(step.name)
                reply = Reply(skipped=True)
            else:
                reply = self.read(step)
            self.send(wire.encode("reply", reply))

    def run_cell(self, step: Run, index: int, statements: int | None) -> Reply:
        if statements != 0:
            self.shell.execute(
                step.source, wire.CELL_NAME.format(index), statements, lambda: self.send(b"\n")
            )
            # The grader also looks, but only now and then, and a mark must not depend on when.
            if scratch.overflows(self.folder, self.room):
                self.failure, self.trace = scratch.FULL, []
                self.give_up()
        variables = self.shell.user_ns
        changed = tuple(
            name
            for name, before in self.watched.items()
            if name not in step.watch and _fingerprint(variables.get(name)) != before
        )
        for name in changed:
            del self.watched[name]
        self.watched |= {name: _fingerprint(variables.get(name)) for name in step.watch}
        return Reply(outputs=self.outputs(), changed=changed, failure=self.failure)

    def read(self, step: Read) -> Reply:
        variable = self.shell.user_ns.get(step.name)
        value, settled = None, variable is not None and variable is not ...
        try:
            value = _sendable(variable)
            for arguments in (step.calls or ()) if callable(variable) else ():
                self.send(wire.encode("returned", _sendable(variable(*map(_argument, arguments)))))
        except BaseException as error:
            self.fail(error)
            settled = not isinstance(error, NameError)
        if step.calls:
            sys.modules["matplotlib.pyplot"].close("all")
        if settled:
            self.settled.add(step.name)
        return Reply(value=value, failure=self.failure)

    def fail(self, error: BaseException) -> None:
        if isinstance(error, MemoryError):
            self.reserve.close()
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((str(error.filename), error.lineno or 1))
        if self.failure is None or isinstance(error, MemoryError):
            kind = "exit" if isinstance(error, SystemExit) else "exception"
            self.record("memory" if isinstance(error, MemoryError) else kind, error, places)
        if isinstance(error, MemoryError):
            self.give_up()  # variables may still hold the memory that later cells need

    def refuse_input(self, *_: Any, **__: Any) -> NoReturn:
        error = StdinNotImplementedError("nobody is there to answer input() when a notebook is graded")
        if self.failure is None:
            stack = traceback.walk_stack(sys._getframe())
            self.record("input", error, [(frame.f_code.co_filename, line) for frame, line in stack][::-1])
        self.prompts += 1
        if self.prompts > _PROMPTS_BEFORE_GIVING_UP:
            self.give_up()
        raise error

    def record(self, kind: Any, error: BaseException, places: list[tuple[str, int]]) -> None:
        """Note a failure. `places` are files and lines, the innermost last."""
        cells = [
            (int(found[1]), line or 1, file)
            for file, line in places
            if (found := re.fullmatch(wire.CELL_PATTERN, file))
        ][-_TRACEBACK_LINES:]
        place = wire.located(*cells[-1][:2], self.job) if cells else (None, None)
        self.failure = Failure(kind, _clean(type(error).__name__, 100), _message(error), *place)
        self.trace = [
            _clean(f"{line:>4} | {linecache.getline(file, line).rstrip()}", 200) for _, line, file in cells
        ]

    def outputs(self) -> list[dict[str, Any]]:
        outputs = self.shell.outputs.finish()
        return [*outputs, wire.error_output(self.failure, self.trace)] if self.failure else outputs

    def give_up(self) -> NoReturn:
        outputs = self.outputs() if isinstance(self.step, Run) else []
        self.send(wire.encode("fatal", Reply(outputs=outputs, failure=self.failure)))
        os._exit(0)


def _argument(argument: Any) -> Any:
    if isinstance(argument, Expression):
        return eval(argument.source, {"np": np})
    return copy.deepcopy(argument)  # a function that sorts its input must not change the next call's


def _sendable(value: Any) -> Plain:
    plain = to_plain(value)
    if isinstance(plain, list) and len(wire.encode("returned", plain)) > wire.VALUE_BYTES:
        return {"type": "oversized"}
    return plain


def _fingerprint(value: Any) -> object:
    """Equal for equal data, be it held in a list or an array."""
    try:
        numbers = np.asarray(value, dtype=float)
        return numbers.shape, numbers.tobytes()
    except Exception:
        return repr(value) if type(value) is dict else repr(to_plain(value))


def _message(error: BaseException) -> str:
    try:
        return _clean(str(error.msg if isinstance(error, SyntaxError) else error), wire.MESSAGE_CHARS)
    except Exception:
        return ""


def _clean(text: str, longest: int) -> str:
    return text[:longest].encode(errors="replace").decode()
