"""What a class's marks say about the class, and about each question."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from autograder.gradebook.marks.reading import Mark
from autograder.model.result import Verdict
from autograder.reports.report_wording import Wording
from autograder.reports.wrong_answers import Pattern, find_patterns

FEWEST_FOR_CORRELATION = 20  # students
FEWEST_APART = 5  # of them, off the question's commonest score; else one or two students decide the figure
WEAK = 0.2  # a discrimination below this is the usual sign of a question to look at
STANDARD_ERRORS = 1.645  # for 95% confidence, on one side
FREQUENT = 0.02  # of the class, and two students at least
BAR_WIDTHS = (0.5, 1, 2, 5, 10, 20, 50, 100)
MOST_BARS = 20
OUTCOME_GROUPS = {"error": "wrong", "timeout": "wrong", "grader-error": "needs-marking"}


@dataclass(frozen=True)
class Distribution:
    scores: list[float]
    max_score: float
    final: bool  # else of the questions that are marked for everyone

    @property
    def width(self) -> float:
        fitting = (width for width in BAR_WIDTHS if self.max_score <= MOST_BARS * width)
        return next(fitting, self.max_score / MOST_BARS)

    @property
    def bars(self) -> list[int]:
        """Each includes its lower end, and the last includes full marks and any extra credit."""
        count = max(1, math.ceil(self.max_score / self.width))
        tally = Counter(min(count - 1, max(0, int(score / self.width + 1e-9))) for score in self.scores)
        return [tally[bar] for bar in range(count)]

    @property
    def count_step(self) -> int:
        """A round number of students, four times which is no less than the tallest bar."""
        steps = (step * 10**power for power in range(9) for step in (1, 2, 3, 4, 5, 6, 8))
        return int(next(step for step in steps if 4 * step >= max(self.bars)))

    @property
    def mean(self) -> float:
        return float(np.mean(self.scores))

    @property
    def quartiles(self) -> list[float]:
        return list(map(float, np.percentile(self.scores, [25, 50, 75])))


@dataclass(frozen=True)
class Item:
    """One question, across the class."""

    number: int
    name: str
    title: str
    outcomes: Counter[str]
    success: float | None  # the mean share of its points; None while nobody's answer is marked
    discrimination: float | None  # the correlation of its score with the score on the other questions
    weak: bool  # its discrimination is below WEAK by more than chance explains
    patterns: list[Pattern]


class ClassResults:
    def __init__(self, marks: list[Mark], wording: Wording, numbers: Mapping[str, int] | None = None):
        """A question that has none of the `numbers` is known by its position."""
        self.wording, self.numbers = wording, numbers or {}
        counted = [mark for mark in marks if mark.status != "excused"]
        self.finals = [mark for mark in counted if mark.score is not None]
        self.answered = [mark for mark in counted if mark.questions]
        self.languages = {
            mark.student.id: mark.result.language if mark.result else wording.language
            for mark in self.answered
        }
        # A title that cannot be worded again is taken from the first, so let that be in the reader's language.
        self.answered.sort(key=lambda mark: self.languages[mark.student.id] != wording.language)
        self.verdicts: defaultdict[str, dict[str, Verdict]] = defaultdict(dict)  # by question, then student
        for mark in self.answered:
            for name, verdict in mark.questions.items():
                self.verdicts[name][mark.student.id] = verdict
        if self.verdicts.keys() <= self.numbers.keys():  # in a pool, no one notebook gives their order
            in_order = sorted(self.verdicts, key=self.numbers.__getitem__)
            self.verdicts = defaultdict(dict, {name: self.verdicts[name] for name in in_order})
        self.settled = [
            name
            for name, theirs in self.verdicts.items()
            if all(v.score is not None for v in theirs.values())
        ]
        self.totals = {
            mark.student.id: sum(
                mark.questions[name].score or 0 for name in self.settled if name in mark.questions
            )
            for mark in self.answered
        }
        self.items = [self._item(position, name) for position, name in enumerate(self.verdicts, 1)]

    @property
    def distribution(self) -> Distribution | None:
        """While marking goes on, the finished marks would be those of the students who wrote nothing."""
        if all(mark.score is not None for mark in self.answered):
            scores = [mark.score or 0 for mark in self.finals]
            return Distribution(scores, max(mark.max_score for mark in self.finals), True) if scores else None
        most = max(
            sum(mark.questions[name].max_score for name in self.settled if name in mark.questions)
            for mark in self.answered
        )
        return Distribution(list(self.totals.values()), most, False) if most else None

    @property
    def untried(self) -> int:
        """The wrong answers whose code has not been searched for a cause. One marked by hand never is."""
        return sum(
            not (verdict.explanation and verdict.explanation.searched)
            for mark in self.answered
            if mark.result
            for name, verdict in mark.questions.items()
            if verdict.lost_points
            and verdict.outcome != "missing"
            and verdict.score == mark.result.questions[name].score
        )

    def _item(self, position: int, name: str) -> Item:
        verdicts = self.verdicts[name]
        scores = {
            student: verdict.score for student, verdict in verdicts.items() if verdict.score is not None
        }
        if name in self.settled:  # only then is it part of the totals
            rest = [self.totals[student] - score for student, score in scores.items()]
        else:
            rest = [self.totals[student] for student in scores]
        # Blank answers are marked at once, so alone they say nothing of a question that awaits its marker.
        marked = name in self.settled or any(verdicts[student].outcome != "missing" for student in scores)
        most = sum(verdicts[student].max_score for student in scores)
        discrimination = _discrimination(list(scores.values()), rest) if marked else None
        return Item(
            self.numbers.get(name, position),
            name,
            self.wording.question_title(name, next(iter(verdicts.values()))),
            Counter(OUTCOME_GROUPS.get(verdict.outcome, verdict.outcome) for verdict in verdicts.values()),
            sum(scores.values()) / most if marked and most else None,
            discrimination,
            discrimination is not None and _surely_weak(discrimination, len(scores)),
            find_patterns(
                verdicts,
                max(2, math.ceil(FREQUENT * len(verdicts))),
                list(self.verdicts)[: position - 1],
                self.wording.language,
            ),
        )


def _discrimination(scores: list[float], rest: list[float]) -> float | None:
    if len(scores) < FEWEST_FOR_CORRELATION or np.ptp(rest) < 1e-9:
        return None
    if len(scores) - max(Counter(scores).values()) < FEWEST_APART:
        return None
    return float(np.corrcoef(scores, rest)[0, 1])


def _surely_weak(correlation: float, students: int) -> bool:
    """By Fisher's transformation, under which a correlation's standard error is 1 / sqrt(n - 3)."""
    return correlation < math.tanh(math.atanh(WEAK) - STANDARD_ERRORS / math.sqrt(students - 3))
