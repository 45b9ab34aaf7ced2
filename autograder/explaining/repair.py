"""Find the smallest edit of the student's own code that makes it right, on their data and on other data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse

import numpy as np

from autograder.authoring.demands import breach_of
from autograder.dialects.discovery import DEFAULT
from autograder.dialects.edit import COMMON, USUAL, edited
from autograder.explaining.bench import Call, Score, Series, Target
from autograder.explaining.case import Case
from autograder.explaining.sheets import Sheet
from autograder.explaining.versions import (
    Version,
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
CHANGE_THE_DRAWS = {
    "carried_over",
    "total_not_reset",
    "reseeded",
    "reset_in_loop",
    "not_reset",
    "outside_loop",
    "overwritten",
    "one_draw",
}
OF_NAMING = {"variable", "other_data", "number", "fixed_number", "position", "off_by_one", "loop_values"}
CAN_SHRINK = {"brackets", "number", "power", "sign", "plus_or_minus", "variable", "fixed_number"}
MOST_PROOFS = 6
# Shares of the tolerance: for several edits, and for where there is no other data set to try.
VERY_NEAR, EXACTLY = 0.1, 0.02


@dataclass(frozen=True)
class Tried:
    version: Version
    score: Score


@dataclass(frozen=True)
class Proof:
    sheet: Sheet
    calls: Sequence[Call] | None
    target: Target


class Search:
    def __init__(self, case: Case):
        self.case, self.original = case, Version(case.answer.code)
        self.scope = case.answer.scope(case.sheet, case.solution.code)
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
        self.proofs_left = MOST_PROOFS
        self.tried: list[Tried] = []

    def repair(self, briefly: bool) -> Version | None:
        self.start = self.target.score(self.case.as_written)
        if self.light:
            self.start = next((tried.score for tried in self._try([self.original])), self.start)
        singles = one_edit_from(self.original, self.scope)
        if found := self._among(singles, BATCHES[: 1 if self.light else 2] if briefly else BATCHES):
            return found
        if briefly or not self.case.can_be_proven:
            return None
        first_edits, self.budget = self.tried, self.stage_budget
        if self.case.is_a_choice:  # two unrelated edits reach a few classes by many a strange way
            return self._among(repeated_slips(singles), (PAIRS,))
        if found := self._among(
            [*self._predicted(first_edits), *repeated_slips(singles)[:PAIRS]], (2 * PAIRS,)
        ):
            return found
        parents = _advances(first_edits, self.start.progress)
        for _ in range(MOST_EDITS - 1):
            self.tried = []
            for parent in parents:
                if found := self._among(one_edit_from(parent.version, self.scope), FURTHER_BATCHES):
                    return found
            parents = _advances(self.tried, parents[0].score.progress)[:2] if parents else []
        self.budget = max(self.budget, self.stage_budget // 4)
        return self._among(likely_pairs(singles), (PAIRS,))

    def _among(self, versions: Sequence[Version], sizes: Sequence[int]) -> Version | None:
        fresh = [
            version for version in versions if version.source not in self.seen and not version.is_a_rewrite
        ]
        for batch in _batches(fresh, sizes):
            if self.budget <= 0:
                break
            self.seen.update(version.source for version in batch)
            tried = self._try(batch)
            self.tried += tried
            if found := self._first_proven([one for one in tried if one.score.is_right]):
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
        return DEFAULT.editing.lightened(source, LIGHTER)

    def _predicted(self, singles: list[Tried]) -> list[Version]:
        at = self.start.right.index(False) if False in self.start.right else 0
        right = self.target.expected[at]
        if self.start.answers[at] is None or not (right.continuous and right.kind.holds_numbers):
            return []
        versions, values = [one.version for one in singles], [one.score.answers[at] for one in singles]
        return promising_pairs(versions, values, self.start.answers[at], right.value, PAIRS)

    def _first_proven(self, passed: list[Tried]) -> Version | None:
        if self.light:
            passed = [one for one in passed if self._is_promising(one)]
        if not self.case.can_be_proven:
            passed = [one for one in passed if self._is_credible_unproven(one.version)]
        if not self.case.is_simulated:  # two edits have many ways to come near by luck
            passed = [one for one in passed if len(one.version.changes) == 1 or self._is_very_near(one.score)]
        passed = [one for one in passed if self._is_allowed(one.version)]
        passed.sort(key=lambda one: one.version.cost + one.version.plain_cost)
        versions = [one.version for one in passed]
        for batch in _batches(versions, (1, 1, 2) if self.case.is_simulated else (6,)):
            if self.proofs_left <= 0:
                break
            self.proofs_left -= len(batch) if self.case.is_simulated else 1
            if found := next(filterfalse(self._hides_a_term, self._proven(batch)), None):
                return found
        return None

    def _hides_a_term(self, version: Version) -> bool:
        """It leaves a term in that it has only made too small to matter, such as `0.01 ** n`."""
        edits = [change.edit for change in version.changes if change.edit.slip in CAN_SHRINK]
        if not edits or self.case.is_simulated or "**" not in version.source:
            return False
        shorter = [
            edited(version.source, [removal])
            for removal in DEFAULT.editing.edits(version.source, self.scope)
            if removal.slip == "extra_term"
            and "**" in removal.subject
            and any(e.new in removal.old or removal.old in e.new for e in edits)
        ]
        series = Series(self.setting, shorter, self.case.calls(self.case.sheet), self.limit)
        exact = Target(self.target.expected, VERY_NEAR)
        return bool(shorter) and any(exact.score(trial).is_right for trial in self.case.bench.run(series)[0])

    def _is_allowed(self, version: Version) -> bool:
        """A question may forbid the very call that would mend the code."""
        return not breach_of(
            self.case.expected(self.case.sheet).forms, (*self.setting, version.source), self.case.name
        )

    def _is_very_near(self, score: Score) -> bool:
        pairs = zip(self.target.expected, score.answers, strict=True)
        return all(right.accepts(answer, VERY_NEAR) for right, answer in pairs)

    def _is_credible_unproven(self, version: Version) -> bool:
        """It makes the code run, or puts a likely name or number right. Arithmetic can reach a constant anyhow."""
        edit = version.changes[0].edit
        if self.start.answers[0] is None and edit.cost <= USUAL:
            return True
        is_nearer_the_solution = version.cost < edit.cost
        uses_an_unused_name = edit.slip == "variable" and edit.cost < COMMON
        return (
            edit.slip in OF_NAMING
            and len(edit.splices) == 1
            and (is_nearer_the_solution or uses_an_unused_name)
        )

    def _is_promising(self, light: Tried) -> bool:
        """Much passes in a light run's wide band. But those runs share their random numbers, so what an edit
        does to one predicts the full run, unless it changes which numbers count.
        """
        before, after = self.start.answers[0], light.score.answers[0]
        full = self.target.score(self.case.as_written).answers[0]
        if before is None or full is None:
            return True
        if np.array_equal(before, after):
            return False
        with np.errstate(all="ignore"):
            guesses = (full + after - before, full * after / before)
        slips = {change.edit.slip for change in light.version.changes}
        return bool(slips & CHANGE_THE_DRAWS) or any(
            self.target.expected[0].accepts(guess, 1.5) for guess in guesses
        )

    def _proven(self, versions: list[Version]) -> list[Version]:
        """Those that are right on all other data too."""
        case = self.case
        slack = 1 if case.can_be_proven or case.is_simulated else EXACTLY
        sheets = [case.sheet, *case.other_sheets] if self.light or slack < 1 else case.other_sheets
        tests = [Proof(sheet, case.calls(sheet), Target(case.expected(sheet), slack)) for sheet in sheets]
        if case.is_function and case.inputs.calls:
            tests.append(Proof(case.sheet, case.inputs.calls, Target(case.inputs.expected)))
        # A simulation is slow, so it stops at the first data set that refutes it.
        for group in [[test] for test in tests] if case.is_simulated else [tests]:
            versions = self._passing(versions, group) if versions else []
        return versions

    def _passing(self, versions: list[Version], tests: list[Proof]) -> list[Version]:
        """As written, or with the numbers that the student copied from their data copied from the other."""
        case, every = self.case, []
        for test in tests:
            spellings = (
                text for one in versions for text in (one.source, case.as_typed_on(test.sheet, one.source))
            )
            every.append(
                Series(
                    case.answer.setting(test.sheet), list(dict.fromkeys(spellings)), test.calls, self.limit
                )
            )
        for test, series, trials in zip(tests, every, case.bench.run(*every), strict=True):
            ran = zip(series.sources, trials, strict=False)
            right = {source for source, trial in ran if test.target.score(trial).is_right}
            versions = [
                one for one in versions if right & {one.source, case.as_typed_on(test.sheet, one.source)}
            ]
        return versions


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


def _batches(versions: Sequence[Version], sizes: Sequence[int]) -> Iterator[list[Version]]:
    start = 0
    for size in sizes:
        if batch := list(versions[start : start + size]):
            yield batch
        start += size
