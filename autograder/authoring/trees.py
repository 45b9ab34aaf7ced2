"""Lists, sets and dicts of any mixture, as plain data: a list, {"set": [...]} or {"dict": [[key, item], ...]}."""

from collections.abc import Iterator, Mapping, Set, ValuesView
from typing import Any

import numpy as np

from autograder.authoring.cells import OVERSIZED, cell_code, cell_order, is_cell, plain_cell

MOST_ITEMS, DEEPEST = 20_000, 5


def read_tree(value: Any) -> Any:
    left = MOST_ITEMS

    def tree(item: Any, depth: int) -> Any:
        nonlocal left
        if isinstance(item, np.ndarray) and item.ndim == 0:
            item = item[()]
        if isinstance(item, str) or not hasattr(item, "__len__"):
            return plain_cell(item)
        left -= len(item)
        if left < 0 or depth >= DEEPEST:
            raise OverflowError
        is_series = hasattr(item, "iloc") and item.ndim == 1
        if is_series or isinstance(item, Mapping):
            pairs = [[tree(key, depth + 1), tree(entry, depth + 1)] for key, entry in item.items()]
            return {"series" if is_series else "dict": pairs}
        if isinstance(item, list | tuple | range | Set | ValuesView) or hasattr(item, "tolist"):
            entries = [tree(entry, depth + 1) for entry in item]
            # The keys of a dict are a set that keeps an order.
            return {"set": sorted(entries, key=tree_order)} if isinstance(item, set | frozenset) else entries
        raise TypeError(f"a {type(item).__name__} cannot be part of an answer")

    try:
        return {"tree": tree(value, 0)}
    except OverflowError:
        return OVERSIZED


def is_tree(plain: Any) -> bool:
    match plain:
        case list(items) | {"set": list(items)}:
            return (isinstance(plain, list) or len(plain) == 1) and all(map(is_tree, items))
        case {"dict": list(pairs)} | {"series": list(pairs)}:
            return len(plain) == 1 and all(isinstance(p, list) and len(p) == 2 and is_tree(p) for p in pairs)
    return is_cell(plain) and plain == plain  # which NaN is not


def container_of(tree: Any) -> str:
    if isinstance(tree, dict):
        return str(next(iter(tree)))
    return "list" if isinstance(tree, list) else "value"


def contents_of(tree: Any) -> list[Any]:
    return tree if isinstance(tree, list) else list(next(iter(tree.values())))


def tree_cells(tree: Any) -> Iterator[Any]:
    if is_cell(tree):
        yield tree
    else:
        for item in contents_of(tree):
            yield from tree_cells(item)


def tree_order(tree: Any) -> list[tuple[int, float, str]]:
    return [cell_order(cell) for cell in tree_cells(tree)]


def tree_code(tree: Any, most: int = 30) -> str:
    container = container_of(tree)
    if container == "value":
        return cell_code(tree)
    items = contents_of(tree)
    if container in ("dict", "series"):
        parts = [f"{tree_code(key)}: {tree_code(item)}" for key, item in items[:most]]
    else:
        parts = [tree_code(item) for item in items[:most]]
    inside = ", ".join([*parts, "..."] if len(items) > most else parts)
    if container == "list":
        return f"[{inside}]"
    return "set()" if container == "set" and not items else f"{{{inside}}}"


def as_python(tree: Any, hashable: bool = False) -> Any:
    container = container_of(tree)
    if container == "value":
        return tree
    items = contents_of(tree)
    if container == "set":
        return (frozenset if hashable else set)(as_python(item, True) for item in items)
    if container == "list" or hashable:
        return (tuple if hashable else list)(as_python(item, hashable) for item in items)
    return {as_python(key, True): as_python(item) for key, item in items}
