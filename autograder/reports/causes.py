"""Group a class's wrong answers by cause, so that the instructor sees what to teach again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.reports.example import Example, clearest_example
from autograder.reports.statistics import ClassResults, Item
from autograder.reports.wrong_answers import cause_of


@dataclass(frozen=True)
class QuestionCause:
    item: Item
    title: str
    see: str
    students: list[str]
    lost: float
    example: Example | None
    asked: set[str]  # the students who had this question


@dataclass(frozen=True)
class RecurringCause:
    title: str
    numbers: list[int]  # of its questions
    students: list[str]
    lost: float
    asked: set[str]  # the students who had any of them


def causes_by_question(results: ClassResults) -> list[QuestionCause]:
    """The commonest first."""
    found, wording = [], results.wording
    for position, item in enumerate(results.items):
        earlier = [other.name for other in results.items[:position]]
        verdicts = results.verdicts[item.name]
        titles: dict[tuple[str, bool], str] = {}
        # By title in the end, since an error and the slip behind it can be one thing under two names.
        students = defaultdict(list)
        for student, verdict in verdicts.items():
            if cause := cause_of(verdict, earlier):
                title = wording.cause_title(item.name, cause, verdict)
                students[titles.setdefault((cause, bool(verdict.mistake)), title)].append(student)
        for title, ids in students.items():
            theirs = {id: verdicts[id] for id in ids}
            lost = sum(verdict.max_score - (verdict.score or 0) for verdict in theirs.values())
            see = wording.to_reread(item.name, theirs[ids[0]])
            example = clearest_example(theirs, results.languages, wording.language)
            found.append(QuestionCause(item, title, see, ids, lost, example, set(verdicts)))
    return sorted(found, key=_commonest_first)


def recurring_causes(causes: Sequence[QuestionCause]) -> list[RecurringCause]:
    """Those of several questions. An author's mistakes are one cause if they share a title, and not a name."""
    by_title = defaultdict(list)
    for cause in causes:
        by_title[cause.title].append(cause)
    found = [
        RecurringCause(
            title,
            sorted(cause.item.number for cause in same),
            sorted({student for cause in same for student in cause.students}),
            sum(cause.lost for cause in same),
            {student for cause in same for student in cause.asked},
        )
        for title, same in by_title.items()
        if len(same) > 1
    ]
    return sorted(found, key=_commonest_first)


def _commonest_first(cause: QuestionCause | RecurringCause) -> tuple[int, float]:
    return -len(cause.students), -cause.lost
