"""Find the edit of the worked solution that gives the student's value: a slip of concept, or a typed number.

No code of the student's runs beside the solution. Their value is compared here.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.dialects.edit import COMMON, RARE
from autograder.explaining.bench import Series, Target
from autograder.explaining.case import Case
from autograder.explaining.excerpt import solution_excerpt
from autograder.explaining.repair import BUDGET, FEWEST_VERSIONS, LEAST_LIMIT, MOST_BUDGET
from autograder.explaining.sheets import Sheet
from autograder.explaining.versions import Version, distance_to, one_edit_from

MOST_VERSIONS, MOST_PROOFS = 800, 6
SAME = 1e-3  # as a share: two ways to integrate differ by less
BY_CHANCE = 0.02  # the highest probability that a typed number meets some edit's value by luck
WIDTH = 2  # the factor, on each side of that number, over which the edits' values are counted
# The slips that a student can make by any route, and recognise from their name alone.
OF_CONCEPT = {
    *(
        "brackets",
        "complement",
        "divisor",
        "exchanged",
        "extra_factor",
        "extra_root",
        "extra_square",
        "extra_term",
    ),
    *("factor", "mean_or_median", "min_or_max", "missing_factor", "missing_term", "no_absolute", "no_root"),
    *("no_square", "not_cumulated", "not_sorted", "off_by_one", "one_case_only", "order_of_results"),
    *("order_of_steps", "other_data", "plus_or_minus", "position_or_value", "power", "reversed_subtraction"),
    *("sign", "sum_or_mean", "upside_down", "variable", "variance_or_deviation", "formula_sides"),
}


def find_imitation(case: Case) -> Version | None:
    right = case.expected(case.sheet)
    [theirs] = case.score.answers
    if theirs is None or case.is_simulated or not right.kind.holds_numbers:
        return None
    if case.verdict.typed:
        return _of_a_typed_value(case, theirs) if right.continuous else None
    if not case.can_be_proven:
        return None
    # The solution's versions are run once for the class, on other data. The student's code meets them there.
    sheets, elsewhere = case.other_sheets, []
    for sheet, trial in zip(sheets, case.on_other_data, strict=True):
        elsewhere += Target(case.expected(sheet)).score(trial).answers
    # What does not depend on the data, such as a starting point, is reached by too many ways.
    if any(value is None for value in elsewhere) or all(_same(value, theirs) for value in elsewhere):
        return None
    known = case.shared.once(("versions", case.name), lambda: _versions_on(case, sheets[0], RARE))
    alike = [version for version, value in known if _same(value, elsewhere[0])]
    # Several slips can give one value. It must be one that makes the solution no less like their code.
    distance = distance_to(case.answer.code, case.dialect.editing)
    alike = [version for version in alike if distance(version.source) <= distance(version.changes[0].source)]
    alike.sort(key=lambda version: distance(version.source) + version.plain_cost)
    if not (alike := alike[:MOST_PROOFS]):
        return None
    others = [case.sheet, *sheets[1:]]
    sources = [version.source for version in alike]
    every = (
        Series(solution_excerpt(sheet, case.name).setting(sheet), sources, limit=_limit(case))
        for sheet in others
    )
    results = case.without_files.run(*every)
    for at, version in enumerate(alike):
        if all(
            at < len(trials) and _same(Target(case.expected(sheet)).score(trials[at]).answers[0], value)
            for sheet, trials, value in zip(others, results, [theirs, *elsewhere[1:]], strict=True)
        ):
            return version
    return None


def _of_a_typed_value(case: Case, theirs: Any) -> Version | None:
    """There is no other data to try it on. So the digits must be many enough to rule out luck."""
    if not np.all(theirs):
        return None
    margins = np.reshape([_half_a_unit(entry) for entry in np.ravel(theirs)], np.shape(theirs))
    values = [
        (version, value)
        for version, value in _versions_on(case, case.sheet, COMMON + 0.5)
        if value is not None
    ]
    for highest in (1, COMMON + 0.5):  # the usual slips are few, so they need fewer digits
        pool = [(version, value) for version, value in values if version.plain_cost <= highest]
        alike = [version for version, value in pool if np.all(np.abs(value - theirs) <= margins)]
        ratios = {repr(value): value / theirs for _, value in pool}.values()
        nearby = sum(bool(np.all((ratio > 1 / WIDTH) & (ratio < WIDTH))) for ratio in ratios)
        if alike and nearby * np.min(margins / np.abs(theirs)) / np.log(WIDTH) <= BY_CHANCE:
            return min(alike, key=lambda version: version.plain_cost)
    return None


def _half_a_unit(typed: float) -> float:
    """Of its last significant digit."""
    digits = next((digits for digits in range(1, 7) if float(f"{typed:.{digits}g}") == typed), 7)
    return float(0.5001 * 10 ** (np.floor(np.log10(abs(typed))) - digits + 1))


def _versions_on(case: Case, sheet: Sheet, highest: float) -> Sequence[tuple[Version, Any]]:
    """The solution with one slip, and what it then gives. Versions that are still right are left out."""
    solution = solution_excerpt(sheet, case.name)
    versions = one_edit_from(
        Version(solution.code), solution.scope(sheet, solution.code), case.dialect.editing
    )
    versions = [v for v in versions if v.plain_cost <= highest and v.changes[0].edit.slip_made in OF_CONCEPT]
    versions = sorted(versions, key=lambda version: version.plain_cost)[:MOST_VERSIONS]
    budget = min(MOST_BUDGET, max(BUDGET, FEWEST_VERSIONS * case.solution_work))
    series = Series(
        solution.setting(sheet), [version.source for version in versions], None, _limit(case), budget
    )
    target = Target(case.expected(sheet))
    scores = map(target.score, case.without_files.run_through(series)) if versions else ()
    return [
        (version, score.answers[0])
        for version, score in zip(versions, scores, strict=False)
        if not score.is_right
    ]


def _limit(case: Case) -> int:
    return max(LEAST_LIMIT, 4 * case.solution_work)


def _same(value: Any, other: Any) -> bool:
    return value is not None and bool(np.all(np.abs(value - other) <= SAME * np.abs(other)))
