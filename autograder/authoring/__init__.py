"""What an instructor writes: exercises, their right answers and mistakes, and their templates."""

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
