"""Populations given by a table: finitely many groups x, and finitely many classes or values y."""

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from reference import validation
from reference.absolute import minimise_absolute
from reference.constants import Interval, best_constant, median_interval, modes
from reference.hypotheses import Hypothesis, Space, polynomial
from reference.losses import Loss, loss_function
from reference.squares import minimise_squares
from reference.validation import Array, Seed

# A function of x, its values at the points concerned, or one constant.
Rule = Callable[[Array], ArrayLike] | ArrayLike


class DiscretePopulation:
    """P_XY as P(X = x) and P(Y = y | X = x), one row per group. Values default to 0, 1, 2…"""

    def __init__(
        self,
        p_x: ArrayLike,
        p_y_given_x: ArrayLike,
        y_values: ArrayLike | None = None,
        x_values: ArrayLike | None = None,
    ) -> None:
        self.p_x = validation.probabilities("p_x", validation.vector("p_x", p_x))
        self.p_y_given_x = validation.probabilities("p_y_given_x", p_y_given_x)
        if self.p_y_given_x.shape[:-1] != self.p_x.shape:
            raise ValueError(f"p_y_given_x must be a matrix with one row for each of {self.p_x.size} groups")
        self.x_values = _support("x_values", x_values, self.p_x.size)
        self.y_values = _support("y_values", y_values, self.p_y_given_x.shape[1])

    @classmethod
    def binary(cls, p_x: ArrayLike, p_one: ArrayLike) -> Self:
        """Two classes, from P(Y = 1 | X = x)."""
        p_one = validation.vector("p_one", p_one, validation.vector("p_x", p_x).size)
        if ((p_one < 0) | (p_one > 1)).any():
            raise ValueError("p_one must hold probabilities between 0 and 1")
        return cls(p_x, np.column_stack([1 - p_one, p_one]))

    @property
    def joint(self) -> Array:
        """P(X = x, Y = y)."""
        return self.p_x[:, np.newaxis] * self.p_y_given_x

    @property
    def p_y(self) -> Array:
        """P(Y = y)."""
        return self.p_x @ self.p_y_given_x

    def sample(self, n: int, seed: Seed) -> tuple[Array, Array]:
        """D_n, as (x, y)."""
        x, y, mass = self._cells()
        drawn = validation.generator(seed).choice(mass.size, validation.integer("n", n, 1), p=mass)
        return x[drawn], y[drawn]

    def conditional_risks(self, f: Rule, loss: Loss) -> Array:
        """E[ℓ(Y, f(x)) | X = x] in each group."""
        predictions = validation.one_each("f", f(self.x_values) if callable(f) else f, self.p_x.size)
        losses = loss_function(loss)(self.y_values, predictions[:, np.newaxis])
        return np.asarray((self.p_y_given_x * losses).sum(axis=1))

    def risk(self, f: Rule, loss: Loss) -> float:
        """R(f) = Σ P(X = x) E[ℓ(Y, f(x)) | X = x]."""
        return float(self.p_x @ self.conditional_risks(f, loss))

    def bayes_rule(self, loss: Loss) -> Array:
        """f* in each group: the best constant of that group's law. Ties go as in `best_constant`."""
        return np.array([best_constant(self.y_values, loss, law) for law in self.p_y_given_x])

    def bayes_risk(self, loss: Loss) -> float:
        """R* = R(f*)."""
        return self.risk(self.bayes_rule(loss), loss)

    def bayes_classes(self) -> list[tuple[float, ...]]:
        """Every most probable class of each group: all the choices of f* under 0-1."""
        return [modes(self.y_values, law) for law in self.p_y_given_x]

    def median_intervals(self) -> list[Interval]:
        """Every conditional median of each group: all the choices of f* under L1."""
        return [median_interval(self.y_values, law) for law in self.p_y_given_x]

    def best_constant(self, loss: Loss) -> float:
        """f◇ among constants."""
        return best_constant(self.y_values, loss, self.p_y)

    def best_polynomial(self, degree: int, loss: Loss) -> Hypothesis:
        """f◇ among polynomials in `x_values`. Under 0-1, only degree 0."""
        loss_function(loss)
        if validation.integer("degree", degree, 0) == 0:
            return polynomial([self.best_constant(loss)])
        if loss == "0-1":
            raise ValueError(f"degree must be 0 under the 0-1 loss, not {degree}")
        x, y, mass = self._cells()
        space = Space.around(x, degree)
        minimise = minimise_squares if loss == "l2" else minimise_absolute
        return Hypothesis(space, minimise(space.design(x), y, mass))

    def _cells(self) -> tuple[Array, Array, Array]:
        x, y = np.meshgrid(self.x_values, self.y_values, indexing="ij")
        return x.ravel(), y.ravel(), self.joint.ravel()


def _support(name: str, values: ArrayLike | None, size: int) -> Array:
    support = validation.vector(name, np.arange(size) if values is None else values, size)
    if len(set(support.tolist())) < size:
        raise ValueError(f"{name} must not repeat a value")
    return support
