"""Lay out one variant as cells: the heading, then each exercise as its template tells it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from autograder.authoring.assignment import Assignment, Part
from autograder.authoring.exercise import Question
from autograder.authoring.key import Key
from autograder.authoring.passage import given_code
from autograder.authoring.template import Section
from autograder.dialects.discovery import DEFAULT
from autograder.dialects.interface import Writing
from autograder.language import french_spacing, phrase, spoken_kernel
from autograder.language.dates import in_words
from autograder.language.numbers import in_prose
from autograder.model.ipynb import NUMBERED
from autograder.model.variant import Cell
from autograder.release import figures
from autograder.release.data_cells import DataCells

LONGEST_STEM = 48  # a cell's id has at most 64 characters


@dataclass(frozen=True)
class Addressee:
    name: str
    deadline: datetime | None = None  # in the course's time zone


def heading(assignment: Assignment, language: str, details: list[str], guide: str, edition: int = 1) -> Cell:
    if assignment.minutes:
        details = [*details, phrase(language, "notebook.minutes", minutes=assignment.minutes)]
    intro = assignment.intro.get(f"{language}-{spoken_kernel()}", assignment.intro.get(language, ""))
    paragraphs = [
        french_spacing(f"# {assignment.title[language]}", language),
        " · ".join(details),
        french_spacing(intro.strip(), language),
        guide,
        f"<!-- riskgrader assignment: {assignment.name}, edition {edition} -->",
    ]
    return Cell("notebook-heading", "text", "\n\n".join(filter(None, paragraphs)))


def graded_heading(assignment: Assignment, language: str, addressee: Addressee, edition: int) -> Cell:
    total = sum(question.points for _, question in assignment.questions)
    details = [f"**{as_text(addressee.name)}**", points_in_words(total, language)]
    if addressee.deadline:
        details.append(phrase(language, "notebook.deadline", date=in_words(addressee.deadline, language)))
    return heading(assignment, language, details, phrase(language, "notebook.guide"), edition)


def body(
    assignment: Assignment,
    keys: Mapping[str, Key],
    language: str,
    check: str,
    numbers: Mapping[str, int] | None = None,
    writing: Writing = DEFAULT.writing,
) -> list[Cell]:
    """Every exercise, with a call to the function named `check` after each answer.

    Questions count from 1, unless they have `numbers` from another notebook.
    """
    asked = numbering(assignment)
    numbers = numbers or asked
    cells = [Cell("notebook-setup", "given", writing.SETUP)]
    data = DataCells(writing)
    for part in assignment.parts:
        key = keys[part.name]
        for identifier, section in identified(part, language):
            if section.kind == "data":
                cells += data.of(identifier, section, key)
            elif section.kind != "question":
                cells.append(_fixed_cell(identifier, section, key))
            elif section.name in asked:
                cells += _question_cells(section, key, numbers[section.name], check, writing)
    return cells


def numbering(assignment: Assignment) -> dict[str, int]:
    return {question.name: number for number, (_, question) in enumerate(assignment.questions, 1)}


def mention_of(statement: Cell) -> str:
    """A pattern for prose that names this question, as "Q17" or "Question 17" does."""
    number = match[1] if (match := NUMBERED.match(statement.source)) else "(?!)"
    return rf"(?im)(\b(q|question)\W{{0,2}}{number}(?![.,]?\d)|^\W*{statement.question}\W*(:|$))"


def identified(part: Part, language: str) -> Iterator[tuple[str, Section]]:
    """Each section with a cell id. Ids hold a hyphen, so that no question can have the same name."""
    stem = re.sub(r"\W", "-", part.name, flags=re.ASCII)[-LONGEST_STEM:]
    seen: Counter[str] = Counter()
    for section in part.templates[language].statement:
        seen[section.kind] += 1
        yield f"{stem}-{section.kind}-{seen[section.kind]}", section


def points_in_words(points: float, language: str) -> str:
    singular = points < 2 if language == "fr" else points == 1
    return phrase(
        language, "notebook.point" if singular else "notebook.points", count=in_prose(points, language)
    )


def as_text(text: str) -> str:
    """Text that Markdown, HTML and MathJax all leave as it is."""
    return re.sub(r"[^\w .,'’-]|_", lambda match: f"<span>&#{ord(match[0])};</span>", " ".join(text.split()))


def stub_code(question: Question, writing: Writing = DEFAULT.writing) -> str:
    return writing.stub(question.name, question.arguments if question.kind == "function" else None)


def _fixed_cell(identifier: str, section: Section, key: Key) -> Cell:
    match section.kind:
        case "figure":
            return Cell(identifier, "figure", figures.describe(section, key)[1])
        case "code":
            return Cell(identifier, "given", given_code(section.name, key).render(key))
    return Cell(identifier, "text", section.body.render(key))


def _question_cells(section: Section, key: Key, number: int, check: str, writing: Writing) -> Iterator[Cell]:
    name, language = section.name, section.body.language
    question = key.exercise.questions[name]
    title = french_spacing(section.title, language)
    head = f"### Question {number}. {title} ({points_in_words(question.points, language)})"
    yield Cell(f"{name}-statement", "statement", f"{head}\n\n{section.body.render(key)}", name)
    if question.kind == "written":
        yield Cell(name, "written", phrase(language, "notebook.write-here"), name)
    else:
        prompt = phrase(language, "notebook.code-here")
        yield Cell(name, "answer", f"# {prompt}\n{stub_code(question, writing)}", name)
        yield Cell(f"{name}-check", "check", f'{check}("{name}")', name)
