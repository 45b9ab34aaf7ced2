"""One thing that needs a person."""

import hashlib
from dataclasses import dataclass

from autograder.language.message import about
from autograder.model.note import Note

# The most urgent first. A kind that is not here comes just before the flags.
ORDER = (
    *("checks", "notice", "held", "deadline", "held-attempt", "undated", "uncollected", "unmatched"),
    *(
        "several",
        "unreadable",
        "failed",
        "appeal",
        "stranger",
        "doubt",
        "flag",
        "copying",
        "team-lateness",
        "repair",
    ),
)


@dataclass(frozen=True)
class Concern:
    kind: str
    text: str  # a message
    students: tuple[str, ...] = ()  # or teams. With none it is the class's, and no assistant sees it
    number: int | None = None  # of the attempt, the unmatched file or the like
    names: tuple[str, ...] = ()  # of the questions, or of the notebooks to choose from
    may_be_seen: bool = False  # a person may settle it by having looked
    work: str = ""  # a digest of what it is about, so that new work is looked at anew
    note: Note | None = None  # if it is one, whose text does not name its student
    advice: str = ""  # the terminal's next step, said once for the kind

    @property
    def owner(self) -> str | None:
        return self.students[0] if len(self.students) == 1 else None

    @property
    def is_flag(self) -> bool:
        return self.note is not None and self.note.kind == "flag"

    @property
    def rank(self) -> float:
        return ORDER.index(self.kind) if self.kind in ORDER else ORDER.index("flag") - 0.5

    @property
    def key(self) -> str:
        identity = ascii((self.kind, self.students, str(self.text), self.work))
        return hashlib.sha256(identity.encode()).hexdigest()[:16]

    @property
    def line(self) -> str:
        """For the terminal."""
        return about(self.owner, self.note) if self.note else self.text
