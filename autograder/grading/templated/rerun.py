"""Compute one answer again from the statements that it depends on, with some earlier values corrected."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from autograder.dialects.step import Step
from autograder.grading.templated.job import FATAL, Observed, Plan
from autograder.grading.templated.slicing import needed_for
from autograder.sandbox.protocol import Failure, Read, Reply, Run


@dataclass(frozen=True)
class Correction:
    """Sets one variable, once the student's code has."""

    variable: str
    after: int  # the index of that statement
    answer: str  # the one whose slip it mends
    source: str = ""


@dataclass(frozen=True)
class Line:
    """A statement of the notebook, or a correction."""

    step: Step
    position: int  # of its piece
    question: str = ""  # in whose space the student wrote it
    reached: bool = True  # when the notebook ran
    correction: Correction | None = None


class Rerun:
    def __init__(self, plan: Plan, replies: Sequence[Reply], observed: Mapping[str, Observed]):
        self.plan, self.observed = plan, observed
        self.lines = [
            line
            for number, (step, reply) in enumerate(zip(plan.steps, replies, strict=True))
            if number and isinstance(step, Run)
            for line in self._lines_of(number, step, reply.failure)
        ]

    def end_of(self, answer: str) -> int:
        """How many statements come before this answer is read."""
        return sum(line.position <= self.observed[answer].position for line in self.lines)

    def last_change(self, variable: str, before: int) -> int | None:
        changing = (at for at in reversed(range(before)) if variable in self.lines[at].step.changes)
        return next(changing, None)

    def behind(self, answer: str, corrections: Sequence[Correction], *, whole: bool = False) -> list[Line]:
        """What the answer is computed from.

        With `whole`, the rest of its own code up to that point too, since a slip there is its own.
        """
        end, corrected = self.end_of(answer), {correction.variable for correction in corrections}
        lines: list[Line] = []
        own = []
        last = end if self.observed[answer].aborted else self.last_change(answer, end) or 0
        for at, line in enumerate(self.lines[:end]):
            if whole and line.question == answer and at <= last and corrected.isdisjoint(line.step.changes):
                own.append(len(lines))
            lines.append(line)
            for correction in corrections:
                if correction.after == at:
                    name = frozenset({correction.variable})
                    step = Step(correction.source, changes=name, replaces=name)
                    lines.append(Line(step, line.position, correction=correction))
        return [lines[at] for at in needed_for([answer], [line.step for line in lines], own)]

    def steps(self, answer: str, lines: Sequence[Line]) -> list[Run | Read]:
        """An error ends the answer's own cell, as it did before. In other cells, it ends one statement."""
        steps: list[Run | Read] = []
        for (own, _), group in groupby(lines, lambda line: (line.question == answer, line.position)):
            sources = [line.step.source for line in group]
            steps += [Run("\n".join(sources))] if own else map(Run, sources)
        read = next(step for step in self.plan.steps if isinstance(step, Read) and step.name == answer)
        return [*steps, replace(read, again=True)]

    def _lines_of(self, number: int, run: Run, failure: Failure | None) -> Iterator[Line]:
        position = self.plan.positions[number]
        piece = self.plan.pieces[position]
        if run.ours:  # notes the data before code that was added to their cell, or puts them back after it
            data, guard = frozenset(piece.guarded), frozenset({self.plan.dialect.running.GUARD})
            step = (
                Step(run.source, needs=guard, changes=data)
                if run.watch
                else Step(run.source, needs=data, changes=guard)
            )
            yield Line(step, position)
            return
        # Where a failure is inside a function, the statement that called it is not known.
        stopped = failure.line - 1 if failure and failure.line and failure.step == number else -1
        parses = not (failure and self.plan.dialect.tracing.is_unparsed(failure))
        for step in self.plan.dialect.tracing.steps_of(run.source):
            reached = not failure or (parses and step.lines.start <= stopped)
            yield Line(step, position, piece.question if piece.own else "", reached)


def is_fatal(replies: Sequence[Reply]) -> bool:
    return any(reply.failure and reply.failure.kind in FATAL for reply in replies)
