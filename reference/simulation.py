"""How L2 risks vary from one sample D_n to the next: what a band around a simulation needs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from reference import validation
from reference.continuous import ContinuousPopulation, jumps_of, values_at
from reference.discrete import Rule
from reference.validation import Array, Seed

_POINTS_PER_BATCH = 20_000


class Spread(NamedTuple):
    """The mean and standard deviation of a quantity across samples."""

    mean: float
    std: float

    def standard_error(self, samples: int) -> float:
        """The standard deviation of its average over that many samples."""
        return float(self.std / np.sqrt(validation.integer("samples", samples, 1)))


@dataclass(frozen=True, eq=False)
class LearntRisks:
    """R̂_n(f̂) and R(f̂) on each simulated sample, and the R(f◇) that lies between their means."""

    empirical_risks: Array
    true_risks: Array
    best_risk: float

    @property
    def empirical(self) -> Spread:
        return _spread(self.empirical_risks)

    @property
    def true(self) -> Spread:
        return _spread(self.true_risks)

    @property
    def optimism(self) -> Spread:
        """R(f̂) − R̂_n(f̂)."""
        return _spread(self.true_risks - self.empirical_risks)

    @property
    def estimation(self) -> Spread:
        """R(f̂) − R(f◇)."""
        return _spread(self.true_risks - self.best_risk)


def fixed_risk_spread(population: ContinuousPopulation, f: Rule, n: int) -> Spread:
    """R̂_n(f) for an f chosen in advance, with no simulation: mean R(f), variance Var ℓ / n."""

    def squared_loss_squared(x: Array) -> Array:
        second, third, fourth = population.noise.central_moments(population.conditional_median(x))
        bias = population.conditional_mean(x) - values_at("f", f, x)
        return np.asarray(fourth + 4 * bias * third + 6 * bias**2 * second + bias**4)

    risk = population.risk(f)
    variance = population.expectation(squared_loss_squared, jumps_of(f)) - risk**2
    return Spread(risk, float(np.sqrt(variance / validation.integer("n", n, 1))))


def learnt_risks(
    population: ContinuousPopulation, n: int, degree: int = 1, samples: int = 20_000, seed: Seed = 0
) -> LearntRisks:
    """Fits least squares on each of `samples` samples of n points. Each true risk is exact.

    With few points per parameter the true risk has heavy tails, and its spread makes no usable band.
    """
    best = population.best_polynomial(degree)
    n = validation.integer("n", n, best.parameters)
    samples = validation.integer("samples", samples, 2)
    rng = validation.generator(seed)
    batch = max(1, _POINTS_PER_BATCH // n)
    empirical, coordinates = np.empty(samples), np.empty((samples, best.parameters))
    for first in range(0, samples, batch):
        rows = slice(first, first + batch)
        x, y = (values.reshape(-1, n) for values in population.sample(empirical[rows].size * n, rng))
        if degree == 1:
            coordinates[rows], residuals = _fit_lines((x - best.space.centre) / best.space.scale, y)
        else:
            coordinates[rows], residuals = _fit_designs(best.space.design(x), y)
        empirical[rows] = _row_products(residuals, residuals) / n

    # f◇ is a projection, so R(f̂) = R(f◇) + E[(f̂(X) − f◇(X))²], a quadratic form in the coordinates.
    basis = best.space.design(population.nodes)
    gram, gaps = basis.T * population.weights @ basis, coordinates - best.coordinates
    best_risk = population.risk(best)
    return LearntRisks(empirical, best_risk + _row_products(gaps @ gram, gaps), best_risk)


def _fit_lines(t: Array, y: Array) -> tuple[Array, Array]:
    """The closed form on every row at once, which is faster than a factorisation for each."""
    t_mean, y_mean = t.mean(axis=1), y.mean(axis=1)
    t, y = t - t_mean[:, np.newaxis], y - y_mean[:, np.newaxis]
    slopes = _row_products(t, y) / _row_products(t, t)
    return np.column_stack([y_mean - slopes * t_mean, slopes]), y - slopes[:, np.newaxis] * t


def _fit_designs(designs: Array, y: Array) -> tuple[Array, Array]:
    q, r = np.linalg.qr(designs)
    projections = q.swapaxes(1, 2) @ y[..., np.newaxis]
    return np.linalg.solve(r, projections)[..., 0], y - (q @ projections)[..., 0]


def _row_products(a: Array, b: Array) -> Array:
    return np.asarray(np.einsum("ij,ij->i", a, b))


def _spread(values: Array) -> Spread:
    return Spread(float(values.mean()), float(values.std(ddof=1)))
