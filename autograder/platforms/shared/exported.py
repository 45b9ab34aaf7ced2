"""What every export of marks shares: the scale, and who is left out."""

from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from autograder.gradebook.marks.reading import Mark
from autograder.language.message import Message, about
from autograder.model.errors import Problem


def out_of(mark: Mark, scale: float) -> float:
    """The score to two decimals, with halves rounded up as people do."""
    assert mark.score is not None
    exact = Decimal(f"{mark.score * _factor(mark, scale):.9f}")
    return float(exact.quantize(Decimal("0.01"), ROUND_HALF_UP))


def on_scale(marks: list[Mark], scale: float | None) -> list[Mark]:
    return [_rescaled(mark, scale) for mark in marks] if scale else marks


def _rescaled(mark: Mark, scale: float) -> Mark:
    def scaled(points: float | None) -> float | None:
        return points and round(points * _factor(mark, scale), 4)

    return replace(
        mark,
        max_score=scale,
        score=mark.score and out_of(mark, scale),
        auto_score=scaled(mark.auto_score),
        penalty=scaled(mark.penalty) or 0,
        questions={
            name: replace(verdict, score=scaled(verdict.score), max_score=scaled(verdict.max_score) or 0)
            for name, verdict in mark.questions.items()
        },
    )


def platform_scale(maximum: str, scale: float | None, path: Path) -> float | None:
    """What the platform marks out of, where its export says. Marks on another scale would be wrong there."""
    if not maximum:
        return scale
    try:
        theirs = float("".join(maximum.split()).replace(",", "."))
    except ValueError:
        raise Problem(Message("platforms.bad-maximum", path=path, maximum=repr(maximum))) from None
    if theirs and scale and scale != theirs:
        raise Problem(Message("platforms.other-scale", path=path, theirs=float(theirs), scale=float(scale)))
    return theirs or scale


def without_mark(marks: list[Mark]) -> list[str]:
    by_status: dict[str, list[str]] = {}
    for mark in marks:
        if mark.score is None:
            by_status.setdefault(mark.status_in_words, []).append(mark.student.id)
    return [
        Message("platforms.no-mark", status=Message(f"statuses.{status}"), students=ids)
        for status, ids in by_status.items()
    ]


def marking_notes(marks: list[Mark]) -> list[str]:
    notes: list[str] = [about(mark.student.id, doubt) for mark in marks for doubt in mark.doubts]
    if above := [mark.student.id for mark in marks if round((mark.score or 0) - mark.max_score, 4) > 0]:
        notes.append(Message("platforms.above-maximum", above=above))
    return notes


def _factor(mark: Mark, scale: float) -> float:
    if not mark.max_score:
        raise Problem(Message("platforms.no-points"))
    return scale / mark.max_score
