"""The answers of students who carry three significant digits from one step of their work to the next.

A subtraction or a square can take such an answer outside the question's tolerance. A wider tolerance would let
mistakes in, so the worked solution is run again with its values rounded, and what it then gives is right too.
"""

import random
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import combinations, takewhile
from typing import Any

import numpy as np

from autograder.authoring.exercise import Question
from autograder.authoring.expected import Expected, rounded
from autograder.authoring.form import label_order
from autograder.authoring.key import Key
from autograder.authoring.kinds.numbers import FLOAT_NOISE, RELATIVE_TOLERANCE, Between, Near, numeric
from autograder.authoring.passage import CODE, Passage
from autograder.authoring.replay import Intermediate, Replay, Rounder
from autograder.model.plain_data import labels_of

NEARBY = RELATIVE_TOLERANCE / 2  # for a student who rounds at steps a little different from ours
MILD = 0.02  # up to this share of the answer, all that lies between two results is right too
COMPOUNDING = 3  # a rounded value that is rounded again can jump further than the two errors together
EVERY_CHOICE_UP_TO, RANDOM_CHOICES = 6, 48
MOST_WORKING = 20_000  # entries of one working value
RUINOUS = 0.1  # the share of the answer that one rounding may cost, as with the coefficients of a high degree


def three_digits(value: float) -> float:
    return float(f"{value:.3g}")


def four_digits(value: float) -> float:
    return float(f"{value:.4g}")


def two_decimals(value: float) -> float:
    return round(value, 2) if abs(value) >= 1 else three_digits(value)


class Rounding:
    def __init__(self, key: Key, question: Question, earlier: Mapping[str, Any]):
        """`earlier` holds the student's own answers, where this one is to follow from them."""
        self.key, self.question, self.earlier = key, question, earlier
        self.right = key.expected(question, **earlier)
        self.applies = (
            question.kind == "value" and self.right.continuous and not self.right.allows_for_rounding
        )
        self.obstacle = ""  # why the worked solution cannot be run again, if it cannot
        self._replay = self._start_replay() if self.applies and self.right.is_replayed else None

    def accepts(self, answer: Any) -> bool:
        """Most wrong answers are far out of reach, which a few runs show."""
        if not self.simple_results:
            return False
        shifts = [np.abs(result - self._exact) for result in self.simple_results]
        reach = COMPOUNDING * np.sum(shifts, axis=0) + 2 * RELATIVE_TOLERANCE * np.abs(answer)
        if np.shape(answer) != self._exact.shape or np.any(np.abs(answer - self._exact) > reach):
            return False
        return any(further.accepts(answer) for further in self.further_answers)

    @cached_property
    def further_answers(self) -> list[Expected]:
        """All that this adds to the question's own rule. The student may round the result too."""
        if not self.results:
            return []
        moved = [result for result in self.results if not _only_copies(result, self._exact)]
        forms = (form for result in moved for form in (result, rounded(result)))
        beyond = [form for form in forms if not self.right.accepts(form, 0.5)]
        size = np.abs(self._exact)
        mild = [form for form in beyond if np.all(np.abs(form - self._exact) <= MILD * size)]
        spanned = [self._exact - NEARBY * size, self._exact + NEARBY * size, *mild]
        span = Between(np.min(spanned, axis=0), np.max(spanned, axis=0), relative=NEARBY)
        apart = {repr(rounded(form, ".4g")): form for form in beyond if not span.accepts(form, 0)}
        further: list[Expected] = [span] if mild else []
        return further + [Near(form, relative=NEARBY) for form in apart.values()]

    @cached_property
    def simple_results(self) -> list[np.ndarray]:
        """With one earlier answer or one intermediate value rounded."""
        if not self.applies:
            return []
        results = [self._from_parents([name]) for name in self._parents]
        return [result for result in [*results, *self._alone.values()] if result is not None]

    @cached_property
    def results(self) -> list[np.ndarray]:
        """With several of them rounded too, to three digits or more."""
        if not self.simple_results:
            return []
        results = [self._from_parents(self._parents), *map(self._replayed, self._choices())]
        return self.simple_results + [result for result in results if result is not None]

    @cached_property
    def working_values(self) -> list[np.ndarray]:
        """What the worked solution computes on its way: its variables, then the short values between them."""
        if self._replay is None:
            return []
        named = [value for name, value in self._replay.variables.items() if name not in self.key.data]
        arrays = [np.asarray(value) for value in named if isinstance(value, float | np.ndarray)]
        arrays += [np.squeeze(value.entries) for value in self._replay.intermediates]
        finite = (array for array in arrays if array.dtype.kind in "fiu" and np.isfinite(array).all())
        return list({array.tobytes(): array for array in finite if array.size <= MOST_WORKING}.values())

    @cached_property
    def _alone(self) -> dict[Intermediate, np.ndarray | None]:
        return {value: self._replayed({value: three_digits}) for value in self._roundable}

    def _choices(self) -> Iterator[dict[Intermediate, Rounder]]:
        every = self._roundable
        variables = [value for value in every if value.is_variable]
        own = [value for value in every if self._replay and value in self._replay.own]
        # A sample of choices would nearly always hold a ruinous one, which hides what the others do.
        bearable = RUINOUS * np.abs(self._exact).max()
        harmless = [
            value
            for value, result in self._alone.items()
            if result is not None and np.abs(result - self._exact).max() <= bearable
        ]
        pools = (own, variables, harmless, every)
        for chosen in dict.fromkeys(chosen for pool in pools for chosen in _subsets(pool)):
            yield dict.fromkeys(chosen, three_digits)
        for rounder in (four_digits, two_decimals):
            for chosen in dict.fromkeys([*((value,) for value in variables), tuple(variables), tuple(every)]):
                yield dict.fromkeys(chosen, rounder)

    @cached_property
    def _exact(self) -> np.ndarray:
        return np.array(self.right.value) if self._replay is None else self._shaped(self._replay.answer)

    @cached_property
    def _roundable(self) -> list[Intermediate]:
        return [
            value
            for value in (self._replay.intermediates if self._replay else ())
            if any(abs(three_digits(entry) - entry) > FLOAT_NOISE * abs(entry) for entry in value.entries)
        ]

    @cached_property
    def _parents(self) -> list[str]:
        """Those that are measures, and not labels or counts."""
        questions = self.key.exercise.questions
        answers = {name: self.key.expected(questions[name]) for name in self.key.parents(self.question)}
        return [name for name, right in answers.items() if right.continuous and np.any(right.value % 1)]

    def _start_replay(self) -> Replay | None:
        """From the data or, if an earlier solution is in the way, from the earlier answers."""
        exercise = self.key.exercise
        before = list(takewhile(lambda asked: asked.name != self.question.name, exercise.questions.values()))
        written = [*exercise.given_code.values(), *((q.solution, q.place) for q in [*before, self.question])]
        for taken in ([], [asked.name for asked in before if asked.kind == "value"]):
            try:
                sources = tuple(Passage(code, place, CODE).render(self.key) for code, place in written)
                earlier = {**self.key.pick(taken), **self.earlier}
                replay = Replay(sources, self.question.name, self.key.data, earlier)
                if not self.right.accepts(self._shaped(replay.answer)):
                    raise ValueError("it gives another answer outside the notebook")
                self.obstacle = ""
                return replay
            except Exception as error:
                self.obstacle = f"{type(error).__name__}: {error}"
        return None

    def _replayed(self, rounders: Mapping[Intermediate, Rounder]) -> np.ndarray | None:
        try:
            return self._shaped(self._replay.answer_with(rounders)) if self._replay else None
        except Exception:
            return None  # a student who rounds there gets no answer either

    def _from_parents(self, names: list[str]) -> np.ndarray | None:
        """Through the check, which may use earlier answers that the worked solution does not."""
        copied = {name: rounded(value) for name, value in self.key.pick(names, self.earlier).items()}
        try:
            with np.errstate(all="ignore"):
                return self._shaped(self.key.expected(self.question, **{**self.earlier, **copied}).value)
        except Exception:
            return None

    def _shaped(self, answer: Any) -> np.ndarray:
        """As the check gives it, with a Series in the order of the check's labels."""
        entries = np.reshape(numeric(answer), np.shape(self.right.value))
        if not entries.any() and np.any(self.right.value):
            raise ArithmeticError("nothing is left of the answer, and anyone could guess 0")
        order = label_order(labels_of(answer), self.right.labels)
        return entries[order] if order else entries


@lru_cache(maxsize=64)
def rounding_of(key: Key, name: str) -> Rounding:
    """From the right earlier answers."""
    return Rounding(key, key.exercise.questions[name], {})


def _subsets(values: list[Intermediate]) -> list[tuple[Intermediate, ...]]:
    """Of two values or more: all of them or, where they are too many, always the same sample."""
    if len(values) <= EVERY_CHOICE_UP_TO:
        return [chosen for size in range(2, len(values) + 1) for chosen in combinations(values, size)]
    rng = random.Random(0)
    sample = [tuple(value for value in values if rng.random() < 0.5) for _ in range(RANDOM_CHOICES)]
    return [tuple(values), *sample]


def _only_copies(result: np.ndarray, exact: np.ndarray) -> bool:
    """Rounding the answer itself is no step: the question's own tolerance is there for that."""
    copies = [np.isclose(result, copy, rtol=FLOAT_NOISE, atol=0) for copy in (exact, rounded(exact))]
    return bool(np.any(copies, axis=0).all())
