"""What depends on what, as a student's cells run from top to bottom."""

from collections.abc import Collection, Mapping

from autograder.dialects.interface import Dialect, Syntax


class Flow:
    """Which variables each variable was computed from."""

    def __init__(self, dialect: Dialect, given: Collection[str] = ()):
        """`given` names what the released cells set."""
        self._syntax, self._tracing, self._given = dialect.syntax, dialect.tracing, given
        self._reads: dict[str, frozenset[str]] = {}
        self._rounded: set[str] = set()

    def run(self, source: str) -> None:
        self._rounded |= self._tracing.rounded_names(source)
        modules, builtins = self._syntax.MODULES, self._syntax.BUILTINS
        for statement in self._syntax.statements(source) or ():
            reads = frozenset(
                name
                for name in statement.reads - modules
                if name in self._reads
                or (name in self._given if name in statement.calls else name not in builtins)
            )
            for name in statement.alters - modules:
                rebound = name in statement.binds and name not in reads
                before = frozenset() if rebound else self._reads.get(name, frozenset())
                # Names that one computation defines together, as a fit's coefficients, share their fate.
                siblings = statement.binds - {name} if reads else frozenset()
                self._reads[name] = before | reads | siblings

    def origins(self, name: str) -> set[str]:
        """Empty for a value that was typed in."""
        return _reachable(self._reads, name)

    def is_rounded(self, name: str) -> bool:
        """Whether any code behind it rounds or formats."""
        return bool(self._rounded) and not self._rounded.isdisjoint({name, *self.origins(name)})

    def is_typed(self, name: str, data: Collection[str]) -> bool:
        return name in self._reads and self.origins(name).isdisjoint(data)


class Helpers:
    """The notebook's variables and functions that each function needs when it is called."""

    def __init__(self, syntax: Syntax):
        self._syntax = syntax
        self._uses: dict[str, frozenset[str]] = {}

    def run(self, source: str) -> None:
        for statement in self._syntax.statements(source) or ():
            if name := self._syntax.function_defined(statement):
                self._uses[name] = self._syntax.outer_reads(statement)

    def of(self, name: str) -> set[str]:
        return _reachable(self._uses, name) if name in self._uses else set()


def _reachable(edges: Mapping[str, frozenset[str]], start: str) -> set[str]:
    found: set[str] = set()
    pending = [start]
    while pending:
        fresh = edges.get(pending.pop(), frozenset()) - found
        found |= fresh
        pending += fresh
    return found
