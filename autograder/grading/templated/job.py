"""Turn a restored notebook into a job for the sandbox, and its replies into what each question observed."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from autograder.authoring.expected import forms_to_judge
from autograder.authoring.form import Form
from autograder.authoring.key import Key
from autograder.dialects.discovery import DEFAULT, DIALECTS
from autograder.dialects.interface import Running
from autograder.grading.templated.answer import read_answer
from autograder.grading.templated.counting import Counting, Reading
from autograder.grading.templated.flow import Flow, Helpers
from autograder.grading.templated.pieces import Piece
from autograder.grading.templated.places import place_of
from autograder.model.limits import Limits
from autograder.model.variant import Variant
from autograder.sandbox.protocol import Failure, Job, Read, Reply, Run

Calls = tuple[tuple[Any, ...], ...] | None
SEED_BYTES = 4
FATAL = ("timeout", "exit", "crash", "memory")


@dataclass(frozen=True)
class Spot:
    """A line of the student's code."""

    place: str = ""  # in their language, such as "under question 3"
    line: str = ""  # their own text


@dataclass(frozen=True)
class Mishap:
    failure: Failure
    spot: Spot = Spot()


@dataclass(frozen=True)
class Observed:
    """All that the run showed about one question."""

    reply: Reply
    work: str = ""
    cell: int | None = None  # in the submitted notebook
    mishap: Mishap | None = None
    aborted: bool = False  # its own answer cell hung or died
    sources: tuple[str, ...] = ()  # the cells among which one set this value
    origins: set[str] = field(default_factory=set)  # the variables it was computed from
    typed: bool = False
    unrounded: bool = False  # computed, by code that neither rounds nor formats
    changed_data: dict[str, Spot] = field(default_factory=dict)  # before it was read, and where
    position: int = 0  # of the piece after which it was read
    ran: tuple[str, ...] = ()  # every cell until then, if the question requires or forbids a call
    unrun: Piece | None = None  # a text cell that holds its code
    warned: str | None = None  # the slip that its cells were warned of
    # Where the name had several values:
    place: str = ""  # of this one
    replaced: "Observed | None" = None  # the one that counted until this one came
    others: tuple["Observed", ...] = ()  # all that do not count


class Plan:
    """An answer is read at the end of its question, after each later cell that changes it, and at the end."""

    def __init__(
        self,
        pieces: list[Piece],
        variant: Variant,
        calls: Mapping[str, Calls],
        keys: Iterable[Key],
    ):
        """Of the `keys`, only the way in which each kind of answer is read goes into the job."""
        self.variant, self.pieces, self.calls = variant, pieces, calls
        self.dialect = DIALECTS[variant.kernel]
        self._syntax, self._running = self.dialect.syntax, self.dialect.running
        self._forms = {
            name: forms[0]
            for key in keys
            for name in key.exercise.questions
            if name in calls and (forms := forms_of(key, name))
        }
        self.steps: list[Run | Read] = [Run(self._running.PRELUDE)]
        self.ran: dict[int, Piece] = {}
        self.positions: dict[int, int] = {}  # of each step's piece or, for a read, of the piece before it
        self._answered: list[str] = []
        self._looped: set[str] = set()  # last set as a loop's variable, which is never an answer
        self._helpers = Helpers(self._syntax)
        ends = {piece.question: at for at, piece in enumerate(pieces) if self._role(piece) == "answer"}
        closing: str | None = None
        for at, piece in enumerate([*pieces, Piece("", "", index=0)]):
            if closing and piece.question != closing and (piece.index is not None or piece.question):
                self._read(closing, at - 1)
                self._answered.append(closing)
                closing = None
            if (
                piece.kind == "code"
                and piece.source.strip()
                and self._role(piece) not in ("check", "checker")
            ):
                self._run(piece, at)
            if piece.question in calls and ends[piece.question] == at:
                closing = piece.question
        # For what no reading of the code shows, such as `import *`. Calling a function again would be slow.
        for name in calls:
            if name not in self._looped:
                self._read(name, len(pieces), again=calls[name] is None)

    def _add(self, step: Run | Read, position: int) -> None:
        self.positions[len(self.steps)] = position
        self.steps.append(step)

    def _read(self, name: str, position: int, *, again: bool = False) -> None:
        read = Read(name, self.calls[name], again)
        self._add(reading(read, self._forms[name], self._running) if name in self._forms else read, position)

    def _run(self, piece: Piece, at: int) -> None:
        guard, put_back = self._running.data_guard(piece.guarded) if piece.guarded else ("", "")
        if guard and not self.pieces[at - 1].guarded:
            self._add(Run(guard, ours=True), at)
        self.ran[len(self.steps)] = piece
        self._add(Run(piece.source, tuple(piece.data)), at)
        if put_back:
            self._add(Run(put_back, tuple(piece.guarded), ours=True), at)
        if piece.own:
            self._read_what_it_changes(piece.source, at)

    def _read_what_it_changes(self, source: str, at: int) -> None:
        self._helpers.run(source)
        altered = (statement.alters for statement in self._syntax.statements(source) or ())
        touched = self._syntax.bound_names(source).union(*altered)
        for name in self._answered:
            how = self._syntax.how_set(source, name) if name in touched else None
            if how == "looped":
                self._looped.add(name)
            elif how == "assigned":
                self._looped.discard(name)
            if name not in self._looped and (name in touched or touched & self._helpers.of(name)):
                self._read(name, at, again=True)

    def job(self, files: dict[str, bytes], limits: Limits) -> Job:
        # Hashed, so that the student's random numbers say nothing of the hidden inputs.
        seeds = repr([draw.seed for draw in self.variant.draws.values()])
        seed = int.from_bytes(hashlib.sha256(seeds.encode()).digest()[:SEED_BYTES])
        return Job(tuple(self.steps), seed, files, limits, kernel=self.variant.kernel)

    def observe(self, replies: list[Reply], keys: Iterable[Key]) -> dict[str, Observed]:
        """For each question, the value that counts. Of the `keys`, only the forms of answers are used."""
        asking = {name: key for key in keys for name in key.exercise.questions}
        unrun = {piece.question: piece for piece in self.pieces if piece.unrun}
        observed = {}
        for name, values in self._every_value(replies).items():
            forms = forms_of(asking[name], name) if len(values) > 1 and name in asking else None
            observed[name] = self._counted(name, values, forms) if forms else values[0]
        return {
            name: replace(seen, unrun=unrun[name]) if name in unrun else seen
            for name, seen in observed.items()
        }

    def _every_value(self, replies: list[Reply]) -> dict[str, list[Observed]]:
        data = {name for draw in self.variant.draws.values() for name in draw.data}
        data |= {
            name
            for cell in self.variant.cells
            if cell.role == "given"
            for name in self._syntax.bound_names(cell.source)
        }
        flow = Flow(self.dialect, data)
        changed: dict[str, Spot] = {}
        # By question: the steps in its space, and those that define it, until it is first read.
        cells: defaultdict[str, list[int]] = defaultdict(list)
        values: defaultdict[str, list[Observed]] = defaultdict(list)
        last_run = 0
        for number, (step, reply) in enumerate(zip(self.steps, replies, strict=True)):
            if isinstance(step, Run):
                changed = {name: spot for name, spot in changed.items() if name not in step.watch}
                if piece := self.ran.get(number):
                    last_run = number
                    changed |= {name: self._where_changed(name, number) for name in reply.changed}
                    if piece.own:
                        flow.run(piece.source)
                        for name in (
                            self._syntax.bound_names(piece.source) | {piece.question}
                        ) - values.keys():
                            cells[name].append(number)
                continue
            name, position = step.name, self.positions[number]
            at_the_end = position == len(self.pieces) and name in values
            if reply.skipped or (at_the_end and reply == values[name][-1].reply):
                continue
            first = values[name][0] if name in values else None
            setting = [last_run] if first and not at_the_end else cells[name]
            work = list(dict.fromkeys(cells[name] + setting))
            mishap, aborted = self._mishap(name, work if first and first.aborted else setting, replies, reply)
            typed = flow.is_typed(name, data)
            values[name].append(
                Observed(
                    reply,
                    work="\n\n".join(self.ran[n].source.strip("\n") for n in work),
                    cell=self.ran[setting[0]].number if setting else None,
                    mishap=mishap,
                    aborted=aborted,
                    sources=tuple(self.ran[n].source for n in setting),
                    origins=flow.origins(name),
                    typed=typed,
                    unrounded=not (flow.is_rounded(name) or (typed and step.calls is None)),
                    changed_data=dict(changed),
                    position=position,
                    warned=self._warned([replies[n] for n in setting]),
                    ran=self._cells_before(number) if "demands" in self._forms.get(name, ()) else (),
                )
            )
        return values

    def _warned(self, replies: list[Reply]) -> str | None:
        texts = (
            output["text"] for reply in replies for output in reply.outputs if output.get("name") == "stderr"
        )
        return self.dialect.tracing.slip_warned_of("".join(texts))

    def _cells_before(self, step: int) -> tuple[str, ...]:
        return tuple(piece.source for number, piece in self.ran.items() if number < step)

    def _counted(self, name: str, values: list[Observed], forms: list[Form]) -> Observed:
        readings = []
        for seen in values:
            # What our environment spoilt may well have been an answer, and must count so as to be held.
            fault = None
            if not seen.reply.obstacles:
                fault = read_answer(name, seen.reply, seen.sources, forms, self._syntax).fault
            typed = seen.typed and self.calls[name] is None
            readings.append(Reading(seen.position, fault, typed, seen.origins))
        *earlier, chosen = Counting(name, self.pieces, self.variant.cells, self._syntax).choose(readings)
        counted = values[chosen]
        if readings[chosen].fault == "missing" and not counted.mishap:
            # A later attempt that failed says more than a blank does.
            return next((seen for seen in values if seen.mishap), counted)
        return replace(
            counted,
            place=place_of(counted.position, self.pieces, self.variant),
            replaced=values[earlier[-1]] if earlier else None,
            others=tuple(seen for seen in values if seen is not counted),
        )

    def _mishap(
        self, name: str, work: list[int], replies: list[Reply], read: Reply
    ) -> tuple[Mishap | None, bool]:
        failures = {number: failure for number in work if (failure := replies[number].failure)}
        for number, failure in failures.items():
            piece = self.ran[number]
            if failure.kind in FATAL and piece.question == name and self._role(piece) == "answer":
                return self._locate(failure, number), True
        if read.failure:
            return self._locate(read.failure, None), False
        defining = [
            number for number in failures if name in self._syntax.bound_names(self.ran[number].source)
        ]
        if defining and not self.dialect.tracing.is_unknown_name(failures[defining[-1]]):
            blamed = defining[-1]
        elif failures and (defining or read.value is None):
            blamed = next(iter(failures))
        else:
            return None, False
        return self._locate(failures[blamed], blamed), False

    def _locate(self, failure: Failure, number: int | None) -> Mishap:
        step = failure.step if failure.step in self.ran else number
        return Mishap(failure) if step is None else Mishap(failure, self._spot(step, failure.line))

    def _where_changed(self, name: str, step: int) -> Spot:
        altering = (
            found for found in self._syntax.statements(self.ran[step].source) or () if name in found.alters
        )
        return self._spot(step, next((found.lines.start + 1 for found in altering), None))

    def _spot(self, step: int, line: int | None) -> Spot:
        lines = self.ran[step].source.split("\n")
        text = lines[line - 1].strip() if line and 0 < line <= len(lines) else ""
        return Spot(place_of(self.positions[step], self.pieces, self.variant), text)

    def _role(self, piece: Piece) -> str:
        return "" if piece.index is None else self.variant.cells[piece.index].role


def reading(read: Read, form: Form, running: Running = DEFAULT.running) -> Read:
    """The step, with what this form's kind needs to read a value."""
    reader = running.reader(form["kind"].read)
    return replace(
        read, reader=reader, probe=running.probe(form.get("probe")), patience=form.get("patience", 1)
    )


def forms_of(key: Key, name: str) -> list[Form] | None:
    try:
        return forms_to_judge(key.expected(key.exercise.questions[name]))
    except Exception:
        return None  # judging meets the same error, and reports it
