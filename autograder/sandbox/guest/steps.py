"""Carry out a job's steps, in the process that runs the student's code."""

import ast
import builtins
import contextlib
import copy
import getpass
import linecache
import mmap
import os
import re
import sys
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

import numpy as np
from IPython.core.error import StdinNotImplementedError

from autograder.model.plain_data import VALUE_BYTES, Expression, Plain, read_with, to_plain
from autograder.sandbox import scratch, wire
from autograder.sandbox.guest import seeding
from autograder.sandbox.guest.fallout import Fallout
from autograder.sandbox.guest.obstacles import Surroundings
from autograder.sandbox.guest.shell import Shell
from autograder.sandbox.protocol import Failure, Job, Obstacle, Read, Reply, Run

_PROMPTS_BEFORE_GIVING_UP = 20
_WARN = warnings.warn
_TRACEBACK_LINES = 10


class Steps:
    def __init__(
        self, shell: Shell, job: Job, folder: Path, room: float, send: Callable[[bytes], object]
    ) -> None:
        self.shell, self.job, self.send = shell, job, send
        self.folder, self.room = folder, room
        self.watched: dict[str, object] = {}
        self.settled: set[str] = set()
        # Made before any cell runs, so that a reader that cannot load is our failure and not the student's.
        sources = {step.reader for step in job.steps if isinstance(step, Read)}
        self.readers = {source: _reader(source) if source else to_plain for source in sources}
        # Given back when memory runs out, so that there is enough to say so.
        self.reserve = mmap.mmap(-1, 32 << 20, access=mmap.ACCESS_COPY)
        self.surroundings = Surroundings(self.folder, job.off_limits)
        self.fallout = Fallout(shell.user_ns, given=self.watched)
        shell.listener = self
        warnings.warn = self.warn
        builtins.input = getpass.getpass = self.refuse_input

    def run(self, cut: dict[int, int]) -> None:
        """`cut` gives, for each step that killed an earlier child, how many of its statements to keep."""
        seeding.reseed(self.job.seed)
        for index, step in enumerate(self.job.steps):
            self.index, self.step = index, step
            self.failure: Failure | None = None
            self.trace: list[str] = []
            self.prompts = 0
            self.fallout.begin_step()
            self.surroundings.verbatim = isinstance(step, Run) and step.verbatim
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
            self.surroundings.worked = step.worked
            if not step.ours:
                self.shell.remember(step.source)
            self.shell.execute(step.source, wire.CELL_NAME.format(index), statements, step.compiled)
            if not step.ours:
                self.shell.execution_count += 1
            # The grader also looks, but only now and then, and a mark must not depend on when.
            if scratch.overflows(self.folder, self.room):
                self.failure, self.trace = scratch.FULL, []
                self.give_up()
        variables = self.shell.user_ns
        changed = tuple(
            name
            for name, before in self.watched.items()
            if name not in step.watch and not _is_kept(variables.get(name), before)
        )
        for name in changed:
            del self.watched[name]
        self.watched |= {name: _fingerprint(variables.get(name)) for name in step.watch}
        return self.reply(outputs=self.outputs(), changed=changed)

    def read(self, step: Read) -> Reply:
        variable = self.shell.user_ns.get(step.name)
        value, settled = None, variable is not None and variable is not ...
        self.fallout.begin_read(step.name)
        reader: Callable[..., Any] = self.readers[step.reader]
        read = reader if step.probe is None else lambda model: reader(model, step.probe)
        sys.last_value = None
        try:
            value = _sendable(to_plain if step.calls else read, variable)
            if step.calls and callable(variable):
                for arguments in step.calls:
                    returned = variable(*map(_argument, arguments))
                    self.send(wire.encode("returned", _sendable(read, returned)))
            # A model's reader reports what its predictions raise as a fault of form.
            if step.probe is not None and sys.last_value and self.surroundings.cause_of(sys.last_value):
                raise sys.last_value
        except BaseException as error:
            self.fail(error)
            settled = not isinstance(error, NameError)
        if step.calls:
            sys.modules["matplotlib.pyplot"].close("all")
        if settled:
            self.settled.add(step.name)
        return self.reply(value=value)

    def reply(self, **fields: Any) -> Reply:
        damage = self.fallout.step
        return Reply(
            **fields, failure=self.failure, obstacles=tuple(damage.obstacles), blocked=damage.blocked
        )

    def starting(self, code: CodeType) -> None:
        self.fallout.begin_statement(code)
        if paths := self.surroundings.paths_named_by(code):
            self.fallout.statement.add([Obstacle("path", _clean(paths[0], wire.SUBJECT_CHARS), self.index)])

    def follows_an_obstacle(self) -> bool:
        return bool(self.fallout.statement.obstacles or self.fallout.spoilt)

    def ended(self, node: ast.stmt | None, last: bool) -> None:
        if node:
            self.fallout.end_statement(node)
        if isinstance(node, ast.Try):
            self.fallout.note_failed_imports(node, self.index)
        if not last:
            self.send(b"\n")

    def fail(self, error: BaseException) -> bool:
        """Note the error. True if it is an obstacle's doing, and so does not end the cell."""
        if isinstance(error, MemoryError):
            self.reserve.close()
        places = [(frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((str(error.filename), error.lineno or 1))
        kind = "exception"
        if isinstance(error, MemoryError):
            kind = "memory"
        elif isinstance(error, SystemExit):
            kind = "exit"
        failure, trace = self.describe(kind, error, places)
        if kind == "exception" and self.failure is None and self.meets_obstacle(error, failure):
            print(wire.LEFT_OUT.format(failure.name, failure.message), file=self.shell.outputs.stderr)
            return True
        if self.failure is None or kind == "memory":
            self.failure, self.trace = failure, trace
        if kind == "memory":
            self.give_up()  # variables may still hold the memory that later cells need
        return False

    def meets_obstacle(self, error: BaseException, failure: Failure) -> bool:
        obstacles = self.fallout.echoes(error)
        # The error is the student's object, and looking into it may raise anything.
        with contextlib.suppress(Exception):
            if cause := self.surroundings.cause_of(error):
                obstacles = [
                    *obstacles,
                    Obstacle(cause[0], _clean(cause[1], wire.SUBJECT_CHARS), failure.step),
                ]
        if obstacles:
            self.fallout.statement.add(obstacles, failure)
            if self.fallout.code is None and isinstance(self.step, Run):
                self.fallout.lose_cell(self.step.source)
        return bool(obstacles)

    def warn(self, message: Any, category: Any = None, stacklevel: int = 1, *more: Any, **named: Any) -> None:
        """pandas 3 only warns that it ignored `table["a"][0] = 1`, which earlier versions carried out."""
        if getattr(category, "__name__", "") == "ChainedAssignmentError":
            self.fallout.statement.add(
                [Obstacle("version", "pandas 3 ignores chained assignment", self.index)]
            )
        _WARN(message, category, stacklevel + 1, *more, **named)

    def refuse_command(self, command: str) -> None:
        failure, _ = self.describe("exception", OSError("this command is not run here"), _stack())
        subject = _clean(command.strip().partition("\n")[0], wire.SUBJECT_CHARS)
        self.surroundings.commands.append(command)
        self.fallout.refuse_command(command, Obstacle("program", subject, failure.step), failure)

    def refuse_input(self, *_: Any, **__: Any) -> NoReturn:
        error = StdinNotImplementedError("nobody is there to answer input() when a notebook is graded")
        if self.failure is None:
            self.failure, self.trace = self.describe("input", error, _stack())
        self.prompts += 1
        if self.prompts > _PROMPTS_BEFORE_GIVING_UP:
            self.give_up()
        raise error

    def describe(
        self, kind: Any, error: BaseException, places: list[tuple[str, int]]
    ) -> tuple[Failure, list[str]]:
        """The failure and its traceback. `places` are files and lines, the innermost last."""
        place: tuple[int | None, int | None] = (None, None)
        trace = []
        in_cells = [
            (cell, line or 1) for file, line in places if (cell := re.fullmatch(wire.CELL_PATTERN, file))
        ]
        for cell, line in in_cells[-_TRACEBACK_LINES:]:
            place = wire.located(int(cell[1]), line, self.job)
            trace.append(_clean(f"{line:>4} | {linecache.getline(cell.string, line).rstrip()}", 200))
        return Failure(kind, _clean(type(error).__name__, 100), _message(error), *place), trace

    def outputs(self) -> list[dict[str, Any]]:
        outputs = self.shell.outputs.finish()
        return [*outputs, wire.error_output(self.failure, self.trace)] if self.failure else outputs

    def give_up(self) -> NoReturn:
        outputs = self.outputs() if isinstance(self.step, Run) else []
        self.send(wire.encode("fatal", Reply(outputs=outputs, failure=self.failure)))
        os._exit(0)


def _stack() -> list[tuple[str, int]]:
    return [(frame.f_code.co_filename, line) for frame, line in traceback.walk_stack(sys._getframe())][::-1]


def _argument(argument: Any) -> Any:
    if isinstance(argument, Expression):
        return eval(argument.source, {"np": np})
    return copy.deepcopy(argument)  # a function that sorts its input must not change the next call's


def _reader(source: str) -> Callable[..., Any]:
    defined: dict[str, Any] = {"read": to_plain}
    exec(source, defined)
    read: Callable[..., Any] = defined["read"]
    return read


def _sendable(read: Callable[[Any], Any], value: Any) -> Plain:
    plain = read_with(read, value)
    if isinstance(plain, list) and len(wire.encode("returned", plain)) > VALUE_BYTES:
        return {"type": "oversized"}
    return plain


def _is_kept(value: Any, before: object) -> bool:
    """A table may gain columns."""
    now = _fingerprint(value)
    return (
        before.items() <= now.items() if isinstance(before, dict) and isinstance(now, dict) else now == before
    )


def _fingerprint(value: Any) -> object:
    """Equal for equal data, be it held in a list or an array. A table has one for each column."""
    try:
        if hasattr(value, "columns"):
            levels = [(name, value.index.get_level_values(name)) for name in value.index.names if name]
            return {name: _fingerprint(column) for name, column in [*levels, *value.items()]}
        if hasattr(value, "isna") and value.dtype.kind not in "biuf":
            return hash(tuple(value.to_numpy(object, na_value=None)))
        numbers = np.asarray(value, dtype=float)
        return numbers.shape, numbers.tobytes()
    except Exception:
        return repr(value) if type(value) is dict else repr(to_plain(value, depth=1))  # no labels


def _message(error: BaseException) -> str:
    try:
        return _clean(str(error.msg if isinstance(error, SyntaxError) else error), wire.MESSAGE_CHARS)
    except Exception:
        return ""


def _clean(text: str, longest: int) -> str:
    return text[:longest].encode(errors="replace").decode()
