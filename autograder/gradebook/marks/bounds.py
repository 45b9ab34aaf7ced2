"""What a question's score and extra credit may be, whichever program wrote them."""

from autograder.gradebook.scores import Grade
from autograder.language.message import Message

ROUNDING = 1e-6  # of a mark that has followed its question's points
BONUS_SHARE = 0.25  # of the assignment's points


def extra_limit(points: float, assignment_points: float) -> float:
    """The question's own points. One that is worth none is a bonus question, and has a share of the assignment's."""
    return float(points or BONUS_SHARE * assignment_points)


def given(grade: Grade) -> float:
    """Before any extra credit."""
    if grade.manual is not None:
        return grade.manual
    return grade.auto or 0


def with_extra(grade: Grade) -> float:
    return given(grade) + (grade.extra or 0)


def awaits_a_person(grade: Grade) -> bool:
    return grade.manual is None and (grade.auto is None or grade.needs_marking)


def doubt_about(grade: Grade, question: str, points: float, assignment_points: float) -> Message | None:
    """Why what was typed cannot be right, and so is no mark."""
    if not 0 <= given(grade) <= points + ROUNDING:
        return Message("grading.mark-too-high", question=question, points=points, given=given(grade))
    if grade.extra and not abs(grade.extra) <= (limit := extra_limit(points, assignment_points)) + ROUNDING:
        return Message("marking.extra-does-not-count", question=question, limit=limit, extra=grade.extra)
    return None
