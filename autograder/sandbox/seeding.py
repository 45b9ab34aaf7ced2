"""Make whatever a cell leaves unseeded derive from the job's seed."""

import random
from typing import Any

import numpy as np
import numpy.random.bit_generator

_entropy = random.Random(0)


def replace_entropy() -> None:
    """Generators made without a seed now take it from us, not from the system."""
    seed_as_given = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed_as_given(self, _entropy.getrandbits(128) if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]
    random.seed = random._inst.seed
    numpy.random.bit_generator.randbits = _entropy.getrandbits  # type: ignore[attr-defined]


def reseed(seed: int) -> None:
    _entropy.seed(seed)
    random.seed()
    np.random.seed(_entropy.getrandbits(32))  # noqa: NPY002
