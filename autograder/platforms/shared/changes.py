"""What became of one place's files, in words."""

from dataclasses import dataclass, field

from autograder.language.lists import named
from autograder.language.message import Message


@dataclass
class Changes:
    """Students, by what became of their file."""

    replaced: list[str] = field(default_factory=list)
    withdrawn: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.replaced or self.withdrawn)

    def __str__(self) -> str:
        replaced = Message("platforms.replaced", students=named(self.replaced))
        withdrawn = Message("platforms.withdrawn", students=named(self.withdrawn))
        if self.replaced and self.withdrawn:
            return Message("platforms.both-changes", replaced=replaced, withdrawn=withdrawn)
        return replaced if self.replaced else withdrawn if self.withdrawn else ""
