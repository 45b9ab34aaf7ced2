"""Set a mark by hand, with a reason: one question's, or the whole assignment's."""

from sqlalchemy import update

from autograder.gradebook.database import transaction
from autograder.gradebook.history import explaining_manual_changes
from autograder.gradebook.layout import read_layout
from autograder.gradebook.marks.overrides import save_override
from autograder.gradebook.marks.reading import Mark
from autograder.gradebook.rubric import store_ticks
from autograder.gradebook.scores import read_rows
from autograder.gradebook.tables import grade
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem


def override_whole(course: Course, assignment: str, mark: Mark, score: float | None, reason: str) -> None:
    _require_in_range(score, mark.max_score, assignment)
    with transaction(course, write=True) as db:
        save_override(db, assignment, mark.student.id, score, mark.max_score, reason)


def override_question(
    course: Course, assignment: str, mark: Mark, question: str, score: float | None, reason: str
) -> None:
    """A score of None brings back the automatic mark. An answer is a whole team's, and so is its score."""
    student = mark.owner
    if not mark.questions:
        raise Problem(
            Message(
                "gradebook.not-graded",
                student=student,
                assignment=assignment,
                status=Message(f"statuses.{mark.status}"),
            )
        )
    if question not in mark.questions:
        raise Problem(
            Message(
                "gradebook.no-such-question",
                student=student,
                assignment=assignment,
                question=repr(question),
                questions=list(mark.questions),
            )
        )
    verdict = mark.questions[question]
    _require_in_range(score, verdict.max_score, question)
    with transaction(course, write=True) as db, explaining_manual_changes(db, reason):
        layout = read_layout(db, assignment)
        assert layout, "a graded assignment is registered"
        grades = read_rows(db, layout, [student])[student].grades
        slots = (slot for slot in layout.slots if (slot.notebook, slot.name) == verdict.grade_cell)
        row = next(grades[slot.id] for slot in slots if slot.id in grades)
        waiting = score is None and row.auto is None
        db.execute(
            update(grade)
            .where(grade.c.id == row.id)
            .values(manual_score=score, extra_credit=None, needs_manual_grade=waiting)
        )
        store_ticks(db, assignment, {(student, row.id): None})  # or a change of rubric would move this score


def marked_by_hand(course: Course, assignment: str, students: list[str]) -> list[str]:
    """Those of them who have a manual mark on some question."""
    with transaction(course) as db:
        layout = read_layout(db, assignment)
        rows = read_rows(db, layout, students) if layout and students else {}
    return sorted(
        id for id, own in rows.items() if any(row.manual is not None for row in own.grades.values())
    )


def _require_in_range(score: float | None, max_score: float, what: str) -> None:
    if score is not None and not 0 <= score <= max_score:
        raise Problem(
            Message("gradebook.out-of-range", what=what, max_score=float(max_score), score=float(score))
        )
