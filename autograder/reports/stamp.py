"""The stamp at the top of a feedback page, which tells whether the page is still true."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from autograder.gradebook.marks.life import Life
from autograder.gradebook.marks.reading import Mark
from autograder.model.course import Course
from autograder.reports.feedback_page import Extras, practice_path

FORMAT = 2  # format 1 had no details
HEAD_BYTES = 1000  # the stamp is within these
STAMP = re.compile(
    r'name="riskgrader-feedback" content="format \d+, mark (?P<mark>\w+)'
    r"(?:, details (?P<details>\w+))?(?P<solutions>, with solutions)?(?P<edits>, with edits)?"
)


@dataclass(frozen=True)
class Stamp:
    mark: str  # a digest of the scores and messages
    details: str | None  # a digest of the dates, the solution and the edits
    extras: Extras

    @classmethod
    def of(cls, course: Course, assignment: str, mark: Mark, extras: Extras) -> "Stamp":
        id = mark.student.id
        verdicts = [
            (name, v.score, v.max_score, v.message, v.work, v.comment) for name, v in mark.questions.items()
        ]
        total = (mark.status, mark.score, mark.days_late, mark.penalty, bool(mark.decision))
        practice = _content(practice_path(course, id, assignment))
        dates = (mark.submitted, mark.deadline if mark.days_late else None)
        solution = extras.solutions and (mark.checks, _content(course.notebook("solutions", id, assignment)))
        explanations = (verdict.explanation for verdict in mark.questions.values())
        disclosures = [
            found.disclosure for found in explanations if found and found.disclosure and extras.edits
        ]
        return cls(
            _digest(mark.student.name, total, verdicts, practice),
            _digest(
                float(mark.max_score), [date and date.timestamp() for date in dates], solution, *disclosures
            ),
            Extras(extras.solutions, bool(disclosures)),
        )

    @classmethod
    def read(cls, page: Path) -> "Stamp | None":
        """None without a page, or for one of stock nbgrader's."""
        try:
            with page.open("rb") as file:
                found = STAMP.search(file.read(HEAD_BYTES).decode(errors="replace"))
        except OSError:
            return None
        if not found:
            return None
        return cls(found["mark"], found["details"], Extras(bool(found["solutions"]), bool(found["edits"])))

    def is_true_of(self, course: Course, assignment: str, mark: Mark, life: Life) -> bool:
        if (self.extras.solutions and not life.closed) or (self.extras.edits and not mark.discloses):
            return False
        now = Stamp.of(course, assignment, mark, self.extras)
        return self.mark == now.mark and self.details in (None, now.details)

    def __str__(self) -> str:
        text = f"format {FORMAT}, mark {self.mark}, details {self.details}"
        shown = (name for name, is_shown in vars(self.extras).items() if is_shown)
        return text + "".join(f", with {name}" for name in shown)


def _content(path: Path) -> str | bool:
    return path.exists() and hashlib.sha256(path.read_bytes()).hexdigest()


def _digest(*shown: object) -> str:
    return hashlib.sha256(ascii(shown).encode()).hexdigest()[:24]
