"""Give every student as many hard cases as easy ones, so that luck moves a learner's mark less.

Both draws are stratified: on average, their law is still that of independent draws.
"""

from typing import Any

import numpy as np

CANDIDATES = 6  # that are ranked, for each one that is kept


def fair_populations(candidates: list[Any], count: int, rng: np.random.Generator) -> list[Any]:
    """Spread evenly from the smoothest f* to the most winding, then shuffled."""
    nodes = candidates[0].nodes
    curves = np.array([population.conditional_mean(nodes) for population in candidates])
    basis = np.linalg.qr(np.vander((nodes - nodes.mean()) / np.ptp(nodes), 4))[0]
    beyond_a_cubic = np.square(curves - curves @ basis @ basis.T).sum(axis=1)
    strata = np.argsort(beyond_a_cubic, kind="stable").reshape(count, -1)
    return [candidates[rng.choice(stratum)] for stratum in rng.permutation(strata)]


def fair_samples(populations: list[Any], size: int, rng: np.random.Generator) -> list[tuple[Any, Any]]:
    """One of each. A flexible machine goes furthest astray where no x comes near an end, so that gap is ranked."""
    samples = []
    for population, turn in zip(populations, rng.permutation(len(populations)), strict=True):
        candidates = [population.sample(size, rng) for _ in range(CANDIDATES)]
        gaps = [max(x.min() - population.low, population.high - x.max()) for x, _ in candidates]
        samples.append(candidates[np.argsort(gaps)[turn % CANDIDATES]])
    return samples
