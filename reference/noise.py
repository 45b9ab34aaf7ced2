"""Laws of Y given X = x. Each method takes `level`, the value at x of the population's curve.

For both laws that level is the conditional median.
"""

from dataclasses import dataclass

import numpy as np

from reference import validation
from reference.validation import Array


@dataclass(frozen=True, kw_only=True)
class GaussianNoise:
    """Y = level + ε, with ε ~ N(0, variance). The mean and the median agree."""

    variance: float

    def __post_init__(self) -> None:
        validation.positive("variance", self.variance)

    @property
    def sigma(self) -> float:
        return float(np.sqrt(self.variance))

    def draw(self, level: Array, rng: np.random.Generator) -> Array:
        return level + rng.normal(0, self.sigma, level.shape)

    def mean(self, level: Array) -> Array:
        return level

    def central_moments(self, level: Array) -> tuple[Array, Array, Array]:
        """Of orders 2, 3 and 4."""
        variance = np.full_like(level, self.variance)
        return variance, np.zeros_like(level), 3 * variance**2

    def density(self, level: Array, y: Array) -> Array:
        return _normal_density((y - level) / self.sigma) / self.sigma

    def cdf(self, level: Array, y: Array) -> Array:
        return _normal_cdf((y - level) / self.sigma)

    def absolute_error(self, level: Array, prediction: Array) -> Array:
        """E|Y − prediction|."""
        z = (prediction - level) / self.sigma
        return self.sigma * (2 * _normal_density(z) + z * (2 * _normal_cdf(z) - 1))


@dataclass(frozen=True, kw_only=True)
class LogNormalNoise:
    """Y = level × exp(σZ), with Z ~ N(0, 1). The mean is exp(σ²/2) times the median."""

    sigma: float

    def __post_init__(self) -> None:
        validation.positive("sigma", self.sigma)

    def draw(self, level: Array, rng: np.random.Generator) -> Array:
        return level * rng.lognormal(0, self.sigma, level.shape)

    def mean(self, level: Array) -> Array:
        return level * float(np.exp(self.sigma**2 / 2))

    def central_moments(self, level: Array) -> tuple[Array, Array, Array]:
        """Of orders 2, 3 and 4."""
        w = float(np.exp(self.sigma**2))
        variance = self.mean(level) ** 2 * (w - 1)
        skewness, kurtosis = (w + 2) * (w - 1) ** 0.5, w**4 + 2 * w**3 + 3 * w**2 - 3
        return variance, skewness * variance**1.5, kurtosis * variance**2

    def density(self, level: Array, y: Array) -> Array:
        return _normal_density(self._score(level, y)) / (self.sigma * np.where(y > 0, y, 1))

    def cdf(self, level: Array, y: Array) -> Array:
        return _normal_cdf(self._score(level, y))

    def absolute_error(self, level: Array, prediction: Array) -> Array:
        """E|Y − prediction|."""
        z = self._score(level, prediction)
        return self.mean(level) * (1 - 2 * _normal_cdf(z - self.sigma)) + prediction * (
            2 * _normal_cdf(z) - 1
        )

    def _score(self, level: Array, y: Array) -> Array:
        """The Z that gives y, or −∞ where y ≤ 0."""
        with np.errstate(divide="ignore"):
            return np.log(np.maximum(y, 0) / level) / self.sigma


def _normal_density(z: Array) -> Array:
    return np.asarray(np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi))


def _normal_cdf(z: Array) -> Array:
    from scipy.special import ndtr

    return np.asarray(ndtr(z))
