"""Turn a restored notebook into a job for the sandbox, and its replies into what each question observed."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.grading.pieces import Piece
from autograder.grading.syntax import Flow, altered_names, bound_names
from autograder.release.form_check import FUNCTION
from autograder.release.record import Variant
from autograder.sandbox.protocol import Failure, Job, Limits, Read, Reply, Run

Calls = tuple[tuple[Any, ...], ...] | None
# Students' own cells may call the form check, or hold it whole, and it refuses to run under `nbgrader autograde`.
PRELUDE = f"def {FUNCTION}(*names): pass\ndel __import__('os').environ['NBGRADER_EXECUTION']"
FATAL = ("timeout", "exit", "crash", "memory")


@dataclass(frozen=True)
class Mishap:
    failure: Failure
    cell: int | None  # in the submitted notebook
    line: str  # the student's own text


@dataclass(frozen=True)
class Observed:
    """All that the run showed about one question."""

    reply: Reply
    work: str = ""
    cell: int | None = None
    mishap: Mishap | None = None
    aborted: bool = False  # its own answer cell hung or died
    printed: str = ""  # by its answer cell
    origins: set[str] = field(default_factory=set)  # the variables it was computed from
    typed: bool = False
    changed_data: dict[str, int | None] = field(default_factory=dict)  # before it was read, and in which cell
    revised: "Observed | None" = None  # as the student changed it below its check, before the next question


class Plan:
    """An answer is read at the end of its question, then before the next, then at the end of the notebook."""

    def __init__(self, pieces: list[Piece], variant: Variant, calls: Mapping[str, Calls]):
        self.variant, self.pieces = variant, pieces
        self.steps: list[Run | Read] = [Run(PRELUDE)]
        self.ran: dict[int, Piece] = {}
        ends = {piece.question: at for at, piece in enumerate(pieces) if self._role(piece) == "answer"}
        closing: str | None = None
        closed: dict[str, bool] = {}  # since the last statement, and whether a cell has changed it
        for at, piece in enumerate([*pieces, Piece("", "", index=0)]):
            if closing and piece.question != closing and (piece.index is not None or piece.question):
                self.steps.append(Read(closing, calls[closing]))
                closed[closing] = False
                closing = None
            if self._role(piece) in ("statement", "data") or at == len(pieces):
                self.steps += [Read(name, calls[name]) for name in closed]
                self.steps += [Read(name, calls[name], again=True) for name in closed if closed[name]]
                closed = {}
            if (
                piece.kind == "code"
                and piece.source.strip()
                and self._role(piece) not in ("check", "checker")
            ):
                self.ran[len(self.steps)] = piece
                self.steps.append(Run(piece.source, tuple(piece.data)))
                closed |= dict.fromkeys(closed.keys() & altered_names(piece.source), True)
            if piece.question in calls and ends[piece.question] == at:
                closing = piece.question
        self.steps += [Read(name, arguments) for name, arguments in calls.items()]

    def job(self, files: dict[str, bytes], limits: Limits) -> Job:
        # Hashed, so that the student's random numbers say nothing of the hidden inputs.
        seeds = repr([draw.seed for draw in self.variant.draws.values()])
        return Job(
            tuple(self.steps), int.from_bytes(hashlib.sha256(seeds.encode()).digest()[:4]), files, limits
        )

    def observe(self, replies: list[Reply]) -> dict[str, Observed]:
        data = {name for draw in self.variant.draws.values() for name in draw.data}
        data |= {
            name for cell in self.variant.cells if cell.role == "given" for name in bound_names(cell.source)
        }
        flow = Flow()
        changed: dict[str, int | None] = {}
        # By question: the steps in its space, and those that define it.
        cells: defaultdict[str, list[int]] = defaultdict(list)
        observed: dict[str, Observed] = {}
        for number, (step, reply) in enumerate(zip(self.steps, replies, strict=True)):
            if piece := self.ran.get(number):
                changed = {name: cell for name, cell in changed.items() if name not in piece.data}
                changed |= dict.fromkeys(reply.changed, piece.number)
                if piece.own:
                    flow.run(piece.source)
                    for name in bound_names(piece.source) | {piece.question}:
                        cells[name].append(number)
            elif isinstance(step, Read) and not reply.skipped:
                work = cells[step.name]
                answering = [n for n in work if self._role(self.ran[n]) == "answer"]
                mishap, aborted = self._mishap(step.name, work, replies, reply)
                seen = Observed(
                    reply,
                    "\n\n".join(self.ran[n].source.strip("\n") for n in work),
                    self.ran[work[0]].number if work else None,
                    mishap,
                    aborted,
                    "\n".join(_text(output) for n in answering for output in replies[n].outputs),
                    flow.origins(step.name),
                    flow.is_typed(step.name, data),
                    dict(changed),
                )
                observed[step.name] = replace(observed[step.name], revised=seen) if step.again else seen
        return observed

    def _mishap(
        self, name: str, work: list[int], replies: list[Reply], read: Reply
    ) -> tuple[Mishap | None, bool]:
        failures = [(number, failure) for number in work if (failure := replies[number].failure)]
        for number, failure in failures:
            piece = self.ran[number]
            if failure.kind in FATAL and piece.question == name and self._role(piece) == "answer":
                return self._locate(failure, number), True
        if read.failure:
            return self._locate(read.failure, None), False
        defining = [(n, failure) for n, failure in failures if name in bound_names(self.ran[n].source)]
        # A NameError is usually the echo of an earlier failure.
        if defining and defining[-1][1].name != "NameError":
            return self._locate(defining[-1][1], defining[-1][0]), False
        if failures and (defining or read.value is None):
            return self._locate(failures[0][1], failures[0][0]), False
        return None, False

    def _locate(self, failure: Failure, number: int | None) -> Mishap:
        step = failure.step if failure.step in self.ran else number
        if step is None:
            return Mishap(failure, None, "")
        piece = self.ran[step]
        lines = piece.source.split("\n")
        line = lines[failure.line - 1].strip() if failure.line and 0 < failure.line <= len(lines) else ""
        return Mishap(failure, piece.number, line)

    def _role(self, piece: Piece) -> str:
        return "" if piece.index is None else self.variant.cells[piece.index].role


def _text(output: dict[str, Any]) -> str:
    text = output.get("text") if output.get("name") == "stdout" else output.get("data", {}).get("text/plain")
    return str(text or "")[:2000]
