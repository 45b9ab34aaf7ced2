"""Queries that every page asks. To build one takes longer than to run it, so each is built once."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, CursorResult, Select, bindparam

STUDENTS = bindparam("students", expanding=True)  # type: ignore[var-annotated]


class OfAssignment:
    """The rows that one of our tables holds on an assignment: the class's, or some students'."""

    def __init__(self, query: Select[*tuple[Any, ...]]):
        self._of_class = query.filter_by(assignment=bindparam("assignment"))

    def rows(
        self, db: Connection, assignment: str, students: Collection[str] | None
    ) -> CursorResult[*tuple[Any, ...]]:
        if students is None:
            return db.execute(self._of_class, {"assignment": assignment})
        return db.execute(self._of_some, {"assignment": assignment, "students": list(students)})

    @cached_property
    def _of_some(self) -> Select[*tuple[Any, ...]]:
        (table,) = self._of_class.get_final_froms()
        return self._of_class.where(table.c.student.in_(STUDENTS))


def plain_rows(db: Connection, query: Select[*tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """As the driver gives them, so only for text and integers. A `Row` for each student would triple the time."""
    with db.execute(query) as found:
        return list(found.cursor.fetchall())
