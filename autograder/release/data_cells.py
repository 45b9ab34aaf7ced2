"""The cells that give a student their data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from autograder.authoring.blame import show_place
from autograder.authoring.exercise import Exercise
from autograder.authoring.key import Key
from autograder.authoring.sharing import origin_of
from autograder.authoring.tables.code import is_packed
from autograder.authoring.tables.display import as_markdown
from autograder.authoring.tables.record import MARK, is_table
from autograder.authoring.template import Section
from autograder.dialects.interface import Writing
from autograder.language import phrase
from autograder.language.message import Message
from autograder.language.numbers import localise
from autograder.model.errors import Problem
from autograder.model.variant import Cell

FIRST_ROWS = 5


def section_of(cell: Cell) -> str:
    """The id of the section that a data cell comes from. Each table has a numbered cell of its own."""
    return re.sub(r"(-data-\d+)-\d+$", r"\1", cell.id)


@dataclass
class DataCells:
    """Of one notebook, from top to bottom. Exercises that share a draw give its data once."""

    writing: Writing
    in_force: dict[str, tuple[Exercise, Any]] = field(default_factory=dict)  # who gave each name, and what

    def of(self, identifier: str, section: Section, key: Key) -> Iterator[Cell]:
        recorded = key.data.recorded
        asked = section.name.split() or [name for name in recorded if not name.startswith("_")]
        if unknown := [name for name in asked if name not in recorded]:
            raise Problem(
                Message("release.no-such-data", place=show_place(section.place), name=repr(unknown[0]))
            )
        names = [name for name in asked if not self._is_shared_above(name, key)]
        self.in_force |= {name: (key.exercise, recorded[name]) for name in names}
        tables = [name for name in names if is_table(recorded[name])]
        if (others := [name for name in names if name not in tables]) or not asked:
            source = "\n".join(self.writing.assignment(name, key.data[name]) for name in others)
            yield Cell(identifier, "data", source, data=others)
        for number, name in enumerate(tables, 1):
            yield from self._table(f"{identifier}-{number}", name, key, section.body.language)

    def _is_shared_above(self, name: str, key: Key) -> bool:
        if name not in self.in_force:
            return False
        giver, value = self.in_force[name]
        is_sibling = giver is not key.exercise and origin_of(giver) is origin_of(key.exercise)
        return is_sibling and bool(value == key.data.recorded[name])

    def _table(self, identifier: str, name: str, key: Key, language: str) -> Iterator[Cell]:
        table = key.data.recorded[name]
        source = self.writing.assignment(name, table)
        if is_packed(table):
            title = f'# @title {phrase(language, "tables.packed", name=name)} {{ display-mode: "form" }}'
            source = f"{title}\n{source}"
        yield Cell(identifier, "data", source, data=[name])
        sizes = {"rows": table["rows"], "columns": len(table["columns"])}
        caption = phrase(language, f"tables.{table[MARK]}", name=name, **sizes)
        rows = localise(as_markdown(key.data[name], language, FIRST_ROWS), language)
        yield Cell(f"{identifier}-rows", "text", f"{caption}\n\n{rows}")
