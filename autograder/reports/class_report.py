"""The class report: one page for the instructor, on how the class did and what to teach again."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from autograder.authoring.assignment import Assignment, load_assignment
from autograder.gradebook.marks.reading import Mark, one_per_owner, read_marks
from autograder.language.dates import in_words
from autograder.language.message import worded
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.ipynb import NUMBERED
from autograder.model.student import Student
from autograder.model.variant import read_record
from autograder.release.cells import numbering
from autograder.reports.causes import causes_by_question, recurring_causes
from autograder.reports.copying import FALSE_ALARM, find_copying
from autograder.reports.pages import render_page
from autograder.reports.report_wording import Wording
from autograder.reports.statistics import FEWEST_APART, FEWEST_FOR_CORRELATION, WEAK, ClassResults, Item

CAUSES_UNFOLDED, PATTERNS_SHOWN = 10, 12
NEAR_IN_SUCCESS, NEAR_IN_DISCRIMINATION = 0.06, 0.09


@dataclass
class Dot:
    """One or more questions, on the chart of difficulty and discrimination."""

    success: float
    discrimination: float
    weak: bool
    numbers: list[int]

    def is_near(self, other: "Dot") -> bool:
        return (
            abs(self.success - other.success) < NEAR_IN_SUCCESS
            and abs(self.discrimination - other.discrimination) < NEAR_IN_DISCRIMINATION
        )


def class_report(course: Course, assignment: str, language: str, *, in_browser: bool = False) -> str:
    marks = [_under_owners_name(mark) for mark in one_per_owner(read_marks(course, assignment))]
    source = _source(course, assignment)
    wording = Wording(language, source, in_browser)
    results = ClassResults(marks, wording, _numbers(course, assignment, marks, source))
    causes = causes_by_question(results)
    try:
        evidence, unsearched = find_copying(course, assignment, (m.result for m in marks if m.result)), ""
    except Problem as problem:
        evidence, unsearched = [], worded(problem, language)
    patterns = [(item, pattern) for item in results.items for pattern in item.patterns]
    return render_page(
        "report.html",
        language=language,
        words=wording,
        say=wording.say,
        assignment=shlex.quote(assignment),
        title=wording.assignment_title() or assignment,
        written=in_words(datetime.now(course.settings.timezone), language),
        names={mark.student.id: mark.student.name for mark in marks},
        statuses=Counter(mark.status_in_words for mark in marks),
        holds=list(_holds(marks, wording)),
        late=sum(mark.days_late > 0 for mark in marks),
        distribution=results.distribution,
        max_score=max((mark.max_score for mark in results.answered), default=0),
        unsettled=[item.number for item in results.items if item.name not in results.settled],
        items=results.items,
        dots=_dots(results.items),
        weak=WEAK,
        fewest=FEWEST_FOR_CORRELATION,
        fewest_apart=FEWEST_APART,
        causes=causes[:CAUSES_UNFOLDED],
        rarer_causes=causes[CAUSES_UNFOLDED:],
        recurring=recurring_causes(causes),
        untried=results.untried,
        patterns=sorted(patterns, key=lambda found: -len(found[1].students))[:PATTERNS_SHOWN],
        templated=course.is_templated(assignment),
        evidence=evidence,
        unsearched=unsearched,
        false_alarm=FALSE_ALARM,
    )


def _under_owners_name(mark: Mark) -> Mark:
    return replace(mark, student=Student(mark.team.id, last_name=mark.team.name)) if mark.team else mark


def _source(course: Course, assignment: str) -> Assignment | None:
    try:
        return load_assignment(course.source(assignment)) if course.is_templated(assignment) else None
    except Problem:
        return None


def _numbers(course: Course, assignment: str, marks: list[Mark], source: Assignment | None) -> dict[str, int]:
    """As in most students' notebooks, which a dropped question does not renumber. A pool is numbered whole."""
    numberings: Counter[tuple[tuple[str, int], ...]] = Counter()
    for mark in marks:
        try:
            variant = read_record(course, mark.student.id, assignment) if mark.questions else None
        except Problem:
            continue  # grading reports a damaged record
        if variant and variant.picked:
            return numbering(source) if source else {}
        statements = (cell for cell in (variant.cells if variant else ()) if cell.role == "statement")
        headings = ((cell.question, NUMBERED.match(cell.source)) for cell in statements)
        numberings[tuple((name, int(heading[1])) for name, heading in headings if heading)] += 1
    return {name: number for seen, _ in reversed(numberings.most_common()) for name, number in seen}


def _holds(marks: list[Mark], wording: Wording) -> Iterator[str]:
    """A sentence for each cause."""
    held = defaultdict(list)
    for mark in marks:
        for name, verdict in mark.questions.items():
            if verdict.held and mark.status == verdict.outcome == "grader-error":
                held[verdict.held].append((mark.student.id, name))
    for cause, answers in held.items():
        students, questions = (
            wording.first_few(list(dict.fromkeys(names))) for names in zip(*answers, strict=True)
        )
        yield wording.say(
            "held-for", students=students, questions=questions, cause=worded(cause, wording.language)
        )


def _dots(items: list[Item]) -> list[Dot]:
    """Questions share a dot where one label would hide another."""
    dots: list[Dot] = []
    for item in items:
        if item.success is not None and item.discrimination is not None:
            new = Dot(min(1, item.success), item.discrimination, item.weak, [item.number])
            if near := next((dot for dot in dots if dot.is_near(new)), None):
                near.numbers.append(item.number)
                near.weak = near.weak or new.weak
            else:
                dots.append(new)
    return dots
