"""One answer that lost points, with all that is needed to try it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from autograder.authoring.exercise import Question, keyword_only
from autograder.authoring.expected import RELATIVE_TOLERANCE, Expected
from autograder.authoring.key import Key
from autograder.dialects.interface import Dialect
from autograder.explaining.bench import Bench, Call, Score, Series, Target, Trial
from autograder.explaining.excerpt import Excerpt, offered_by, solution_excerpt
from autograder.explaining.sheets import Shared, Sheet
from autograder.explaining.trial_inputs import Inputs, trial_inputs
from autograder.model.result import Verdict

# Other data sets. A few classes or choices come out right by luck far more often than a measure does.
PROOFS_OF_A_MEASURE, PROOFS_OF_A_SIMULATION, PROOFS_OF_A_CHOICE = 2, 3, 7
ANYONES = {0, 0.5, 1, 2}  # numbers that come from a formula, whatever the data


@dataclass(frozen=True)
class Case:
    sheet: Sheet
    verdict: Verdict
    answer: Excerpt  # with the earlier answers put right
    solution: Excerpt
    bench: Bench
    shared: Shared

    @property
    def name(self) -> str:
        return self.answer.name

    @property
    def dialect(self) -> Dialect:
        return self.sheet.dialect

    @cached_property
    def key(self) -> Key:
        return self.sheet.asking(self.name)[0]

    @cached_property
    def question(self) -> Question:
        return self.sheet.asking(self.name)[1]

    @property
    def is_function(self) -> bool:
        return self.question.kind == "function"

    @property
    def is_typed(self) -> bool:
        """Numbers alone, which no edit makes right on other data."""
        if self.is_function or self.dialect.syntax.statements(self.answer.code) is None:
            return False
        if self.verdict.outcome in ("wrong", "partial"):
            return self.verdict.typed
        return self.dialect.editing.names_in(self.answer.code) <= {self.name}

    @property
    def has_own_numbers(self) -> bool:
        """That the solution lacks, and that may have been copied from their own data."""
        numbers = self.dialect.editing.numbers_in
        return bool(numbers(self.answer.code) - numbers(self.solution.code) - ANYONES)

    def as_typed_on(self, sheet: Sheet, source: str) -> str:
        """With each number that is a size, a datum or an earlier answer of theirs as it is on that other sheet."""
        if not (numbers := self.dialect.editing.numbers_in(source) - ANYONES):
            return source
        own, other = self._quantities(self.sheet), self._quantities(sheet)
        replacements = {}
        for number in numbers:
            alike = (
                name for name, value in own.items() if abs(number - value) <= RELATIVE_TOLERANCE * abs(value)
            )
            if (name := next(alike, "")) in other:
                replacements[number] = other[name]
        return self.dialect.editing.renumbered(source, replacements)

    def _quantities(self, sheet: Sheet) -> dict[str, float]:
        key = sheet.asking(self.name)[0]
        found: dict[str, float] = {}
        earlier = [name for name in offered_by(self.solution) if name in key.exercise.questions]
        for name in [*(name for name in key.data if not name.startswith("_")), *earlier]:
            value = key.value(name)
            if isinstance(value, int | float):
                found[name] = value
            elif name in key.data and np.ndim(value):
                found[name] = len(value)
        return found

    def expected(self, sheet: Sheet) -> Expected:
        key, question = sheet.asking(self.name)
        return key.expected(question)

    def calls(self, sheet: Sheet) -> tuple[Call, ...] | None:
        key, question = sheet.asking(self.name)
        return key.calls(question) if self.is_function else None

    @property
    def is_simulated(self) -> bool:
        return self.expected(self.sheet).allows_for_rounding

    @property
    def is_a_choice(self) -> bool:
        return not (self.is_function or self.expected(self.sheet).continuous)

    @cached_property
    def other_sheets(self) -> list[Sheet]:
        """Those whose small numbers, such as a degree or a size, differ most from the student's."""
        count = PROOFS_OF_A_SIMULATION if self.is_simulated else PROOFS_OF_A_MEASURE
        if self.is_a_choice:
            count = PROOFS_OF_A_CHOICE
        own = _outline(self.key)

        def in_common(sheet: Sheet) -> int:
            return len(own & _outline(sheet.asking(self.name)[0]))

        first, *others = self.shared.other_sheets(PROOFS_OF_A_CHOICE)
        return [first, *sorted(others, key=in_common)[: count - 1]]

    @cached_property
    def can_be_proven(self) -> bool:
        """An answer that is the same for everyone, such as 0, can be reached by many a wrong way."""
        if self.is_function:
            return bool(self.inputs.calls)
        own = self.expected(self.sheet)
        return any(not own.accepts(self.expected(sheet).value) for sheet in self.other_sheets)

    def _as_written_on(self, sheet: Sheet) -> Series:
        return Series(self.answer.setting(sheet), [self.answer.code], self.calls(sheet), self.patience)

    @cached_property
    def as_written(self) -> Trial:
        [trials] = self.bench.run(self._as_written_on(self.sheet))
        return trials[0]

    @cached_property
    def score(self) -> Score:
        """Of the code as written."""
        return Target(self.expected(self.sheet)).score(self.as_written)

    @cached_property
    def on_other_data(self) -> list[Trial]:
        return [trials[0] for trials in self.bench.run(*map(self._as_written_on, self.other_sheets))]

    @property
    def patience(self) -> int:
        """The work after which the student's own code is taken never to end."""
        return 10 * self.solution_work + 100_000 if self.verdict.outcome == "timeout" else Series.limit

    @property
    def solution_work(self) -> int:
        return self.shared.once(("work", self.name), lambda: self._run_the_solution(None).work)

    @cached_property
    def inputs(self) -> Inputs:
        """For a function: small and varied arguments, of which none is hidden, and what each should give."""
        common = self.shared.once(("inputs", self.name), self._fair_inputs)
        if keyword_only(self.question.compute):  # what it should give depends on the student's data
            common = Inputs.answered_by(self.key, self.question, common.calls)
        return common.without(self.key.calls(self.question))

    def _fair_inputs(self) -> Inputs:
        """An input is fair if the check and the worked solution agree on it."""
        key, question = self.shared.other_sheets(1)[0].asking(self.name)
        inputs = Inputs.answered_by(key, question, trial_inputs(key, question))
        if not inputs.calls:
            return inputs
        return inputs.only(Target(inputs.expected).score(self._run_the_solution(inputs.calls)).right)

    def _run_the_solution(self, calls: list[Call] | None) -> Trial:
        [sheet] = self.shared.other_sheets(1)
        solution = solution_excerpt(sheet, self.name)
        series = Series(
            solution.setting(sheet), [solution.code], calls or self.calls(sheet), apart=bool(calls)
        )
        return self.without_files.run(series)[0][0]

    @property
    def without_files(self) -> Bench:
        """For the worked solution, beside which nothing of the student's may be."""
        return Bench(self.bench.runner, self.name, self.bench.right, self.bench.limits, self.bench.kernel)


def _outline(key: Key) -> set[tuple[str, object]]:
    return {
        (name, np.shape(value) or value) for name, value in key.data.items() if not isinstance(value, dict)
    }
