"""Follow-through by substitution: a lost answer is computed again, with the earlier answers put right.

Each answer has a run of its own, which never receives that answer. Only its value is looked at, and only to say
whether it is right. Earlier means earlier on the sheet, so that two answers cannot vouch for each other.
"""

import io
from collections.abc import Generator, Mapping, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from autograder.authoring.exercise import Question, parameters
from autograder.authoring.expected import forms_to_judge
from autograder.authoring.key import Key
from autograder.authoring.rounding import rounding_of
from autograder.diagnosis.diagnose import ancestors
from autograder.dialects.discovery import DEFAULT
from autograder.dialects.interface import Dialect
from autograder.grading.templated.answer import read_answer
from autograder.grading.templated.job import Observed, Plan
from autograder.grading.templated.put_right import put_right
from autograder.grading.templated.repeating import hold_answer, is_labels, only_repeats
from autograder.grading.templated.rerun import Correction, Line, Rerun, is_fatal
from autograder.language import phrase
from autograder.model.result import Verdict
from autograder.sandbox.protocol import Job, Read, Reply, Run

# Yields jobs, each for a fork of its own, and is sent their replies.
Rounds = Generator[list[Job], list[list[Reply]], dict[str, Verdict]]

LOST = ("wrong", "error", "timeout")
MOST_TRIALS = 60  # to find what the working variables of one answer should have been
TRIAL_SECONDS = 5  # for all of them


@dataclass(frozen=True)
class Retry:
    answer: str
    steps: list[Run | Read]
    follows: list[str]  # the earlier answers whose slips are mended
    received: list[Any]  # the right values that it is given


def may_apply(verdicts: Mapping[str, Verdict], observed: Mapping[str, Observed]) -> bool:
    """Whether an answer that was not simply typed was lost after another was."""
    slips = [name for name, verdict in verdicts.items() if _slipped(verdict)]
    later = (observed[name] for name in slips[1:] if _may_gain(verdicts[name]))
    return any(seen.origins or (seen.mishap and not seen.typed) for seen in later)


class Substitution:
    def __init__(
        self,
        plan: Plan,
        job: Job,
        replies: Sequence[Reply],
        observed: Mapping[str, Observed],
        keys: Mapping[str, Key],
        verdicts: Mapping[str, Verdict],
    ):
        """`job` gave `replies`, from which came `verdicts`, in the order of the sheet."""
        self.plan, self.job, self.observed, self.keys, self.verdicts = plan, job, observed, keys, verdicts
        self.dialect = plan.dialect
        self.rerun = Rerun(plan, replies, observed)
        self.asked = {name: (key, q) for key in keys.values() for name, q in key.exercise.questions.items()}
        self.slips = [
            name
            for name, verdict in verdicts.items()
            if _slipped(verdict) and _attempted(name, verdict, self.dialect)
        ]
        self._received: dict[Correction, dict[str, Any]] = {}

    def rounds(self) -> Rounds:
        """Gives the verdicts that change."""
        lost = [name for name, verdict in self.verdicts.items() if _may_gain(verdict) and self._parses(name)]
        lost = [name for name in lost if not self._is_in_breach(name)]
        gained = yield from self._try(lost, [])
        suspects = {name: self._working_variables(name) for name in lost if name not in gained}
        shared = list(dict.fromkeys(variable for found in suspects.values() for variable in found))
        if mended := (yield from self._mend(shared)):
            places = {replace(correction, source="") for correction in mended}
            reusing = [name for name, found in suspects.items() if places.intersection(found)]
            gained |= yield from self._try(reusing, mended)
        return gained

    def _try(self, answers: list[str], mended: list[Correction]) -> Rounds:
        retries = [retry for name in answers if (retry := self._retry(name, mended))]
        replies = (yield [self._job(retry.steps) for retry in retries]) if retries else []
        return {
            retry.answer: self._credited(retry)
            for retry, its_replies in zip(retries, replies, strict=True)
            if not is_fatal(its_replies) and self._is_right(retry.answer, its_replies[-1], retry.received)
        }

    def _retry(self, name: str, mended: list[Correction]) -> Retry | None:
        """None if the answer owes nothing to an earlier slip, or if the run would be given it."""
        earlier, seen = self._earlier(name), self.observed[name]
        corrections = self._allowed(name, mended)
        lines = self.rerun.behind(name, corrections, whole=True)
        # A line that merely prints an earlier answer may be what failed.
        causes = lines if seen.mishap and not seen.typed else self.rerun.behind(name, corrections)
        blamed = {line.correction.answer for line in causes if line.correction}
        blamed |= {line.question for line in causes if not line.reached}
        follows = [slip for slip in earlier if slip in blamed]
        received = [value for line in lines for value in self._given_by(line).values()]
        if not follows or hold_answer(received, *self.asked[name]) or self._is_second_guess(name, follows):
            return None
        return Retry(name, self.rerun.steps(name, lines), follows, received)

    def _allowed(self, name: str, mended: list[Correction]) -> list[Correction]:
        """Those of the earlier answers, but for any that holds this one. The student's own code stays there."""
        earlier = self._earlier(name)
        return [
            correction
            for correction in [*self._corrections, *mended]
            if correction.answer in earlier
            and name not in self._received[correction]
            and not hold_answer(list(self._received[correction].values()), *self.asked[name])
        ]

    @cached_property
    def _corrections(self) -> list[Correction]:
        """Of each slip, and of the variables that it only copies, as in `line = (b0, b1)`."""
        corrections = []
        for name in self.slips:
            (key, question), end = self.asked[name], self.rerun.end_of(name)
            at = self.rerun.last_change(name, end)
            labelled = not isinstance(self.observed[name].reply.value, list)
            right = put_right(name, self.keys, self.plan.variant, labelled=labelled)
            values = self._set_by(right.solution) if right.solution else {name: key.value(name)}
            correction = Correction(name, end - 1 if at is None else at, name, right.source)
            self._received[correction] = {k: v for k, v in values.items() if k not in self._given}
            corrections.append(correction)
            if (
                at is None
                or question.kind != "value"
                or not key.expected(question).form["kind"].holds_numbers
            ):
                continue
            for variable, index in self.dialect.tracing.parts_named(self.rerun.lines[at].step, name).items():
                if variable not in self._given and variable not in self.asked:
                    with suppress(LookupError, TypeError):  # the student's answer has another shape
                        whole = key.expected(question).value
                        value = whole if index is None else whole[index]
                        if (after := self.rerun.last_change(variable, at)) is not None:
                            corrections.append(self._setting(Correction(variable, after, name), value))
        return corrections

    def _working_variables(self, name: str) -> list[Correction]:
        """Those of earlier slips that this answer reuses. What they should have been is not yet known."""
        earlier = self._earlier(name)
        reused = self.rerun.behind(name, self._allowed(name, []))
        return [
            Correction(variable, at, line.question)
            for at, line in enumerate(self.rerun.lines)
            if line.question in earlier and line in reused and line.step.needs and not line.step.needs_later
            for variable in sorted(line.step.changes - self._given - self.asked.keys())
            if self.verdicts[line.question].outcome != "timeout"
            and line in self.rerun.behind(line.question, [])
        ]

    def _mend(self, variables: list[Correction]) -> Generator[list[Job], list[list[Reply]], list[Correction]]:
        """Find the value from the worked solution with which the student's code gives the earlier answer."""
        trials: dict[str, list[Correction]] = {}
        for variable in variables:
            key, question = self.asked[variable.answer]
            for value in rounding_of(key, question.name).working_values:
                if len(its_trials := trials.setdefault(variable.answer, [])) < MOST_TRIALS:
                    its_trials.append(self._setting(variable, value))
        jobs = []
        for name, its_trials in trials.items():
            steps: list[Run | Read] = []
            for trial in its_trials:
                lines = self.rerun.behind(name, [*self._allowed(name, []), trial])
                steps += [Run(self.dialect.running.setting(name, None)), *self.rerun.steps(name, lines)]
            limits = replace(self.job.limits, notebook_seconds=TRIAL_SECONDS, grace_seconds=0)
            jobs.append(replace(self._job(steps), limits=limits))
        mended = []
        for name, job, replies in zip(trials, jobs, (yield jobs) if jobs else [], strict=True):
            reads = [reply for step, reply in zip(job.steps, replies, strict=True) if isinstance(step, Read)]
            tried = zip(trials[name], reads, strict=True)
            mended += [trial for trial, read in tried if self._is_right(name, read, [])][:1]
        return mended

    def _setting(self, variable: Correction, value: Any) -> Correction:
        correction = replace(variable, source=self.dialect.running.setting(variable.variable, value))
        self._received[correction] = {variable.variable: value}
        return correction

    def _is_right(self, name: str, read: Reply, received: list[Any]) -> bool:
        key, question = self.asked[name]
        expected = key.expected(question)
        answer = read_answer(name, read, (), forms_to_judge(expected), self.dialect.syntax)
        if answer.fault or read.error or (question.kind == "value" and only_repeats(answer.value, received)):
            return False
        with suppress(Exception):  # an author's own check may fail on a value that the student never gave
            return expected.accepts(answer.value) or rounding_of(key, name).accepts(answer.value)
        return False

    def _is_second_guess(self, name: str, follows: list[str]) -> bool:
        """`"up" if slope == 0 else "down"` answers twice. So among few options, the author must build on it too."""
        key, question = self.asked[name]
        expected = key.expected(question)
        few = not expected.continuous or (np.size(expected.value) == 1 and is_labels(expected.value))
        if question.kind == "function" or expected.is_open_ended or not few:
            return False
        if self.observed[name].reply.value is None:
            return False
        return _built_on(key, question).isdisjoint(follows)

    def _credited(self, retry: Retry) -> Verdict:
        verdict, names = self.verdicts[retry.answer], ", ".join(f"`{name}`" for name in retry.follows)
        return replace(
            verdict,
            outcome="correct",
            score=verdict.max_score,
            message=phrase(self.plan.variant.language, "marking.substituted", names=names),
            mistake=None,
            mistake_title="",
            follow_through=True,
        )

    def _job(self, steps: list[Run | Read]) -> Job:
        return replace(self.job, steps=(self.plan.steps[0], *steps))

    def _earlier(self, name: str) -> list[str]:
        order = list(self.verdicts)
        return [slip for slip in self.slips if order.index(slip) < order.index(name)]

    def _is_in_breach(self, name: str) -> bool:
        key, question = self.asked[name]
        return (
            self.dialect.tracing.breach_of(key.expected(question).forms, self.observed[name].ran, name)
            is not None
        )

    def _set_by(self, solution: str) -> dict[str, Any]:
        """Only Python runs here. Of a solution in R, the key gives the answers, and the other names have no value."""
        if self.dialect is DEFAULT:
            return _defined_by(solution)
        names = self.dialect.syntax.bound_names(solution)
        return {name: self.asked[name][0].value(name) if name in self.asked else None for name in names}

    def _parses(self, name: str) -> bool:
        syntax = self.dialect.syntax
        defining = [source for source in self.observed[name].sources if name in syntax.bound_names(source)]
        return bool(defining) and syntax.statements(defining[-1]) is not None

    def _given_by(self, line: Line) -> dict[str, Any]:
        return self._received[line.correction] if line.correction else {}

    @cached_property
    def _given(self) -> set[str]:
        released = (cell for cell in self.plan.variant.cells if cell.role in ("data", "given"))
        return {
            name for cell in released for name in cell.data or self.dialect.syntax.bound_names(cell.source)
        }


def _slipped(verdict: Verdict) -> bool:
    """A blank is no slip, and what is held waits for a person."""
    return bool(verdict.outcome in (*LOST, "partial") or verdict.mistake or verdict.follow_through)


def _may_gain(verdict: Verdict) -> bool:
    return verdict.outcome in (*LOST, "partial")


def _attempted(name: str, verdict: Verdict, dialect: Dialect) -> bool:
    sets_it = verdict.outcome == "missing" or name in dialect.syntax.bound_names(verdict.work)
    return sets_it and dialect.tracing.is_attempt(verdict.work, name)


def _built_on(key: Key, question: Question) -> set[str]:
    statements = DEFAULT.syntax.statements(question.solution) or ()
    reads = {name for statement in statements for name in statement.reads}
    return {*ancestors(key, question), *parameters(question.compute), *reads}


def _defined_by(solution: str) -> dict[str, Any]:
    """The author's code alone. Where it runs only in a notebook, the names are known without their values."""
    variables: dict[str, Any] = dict.fromkeys(DEFAULT.syntax.bound_names(solution))
    with redirect_stdout(io.StringIO()), suppress(Exception):
        exec(solution, variables)
    variables.pop("__builtins__", None)
    return variables
