"""Work out each student's mark. Feedback, exports and reports all read it here, so they always agree."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Literal

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import Decision, in_force
from autograder.gradebook.explanations import Explanations, explained, read_explanations
from autograder.gradebook.layout import Layout, Slot, read_layout
from autograder.gradebook.marks.bounds import awaits_a_person, doubt_about, with_extra
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.marks.late_plugin import late_plugin
from autograder.gradebook.marks.life import discloses_edits
from autograder.gradebook.marks.overrides import Override, read_overrides
from autograder.gradebook.rubric import Ticks
from autograder.gradebook.scores import (
    Grade,
    Rows,
    State,
    comment_cells,
    read_results,
    read_rows,
    read_states,
)
from autograder.gradebook.students import read_students, require_roster
from autograder.language import phrase
from autograder.language.numbers import in_prose
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.result import Outcome, Result, Verdict
from autograder.model.student import Student
from autograder.model.submission import Submission
from autograder.model.team import Team
from autograder.model.variant import read_record

Status = Literal[
    "graded", "needs-marking", "not-submitted", "not-graded", "unreadable", "grader-error", "excused"
]


@dataclass(frozen=True)
class Mark:
    student: Student
    status: Status
    max_score: float
    score: float | None = None  # only when graded; after any penalty
    auto_score: float | None = None
    questions: dict[str, Verdict] = field(default_factory=dict)  # with manual marks and comments
    submitted: datetime | None = None
    deadline: datetime | None = None
    days_late: int = 0
    penalty: float = 0
    decision: Decision | None = None  # the override or the excuse, with its reason
    result: Result | None = None  # as graded; None when there is none, or the work has changed since
    checks: str = ""  # a digest of what graded it
    work: str = ""  # and of what it graded
    discloses: bool = False  # explanations may give their edits and expected values
    override: Override | None = None
    doubts: list[str] = field(default_factory=list)  # marks that were typed but cannot be right
    team: Team | None = None

    @property
    def owner(self) -> str:
        """Whose notebook, submission and result these are."""
        return self.team.id if self.team else self.student.id

    @property
    def status_in_words(self) -> str:
        """Exports have one status for a held answer and for a failed check. People are told which."""
        unscored = [verdict for verdict in self.questions.values() if verdict.outcome == "grader-error"]
        if self.status == "grader-error" and unscored and all(verdict.held for verdict in unscored):
            return "held"
        return self.status


def read_marks(course: Course, assignment: str, only: Collection[str] | None = None) -> list[Mark]:
    """For each student on the roster, or for those named. A team's own mark has nothing that is personal."""
    templated = course.is_templated(assignment)
    with transaction(course) as db:
        require_roster(db, course, assignment)
        deadlines = Deadlines.read(db, assignment)
        teams = deadlines.teams
        students = list(read_students(db).values()) if only is None else teams.find(db, only)
        owners = None if only is None else teams.owners_of(only)
        layout = read_layout(db, assignment)
        rows = read_rows(db, layout, owners) if layout else {}
        states = read_states(db, assignment, owners)
        stored = read_results(db, assignment, owners)
        overrides = read_overrides(db, assignment)
        excuses = in_force(db, assignment, "excused", None if only is None else {*only, *(owners or ())})
        explanations = read_explanations(db, assignment, owners)
        discloses = discloses_edits(db, course, deadlines)
        nbgraders_rule = not (templated or in_force(db, assignment, "penalty"))
    results = {result.student: result for result in stored}
    if layout and layout.slots:
        max_score = layout.max_score
    else:
        # Only nbgrader's generate_assignment tells the points of a handwritten assignment.
        max_score = _unreleased_points(course, assignment) if templated else 0.0
    marks = []
    for student in students:
        mark = Mark(student, "not-submitted", max_score, discloses=discloses, team=teams.team_of(student.id))
        mark, id = replace(mark, deadline=deadlines.of(student.id)), mark.owner
        if id in states:
            mark = replace(mark, checks=states[id].checks, work=states[id].work)
        folder = course.folder("submitted", id, assignment)
        work = Submission.at(folder, id, course.settings.limits) if folder.is_dir() else None
        if loose := teams.loose_work(course, id):
            mark = replace(mark, status="not-graded", submitted=loose[0].timestamp)
        elif work and not _was_graded(work, states.get(id), rows.get(id)):
            mark = replace(mark, status="not-graded", submitted=work.timestamp)
        elif id in results and results[id].status != "graded":
            mark = replace(
                mark,
                status=results[id].status,
                result=results[id],
                submitted=work.timestamp if work else None,
            )
        elif layout and id in rows:
            mark = _scored(
                course, mark, layout, rows[id], results.get(id), explanations.get(id, {}), deadlines
            )
            if nbgraders_rule:
                mark = _with_nbgraders_penalty(course, mark, rows[id])
        if layout and layout.is_pool and not mark.questions:
            mark = replace(mark, max_score=_points_asked(course, layout, id))
        # What was decided for the student comes before what was decided for their team.
        subject = student.id if student.id in excuses or student.id in overrides else id
        if subject in excuses:
            mark = replace(mark, status="excused", score=None, penalty=0, decision=excuses[subject])
        elif subject in overrides:
            override = overrides[subject]
            score = override.score_out_of(mark.max_score)
            mark = replace(
                mark, status="graded", score=score, penalty=0, decision=override.decision, override=override
            )
        marks.append(mark)
    return marks


def one_per_owner(marks: Iterable[Mark]) -> list[Mark]:
    """So that a team's work counts once. A member with no override or excuse speaks for it, if there is one."""
    chosen: dict[str, Mark] = {}
    for mark in marks:
        if mark.owner not in chosen or _distance_from_team(mark) < _distance_from_team(chosen[mark.owner]):
            chosen[mark.owner] = mark
    return list(chosen.values())


def _distance_from_team(mark: Mark) -> tuple[bool, bool]:
    return mark.status == "excused", mark.decision is not None


def _was_graded(work: Submission, state: State | None, rows: Rows | None) -> bool:
    if state:
        return state.work == work.digest
    return rows is not None  # by stock nbgrader, which does not record what it graded


def _scored(
    course: Course,
    mark: Mark,
    layout: Layout,
    rows: Rows,
    result: Result | None,
    explanations: Explanations,
    deadlines: Deadlines,
) -> Mark:
    slots = [slot for slot in layout.slots if slot.id in rows.grades]
    grades = {(slot.notebook, slot.name): rows.grades[slot.id] for slot in slots}
    cells = comment_cells(layout) if any(rows.comments.values()) else {}
    comments = {(slot.notebook, slot.name): rows.comments.get(cells.get(slot.id, "")) for slot in slots}
    verdicts = result.questions if result else _stock_verdicts(slots)
    language = result.language if result else course.settings.language
    questions = {}
    doubts: list[str] = []
    assignment_points = layout.max_score
    for name, verdict in verdicts.items():
        comment, grade = comments.get(verdict.grade_cell) or "", grades.get(verdict.grade_cell)
        if grade and (ticks := rows.ticks_of(grade)):
            comment = _with_items(comment, ticks, language if result else mark.student.language or language)
        if grade and (doubt := doubt_about(grade, name, verdict.max_score, assignment_points)):
            doubts.append(doubt)
            grade = None
        verdict = explained(name, verdict, mark.work, explanations)
        questions[name] = replace(_as_marked(verdict, grade, language), comment=comment)
    status = _status(questions.values())
    max_score = sum(verdict.max_score for verdict in questions.values())
    total = max(0, sum(verdict.score or 0 for verdict in questions.values()))  # extra credit can be negative
    automatic = [grade.auto for grade in grades.values() if grade.auto is not None]
    days_late = deadlines.days_late(mark.student.id, rows.timestamp)
    penalty = max(0, min(total, days_late * deadlines.percent_per_day / 100 * max_score))
    return replace(
        mark,
        status=status,
        max_score=max_score,
        score=round(total - penalty, 6) if status == "graded" else None,
        auto_score=round(sum(automatic), 6) if automatic and not (result and result.failed) else None,
        questions=questions,
        submitted=rows.timestamp,
        days_late=days_late,
        penalty=round(penalty, 6),
        result=result,
        doubts=doubts,
    )


def _status(verdicts: Iterable[Verdict]) -> Status:
    outcomes = {verdict.outcome for verdict in verdicts}
    if "grader-error" in outcomes:
        return "grader-error"
    if "needs-marking" in outcomes:
        return "needs-marking"
    return "graded"


def _with_nbgraders_penalty(course: Course, mark: Mark, rows: Rows) -> Mark:
    """By its plugin, on today's points and deadline. Without one, as `nbgrader autograde` stored it."""
    if not (mark.submitted and mark.deadline and mark.days_late):
        return mark
    points: dict[str, float] = {}
    for verdict in mark.questions.values():
        notebook, _ = verdict.grade_cell
        points[notebook] = points.get(notebook, 0) + (verdict.score or 0)
    if plugin := late_plugin(course):
        penalty = plugin(mark.student.id, points, (mark.submitted - mark.deadline).total_seconds())
    elif mark.result:
        penalty = 0  # we have graded it since, so what nbgrader stored is out of date
    else:
        penalty = min(rows.stored_penalty, sum(points.values()))
    score = None if mark.score is None else round(max(0, mark.score - penalty), 6)
    return replace(mark, score=score, penalty=round(penalty, 6))


def _stock_verdicts(slots: list[Slot]) -> dict[str, Verdict]:
    """For a handwritten assignment that stock nbgrader graded: only its rows say how each cell went."""
    return {
        f"{slot.notebook}/{slot.name}": Verdict(
            "needs-marking", None, slot.max_score or 0, grade_cell=(slot.notebook, slot.name)
        )
        for slot in slots
    }


def _with_items(comment: str, ticks: Ticks, language: str) -> str:
    """The student reads their rubric items as a list above the comment."""
    lines = []
    for item in ticks.live:
        points = round(item.points(ticks.out_of), 3)
        effect = f" ({'+' if item.adds else '−'}{in_prose(points, language)})" if points else ""
        lines.append(f"- {item.text(language)}{effect}")
    return "\n".join([*lines, "", comment]).strip()


def _outcome(score: float, max_score: float) -> Outcome:
    if score >= max_score:
        return "correct"
    return "partial" if score > 0 else "wrong"


def _as_marked(verdict: Verdict, grade: Grade | None, language: str) -> Verdict:
    """nbgrader's row has the last word, since people and scripts change marks there."""
    if grade is None or awaits_a_person(grade):
        waiting = verdict.outcome in ("needs-marking", "grader-error")
        return replace(verdict, score=None, outcome=verdict.outcome if waiting else "needs-marking")
    score = with_extra(grade)
    if score == verdict.score and verdict.outcome != "needs-marking":
        return verdict
    by_hand = grade.manual is not None or grade.extra
    message = phrase(language, "marking.marked") if by_hand else ""
    return replace(
        verdict,
        outcome=_outcome(score, verdict.max_score),
        score=score,
        message=message,
        mistake=None,
        mistake_title="",
        follow_through=False,
        explanation=None,
    )


def _points_asked(course: Course, layout: Layout, owner: str) -> float:
    """By their record, so that a later `pick` changes nothing."""
    with suppress(Problem):  # grading reports a damaged record
        if variant := read_record(course, owner, layout.name):
            return layout.points_of({cell.question for cell in variant.cells}) or layout.max_score
    return layout.max_score


def _unreleased_points(course: Course, assignment: str) -> float:
    from autograder.authoring.assignment import load_assignment

    return load_assignment(course.source(assignment)).points
