"""Look for solution code and computed answers in what is about to be released, and say where each is written."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from autograder.authoring.assignment import Assignment
from autograder.authoring.exercise import Place, Question
from autograder.authoring.key import Key
from autograder.authoring.kind import Expected
from autograder.authoring.passage import given_code, solution_code
from autograder.authoring.template import Section
from autograder.dialects.discovery import DIALECTS
from autograder.language.message import Message
from autograder.model.course import ASSIGNMENT_FILE
from autograder.release.cells import stub_code

NUMBER = re.compile(r"(?<![\w.])\d+(?:(?:\.|,|\{,\})\d+)?")
SHORTEST_TELLING_LINE = 12  # characters, without spaces
QUOTED_AROUND = 40  # characters on each side of a leaked number

Lines = dict[Place, str]  # one cell of the notebook: what each line of the author's files puts in it


@dataclass(frozen=True)
class Leak:
    place: Place
    exercise: str
    question: str
    value: str  # the line of code, or the answer
    text: str  # for the author
    line: str = ""  # in which a text was found, and which may only list the options


def released_passages(assignment: Assignment, keys: Mapping[str, Key], language: str) -> list[Lines]:
    """All of the author's text and code that the student gets, but for the data."""
    settings = assignment.folder / ASSIGNMENT_FILE
    heading = [assignment.title[language], *assignment.intro.get(language, "").splitlines()]
    passages = [_gathered([(_find(line, (settings, 1)), f"{line}\n") for line in heading])]
    for part in assignment.parts:
        for section in part.templates[language].statement:
            if section.kind != "question" or section.name not in assignment.dropped:
                passages.append(_lines_of(section, keys[part.name]))
    return passages


def leaked_code(assignment: Assignment, passages: list[Lines], keys: Mapping[str, Key]) -> Iterator[Leak]:
    """Each line of a solution that gives its answer and can be read in the notebook."""
    squeezed = [{place: _squeezed(text) for place, text in lines.items()} for lines in passages]
    for part, question in assignment.questions:
        for code, telling in _telling_code(question, keys[part.name]):
            for lines in squeezed:
                if place := _start_of(telling, lines):
                    text = Message("verify.code-released", question=question.name, code=code)
                    yield Leak(place, part.name, question.name, code, text)


def shown_answers(assignment: Assignment, passages: list[Lines], keys: Mapping[str, Key]) -> Iterator[Leak]:
    """Each line where a right answer can be read or, for an array, its largest entry.

    One sighting may be chance. The caller looks for those that recur while the value changes.
    """
    numbers = [
        [(place, match) for place, text in lines.items() for match in NUMBER.finditer(text)]
        for lines in passages
    ]
    values = [np.array([float(re.sub(r"\{,\}|,", ".", match[0])) for _, match in found]) for found in numbers]
    for part, question in assignment.questions:
        if question.kind != "value":
            continue
        expected = keys[part.name].expected(question)
        yield from _shown_texts(part.name, question, expected, passages)
        if (right := _secret_entries(question, keys[part.name])) is None:
            continue
        for found, shown in zip(numbers, values, strict=True):
            matches = _matches(right, shown, 0.005)
            if not matches.any(axis=1).all():
                continue
            answer = expected.as_code(expected.value)
            for place, match in dict(found[i] for i in np.flatnonzero(matches[right.argmax()])).items():
                text = Message(
                    "verify.number-released", question=question.name, answer=answer, line=_around(match)
                )
                yield Leak(place, part.name, question.name, answer, text)


def is_listed_among_options(leaks: list[Leak]) -> bool:
    """Whether the line that shows one variant's text also shows those of the others."""
    return all(
        leak.line and text in leak.line for leak in leaks for other in leaks for text in other.value.split()
    )


def _shown_texts(
    exercise: str, question: Question, expected: Expected, passages: list[Lines]
) -> Iterator[Leak]:
    texts = [_folded(text) for text in expected.telling() if isinstance(text, str) and text.strip()]
    for lines in passages if texts else ():
        for place, line in ((place, _folded(line)) for place, line in lines.items()):
            if all(re.search(rf"(?<!\w){re.escape(text)}(?!\w)", line) for text in texts):
                answer = expected.as_code(expected.value)
                told = Message("verify.text-released", question=question.name, answer=answer)
                yield Leak(place, exercise, question.name, " ".join(texts), told, line)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _lines_of(section: Section, key: Key) -> Lines:
    if section.kind == "code":
        code = given_code(section.name, key)
        written, call, pieces = code.text.splitlines(), code.place, code.render_lines(key)
        return _gathered([(_find(written[line], call), text) for line, text in pieces])
    path, first = section.body.place
    body = [((path, first + line), text) for line, text in section.body.render_lines(key)]
    return _gathered([(section.place, f"{section.title}\n"), *body])


def _gathered(pieces: list[tuple[Place, str]]) -> Lines:
    lines: Lines = defaultdict(str)
    for place, text in pieces:
        lines[place] += text
    return lines


def _find(text: str, start: Place) -> Place:
    """Where a line of a Python or TOML string is written: the first match from `start` on, or else before it."""
    path, first = start
    found = [number for number, line in enumerate(_read_lines(path), 1) if text.strip() in line]
    return path, min(found, key=lambda number: (number < first, abs(number - first)), default=first)


def _read_lines(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8-sig", errors="replace").splitlines()


def _telling_code(question: Question, key: Key) -> Iterator[tuple[str, str]]:
    """The lines that give the answer, each with the squeezed text that betrays it. Others may repeat given code."""
    stub = set(map(_squeezed, stub_code(question, DIALECTS[key.kernel].writing).splitlines()))
    for line in solution_code(question, key).splitlines():
        code = line.partition("#")[0].strip()
        whole = _squeezed(code)
        right_side = re.sub(rf"^({question.name}(=|<-)|return)", "", whole)
        if right_side != whole and whole not in stub and len(whole) >= SHORTEST_TELLING_LINE:
            yield code, right_side if len(right_side) >= 2 * SHORTEST_TELLING_LINE else whole


def _start_of(text: str, lines: Lines) -> Place | None:
    """The text may run over several lines."""
    position = "".join(lines.values()).find(text)
    for place, line in lines.items():
        if 0 <= position < len(line):
            return place
        position -= len(line)
    return None


def _secret_entries(question: Question, key: Key) -> np.ndarray | None:
    """The answer's entries, without signs, unless they are labels, zeros or the student's own data."""
    expected = key.expected(question)
    told = [number for number in expected.telling() if not isinstance(number, str)]
    right = np.abs(np.ravel(expected.value if expected.continuous else told))
    if not right.size:
        return None
    givens = [
        np.abs(np.ravel(value))
        for name, value in key.data.items()
        if np.asarray(value).dtype.kind in "if" and not name.startswith("_")
    ]
    given = bool(givens) and _matches(right, np.concatenate(givens), 1e-9).any(axis=1).all()
    return None if given or not right.any() else right


def _matches(values: np.ndarray, pool: np.ndarray, tolerance: float) -> np.ndarray:
    """One row for each value, and one column for each number of the pool."""
    return np.asarray(np.abs(values[:, None] - pool) <= tolerance * values[:, None])


def _around(match: re.Match[str]) -> str:
    before, after = match.string[: match.start()], match.string[match.end() :]
    start = f"…{before[-QUOTED_AROUND:]}" if len(before) > QUOTED_AROUND else before
    end = f"{after[:QUOTED_AROUND]}…" if len(after) > QUOTED_AROUND else after
    return " ".join(f"{start}{match[0]}{end}".split())


def _squeezed(text: str) -> str:
    return "".join(text.split())
