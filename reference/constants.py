"""The best constant: the mean under L2, a median under L1, a most frequent value under 0-1.

`weights` turns the sample into a finite law, which is how populations use the same formulas.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from reference import validation
from reference.losses import Loss, loss_function
from reference.validation import TIE, Array


class Interval(NamedTuple):
    """The closed interval [low, high], which may be one point."""

    low: float
    high: float

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2

    def nearest(self, value: float) -> float:
        """The point of the interval closest to `value`."""
        return min(max(validation.number("value", value), self.low), self.high)


def best_constant(y: ArrayLike, loss: Loss = "l2", weights: ArrayLike | None = None) -> float:
    """One minimiser. On a tie: the middle of the medians, or the smallest of the modes."""
    loss_function(loss)
    if loss == "l1":
        return median_interval(y, weights).middle
    if loss == "0-1":
        return modes(y, weights)[0]
    values, mass = _finite_law(y, weights)
    return float(values @ mass / mass.sum())


def median_interval(y: ArrayLike, weights: ArrayLike | None = None) -> Interval:
    """Every constant that minimises the L1 risk: none has more than half the mass on either side."""
    values, mass = _finite_law(y, weights)
    below = mass.cumsum() / mass.sum()
    return Interval(float(values[below >= 0.5 - TIE][0]), float(values[below > 0.5 + TIE][0]))


def modes(y: ArrayLike, weights: ArrayLike | None = None) -> tuple[float, ...]:
    """Every constant that minimises the 0-1 risk, in rising order."""
    values, mass = _finite_law(y, weights)
    return tuple(values[mass >= mass.max() * (1 - TIE)].tolist())


def _finite_law(y: ArrayLike, weights: ArrayLike | None) -> tuple[Array, Array]:
    """The distinct values in rising order, and the mass of each."""
    y = validation.vector("y", y)
    weights = validation.one_each("weights", 1 if weights is None else weights, y.size)
    if (weights < 0).any() or not weights.any():
        raise ValueError("weights must not be negative, nor all zero")
    values, positions = np.unique(y, return_inverse=True)
    return values, np.asarray(np.bincount(positions, weights), dtype=np.float64)
