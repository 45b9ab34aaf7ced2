"""The one definition of a well-formed answer.

The grader calls `conform`, and every released notebook holds a copy, so it imports what it needs itself.
"""

from typing import Any, TypeAlias

# {"shape": [...]} for numbers, with "options" for a choice. It never says what the answer is.
Form: TypeAlias = dict[str, Any]


def conform(plain: Any, form: "Form") -> "tuple[str | None, Any]":
    """Give (None, the answer as an array of the asked shape), or (the fault, None)."""
    import numpy as np

    def leaves(item: Any) -> "list[Any]":
        return [leaf for part in item for leaf in leaves(part)] if isinstance(item, list) else [item]

    items, shape, options = leaves(plain), tuple(form["shape"]), form.get("options")
    if plain is None or (items and all(item is None for item in items)):
        return "missing", None
    if options:
        items = [item.strip().casefold() if isinstance(item, str) else item for item in items]
        if any(item not in options for item in items):
            return "option", None
        return (None, np.reshape(items, shape)) if len(items) == np.prod(shape) else ("shape", None)
    if any(isinstance(item, str) for item in items):
        return "text", None
    if not all(isinstance(item, int | float) for item in items):
        return "type", None
    if shape == () and plain == items and [type(item) for item in items] == [int, int]:
        return "comma", None
    try:
        array = np.array(plain, dtype=float)
    except ValueError:
        array = np.array(items, dtype=float)
    if array.squeeze().shape != tuple(size for size in shape if size != 1):
        return "shape", None
    if not np.isfinite(array).all():
        return "nan" if np.isnan(array).any() else "infinite", None
    return None, array.reshape(shape)
