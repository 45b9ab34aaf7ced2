"""A notebook's statements, tests apart, and which of them depend on which."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from autograder.dialects.step import Step
from autograder.grading.templated.slicing import needed_for
from autograder.importing.statements import Statement, Value


class Program:
    def __init__(self, statements: Iterable[Statement]):
        self.statements = [statement for statement in statements if statement.part != "test"]
        self.place = {statement: at for at, statement in enumerate(self.statements)}

    def after(self, statement: Statement) -> list[Statement]:
        return self.statements[self.place[statement] + 1 :]

    def value(self, name: str, statement: Statement) -> Value:
        """Just after this statement."""
        so_far = reversed(self.statements[: self.place[statement] + 1])
        return next((each.values[name] for each in so_far if name in each.values), Value("tool"))

    @cached_property
    def origins(self) -> dict[Statement, dict[str, Statement]]:
        """For each statement, the last one to change each name that it reads, itself or through a function."""
        found: dict[Statement, dict[str, Statement]] = {}
        last: dict[str, Statement] = {}
        for statement in self.statements:
            step = statement.step
            found[statement], pending = {}, sorted(step.needs)
            while pending:
                if (name := pending.pop()) in last and name not in found[statement]:
                    found[statement][name] = last[name]
                    pending += sorted(last[name].step.needs_later)
            last |= dict.fromkeys(step.changes, statement)
        return found

    def readers(self, name: str, statement: Statement) -> Iterator[Statement]:
        """Of the value that this statement leaves in the name."""
        return (later for later in self.after(statement) if self.origins[later].get(name) is statement)

    def behind(
        self,
        last: Statement,
        names: Iterable[str] = (),
        keeping: Iterable[Statement] = (),
        instead: Mapping[Statement, Step] | None = None,
    ) -> list[Statement]:
        """Those that give these names their values just after `last`, and those in `keeping` with what they need."""
        steps = [(instead or {}).get(each, each.step) for each in self.statements[: self.place[last] + 1]]
        return [self.statements[at] for at in needed_for(names, steps, map(self.place.__getitem__, keeping))]
