"""Exercises that share one draw."""

from types import ModuleType
from typing import Any, NoReturn

from autograder.authoring.exercise import Exercise, caller


class Sequel(Exercise):
    """An exercise on the data of another: `exercise = Sequel(explore)`, after `from . import explore`."""

    def __init__(self, of: Exercise | ModuleType):
        super().__init__()
        self.place = caller()
        earlier = getattr(of, "exercise", of)
        if not isinstance(earlier, Exercise):
            raise TypeError(
                "Sequel takes the exercise whose data it shares: `from . import explore`, then `Sequel(explore)`"
            )
        self.origin: Exercise = origin_of(earlier)
        self.draw, self.textbook = earlier.draw, earlier.textbook

    def data(self, textbook: Any = None) -> NoReturn:
        raise ValueError(f"a Sequel has no draw of its own: add these data to {self.origin.place[0].name}")


def origin_of(exercise: Exercise) -> Exercise:
    """The one that declares its draw."""
    return exercise.origin if isinstance(exercise, Sequel) else exercise
