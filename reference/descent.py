"""Gradient descent on R̂_n(β₀, β₁) = (1/n) Σ (y_i − β₀ − β₁ x_i)², a mean and not a sum."""

import numpy as np
from numpy.typing import ArrayLike

from reference import validation
from reference.hypotheses import Fit, Space
from reference.validation import Array


def risk_gradient(x: ArrayLike, y: ArrayLike, intercept: float, slope: float) -> Array:
    """(∂R̂/∂β₀, ∂R̂/∂β₁) = −(2/n) Σ (1, x_i)(y_i − β₀ − β₁ x_i)."""
    beta = [validation.number("intercept", intercept), validation.number("slope", slope)]
    return np.asarray(_gradient_map(x, y) @ np.append(beta, 1))


def largest_stable_rate(x: ArrayLike) -> float:
    """Descent converges at every learning rate below this one: 2 over the bowl's greatest curvature."""
    hessian = _gradient_map(x, x)[:, :2]
    return float(2 / np.linalg.eigvalsh(hessian)[-1])


def gradient_descent(
    x: ArrayLike, y: ArrayLike, learning_rate: float, steps: int, start: ArrayLike = (0, 0)
) -> Fit:
    """The line after `steps` updates β ← β − learning_rate × ∇R̂(β), from `start` = (β₀, β₁)."""
    step = _step_map(x, y, learning_rate)
    first = np.append(validation.vector("start", start, 2), 1)
    with np.errstate(over="ignore", invalid="ignore"):
        last = np.linalg.matrix_power(step, validation.integer("steps", steps, 0)) @ first
    return Fit(Space.unscaled(1), _unless_overflowed(last[:2]), *validation.sample(x, y), "l2")


def descent_path(
    x: ArrayLike, y: ArrayLike, learning_rate: float, steps: int, start: ArrayLike = (0, 0)
) -> Array:
    """Every (β₀, β₁) that `gradient_descent` visits, `start` first: steps + 1 rows."""
    step = _step_map(x, y, learning_rate)
    path = [np.append(validation.vector("start", start, 2), 1)]
    with np.errstate(over="ignore", invalid="ignore"):
        for _ in range(validation.integer("steps", steps, 0)):
            path.append(step @ path[-1])
    return _unless_overflowed(np.array(path)[:, :2])


def _gradient_map(x: ArrayLike, y: ArrayLike) -> Array:
    """The gradient is affine in β: it is this matrix times (β₀, β₁, 1)."""
    x = validation.vector("x", x)
    y = validation.vector("y", y, x.size)
    columns = np.column_stack([np.ones(x.size), x, -y])
    return np.asarray(2 / x.size * columns[:, :2].T @ columns)


def _step_map(x: ArrayLike, y: ArrayLike, learning_rate: float) -> Array:
    """One update as a matrix on (β₀, β₁, 1), so that many updates are one matrix power."""
    step = np.eye(3)
    step[:2] -= validation.positive("learning_rate", learning_rate) * _gradient_map(x, y)
    return step


def _unless_overflowed(beta: Array) -> Array:
    if not np.isfinite(beta).all():
        raise ValueError("learning_rate makes the descent diverge: keep it below largest_stable_rate(x)")
    return beta
