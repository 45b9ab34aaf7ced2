"""What staff should know of one submission."""

from dataclasses import dataclass
from typing import Literal, get_args

from autograder.language.message import Message
from autograder.model.stored import Said

# The most urgent first.
NoteKind = Literal["unreadable", "grader-error", "not graded", "doubt", "flag", "repair"]


@dataclass(frozen=True)
class Note:
    kind: NoteKind
    text: Said

    @property
    def rank(self) -> int:
        return get_args(NoteKind).index(self.kind)

    @property
    def whole(self) -> Message:
        """Its kind and its text."""
        return Message(f"notes.{self.kind.replace(' ', '-')}", text=self.text)

    def __str__(self) -> str:
        return str(self.whole)


def reason_of(error: BaseException) -> str:
    """The text of an error, which is still a message if it was raised with one."""
    said = error.args[0] if error.args else None
    return said if isinstance(said, Message) else str(error)
