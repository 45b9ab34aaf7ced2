"""Personal, auto-graded notebooks on nbgrader. These names are all that an exercise imports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograder.authoring.exercise import Exercise, Lambda, require
    from autograder.authoring.expected import Between, Choice, Minimiser, MostLikely, Near, OneOf, Simulated

__all__ = [
    "Between",
    "Choice",
    "Exercise",
    "Lambda",
    "Minimiser",
    "MostLikely",
    "Near",
    "OneOf",
    "Simulated",
    "require",
]


def __getattr__(name: str) -> Any:
    # Lazy, so that `riskgrader --help` and the sandbox never load the authoring code.
    if name in __all__:
        module = "exercise" if name in ("Exercise", "Lambda", "require") else "expected"
        return getattr(import_module(f"autograder.authoring.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
