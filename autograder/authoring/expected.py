"""Comparators: what a question's function returns to say which answers are right."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from autograder.authoring.form import Form
from autograder.authoring.rule import Rule, accepts

RELATIVE_TOLERANCE = 0.005  # three significant digits always pass
FLOAT_NOISE = 1e-9
STANDARD_ERRORS = 4.5  # a Gaussian strays further 7 times in a million, which leaves room for skew
NEAR_TIE = 0.04


class Expected:
    """A set of right answers, of which `value` is one."""

    continuous = True  # False for labels and options, which a classmate shares by chance
    near_tie = False  # a draw that gives one is rejected

    def __init__(self, value: Any, rule: Rule, form: Form | None = None):
        self.value = value
        self.form: Form = form or {"shape": list(np.shape(value))}
        self.rule = self.form | rule

    def accepts(self, answer: Any, slack: float = 1) -> bool:
        return accepts(self.rule, answer, slack)

    def is_apart_from(self, other: "Expected") -> bool:
        """Further than both tolerances together, so that no value passes for both."""
        return not (self.accepts(other.value, 2) or other.accepts(self.value, 2))


class Between(Expected):
    """Any point of an interval, such as the medians of an even count, entry by entry."""

    def __init__(
        self,
        low: ArrayLike,
        high: ArrayLike,
        *,
        relative: float = RELATIVE_TOLERANCE,
        absolute: ArrayLike = 0,
    ):
        low, high = numeric(low), numeric(high)
        size = np.maximum(np.abs(low), np.abs(high))
        margin = np.maximum(relative * size, absolute) + FLOAT_NOISE * np.max(size, initial=1e-3)
        super().__init__((low + high) / 2, {"low": low, "high": high, "margin": margin})


class Near(Between):
    """A number or an array, each entry within `relative` of its value, or within `absolute`.

    A bare number or array stands for `Near(value)`. Give `absolute` where an entry can be 0.
    """

    def __init__(self, value: ArrayLike, *, relative: float = RELATIVE_TOLERANCE, absolute: ArrayLike = 0):
        super().__init__(value, value, relative=relative, absolute=absolute)


class Simulated(Near):
    """The mean of a simulation: right within its own sampling error, whatever the seed."""

    def __init__(self, value: ArrayLike, standard_error: ArrayLike):
        rounding = RELATIVE_TOLERANCE * np.abs(numeric(value))
        super().__init__(value, absolute=rounding + STANDARD_ERRORS * numeric(standard_error))


class OneOf(Expected):
    """Any of several answers of one shape, as when neighbours tie."""

    def __init__(self, *candidates: Any):
        first, *_ = options = [as_expected(candidate) for candidate in candidates]
        super().__init__(first.value, {"any": [option.rule for option in options]}, first.form)
        self.continuous = first.continuous


class Minimiser(OneOf):
    """Any minimiser of a convex risk, up to the excess that rounding to three digits explains.

    `risk` is the text of a lambda that may use `np` and the names in `data`: practice notebooks carry it.
    """

    def __init__(self, best: ArrayLike, risk: str, **data: ArrayLike):
        best = numeric(best)
        super().__init__(Near(best), Expected(best, {"best": best, "risk": risk, "data": data}))


class MostLikely(Expected):
    """For each row of class probabilities, the index of a most likely class. Tied classes are all right."""

    continuous = False

    def __init__(self, probabilities: ArrayLike, *, allow_ties: bool = False):
        table = np.asarray(numeric(probabilities))
        gaps = table.max(axis=-1, keepdims=True) - table
        super().__init__(table.argmax(axis=-1), {"classes": gaps <= FLOAT_NOISE})
        self.near_tie = not allow_ties and bool(np.any((gaps < NEAR_TIE - FLOAT_NOISE).sum(axis=-1) > 1))


class Choice(Expected):
    """One of the options `among`, or a list of them in order. Letter case and spaces do not count."""

    continuous = False

    def __init__(self, right: str | Sequence[str], *, among: Iterable[str]):
        options = [option.casefold() for option in among]
        value = right.casefold() if isinstance(right, str) else [item.casefold() for item in right]
        if not set(np.ravel(value)) <= set(options):
            raise ValueError(f"right={right!r} is not among {options}")
        super().__init__(value, {"right": value}, {"shape": list(np.shape(value)), "options": options})


class Returns(Expected):
    """What a function must return, call by call. Its form is that of the first call."""

    def __init__(self, calls: Sequence[Expected]):
        super().__init__(
            [call.value for call in calls], {"calls": [call.rule for call in calls]}, calls[0].form
        )
        self.calls = calls
        self.continuous = all(call.continuous for call in calls)
        self.near_tie = any(call.near_tie for call in calls)


def as_expected(value: Any) -> Expected:
    return value if isinstance(value, Expected) else Near(value)


def numeric(value: ArrayLike) -> float | NDArray[np.float64]:
    array = np.array(value, dtype=float)
    if not np.isfinite(array).all():
        raise FloatingPointError(f"an expected value must be finite, not {value!r}")
    return float(array) if array.ndim == 0 else array


def rounded(value: Any, style: str = ".3g") -> Any:
    """The value as a student would copy it from the screen."""
    if isinstance(value, str):
        return value
    if isinstance(value, list):
        return [rounded(item, style) for item in value]
    return np.reshape([float(format(entry, style)) for entry in np.ravel(value)], np.shape(value))[()]
