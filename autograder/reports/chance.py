"""How likely a variant drawn at random is to have some given numbers as its answers.

Every variant is drawn independently of whatever an honest student types. So the chance that a classmate's
answers match is the share of all possible variants that lie that close, and the class is a sample of them.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

FINEST = 1e-9  # relative: digits past this are rounding noise
DECIMALS, LARGEST_COUNT = 4, 1000  # of a mean of rounded data


@dataclass(frozen=True)
class Match:
    """One typed number that is also an answer of one variant."""

    answers: Floats  # that answer for each variant in the class; NaN where there is none
    tolerance: float


def chance_of(matches: list[Match], variant: int) -> float:
    """For numbers of one exercise. Each counts only for what the earlier ones leave open."""
    chance = 1.0
    earlier: list[Floats] = []
    for match in sorted(matches, key=lambda match: match.tolerance / (abs(match.answers[variant]) or 1)):
        value = float(match.answers[variant])
        tolerance = max(match.tolerance, FINEST * abs(value), _grid_step(value) / 2)
        with np.errstate(all="ignore"):
            views = list(_views(match.answers, tolerance, earlier, variant))
        chance *= max(_share_near(view, variant, width) for view, width in views)
        earlier.append(match.answers)
    return chance


def _views(
    answers: Floats, tolerance: float, earlier: list[Floats], variant: int
) -> Iterator[tuple[Floats, float]]:
    """The answer, and what is left of it given the earlier ones: a mean is only a sum over a count."""
    yield answers, tolerance
    if not earlier:
        return
    yield _residuals(answers, earlier), tolerance
    logs = [np.log(np.abs(column)) for column in (answers, *earlier)]
    own, *others = logs
    if np.isfinite(own[variant]):
        relative = tolerance / abs(answers[variant])
        others = [column for column in others if np.isfinite(column[variant])]
        yield _residuals(own, others), relative
        yield from ((own - column, relative) for column in others)


def _residuals(answers: Floats, predictors: list[Floats]) -> Floats:
    design = np.column_stack([np.ones_like(answers), *predictors])
    known = np.isfinite(design).all(axis=1) & np.isfinite(answers)
    if known.sum() < 2 * design.shape[1]:
        return np.zeros_like(answers)  # too few variants to show that it is not determined by the others
    residuals: Floats = answers - design @ np.linalg.lstsq(design[known], answers[known], rcond=None)[0]
    return residuals


def _share_near(values: Floats, variant: int, tolerance: float) -> float:
    """From the density of the nearest other variants, or the count within the tolerance if that is higher."""
    distances = np.abs(np.delete(values, variant) - values[variant])
    distances = distances[np.isfinite(distances)]
    if not distances.size:
        return 1.0
    nearest = math.isqrt(distances.size)
    radius = np.partition(distances, nearest - 1)[nearest - 1]
    expected = nearest * tolerance / radius if radius > tolerance else 0
    return float(max(expected, np.sum(distances <= tolerance)) / distances.size)


def _grid_step(value: float) -> float:
    """A median or a mean of rounded data is a decimal over a count, and its many digits prove little."""
    fraction = Fraction(value * 10**DECIMALS).limit_denominator(LARGEST_COUNT) / 10**DECIMALS
    return 1 / fraction.denominator if abs(fraction - value) <= 1e-14 * abs(value) else 0.0
