"""Recorded data, as checks and templates get them."""

from typing import Any

import numpy as np


def as_given(recorded: Any) -> Any:
    """Recorded data as the notebook holds them. Read-only, so that one check cannot spoil the next."""
    if not isinstance(recorded, list):
        return recorded
    array = np.array(recorded)
    array.flags.writeable = False
    return array
