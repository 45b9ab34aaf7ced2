"""The arguments of a student's function. A table travels as the code that builds it, as in a data cell."""

import copy
from dataclasses import dataclass, field
from typing import Any

from autograder.authoring.tables.code import build, code_and_lists
from autograder.authoring.tables.record import is_pandas, record_table
from autograder.model.plain_data import Expression


@dataclass(frozen=True)
class TableArgument(Expression):
    table: Any = field(compare=False, repr=False)


def for_travel(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(_table_argument(item) if is_pandas(item) else item for item in arguments)


def as_passed(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """Fresh copies, for a function of the author's."""
    return copy.deepcopy(tuple(item.table if isinstance(item, TableArgument) else item for item in arguments))


def _table_argument(table: Any) -> TableArgument:
    recorded = record_table(table)
    code, lists = code_and_lists(recorded)
    return TableArgument(
        f"(lambda pd, values, inf, nan: {code})(__import__('pandas'), {lists!r}, np.inf, np.nan)",
        build(recorded),
    )
