"""Least absolute deviations: empirical risk minimisation under L1, where minimisers can tie."""

import numpy as np
from numpy.typing import ArrayLike

from reference import validation
from reference.hypotheses import Fit, Space, require_full_rank
from reference.squares import minimise_squares
from reference.validation import TIE, Array

# Trying every pair of points takes n³ steps, which beats a linear programme on small samples only.
_PAIRS_ARE_FASTER = 60
_PAIRS_LIMIT = 200


def least_absolute(x: ArrayLike, y: ArrayLike, degree: int = 1, intercept: bool = True) -> Fit:
    """One f̂ that minimises Σ |y_i − f(x_i)|. Its `risk` is unique; its coefficients may not be."""
    x, y = validation.sample(x, y)
    space = Space.around(x, degree, intercept)
    design = space.design(x)
    if x.ndim == 1 and degree == 1 and intercept and y.size <= _PAIRS_ARE_FASTER:
        return Fit(space, _best_through_two_points(design, y)[0], x, y, "l1")
    return Fit(space, minimise_absolute(design, y, np.ones(y.size)), x, y, "l1")


def least_absolute_lines(x: ArrayLike, y: ArrayLike) -> list[Fit]:
    """The distinct best lines through two points. The L1 minimisers are exactly their weighted means."""
    x = validation.vector("x", x)
    y = validation.vector("y", y, x.size)
    if x.size > _PAIRS_LIMIT:
        raise ValueError(f"x must hold at most {_PAIRS_LIMIT} points, not {x.size}")
    space = Space.around(x, 1)
    remaining = _best_through_two_points(space.design(x), y)
    lines = []
    while remaining.size:
        lines.append(Fit(space, remaining[0], x, y, "l1"))
        remaining = remaining[abs(remaining - remaining[0]).max(axis=1) > 1e3 * TIE * abs(y).max()]
    return lines


def minimise_absolute(design: Array, y: Array, weights: Array) -> Array:
    """A b that minimises Σ w_i |y_i − design_i · b|."""
    from scipy.optimize import linprog

    # The solver's tolerances are absolute, so it gets what least squares leaves, brought to unit size.
    start = minimise_squares(design, y, weights)
    residuals = y - design @ start
    size = abs(residuals).mean() or 1.0
    # The dual programme: maximise r · d, with designᵀ d = 0 and |d_i| ≤ w_i. Its multipliers are −b.
    bounds = np.column_stack([-weights, weights]) / weights.max()
    dual = linprog(-residuals / size, A_eq=design.T, b_eq=np.zeros(start.size), bounds=bounds)
    if not dual.success:
        raise ValueError(f"x and y give a linear programme that could not be solved: {dual.message}")
    return np.asarray(start - size * dual.eqlin.marginals)


def _best_through_two_points(design: Array, y: Array) -> Array:
    """The risk is convex and piecewise linear, and its corners are the lines through two points."""
    t = design[:, 1]
    left, right = np.nonzero(t[:, np.newaxis] < t)
    require_full_rank(2 if left.size else 1, design)
    slopes = (y[right] - y[left]) / (t[right] - t[left])
    candidates = np.column_stack([y[left] - slopes * t[left], slopes])
    risks = abs(y - candidates @ design.T).mean(axis=1)
    order = np.argsort(risks, kind="stable")
    return np.asarray(candidates[order[risks[order] <= risks.min() + TIE * abs(y).max()]])
