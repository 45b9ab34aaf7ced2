"""A final mark that staff gave. It keeps its share when the assignment's points change."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, select, update

from autograder.gradebook.decisions import Decision, decide, in_force
from autograder.gradebook.tables import decision


@dataclass(frozen=True)
class Override:
    decision: Decision
    out_of: float | None  # the assignment's points when it was given; unknown for some old ones

    def score_out_of(self, points: float) -> float:
        score: float = self.decision.value
        return round(score * points / self.out_of, 6) if self.out_of else min(score, points)


def read_overrides(db: Connection, assignment: str) -> dict[str, Override]:
    if not (overrides := in_force(db, assignment, "override")):
        return {}
    given = select(decision.c.student, decision.c.out_of).filter_by(assignment=assignment, kind="override")
    out_of = {row.student: row.out_of for row in db.execute(given.order_by(decision.c.id))}
    return {id: Override(made, out_of[id]) for id, made in overrides.items()}


def save_override(
    db: Connection, assignment: str, student: str, score: float | None, out_of: float, reason: str
) -> None:
    """A score of None takes the override back."""
    decide(db, assignment, student, "override", score, reason)
    latest = db.scalar(select(func.max(decision.c.id)))
    db.execute(update(decision).where(decision.c.id == latest).values(out_of=out_of))
