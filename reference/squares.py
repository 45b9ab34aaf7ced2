"""Least squares: empirical risk minimisation under L2."""

import numpy as np
from numpy.typing import ArrayLike

from reference import validation
from reference.hypotheses import Fit, Space, require_full_rank
from reference.validation import Array


def sxy(x: ArrayLike, y: ArrayLike) -> float:
    """Σ (x_i − x̄)(y_i − ȳ), the numerator of the slope."""
    x = validation.vector("x", x)
    y = validation.vector("y", y, x.size)
    return float((x - x.mean()) @ (y - y.mean()))


def sxx(x: ArrayLike) -> float:
    """Σ (x_i − x̄)², the denominator of the slope."""
    return sxy(x, x)


def least_squares(x: ArrayLike, y: ArrayLike, degree: int = 1, intercept: bool = True) -> Fit:
    """The f̂ that minimises Σ (y_i − f(x_i))². `x` is a vector, or has one column per variable."""
    x, y = validation.sample(x, y)
    space = Space.around(x, degree, intercept)
    return Fit(space, minimise_squares(space.design(x), y, np.ones(y.size)), x, y, "l2")


def minimise_squares(design: Array, y: Array, weights: Array) -> Array:
    """The b that minimises Σ w_i (y_i − design_i · b)²."""
    root = np.sqrt(weights)
    coordinates, _, rank, _ = np.linalg.lstsq(design * root[:, np.newaxis], y * root, rcond=None)
    require_full_rank(int(rank), design)
    return np.asarray(coordinates)
