"""Tell whether data are still as they were given. `embed` copies this into notebooks."""

import zlib
from typing import Any

import numpy as np


def fingerprint(value: Any) -> Any:
    """That of a DataFrame brings its own test, so that a notebook without tables need not hold it."""
    return (keeps_columns, column_checksums(value)) if hasattr(value, "columns") else checksum(value)


def is_intact(value: Any, given: Any) -> Any:
    return given[0](value, given[1]) if isinstance(given, tuple) else checksum(value) == given


def keeps_columns(value: Any, given: dict[str, int | None]) -> bool:
    """A table may gain columns, and have them in another order, of another type or as its index."""
    try:
        return given.items() <= column_checksums(value).items()
    except Exception:
        return False


def column_checksums(table: Any) -> dict[str, int | None]:
    levels = {name: table.index.get_level_values(name) for name in table.index.names if name is not None}
    return {str(name): checksum(column) for name, column in [*levels.items(), *table.items()]}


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
