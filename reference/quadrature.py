"""Expectations over a uniform X as weighted sums: E[g(X)] = Σ w_i g(x_i)."""

from functools import cache

import numpy as np

from reference.validation import Array

_PANELS = 16
_NODES_PER_PANEL = 16


def uniform_rule(low: float, high: float, jumps: Array | None = None) -> tuple[Array, Array]:
    """Gauss-Legendre nodes and weights, exact to rounding for a g that is smooth between its `jumps`."""
    edges = np.linspace(low, high, _PANELS + 1)
    if jumps is not None:
        edges = np.union1d(edges, jumps.clip(low, high))
    widths = np.diff(edges)[:, np.newaxis]
    nodes, weights = _unit_rule()
    return (edges[:-1, np.newaxis] + widths * nodes).ravel(), (widths * weights).ravel() / (high - low)


@cache
def _unit_rule() -> tuple[Array, Array]:
    nodes, weights = np.polynomial.legendre.leggauss(_NODES_PER_PANEL)
    return (nodes + 1) / 2, weights / 2
