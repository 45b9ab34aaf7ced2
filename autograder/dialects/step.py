"""What the text of a statement or a function shows, in any dialect."""

from dataclasses import dataclass

ANY_NAME = "*"  # what `from module import *` sets, and `library()`


@dataclass(frozen=True)
class Step:
    """One top-level statement."""

    source: str
    lines: range = range(0)  # in its cell, counted from 0
    needs: frozenset[str] = frozenset()  # the names whose earlier values it reads
    changes: frozenset[str] = frozenset()  # those that it may set or alter
    replaces: frozenset[str] = frozenset()  # those of which nothing earlier is left
    needs_later: frozenset[str] = frozenset()  # what the function that it defines reads, once it is called


@dataclass(frozen=True)
class Body:
    """Of a function."""

    returns: bool  # a value, somewhere
    prints: bool
