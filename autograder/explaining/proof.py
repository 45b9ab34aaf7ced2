"""Among the versions that give the right value on the student's data, find one that is not right by luck."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import filterfalse

import numpy as np

from autograder.dialects.edit import COMMON, USUAL, Scope, edited
from autograder.explaining.bench import Call, Score, Series, Target
from autograder.explaining.case import Case
from autograder.explaining.sheets import Sheet
from autograder.explaining.versions import Version, in_batches

CHANGE_THE_DRAWS = {
    "carried_over",
    "total_not_reset",
    "reseeded",
    "reset_in_loop",
    "not_reset",
    "outside_loop",
    "overwritten",
    "one_draw",
    "missing_option",
    "argument_name",
}
OF_NAMING = {
    "variable",
    "other_data",
    "number",
    "fixed_number",
    "position",
    "off_by_one",
    "loop_values",
    "coefficient",
    "counted_from_zero",
    "formula_power",
    "formula_terms",
}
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


@dataclass
class Prover:
    case: Case
    scope: Scope
    setting: list[str]  # on the student's own data
    limit: int
    light: bool  # the versions were tried on fewer samples, and within a wider band
    target: Target
    start: Score  # of the code as written, tried in the same way
    proofs_left: int = MOST_PROOFS

    def first_proven(self, passed: list[Tried]) -> Version | None:
        if self.light:
            passed = [one for one in passed if self._is_promising(one)]
        if not self.case.can_be_proven:
            passed = [one for one in passed if self._is_credible_unproven(one.version)]
        if not self.case.is_simulated:  # two edits have many ways to come near by luck
            passed = [one for one in passed if len(one.version.changes) == 1 or self._is_very_near(one.score)]
        passed = [one for one in passed if self._is_allowed(one.version)]
        passed.sort(key=lambda one: one.version.cost + one.version.plain_cost)
        versions = [one.version for one in passed]
        for batch in in_batches(versions, (1, 1, 2) if self.case.is_simulated else (6,)):
            if self.proofs_left <= 0:
                break
            self.proofs_left -= len(batch) if self.case.is_simulated else 1
            if found := next(filterfalse(self._hides_a_term, self._proven(batch)), None):
                return found
        return None

    def _hides_a_term(self, version: Version) -> bool:
        """It leaves a term in that it has only made too small to matter, such as `0.01 ** n`."""
        edits = [change.edit for change in version.changes if change.edit.slip in CAN_SHRINK]
        editing = self.case.dialect.editing
        if not edits or self.case.is_simulated or editing.POWER not in version.source:
            return False
        shorter = [
            edited(version.source, [removal])
            for removal in editing.edits(version.source, self.scope)
            if removal.slip == "extra_term"
            and editing.POWER in removal.subject
            and any(e.new in removal.old or removal.old in e.new for e in edits)
        ]
        series = Series(self.setting, shorter, self.case.calls(self.case.sheet), self.limit)
        exact = Target(self.target.expected, VERY_NEAR)
        return bool(shorter) and any(exact.score(trial).is_right for trial in self.case.bench.run(series)[0])

    def _is_allowed(self, version: Version) -> bool:
        """A question may forbid the very call that would mend the code."""
        return not self.case.dialect.tracing.breach_of(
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
        full = self.case.score.answers[0]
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
