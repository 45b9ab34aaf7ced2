"""Tell whether data are still as they were given. `embed` copies this into notebooks."""

import zlib
from typing import Any

import numpy as np


def fingerprint(value: Any) -> Any:
    """Of a DataFrame, one for each column and named level of the index."""
    if not hasattr(value, "columns"):
        return checksum(value)
    try:
        levels = {name: value.index.get_level_values(name) for name in value.index.names if name is not None}
        return {str(name): checksum(column) for name, column in [*levels.items(), *value.items()]}
    except Exception:
        return None


def is_intact(value: Any, given: Any) -> bool:
    """A table may gain columns, and have them in another order, of another type or as its index."""
    if not isinstance(given, dict):
        return bool(checksum(value) == given)
    found = fingerprint(value)
    return isinstance(found, dict) and given.items() <= found.items()


def checksum(value: Any) -> int | None:
    """The same for the same values in the same order, whatever holds them, in single precision too."""

    def spelt(item: Any) -> str:
        if isinstance(item, int | float):
            return str(int(item)) if item % 1 == 0 else format(item, ".6g")
        return "nan" if str(item) in ("None", "<NA>", "NaT") else repr(str(item).removesuffix(" 00:00:00"))

    try:
        # A column lists its own entries, since NumPy would turn its dates into integers.
        entries = value.tolist() if hasattr(value, "isna") and value.ndim == 1 else np.ravel(value).tolist()
        return zlib.crc32(" ".join(map(spelt, entries)).encode())
    except Exception:
        return None
