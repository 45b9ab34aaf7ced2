"""What each attempt at a mastery assignment earned. It is kept beside the attempt, in try.json."""

from dataclasses import dataclass, field

from autograder.intake.attempts import Attempt, Attempts
from autograder.model.course import TRY_FILE
from autograder.model.result import Result, Verdict
from autograder.model.stored import Format


@dataclass(frozen=True)
class Try:
    checks: str  # a digest of what marked it
    result: Result | None  # None if it was refused: its data were closed, or no try was left
    draw: int = 0  # of its data: the `redraws` of their variant
    edition: int = 0
    by_hand: dict[str, float] = field(default_factory=dict)  # scores that staff gave while it counted

    @property
    def is_marked(self) -> bool:
        """Only then is it one of their tries. An unreadable file, or a failure of ours, uses up none."""
        return self.result is not None and self.result.status == "graded"

    @property
    def automatic(self) -> dict[str, Verdict]:
        questions = self.result.questions if self.result else {}
        return {name: verdict for name, verdict in questions.items() if not verdict.written}

    @property
    def scores(self) -> list[float | None]:
        """Of the automatic questions. None for one that waits for a person."""
        return [self.by_hand.get(name, verdict.score) for name, verdict in self.automatic.items()]

    @property
    def score(self) -> float:
        return sum(score or 0 for score in self.scores)

    @property
    def undecided(self) -> float:
        pairs = zip(self.scores, self.automatic.values(), strict=True)
        return sum(verdict.max_score for score, verdict in pairs if score is None)

    @property
    def points(self) -> float:
        """Of the whole assignment, written questions included."""
        return sum(verdict.max_score for verdict in self.result.questions.values()) if self.result else 0

    @property
    def max_score(self) -> float:
        return sum(verdict.max_score for verdict in self.automatic.values())


TRY = Format(Try)


def read_tries(attempts: Attempts) -> dict[int, Try]:
    """By the attempt's number."""
    paths = {attempt.number: attempts.folder / str(attempt.number) / TRY_FILE for attempt in attempts.all}
    return {number: TRY.read(path) for number, path in paths.items() if path.exists()}


def write_try(attempts: Attempts, number: int, record: Try) -> None:
    TRY.write(attempts.folder / str(number) / TRY_FILE, record)


def unmarked(attempts: Attempts, tries: dict[int, Try]) -> list[Attempt]:
    return [attempt for attempt in attempts.all if not attempt.held and attempt.number not in tries]
