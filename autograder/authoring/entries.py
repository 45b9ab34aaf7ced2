"""What the kinds share whose answer is one entry or an array of them, which a Series may label."""

import copy
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np

from autograder.authoring.form import Form, label_order
from autograder.authoring.kind import Expected, Setting
from autograder.authoring.rule import Rule
from autograder.model.plain_data import Plain, to_plain


class Entries(Expected):
    by_entry: ClassVar[tuple[str, ...]] = ()  # the arrays of the rule that have one row for each entry
    index: Any = None  # of the Series that the check gave
    is_series = False  # for later checks and templates too

    def __init__(self, value: Any, rule: Rule, form: Form | None = None):
        super().__init__(value, rule, {"shape": list(np.shape(value))} | (form or {}))

    def recorded(self, plain: Plain, answer: Any) -> Plain:
        """A Series is kept as its values, in the order in which they were judged."""
        if isinstance(plain, dict) and "labels" in plain:
            return plain["values"] if answer is None else to_plain(answer)
        return plain

    def handed_on(self, answer: Any) -> Any:
        if self.is_series and np.shape(answer) == self.index.shape:
            return import_module("pandas").Series(answer, self.index)
        return np.array(answer)[()]

    @property
    def stored(self) -> Any:
        return self.handed_on(self.value) if self.is_series else self.value

    def within(self, setting: Setting) -> Self:
        """Exercises without tables have always had their earlier answers as arrays."""
        if self.index is None or not any(hasattr(value, "iloc") for value in setting.data.values()):
            return self
        other = copy.copy(self)
        other.is_series = True
        return other

    def can_be_built_on(self, answer: Any, typed: bool) -> bool:
        return bool(np.unique(answer).size > 1)

    def reordered(self, order: list[int]) -> Self:
        other = copy.copy(self)
        other.value = in_order(self.value, order)
        other.index = None if self.index is None else self.index[order]
        arrays = {name: in_order(self.rule[name], order) for name in self.by_entry if name in self.rule}
        other.rule = self.rule | arrays
        return other


def in_order(entries: Any, order: list[int]) -> Any:
    """What is given once for all entries, such as a tolerance, stays as it is."""
    return np.asarray(entries)[order] if np.shape(entries)[:1] == (len(order),) else entries


def unlabelled(plain: Any, form: Form) -> Any:
    """A Series as its values, in the order of the form's labels. So is the table that `reset_index` makes of it."""
    rows = plain.get("values") if isinstance(plain, dict) else plain
    rows = rows if "levels" in form and isinstance(rows, list) and len(rows) == form["shape"][0] else []
    if rows and all(isinstance(row, list) and len(row) == form["levels"] + 1 for row in rows):
        plain = {"labels": [label_in(row[:-1]) for row in rows], "values": [row[-1] for row in rows]}
    if not (isinstance(plain, dict) and "labels" in plain):
        return plain
    labels, values = [str(label) for label in plain["labels"]], plain["values"]
    order = label_order(labels, form.get("labels")) if len(labels) == len(values) else None
    return [values[at] for at in order] if order else values


def label_in(cells: list[Any]) -> str:
    """As `labels_of` spells it."""
    whole = [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in cells]
    return str(whole[0] if len(whole) == 1 else tuple(whole)).strip()[:100]


def leaves(plain: Any) -> list[Any]:
    return [leaf for part in plain for leaf in leaves(part)] if isinstance(plain, list) else [plain]


def is_unfilled(items: list[Any]) -> bool:
    """As `[..., ...]` is."""
    return bool(items) and all(item is None for item in items)
