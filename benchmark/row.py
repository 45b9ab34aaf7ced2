"""One measure, beside what it is compared with."""

import operator
from dataclasses import dataclass

COMPARISONS = {"≥": operator.ge, "≤": operator.le, "<": operator.lt}


@dataclass(frozen=True)
class Row:
    measure: str
    ours: float
    other: float | None  # None when the other grader is absent
    against: str
    method: str
    target: tuple[str, float] | None = None  # for the ratio
    unit: str = "s"
    speed_up: bool = True  # the ratio is theirs over ours; else ours over theirs

    @property
    def ratio(self) -> float | None:
        if self.other is None:
            return None
        return self.other / self.ours if self.speed_up else self.ours / self.other

    @property
    def met(self) -> bool | None:
        if self.target is None or self.ratio is None:
            return None
        return bool(COMPARISONS[self.target[0]](self.ratio, self.target[1]))


def within(measure: str, seconds: float, limit: float, method: str) -> Row:
    return Row(measure, seconds, limit, "the limit", method, ("<", 1), speed_up=False)


def none_of(measure: str, count: int, total: int, which: str, method: str) -> Row:
    return Row(measure, count, total, which, method, ("≤", 0), "uploads", speed_up=False)
