"""Personal, auto-graded notebooks on nbgrader. These names are all that an exercise imports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograder.authoring import (
        Between,
        Choice,
        Exercise,
        Lambda,
        Minimiser,
        MostLikely,
        Near,
        OneOf,
        Simulated,
        require,
    )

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
        return getattr(import_module("autograder.authoring"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
