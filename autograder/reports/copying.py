"""Evidence of copying, for a person to judge. Nothing here changes a mark."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from autograder.authoring.assignment import load_assignment
from autograder.authoring.expected import RELATIVE_TOLERANCE
from autograder.gradebook.teams import Teams
from autograder.language import phrase
from autograder.language.message import Message
from autograder.language.numbers import in_prose
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.result import Result, Verdict
from autograder.model.variant import read_record
from autograder.reports.chance import FINEST, Floats, Match, chance_of

FALSE_ALARM = 0.01  # the chance that a class with no copier has anyone listed for typed answers
SLACKS = (0, RELATIVE_TOLERANCE)  # right to the last digit typed, or as near as the marking allows
COMPARED, WEIGHED = 100, 4  # entries of an array
SAMPLE = 500  # variants that tell how common an answer is; more would only cost time
CANDIDATES = 5  # classmates weighed for each student


@dataclass(frozen=True)
class Matching:
    """One question: what the student typed, then the right values for the classmate and for the student."""

    question: str
    typed: list[float]
    theirs: list[float]
    own: list[float]

    def in_words(self, language: str) -> str:
        def written(entries: list[float], form: str) -> str:
            shown = [in_prose(entry, language, form) for entry in entries[:WEIGHED]]
            listed = (" ; " if language == "fr" else ", ").join(shown + ["…"] * (len(entries) > WEIGHED))
            return f"[{listed}]" if entries[1:] else listed or "–"

        return phrase(
            language,
            "report.matching",
            question=self.question,
            typed=written(self.typed, ".10g"),
            theirs=written(self.theirs, ".6g"),
            own=written(self.own, ".6g"),
        )


@dataclass(frozen=True)
class Evidence:
    student: str
    classmate: str
    names: list[str]  # the data carried, or the questions answered
    chance: float | None = None  # for typed answers: of so close a match anywhere in a class with no copier
    values: tuple[Matching, ...] = ()  # for typed answers

    @property
    def odds(self) -> Message:
        with_commas = f"{self._one_in:,}"
        return Message("services.odds", number=with_commas.replace(",", "\u202f"), with_commas=with_commas)

    @property
    def _one_in(self) -> int:
        """Rounded down to a power of ten, since the chance is an estimate."""
        return int(10 ** math.floor(-math.log10(max(self.chance or 0, 1e-9)) + 1e-9))

    def finding_in(self, language: str) -> str:
        key = "carries-data" if self.chance is None else "typed-answers"
        return phrase(language, f"report.{key}", classmate=self.classmate)

    def odds_in(self, language: str) -> str:
        from babel.numbers import format_decimal

        if self.chance is None:
            return ""
        return phrase(language, "report.odds", number=format_decimal(self._one_in, locale=language))


@dataclass(frozen=True)
class Answers:
    """One question's right answers across the class, a row for each variant, padded with NaN."""

    exercise: str
    table: Floats
    sizes: Floats

    def beside(self, variant: int, column: int) -> Floats:
        """One entry, for the sample of variants and then, if it is not among them, for this one."""
        sample = self.table[:SAMPLE, column]
        return sample if variant < SAMPLE else np.append(sample, self.table[variant, column])

    def right_for(self, variant: int) -> list[float]:
        return [float(entry) for entry in self.table[variant] if np.isfinite(entry)]

    def solved_by(self, typed: Floats, slack: float) -> list[int]:
        rows = np.flatnonzero(self.sizes == typed.size)
        for column, entry in enumerate(typed if rows.size else ()):
            rows = rows[np.abs(self.table[rows, column] - entry) <= _tolerance(entry, slack)]
        return list(map(int, rows))


@dataclass(frozen=True, order=True)
class Fit:
    """A variant for whose data some typed answers are right."""

    chance: float  # that any one variant fits as well
    variant: int
    questions: list[str]


def find_copying(course: Course, assignment: str, results: Iterable[Result]) -> list[Evidence]:
    """The strongest evidence first. Data that a student had before they joined a team are no classmate's to it."""
    evidence = _evidence(course, assignment, results)
    teams = Teams.of(course, assignment)

    def are_teammates(one: str, other: str) -> bool:
        return any(other in teams.ever.get(id, set()) | {id} for id in teams.students_of(one))

    return [found for found in evidence if not are_teammates(found.student, found.classmate)]


def _evidence(course: Course, assignment: str, results: Iterable[Result]) -> list[Evidence]:
    carried: list[Evidence] = []
    typed: dict[str, dict[str, Floats]] = {}
    for result in results:
        carried += [Evidence(result.student, other, names) for other, names in result.carries.items()]
        numbers = {name: _typed_and_wrong(verdict) for name, verdict in result.questions.items()}
        if numbers := {name: entries for name, entries in numbers.items() if entries.size}:
            typed[result.student] = numbers
    if not typed or not course.is_templated(assignment):
        return carried
    owners, answers = _class_answers(
        course, assignment, {name for numbers in typed.values() for name in numbers}
    )
    comparisons = len(typed) * (len(owners) - 1) * len(SLACKS)
    matched = []
    for student, numbers in typed.items():
        numbers = {name: entries for name, entries in numbers.items() if name in answers}
        best = min((fit for fit in _fits(numbers, answers) if owners[fit.variant] != student), default=None)
        if best and best.questions and best.chance * comparisons < FALSE_ALARM:
            values = tuple(
                Matching(
                    name,
                    numbers[name].tolist(),
                    answers[name].right_for(best.variant),
                    answers[name].right_for(owners.index(student)) if student in owners else [],
                )
                for name in best.questions
            )
            matched.append(
                Evidence(student, owners[best.variant], best.questions, best.chance * comparisons, values)
            )
    return carried + sorted(matched, key=lambda evidence: evidence.chance or 0)


def _fits(typed: dict[str, Floats], answers: dict[str, Answers]) -> Iterator[Fit]:
    """The variants that these answers fit best."""
    for slack in SLACKS:
        solved = {name: set(answers[name].solved_by(entries, slack)) for name, entries in typed.items()}
        votes: Counter[int] = Counter()
        for variants in solved.values():
            # A rare match counts for more than one that half the class shares.
            votes.update(dict.fromkeys(variants, 1 + 100 // (len(variants) or 1)))
        for variant, _ in votes.most_common(CANDIDATES):
            names = [name for name in typed if variant in solved[name]]
            exercises: dict[str, list[Match]] = defaultdict(list)  # drawn independently of each other
            for name in names:
                exercises[answers[name].exercise] += [
                    Match(answers[name].beside(variant, column), _tolerance(entry, slack))
                    for column, entry in enumerate(typed[name][:WEIGHED])
                ]
            chance = math.prod(chance_of(matches, min(variant, SAMPLE)) for matches in exercises.values())
            yield Fit(chance * _subsets(len(typed), len(names)), variant, names)


def _subsets(typed: int, matched: int) -> int:
    """Any subset of the answers could have matched. The inverses of these weights sum to less than 1."""
    missed = typed - matched
    return math.comb(typed, matched) * (missed + 1) * (missed + 2)


def _typed_and_wrong(verdict: Verdict) -> Floats:
    if verdict.typed and (verdict.outcome != "correct" or verdict.follow_through):
        try:
            entries = np.array(verdict.value, dtype=float).ravel()[:COMPARED]
            return entries if np.isfinite(entries).all() else np.empty(0)
        except (TypeError, ValueError):
            pass  # not numbers
    return np.empty(0)


def _tolerance(typed: float, slack: float) -> float:
    """Half a unit of the last digit typed, at least."""
    last_digit = min(0, int(Decimal(repr(float(typed))).normalize().as_tuple().exponent))
    return max(0.5 * 10.0**last_digit, slack * abs(typed)) + FINEST * abs(typed)


def _class_answers(course: Course, name: str, wanted: set[str]) -> tuple[list[str], dict[str, Answers]]:
    """Of everyone who was given data, since a classmate need not hand in to be copied."""
    assignment = load_assignment(course.source(name))
    questions = [(part, q) for part, q in assignment.questions if q.name in wanted and q.kind == "value"]
    owners = course.students_in("variants", name)
    values: dict[str, dict[int, Floats]] = defaultdict(dict)
    for row, student in enumerate(owners):
        try:
            variant = read_record(course, student, name)
        except Problem:
            continue  # grading reports a damaged record
        keys = assignment.keys_for(variant) if variant else {}
        for part, question in questions:
            try:
                expected = keys[part.name].expected(question)
            except Exception:
                continue  # and a broken check
            if expected.continuous:
                values[question.name][row] = np.ravel(expected.value)[:COMPARED]
    answers = {}
    for part, question in questions:
        if rows := values[question.name]:
            table = np.full((len(owners), max(map(len, rows.values()))), np.nan)
            for row, entries in rows.items():
                table[row, : entries.size] = entries
            answers[question.name] = Answers(part.name, table, np.isfinite(table).sum(axis=1))
    return owners, answers
