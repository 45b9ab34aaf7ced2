"""What grading one submission gives. The gradebook stores it as JSON."""

from dataclasses import dataclass, field
from typing import Any, Literal

from autograder.language.message import Message
from autograder.model import stored
from autograder.model.chart import Chart
from autograder.model.explanation import Explanation
from autograder.model.note import Note
from autograder.model.stored import Said

Cause = Literal["closed", "empty", "damaged", "format", "other", "large", "several"]
Outcome = Literal[
    "correct", "partial", "wrong", "missing", "error", "timeout", "needs-marking", "grader-error"
]


@dataclass(frozen=True)
class Verdict:
    """One question. Students may see everything here but `expected`, `traceback`, `held` and `explanation`."""

    outcome: Outcome
    score: float | None
    max_score: float
    message: str = ""  # Markdown in the student's language; their own text appears only in code spans
    title: str = ""
    see: str = ""  # the part of the course to read again
    mistake: str | None = None
    mistake_title: str = ""
    follow_through: bool = False
    written: bool = False  # marked by a person
    work: str = ""  # the student's code or prose
    images: str = ""  # a digest of those pasted in it
    cell: int | None = None  # where that is in the submitted notebook, from 1
    value: Any = None  # plain data
    chart: Chart | None = None
    typed: bool = False  # the value was typed in, not computed
    expected: str = ""
    traceback: str = ""
    grade_cell: tuple[str, str] = ("", "")  # the notebook and the grade id that carry the mark in nbgrader
    held: Said = ""  # what in our environment kept it from being judged, and how to mend that
    comment: str = ""  # a marker's, added when marks are read
    explanation: Explanation | None = None  # likewise, once `feedback` has run

    @property
    def lost_points(self) -> bool:
        """By the grader's own judgement of code."""
        return not self.written and self.score is not None and self.score < self.max_score

    @property
    def cause_title(self) -> str:
        return self.explanation.title if self.explanation else self.mistake_title


@dataclass(frozen=True)
class Result:
    student: str
    status: Literal["graded", "unreadable", "grader-error"] = "graded"
    problem: Said = ""  # why it is not graded
    cause: Cause | None = None  # of unreadable work, to tell the student in their language
    language: str = "en"  # of the verdicts
    questions: dict[str, Verdict] = field(default_factory=dict)
    repairs: list[Said] = field(default_factory=list)
    flags: list[Said] = field(default_factory=list)  # for a person to judge; they change no mark
    carries: dict[str, list[str]] = field(default_factory=dict)  # classmate: the variables of theirs found
    unanswered: list[str] | None = None  # of a plain assignment: each answer left blank, as "notebook/cell"

    @property
    def attention(self) -> list[Note]:
        """What a person should know, most urgent first."""
        notes = []
        if self.status != "graded":
            notes.append(Note(self.status, self.problem))
        # Held questions are not listed: they stop needing a person once one has marked them.
        broken = [name for name, v in self.questions.items() if v.outcome == "grader-error" and not v.held]
        if broken:
            notes.append(Note("grader-error", Message("grading.check-failed", questions=", ".join(broken))))
        notes += [Note("flag", flag) for flag in self.flags]
        notes += [Note("repair", repair) for repair in self.repairs]
        return notes

    @property
    def failed(self) -> bool:
        """By a fault of ours, so the next run tries again."""
        return "grader-error" in (self.status, *(verdict.outcome for verdict in self.questions.values()))

    def to_json(self) -> str:
        return stored.encode(self)

    @classmethod
    def from_json(cls, text: str) -> "Result":
        return stored.decode(text, cls, "A result in the gradebook")


def score_text(score: float | None) -> str:
    """For the instructor, to whom a missing score must never look like 0."""
    return "no mark" if score is None else f"{score:g}"
