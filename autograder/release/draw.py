"""Draw a student's data, again and again until right answers and known mistakes can be told apart."""

import hmac
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from autograder.authoring.assignment import Assignment, Part
from autograder.authoring.blame import blaming, show_place
from autograder.authoring.exercise import RESERVED_NAMES, Exercise, Mistake, Question, Redraw
from autograder.authoring.expected import Expected, Near, rounded
from autograder.authoring.given import as_recorded
from autograder.authoring.key import Key
from autograder.authoring.rounding import rounding_of
from autograder.authoring.sharing import origin_of
from autograder.authoring.tables.record import is_pandas
from autograder.language.message import Message
from autograder.model.course import TEXTBOOK
from autograder.model.errors import Problem
from autograder.model.kernel import Kernel
from autograder.model.note import reason_of
from autograder.model.variant import Draw, Variant

ATTEMPTS = 400
LIKE_A_ROUNDING = Message("release.like-a-rounding")
PATIENCE = 10  # the most draws that are rejected for that
# A mistake further than this share from the right answer meets a rounding only by rare chance.
NEAR_MISS = 0.1

Mistaken = list[tuple[Mistake, Expected]]  # what each of a question's mistakes gives, where it can occur


def draw_variant(
    assignment: Assignment,
    secret: bytes,
    student: str,
    language: str,
    *,
    kernel: Kernel = "python",
    redraws: int = 0,
    keep: Mapping[str, Draw] | None = None,
) -> Variant:
    """Draws in `keep` stay as they are. Each other one depends on nobody and nothing else, not even the kernel."""
    assignment.require_kernel(kernel)
    assignment.require_language(language, student)
    if student == TEXTBOOK:
        secret = b""
    draws = dict(keep or {})
    for parts in _sharing_a_draw(assignment):
        missing = [part for part in parts if part.name not in draws]
        if not missing:
            continue
        if kept := [draws[part.name] for part in parts if part.name in draws]:
            drawn = kept[0]  # a sequel that was added after release
        else:
            name = parts[0].name
            attempts = ([student, assignment.name, name, redraws, attempt] for attempt in range(ATTEMPTS))
            digests = (hmac.digest(secret, json.dumps(attempt).encode(), "sha256") for attempt in attempts)
            drawn = _first_sound_draw(parts, student, digests)
        draws |= {part.name: replace(drawn, questions=list(part.exercise.questions)) for part in missing}
    return Variant(assignment.name, student, language, draws, redraws=redraws, kernel=kernel)


def _sharing_a_draw(assignment: Assignment) -> list[list[Part]]:
    groups: defaultdict[Exercise, list[Part]] = defaultdict(list)
    for part in assignment.parts:
        groups[origin_of(part.exercise)].append(part)
    return list(groups.values())


def _first_sound_draw(parts: list[Part], student: str, digests: Iterable[bytes]) -> Draw:
    """Sound for each of these exercises."""
    exercise, label = (
        origin_of(parts[0].exercise),
        Message("authoring.variant", exercise=parts[0].name, variant=student),
    )
    textbook = exercise.textbook if student == TEXTBOOK else None
    flaws: Counter[str] = Counter()
    for digest in digests:
        # The record keeps the first, for the calls to a student's functions. The data come from the second.
        seed, data_seed = int.from_bytes(digest[:6]), int.from_bytes(digest[6:])
        try:
            with blaming(exercise.place, Message("release.the-draw", label=label)):
                drawn = exercise.draw(np.random.default_rng(data_seed)) if textbook is None else textbook
                data = _recordable(drawn, [part.exercise for part in parts])
            for part in parts if textbook is None else ():
                key = Key(
                    part.exercise,
                    data,
                    seed,
                    Message("authoring.variant", exercise=part.name, variant=student),
                )
                # Where rounding always comes near a mistake, the grader still knows it by its further digits.
                _require_sound(key, mind_rounding=flaws[LIKE_A_ROUNDING] < PATIENCE)
            return Draw(seed, data, list(exercise.questions))
        except Redraw as flaw:
            flaws[reason_of(flaw)] += 1
    [(commonest, _)] = flaws.most_common(1)
    raise Problem(
        Message(
            "release.no-sound-data",
            place=show_place(exercise.place),
            label=label,
            attempts=ATTEMPTS,
            flaw=commonest,
        )
    )


def _recordable(data: Mapping[str, Any], exercises: list[Exercise]) -> dict[str, Any]:
    if not isinstance(data, Mapping):
        raise TypeError(
            f'a draw returns its data by name, as in {{"df": df}}, and not a {type(data).__name__}'
        )
    taken = RESERVED_NAMES.union(*({*exercise.questions, *exercise.derived_values} for exercise in exercises))
    if any(map(is_pandas, data.values())):
        taken.add("pd")
    for name in data:
        if name in taken or not name.isidentifier():
            raise ValueError(f"{name!r} cannot name data: it is taken, or not a Python name")
    return {name: as_recorded(name, value) for name, value in data.items()}


def _require_sound(key: Key, *, mind_rounding: bool) -> None:
    questions = [question for question in key.exercise.questions.values() if question.kind != "written"]
    mistaken = {}
    for question in questions:
        with blaming(question.place, Message("authoring.within", where=key.label, what=question.name)):
            require_clear_answer(key, question)
            mistaken[question.name] = _mistaken(key, question)
            _require_apart(key, question, mistaken[question.name])
    if mind_rounding:
        for question in questions:
            _require_clear_of_rounding(key, question, mistaken[question.name])


def require_clear_answer(key: Key, question: Question) -> None:
    right = key.expected(question)
    if right.near_tie:
        raise Redraw(Message("release.near-tie", question=question.name, place=show_place(question.place)))
    if not right.accepts(rounded(right.value)):
        raise Redraw(
            Message("release.fails-rounded", question=question.name, place=show_place(question.place))
        )


def _mistaken(key: Key, question: Question) -> Mistaken:
    return [(mistake, wrong) for mistake in question.mistakes if (wrong := key.mistaken(question, mistake))]


def _require_apart(key: Key, question: Question, mistaken: Mistaken) -> None:
    def named(mistake: Mistake | None) -> str:
        if mistake is None:
            return Message("release.right-answer", question=question.name)
        return Message("release.mistake", mistake=mistake.name, place=show_place(mistake.place))

    answers = [(None, key.expected(question)), *mistaken]
    for (first_mistake, first), (second_mistake, second) in combinations(answers, 2):
        if not first.is_apart_from(second):
            raise Redraw(Message("release.alike", one=named(second_mistake), other=named(first_mistake)))


def _require_clear_of_rounding(key: Key, question: Question, mistaken: Mistaken) -> None:
    right = key.expected(question)
    if question.kind != "value" or not right.continuous or not mistaken:
        return
    near = Near(right.value, relative=NEAR_MISS)
    for _, wrong in mistaken:
        if near.accepts(wrong.value) and rounding_of(key, question.name).accepts(rounded(wrong.value)):
            raise Redraw(LIKE_A_ROUNDING)
