"""Look for solution code and computed answers in a notebook that is about to be released."""

import re
from collections.abc import Iterator, Mapping

import numpy as np

from autograder.authoring.assignment import Assignment
from autograder.authoring.exercise import Place
from autograder.authoring.key import Key
from autograder.authoring.passage import CODE, Passage
from autograder.release.cells import identified, stub_code
from autograder.release.record import Variant

NUMBER = re.compile(r"(?<![\w.])\d+(?:(?:\.|,|\{,\})\d+)?")
SHORTEST_TELLING_LINE = 12  # characters, without spaces


def leaked_code(
    assignment: Assignment, variant: Variant, keys: Mapping[str, Key]
) -> Iterator[tuple[Place, str]]:
    """Each question whose solution, all but its boilerplate, can be read in the notebook."""
    shown = [(cell, _squeezed(cell.source)) for cell in variant.cells if cell.role not in ("data", "checker")]
    places = _places(assignment, variant.language)
    for part, question in assignment.questions:
        code = Passage(question.solution, question.place, CODE).render(keys[part.name])
        lines = {_squeezed(line.partition("#")[0]) for line in code.splitlines()}
        lines -= set(map(_squeezed, stub_code(question).splitlines()))
        # The line that gives the answer is the one that matters: others may rightly repeat given code.
        telling = [line for line in lines if line.startswith((f"{question.name}=", "return"))]
        telling = [line for line in telling if len(line) >= SHORTEST_TELLING_LINE]
        for cell, text in shown:
            for line in telling:
                right_side = line.removeprefix(f"{question.name}=").removeprefix("return")
                if line in text or (len(right_side) >= 2 * SHORTEST_TELLING_LINE and right_side in text):
                    yield (
                        places.get(cell.id, question.place),
                        f"the solution code of {question.name} is released",
                    )


def shown_answers(
    assignment: Assignment, variant: Variant, keys: Mapping[str, Key]
) -> Iterator[tuple[Place, str, str]]:
    """Each place where a right answer can be read, with the question and the value.

    One sighting may be chance. The caller looks for those that recur while the value changes.
    """
    places = _places(assignment, variant.language)
    numbers = {
        cell.id: np.array([float(re.sub(r"\{,\}|,", ".", text)) for text in NUMBER.findall(cell.source)])
        for cell in variant.cells
        if cell.id in places and cell.role != "data"
    }
    for part, question in assignment.questions:
        key = keys[part.name]
        if question.kind != "value" or not key.expected(question).continuous:
            continue
        right = np.abs(np.ravel(key.expected(question).value))
        givens = [
            np.abs(np.ravel(v))
            for name, v in key.data.items()
            if np.asarray(v).dtype.kind in "if" and name[0] != "_"
        ]
        if not right.any() or (givens and _all_among(right, np.concatenate(givens), 1e-9)):
            continue
        for id, found in numbers.items():
            if _all_among(right, found, 0.005):
                yield places[id], question.name, repr(right.round(6).tolist())


def _all_among(values: np.ndarray, pool: np.ndarray, tolerance: float) -> bool:
    return bool((np.abs(values[:, None] - pool) <= tolerance * values[:, None]).any(axis=1).all())


def _places(assignment: Assignment, language: str) -> dict[str, Place]:
    return {
        f"{section.name}-statement" if section.kind == "question" else id: section.body.place
        if section.body.text
        else section.place
        for part in assignment.parts
        for id, section in identified(part, language)
    }


def _squeezed(text: str) -> str:
    return "".join(text.split())
