"""Carry out a job's steps in R, in the process that runs the student's code."""

import contextlib
import os
import re
from functools import lru_cache
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

from rpy2.rinterface_lib.embedded import RRuntimeError

from autograder.model.plain_data import VALUE_BYTES, Plain, is_bounded
from autograder.sandbox import scratch, wire
from autograder.sandbox.guest.fallout import Damage
from autograder.sandbox.guest.interpreter import Send
from autograder.sandbox.guest.r.obstacles import Fallout
from autograder.sandbox.guest.r.session import Session
from autograder.sandbox.protocol import Failure, Job, Read, Reply, Run

_PLAIN = "to_plain"
_OUT_OF_MEMORY = re.compile(r"cannot allocate|memory exhausted|could not allocate memory|vector memory")
_UNPARSED = re.compile(rf"{wire.CELL_PATTERN}:(\d+):\d+: (.*)")
_LARGEST_SEED = 2**31 - 1


class Steps:
    def __init__(self, session: Session, job: Job, folder: Path, room: float, send: Send) -> None:
        self.session, self.job, self.send = session, job, send
        self.folder, self.room = folder, room
        self.settled: set[str] = set()
        self.fallout = Fallout(session, folder, job.off_limits)
        session.on_quit = self.quit

    def run(self, cut: dict[int, int]) -> None:
        self.session.ask("begin", self.job.seed % _LARGEST_SEED)
        for index, step in enumerate(self.job.steps):
            self.step, self.damage = step, Damage()
            self.failure: Failure | None = None
            self.place: tuple[int | None, int | None] = (None, None)
            self.session.outputs.start(
                int(self.job.limits.text_kb * 1e3), int(self.job.limits.images_mb * 1e6)
            )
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
            self.execute(step.source.replace("\r\n", "\n").replace("\r", "\n"), index, statements)
            self.show_figures()
            if scratch.overflows(self.folder, self.room):
                self.give_up(scratch.FULL)
        changed = tuple(self.session.ask("changed_data", " ".join(step.watch)))
        return self.reply(outputs=self.outputs(), changed=changed)

    def execute(self, source: str, index: int, statements: int | None) -> None:
        parsed = self.session.ask("parse_cell", source, wire.CELL_NAME.format(index))
        if "error" in parsed:
            found = _UNPARSED.match(parsed["error"])
            line, message = (int(found[2]), found[3]) if found else (1, parsed["error"])
            self.failure = Failure(
                "exception", wire.R_UNPARSED, _short(message), *wire.located(index, line, self.job)
            )
            return
        lines = parsed["lines"][:statements]
        for number, line in enumerate(lines, 1):
            self.place = wire.located(index, line, self.job)
            told = eval(_call_from(index, line), {"call": lambda n=number: self.ask("run_statement", n)})
            if not self.conclude_statement(told, number):
                return
            if number < len(lines):
                self.send(b"\n")

    def conclude_statement(self, told: dict[str, Any], number: int) -> bool:
        """True if the cell may go on."""
        for warning in told.get("warnings", ()):
            self.session.outputs.write("stderr", f"Warning: {warning}\n".encode())
        damage = self.damage_in(told)
        if damage.obstacles or self.fallout.spoilt:
            names = self.session.ask("names_in_statement", number)
            damage.add(self.fallout.spoiling(names["reads"]))
            for name in names["sets"]:
                self.fallout.spoilt.pop(name, None)
            if damage.obstacles:
                self.fallout.spoilt |= dict.fromkeys(names["sets"], damage)
        self.settle(told, damage)
        return self.failure is None

    def read(self, step: Read) -> Reply:
        reader = step.reader or _PLAIN
        self.session.ask("set_probe", str(step.probe or "NULL"))
        if step.name in self.fallout.spoilt:
            self.damage.add((), self.fallout.spoilt[step.name].blocked)
        if self.fallout.spoilt:
            self.damage.add(self.fallout.spoiling(self.session.ask("names_behind", step.name)))
        value = self.value_from("read_variable", step.name, _PLAIN if step.calls else reader)
        if step.calls and value == {"type": "function"}:
            for arguments in step.calls:
                given = f"list({', '.join(argument.source for argument in arguments)})"
                returned = self.value_from("read_call", step.name, given, reader)
                if self.failure or self.damage.blocked:
                    break
                self.send(wire.encode("returned", returned))
        for file in self.session.ask("close_devices"):
            Path(file).unlink(missing_ok=True)
        if value is not None and not (self.failure and wire.R_UNKNOWN_NAME.search(self.failure.message)):
            self.settled.add(step.name)
        return self.reply(value=value)

    def value_from(self, function: str, *arguments: str) -> Plain:
        told = self.ask(function, *arguments)
        value: Plain = told["value"]
        # A model's reader reports what its predictions raise as a fault of form.
        if isinstance(value, dict) and isinstance(error := value.get("error"), str):
            self.damage.add(self.damage_in({"error": error}).obstacles)
        damage = self.damage_in(told)
        damage.add(self.damage.obstacles)
        self.settle(told, damage)
        too_long = isinstance(value, list | dict) and len(wire.encode("returned", value)) > VALUE_BYTES
        return {"type": "oversized"} if too_long or not is_bounded(value) else value

    def ask(self, function: str, *arguments: str | int) -> dict[str, Any]:
        try:
            told: dict[str, Any] = self.session.ask(function, *arguments)
        except RRuntimeError as error:  # a jump that no handler catches
            return {"value": None, "error": str(error), "classes": []}
        except MemoryError:
            return {"value": None, "error": "cannot allocate memory", "classes": []}
        return told

    def damage_in(self, told: dict[str, Any]) -> Damage:
        damage, errors = Damage(), [told["error"]] if "error" in told else []
        damage.add(self.fallout.met_in([*told.get("warnings", ()), *errors], self.place[0]))
        if errors:
            damage.add(self.fallout.lost_packages)
        return damage

    def settle(self, told: dict[str, Any], damage: Damage) -> None:
        """An error is the student's, unless an obstacle may explain it."""
        if "error" in told:
            failure = self.failure_in(told)
            if failure.kind == "memory":
                self.give_up(failure)  # variables may still hold the memory that later cells need
            if damage.obstacles and failure.kind == "exception":
                damage.add((), failure)
                left_out = wire.LEFT_OUT.format(failure.name, failure.message)
                self.session.outputs.write("stderr", f"{left_out}\n".encode())
            else:
                self.failure = failure
        self.damage.add(damage.obstacles, damage.blocked)

    def failure_in(self, told: dict[str, Any]) -> Failure:
        place, message = self.place, _short(told["error"])
        for file, line in told.get("places", ()):
            if cell := re.fullmatch(wire.CELL_PATTERN, str(file)):
                place = wire.located(int(cell[1]), line, self.job)
        if "riskgrader_input" in told["classes"]:
            return Failure("input", "Error", message, *place)
        return Failure("memory" if _OUT_OF_MEMORY.search(message) else "exception", "Error", message, *place)

    def show_figures(self) -> None:
        for file in map(Path, self.session.ask("close_devices")):
            with contextlib.suppress(OSError):
                self.session.outputs.display({"image/png": file.read_bytes(), "text/plain": ""}, None)
                file.unlink()

    def reply(self, **fields: Any) -> Reply:
        damage = self.damage
        return Reply(
            **fields, failure=self.failure, obstacles=tuple(damage.obstacles), blocked=damage.blocked
        )

    def outputs(self) -> list[dict[str, Any]]:
        outputs = self.session.outputs.finish()
        return [*outputs, wire.error_output(self.failure)] if self.failure else outputs

    def quit(self) -> NoReturn:
        self.give_up(Failure("exit", "q()", "", *self.place))

    def give_up(self, failure: Failure) -> NoReturn:
        self.failure = failure
        outputs = self.outputs() if isinstance(self.step, Run) else []
        self.send(wire.encode("fatal", Reply(outputs=outputs, failure=failure)))
        os._exit(0)


@lru_cache(maxsize=1)
def _call() -> CodeType:
    return compile("call()", "", "eval")


def _call_from(index: int, line: int) -> CodeType:
    """A frame that bears the statement's place, which the stack of a dying child then shows."""
    return _call().replace(co_filename=wire.CELL_NAME.format(index), co_firstlineno=line)


def _short(message: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", message)[: wire.MESSAGE_CHARS].strip()
