"""What is right, and the slips that any measure can meet. The grader calls this code, and practice holds a copy."""

from typing import Any, TypeAlias

import numpy as np

# "compare" is the comparison of an answer kind, and the rest is what it needs, with the form.
Rule: TypeAlias = dict[str, Any]


def accepts(rule: Rule, answer: Any, slack: float = 1) -> bool:
    """Whether a well-formed answer is right, with every tolerance multiplied by `slack`."""
    return bool(rule["compare"](rule, answer, slack))


def common_slip(rule: Rule, right: Any, answer: Any, unrounded: bool = False) -> str | None:
    """The name of a slip that explains this wrong answer, which is an array or, of a function, a list of them.

    `unrounded` says that it was computed, by code that neither rounds nor formats.
    """
    by_call = isinstance(answer, list)

    def scaled(factor: float) -> Any:
        with np.errstate(over="ignore"):
            return [item * factor for item in answer] if by_call else answer * factor

    def flat(value: Any) -> Any:
        return np.concatenate([np.ravel(item) for item in value]) if by_call else np.ravel(value)

    given, exact = flat(answer), flat(right)
    if by_call and all(np.array_equal(item, answer[0]) for item in answer):
        return None  # a function that ignores its arguments
    # 3 for -3 or 100 for 1 happens by chance, where 0.37 for 37 or two such cases do not.
    smaller = np.minimum(np.abs(given), np.abs(exact))
    telling = np.any((smaller % 1 != 0) | (smaller >= 100)) or np.unique(exact[exact != 0]).size > 1
    if telling and not accepts(rule, scaled(0)):
        if accepts(rule, scaled(-1)):
            return "sign"
        for factor in (100, 1000):
            if accepts(rule, scaled(factor)) or accepts(rule, scaled(1 / factor)):
                return f"factor_{factor}"
    if unrounded:
        return None
    for style in (".1g", ".2g", ".0f", ".1f", ".2f", ".3f"):
        coarse = np.array([float(format(entry, style)) for entry in exact.tolist()])
        if coarse.any() and (np.abs(given - coarse) <= 1e-9 * np.abs(coarse)).all():
            return "too_few_digits"
    return None
