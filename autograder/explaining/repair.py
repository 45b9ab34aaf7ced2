"""Find the smallest edit of the student's own code that makes it right, on their data and on other data."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.explaining.bench import Series, Target
from autograder.explaining.case import Case
from autograder.explaining.proof import Prover, Tried
from autograder.explaining.versions import (
    Version,
    in_batches,
    likely_pairs,
    one_edit_from,
    promising_pairs,
    repeated_slips,
)

LONGEST_CODE = 4_000  # characters, without blanks
MOST_EDITS = 3
# The sandbox cannot tell a right version, so they go in batches, to stop early.
BATCHES = (60, 240, 900)
FURTHER_BATCHES, PAIRS, BEAM = (150, 350), 150, 3
# The budget, in units of work: so many for each stage, or so many versions of slow code, but never above the most.
BUDGET, FEWEST_VERSIONS, MOST_BUDGET = 500_000, 120, 2_500_000
LEAST_LIMIT = 20_000
LIGHTER = 25  # a simulation is first tried on this many times fewer samples


class Search:
    def __init__(self, case: Case):
        self.case, self.original = case, Version(case.answer.code)
        self.editing = case.dialect.editing
        error = next(filter(None, case.as_written.errors), "")
        self.scope = replace(case.answer.scope(case.sheet, case.solution.code), error=error)
        self.setting = case.answer.setting(case.sheet)
        work = case.solution_work
        if "Timeout" not in case.as_written.errors:
            work = max(work, case.as_written.work)
        self.limit = max(LEAST_LIMIT, 4 * work)
        self.light = case.is_simulated and self._lightened(case.answer.code) != case.answer.code
        self.target = Target(case.expected(case.sheet), LIGHTER**0.5 if self.light else 1)
        each = work // LIGHTER if self.light else work
        self.stage_budget = min(MOST_BUDGET, max(BUDGET, FEWEST_VERSIONS * each))
        self.budget = self.stage_budget
        self.seen = {self.original.source}
        self.tried: list[Tried] = []
        self.start = self.target.score(self.case.as_written)
        if self.light:
            self.start = next((tried.score for tried in self._try([self.original])), self.start)
        self.prover = Prover(case, self.scope, self.setting, self.limit, self.light, self.target, self.start)

    def repair(self, briefly: bool) -> Version | None:
        singles = one_edit_from(self.original, self.scope, self.editing)
        if found := self._among(singles, BATCHES[: 1 if self.light else 2] if briefly else BATCHES):
            return found
        if briefly or not self.case.can_be_proven:
            return None
        first_edits, self.budget = self.tried, self.stage_budget
        if self.case.is_a_choice:  # two unrelated edits reach a few classes by many a strange way
            return self._among(repeated_slips(singles, self.editing), (PAIRS,))
        if found := self._among(
            [*self._predicted(first_edits), *repeated_slips(singles, self.editing)[:PAIRS]], (2 * PAIRS,)
        ):
            return found
        parents = _advances(first_edits, self.start.progress)
        for _ in range(MOST_EDITS - 1):
            self.tried = []
            for parent in parents:
                if found := self._among(
                    one_edit_from(parent.version, self.scope, self.editing), FURTHER_BATCHES
                ):
                    return found
            parents = _advances(self.tried, parents[0].score.progress)[:2] if parents else []
        self.budget = max(self.budget, self.stage_budget // 4)
        return self._among(likely_pairs(singles), (PAIRS,))

    def _among(self, versions: Sequence[Version], sizes: Sequence[int]) -> Version | None:
        fresh = [
            version for version in versions if version.source not in self.seen and not version.is_a_rewrite
        ]
        for batch in in_batches(fresh, sizes):
            if self.budget <= 0:
                break
            self.seen.update(version.source for version in batch)
            tried = self._try(batch)
            self.tried += tried
            if found := self.prover.first_proven([one for one in tried if one.score.is_right]):
                return found
        return None

    def _try(self, versions: Sequence[Version]) -> list[Tried]:
        sources = [self._lightened(version.source) if self.light else version.source for version in versions]
        limit = max(LEAST_LIMIT, self.limit // LIGHTER) if self.light else self.limit
        series = Series(self.setting, sources, self.case.calls(self.case.sheet), limit, self.budget)
        trials = self.case.bench.run_through(series)
        self.budget -= sum(trial.work for trial in trials)
        return [
            Tried(version, self.target.score(trial)) for version, trial in zip(versions, trials, strict=False)
        ]

    def _lightened(self, source: str) -> str:
        return self.editing.lightened(source, LIGHTER)

    def _predicted(self, singles: list[Tried]) -> list[Version]:
        at = self.start.right.index(False) if False in self.start.right else 0
        right = self.target.expected[at]
        if self.start.answers[at] is None or not (right.continuous and right.kind.holds_numbers):
            return []
        versions, values = [one.version for one in singles], [one.score.answers[at] for one in singles]
        return promising_pairs(versions, values, self.start.answers[at], right.value, PAIRS)


def find_repair(case: Case, *, briefly: bool = False) -> Version | None:
    """`briefly` tries only the likelier single edits, where the cause is known already."""
    if len("".join(case.answer.code.split())) > LONGEST_CODE:
        return None
    return Search(case).repair(briefly)


def _advances(tried: list[Tried], progress: float) -> list[Tried]:
    """The few versions that got furthest, each by its own way. An edit that costs nothing is surely needed."""
    certain = [one for one in tried if one.version.changes[-1].edit.cost == 0]
    further = [one for one in tried if one.score.progress > progress]
    further.sort(key=lambda one: one.version.cost - 4 * one.score.progress)
    distinct = {repr(one.score.answers): one for one in reversed(further)}
    ordered = [*certain[:1], *(one for one in further if distinct[repr(one.score.answers)] is one)]
    return list({one.version.source: one for one in ordered}.values())[:BEAM]
