"""Have versions of an answer run in the sandbox, and compare here what they give."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from autograder.authoring.expected import RELATIVE_TOLERANCE, Expected, Returns
from autograder.authoring.form import conform
from autograder.dialects.discovery import DIALECTS
from autograder.grading.grader import Runner
from autograder.model.kernel import Kernel
from autograder.model.limits import Limits
from autograder.model.plain_data import Plain
from autograder.sandbox.protocol import Job, Read, Reply, Run

Call = tuple[Any, ...]

NAME = "_riskgrader_bench"
# In units of work, of about a microsecond each.
MOST_WORK, NO_BUDGET = 5_000_000, 10**12
# Work inside a library is not counted, so CPU seconds bound it too: for one job, and for all those of one answer.
JOB_SECONDS, ANSWER_SECONDS, CRASH_SECONDS = 15, 30, 5
MOST_MEMORY_MB = 512
LONGEST_ERROR = 120  # characters
MOST_CRASHES = 2  # in one series, after which the rest of it is left untried


@dataclass(frozen=True)
class Trial:
    """What one version gave: its value or, for a function, one for each call."""

    values: list[Plain] = field(default_factory=list)
    errors: list[str] = field(
        default_factory=list
    )  # beside each value, the exception's class, R's message, or ""
    work: int = 0
    seconds: float = 0


CRASHED = Trial([None], ["Crash"], MOST_WORK // 10, CRASH_SECONDS)


@dataclass(frozen=True)
class Series:
    """Versions to run on one data set."""

    setting: list[str]
    sources: Sequence[str]
    calls: Sequence[Call] | None = None
    limit: int = MOST_WORK  # for one version, or for one call
    budget: int = NO_BUDGET  # once it is spent, no other version is started
    apart: bool = False  # each call is made as if it were the only one


@dataclass
class Bench:
    runner: Runner
    name: str
    right: Expected  # only its kind's way of reading a value goes to the sandbox
    limits: Limits
    kernel: Kernel
    files: dict[str, bytes] = field(default_factory=dict)
    seconds_left: float = ANSWER_SECONDS

    def run(self, *series: Series) -> list[list[Trial]]:
        """For each series, the trials of as many of its versions as its budget allowed."""
        if self.seconds_left <= 0:
            return [[CRASHED] for _ in series]
        editing = DIALECTS[self.kernel].editing
        steps: list[Run | Read] = [Run(editing.bench(NAME, self.right.form["kind"].read), ours=True)]
        for one in series:
            steps.append(self._step(one))
        limits = replace(
            self.limits,
            cell_seconds=JOB_SECONDS,
            notebook_seconds=JOB_SECONDS,
            memory_mb=min(self.limits.memory_mb, MOST_MEMORY_MB),
        )
        replies = self.runner.submit(Job(tuple(steps), 0, self.files, limits, kernel=self.kernel)).result()
        results = [_trials(reply, one) for reply, one in zip(replies[1:], series, strict=True)]
        self.seconds_left -= sum(trial.seconds for trials in results for trial in trials)
        if any(reply.failure and reply.failure.kind == "timeout" for reply in replies):
            self.seconds_left = 0
        return results

    def run_through(self, series: Series) -> list[Trial]:
        """Also the versions that come after one that ends the process."""
        trials: list[Trial] = []
        for _ in range(MOST_CRASHES + 1):
            left = series.budget - sum(trial.work for trial in trials)
            trials += self.run(replace(series, sources=series.sources[len(trials) :], budget=left))[0]
            if not trials or trials[-1] is not CRASHED or len(trials) == len(series.sources):
                break
        return trials

    def _step(self, series: Series) -> Read:
        running, editing = DIALECTS[self.kernel].running, DIALECTS[self.kernel].editing
        calls = series.calls and [tuple(map(running.argument, call)) for call in series.calls]
        orders: dict[str, Any] = {"name": self.name, "calls": calls, "apart": series.apart}
        orders |= {"limit": series.limit, "budget": series.budget, "setting_limit": MOST_WORK}
        attempts = (editing.order("attempt", source) for source in series.sources)
        return Read(
            NAME, (editing.order("prepare", series.setting, orders), *attempts), True, editing.AS_IT_IS
        )


def _trials(reply: Reply, series: Series) -> list[Trial]:
    trials: list[Trial] = []
    for returned in reply.returned[1:]:
        match returned:
            case None:
                return trials
            case [list(values), list(errors), int(work), float(seconds)] if len(values) == len(errors):
                trials.append(
                    Trial(
                        values,
                        [str(error)[:LONGEST_ERROR] for error in errors],
                        max(0, work),
                        max(0, seconds),
                    )
                )
            case _:
                trials.append(Trial([None], ["Oversized"]))
    return trials if len(trials) == len(series.sources) else [*trials, CRASHED]


@dataclass(frozen=True)
class Score:
    answers: list[Any]  # None where one is not well formed
    right: list[bool]
    progress: float  # from 0, for code that raises, to 1

    @property
    def is_right(self) -> bool:
        return all(self.right)


class Target:
    """What a version should give: one answer, or one for each call."""

    def __init__(self, expected: Expected | Sequence[Expected], slack: float = 1):
        if isinstance(expected, Expected):
            expected = expected.calls if isinstance(expected, Returns) else [expected]
        self.expected, self.slack = list(expected), slack
        self._known: dict[tuple[int, str], tuple[Any, bool, float]] = {}  # most versions repeat a value

    def score(self, trial: Trial) -> Score:
        found = []
        for at in range(len(self.expected)):
            if at >= len(trial.values) or trial.errors[at]:
                found.append((None, False, 0.0))
                continue
            if (seen := (at, repr(trial.values[at]))) not in self._known:
                self._known[seen] = self._compare(self.expected[at], trial.values[at])
            found.append(self._known[seen])
        answers, right, progress = map(list, zip(*found, strict=True))
        return Score(answers, right, sum(progress) / len(progress))

    def _compare(self, expected: Expected, plain: Plain) -> tuple[Any, bool, float]:
        try:
            fault, answer = conform(plain, expected.forms[0])
        except (TypeError, ValueError, LookupError):  # forged, since only a reader of its own bounds it
            return None, False, 0.0
        if fault:
            return None, False, 0.05 if fault == "missing" else 0.1
        if expected.accepts(answer, self.slack):
            return answer, True, 1.0
        if not (expected.kind.holds_numbers and np.size(answer) > 1):
            return answer, False, 0.2
        near = np.abs(answer - expected.value) <= RELATIVE_TOLERANCE * self.slack * np.abs(expected.value)
        return answer, False, 0.2 + 0.5 * float(near.mean())
