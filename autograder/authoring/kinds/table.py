"""A DataFrame, or a Series that holds more than numbers, compared by label."""

import json
from contextlib import suppress
from importlib import import_module
from typing import Any, ClassVar

import numpy as np

from autograder.authoring.cells import OVERSIZED, cell_code, cell_shown, same_cell
from autograder.authoring.form import Form
from autograder.authoring.kind import Difference, Example, Expected
from autograder.authoring.kinds.numbers import RELATIVE_TOLERANCE
from autograder.authoring.rule import Rule
from autograder.authoring.tabular import (
    MOST_CELLS,
    PlainTable,
    is_plain_table,
    key_count,
    lined_up,
    read_table,
    row_labels,
    rows_by_content,
)
from autograder.language.code_span import code_span
from autograder.model.plain_data import VALUE_BYTES, Plain

SHOWN_ROWS, SHOWN_COLUMNS = 6, 8


class Table(Expected):
    """Rows go by their labels, and in any order unless `ordered`. Floats have the tolerance; all else is equal."""

    explains_itself = True
    words: ClassVar = {
        "wanted": {"en": "a table (a DataFrame)", "fr": "un tableau (un DataFrame)"},
        "wanted-series": {"en": "a Series", "fr": "une Series"},
        "lacks-column": {
            "en": "`{name}` lacks the column {column}.",
            "fr": "Il manque la colonne {column} dans `{name}`.",
        },
        "extra-column": {
            "en": "`{name}` has the column {column}, which should not be there.",
            "fr": "`{name}` contient la colonne {column}, qui ne devrait pas y être.",
        },
        "columns": {
            "en": "`{name}` does not have the columns that were asked for, or has lost the labels of its rows.",
            "fr": "`{name}` n'a pas les colonnes demandées, ou a perdu les étiquettes de ses lignes.",
        },
        "lacks-row": {"en": "`{name}` lacks the row {row}.", "fr": "Il manque la ligne {row} dans `{name}`."},
        "extra-row": {
            "en": "`{name}` has the row {row}, which should not be there.",
            "fr": "`{name}` contient la ligne {row}, qui ne devrait pas y être.",
        },
        "too-few": {
            "en": "`{name}` has too few rows: only {count}.",
            "fr": "`{name}` n'a pas assez de lignes : seulement {count}.",
        },
        "too-many": {
            "en": "`{name}` has too many rows: {count}.",
            "fr": "`{name}` a trop de lignes : {count}.",
        },
        "order": {
            "en": "`{name}` has the right rows, in the wrong order.",
            "fr": "`{name}` a les bonnes lignes, mais pas dans le bon ordre.",
        },
        "cell": {
            "en": "In row {row}, column {column}, `{name}` has {yours}, which is not right. "
            "Cells that differ: {count} of {total}.",
            "fr": "À la ligne {row}, colonne {column}, `{name}` contient {yours}, ce qui n'est pas juste. "
            "Cases qui diffèrent : {count} sur {total}.",
        },
        "entry": {
            "en": "In row {row}, `{name}` has {yours}, which is not right. Rows that differ: {count} of {total}.",
            "fr": "À la ligne {row}, `{name}` contient {yours}, ce qui n'est pas juste. "
            "Lignes qui diffèrent : {count} sur {total}.",
        },
    }

    def __init__(
        self, table: Any, *, ordered: bool = False, relative: float = RELATIVE_TOLERANCE, absolute: float = 0
    ):
        if not hasattr(table, "iloc"):
            raise TypeError(f"Table takes a DataFrame or a Series, not a {type(table).__name__}")
        plain = read_table(table)
        if plain == OVERSIZED or len(json.dumps(plain)) > 0.8 * VALUE_BYTES:
            raise ValueError(
                f"an answer may have up to {MOST_CELLS:,} cells and 400 kB. Ask for a summary, or for its first rows"
            )
        if not is_plain_table(plain):
            raise ValueError("the table has no column")
        self.options: dict[str, Any] = {"ordered": ordered, "relative": relative, "absolute": absolute}
        super().__init__(plain, {"table": plain} | self.options, {"is_series": table.ndim == 1})
        self.original = table
        self.is_open_ended = any(cell % 1 for cell in self.telling() if isinstance(cell, float))

    @staticmethod
    def takes(returned: Any) -> bool:
        """A Series of numbers alone is `Near`, which also compares by label."""
        if not hasattr(returned, "iloc"):
            return False
        if returned.ndim == 2 or returned.empty or returned.isna().any():
            return True
        return not all(
            isinstance(cell, int | float | np.number) and np.isfinite(cell) for cell in returned.tolist()
        )

    def alike(self, returned: Any) -> Expected | None:
        return Table(returned, **self.options) if hasattr(returned, "iloc") else None

    read = staticmethod(read_table)

    @staticmethod
    def conform(plain: Any, form: Form) -> tuple[str | None, Any]:
        if is_plain_table(plain):
            return None, plain
        return "oversized" if plain == OVERSIZED else "type", None

    @staticmethod
    def compare(rule: Rule, answer: Any, slack: float) -> bool:
        return tables_differ(rule, answer, slack) is None

    @staticmethod
    def difference(rule: Rule, answer: Any) -> Difference | None:
        return tables_differ(rule, answer, 1)

    @classmethod
    def wanted(cls, form: Form, language: str) -> str:
        return cls.say("wanted-series" if form["is_series"] else "wanted", language)

    def as_code(self, answer: Any) -> str:
        def listed(cells: list[Any]) -> str:
            return f"[{', '.join(map(cell_code, cells[:SHOWN_ROWS]))}{', ...' if len(cells) > SHOWN_ROWS else ''}]"

        keys, columns = answer["keys"], list(map(listed, answer["columns"]))
        index = ", ".join(columns[:keys])
        index = "" if not keys else f", index={index}" if keys == 1 else f", index=[{index}]"
        if self.form["is_series"] and len(columns) == keys + 1:
            return f"pd.Series({columns[-1]}{index})"
        named = (
            f"{name!r}: {cells}" for name, cells in zip(answer["names"][keys:], columns[keys:], strict=True)
        )
        return f"pd.DataFrame({{{', '.join(named)}}}{index})"

    def why_wrong(self, name: str, answer: Any, language: str) -> str:
        return f"{super().why_wrong(name, answer, language)}\n\n{_first_rows(answer)}"

    def recorded(self, plain: Plain, answer: Any) -> Plain:
        """Feedback shows the first rows of a wrong table instead."""
        return None

    def telling(self) -> list[float | str]:
        cells = (cell for column in self.value["columns"][self.value["keys"] :] for cell in column)
        return [cell for cell in cells if isinstance(cell, int | float) and not isinstance(cell, bool)]

    def handed_on(self, answer: Any) -> Any:
        """With the columns, the types and the index of the check's own table, as far as it has them."""
        pandas, keys = import_module("pandas"), self.value["keys"]
        columns, extra = lined_up(self.value, answer)
        if extra or None in columns:
            frame = pandas.DataFrame(dict(enumerate(answer["columns"]))).set_axis(answer["names"], axis=1)
            return frame.set_index(answer["names"][: answer["keys"]]) if answer["keys"] else frame
        model = pandas.DataFrame(self.original)
        types = [*(model.index.get_level_values(level).dtype for level in range(keys)), *model.dtypes]
        typed = [_as_type(pandas.Series(column), kind) for column, kind in zip(columns, types, strict=True)]
        frame = pandas.concat(typed, axis=1)
        if keys:
            frame = frame.set_index(list(range(keys))).rename_axis(model.index.names)
        elif answer["numbers"] is not None:
            frame.index = answer["numbers"]
        frame.columns = model.columns
        return frame.iloc[:, 0].rename(self.original.name) if self.form["is_series"] else frame

    def can_be_built_on(self, answer: Any, typed: bool) -> bool:
        columns, _ = lined_up(self.value, answer)
        if typed or None in columns:
            return False
        # A column that is constant where it should vary leaves nothing to compute.
        pairs = zip(columns, self.value["columns"], strict=True)
        return all(len(set(theirs)) >= min(2, len(set(right))) for theirs, right in pairs)


def tables_differ(rule: Rule, given: PlainTable, slack: float) -> Difference | None:
    right = rule["table"]
    columns, extra = lined_up(right, given)
    lacking = [name for name, column in zip(right["names"], columns, strict=True) if column is None]
    for word, names in (("lacks-column", lacking), ("extra-column", extra)):
        if names:
            return (word, {"column": code_span(names[-1])}) if names[-1] else ("columns", {})
    keys, count = key_count(right), len(columns[0])
    wanted, found = row_labels(right["columns"][:keys]), row_labels(columns[:keys])
    for word, labels, others in (("lacks-row", wanted, set(found)), ("extra-row", found, set(wanted))):
        if stray := next((label for label in labels if label not in others), None):
            return word, {"row": code_span(", ".join(stray))}
    if count != len(right["columns"][0]):
        return "too-few" if count < len(right["columns"][0]) else "too-many", {"count": count}

    def wrong_cells(rows: list[int]) -> list[tuple[int, int]]:
        return [
            (row, at)
            for place, row in enumerate(rows)
            for at in range(keys, len(columns))
            if not same_cell(right["columns"][at][place], columns[at][row], rule, slack)
        ]

    pairings = row_pairings(right, given, columns, keys)
    if not (wrong := min(map(wrong_cells, pairings), key=len)):
        in_order = list(range(count))
        return (
            ("order", {}) if rule["ordered"] and (in_order not in pairings or wrong_cells(in_order)) else None
        )
    row, at = wrong[0]
    label = ", ".join(found[row]) if keys else str(given["numbers"][row] if given["numbers"] else row)
    return "entry" if rule["is_series"] or not right["names"][at] else "cell", {
        "row": code_span(label),
        "column": code_span(right["names"][at]),
        "yours": cell_shown(columns[at][row]),
        "count": len(wrong),
        "total": count * (len(columns) - keys),
    }


def row_pairings(right: PlainTable, given: PlainTable, columns: list[Any], keys: int) -> list[list[int]]:
    """The fair ways to give each right row one of theirs."""
    rows = list(range(len(columns[0])))
    if keys:
        place = dict(zip(row_labels(columns[:keys]), rows, strict=True))
        return [[place[label] for label in row_labels(right["columns"][:keys])]]
    pairings = [rows]
    if right["numbers"] and given["numbers"]:
        place = dict(zip(given["numbers"], rows, strict=True))
        if len(place) == len(rows) and place.keys() == set(right["numbers"]):
            pairings = [[place[number] for number in right["numbers"]], rows]
    # The entries of a lone column each belong to one observation, so they cannot be shuffled.
    if len(columns) > 1:
        sorting = (rows_by_content(table, right["columns"]) for table in (right["columns"], columns))
        pairings.append([theirs for _, theirs in sorted(zip(*sorting, strict=True))])
    return pairings


def _as_type(column: Any, kind: Any) -> Any:
    """Dates and categories cross as text."""
    with suppress(TypeError, ValueError):
        if kind.kind in "Mm" or kind.name.startswith("period"):
            return column.astype(kind)
        if kind.name == "category":
            return column.map(lambda cell: {str(c): c for c in kind.categories}.get(cell, cell)).astype(kind)
        if kind.kind == "f":
            return column.astype(float)
    return column


def _first_rows(table: PlainTable) -> str:
    """In Markdown."""

    def line(cells: list[str]) -> str:
        spans = [
            code_span(cell[:30]).replace("|", "¦") if cell.strip() else "" for cell in cells[:SHOWN_COLUMNS]
        ]
        return f"| {' | '.join(spans)} |"

    names, columns = table["names"], table["columns"]
    if table["numbers"] is not None:
        names, columns = ["", *names], [table["numbers"], *columns]
    rows = list(zip(*(column[: SHOWN_ROWS + 1] for column in columns), strict=True))
    texts = [["NaN" if c is None else c if isinstance(c, str) else cell_code(c) for c in row] for row in rows]
    body = [*map(line, texts[:SHOWN_ROWS]), *(["| … |"] if len(rows) > SHOWN_ROWS else [])]
    return "\n".join([line(names), "|---" * len(names[:SHOWN_COLUMNS]) + "|", *body])


SALES = """import pandas as pd
sales = pd.DataFrame({
    'shop': pd.Categorical(['north', 'south', 'north', 'south', 'north']),
    'day': pd.to_datetime(['2026-01-05', '2026-01-05', '2026-01-06', '2026-01-06', '2026-01-06']),
    'price': [12.345, 7.5, np.nan, 9.25, np.nan],
    'note': ['a', None, 'b', 'c', 'd'],
})
summary = sales.groupby(['shop', 'day'], observed=True)['price'].agg(['mean', 'size'])"""

EXAMPLES = [
    Example(
        "summary",
        right=[
            "summary.iloc[::-1, ::-1]",
            "summary.round(2).reset_index().astype({'shop': str, 'day': str})",
            "summary.swaplevel().sort_index().rename(columns={'size': 'n'})",
        ],
        wrong=[
            "summary.fillna(0)",
            "summary.dropna()",
            "summary[['mean']]",
            "summary.assign(more=1)",
            "summary.set_axis(summary.index[::-1])",
            "summary.set_axis(['size', 'mean'], axis=1)",
        ],
        malformed=["3.5", "'summary'", "sales.groupby('shop', observed=True)"],
        imports=SALES,
    ),
    Example(
        "Table(sales.sort_values('price').note.head(3), ordered=True)",
        right=["sales.note.iloc[[1, 3, 0]]", "[None, 'c', 'a']"],
        wrong=["sales.note.iloc[[0, 1, 3]]", "['None', 'c', 'a']", "[None, 'C', 'a']"],
        malformed=["{'a', 'c'}"],
        imports=SALES,
    ),
]
