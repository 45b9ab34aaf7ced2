"""Render one variant: its record, the notebook that the student gets, and the same notebook solved."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from autograder.authoring.assignment import Assignment
from autograder.authoring.blame import blaming
from autograder.authoring.exercise import Question
from autograder.authoring.key import Key
from autograder.authoring.passage import solution_code
from autograder.authoring.template import Section
from autograder.dialects.discovery import DIALECTS
from autograder.dialects.interface import FORM_CHECK
from autograder.language import phrase, speaking
from autograder.language.dollars import for_notebook
from autograder.language.message import Message
from autograder.model.ipynb import CLOSING, Node, free_cell, nbgrader_cell, notebook
from autograder.model.variant import PROSE, Cell, Variant
from autograder.release import figures, form_check
from autograder.release.cells import Addressee, body, graded_heading, identified


@dataclass(frozen=True)
class Rendered:
    variant: Variant  # with its cells
    released: Node
    solved: Node


def render(
    assignment: Assignment, variant: Variant, addressee: Addressee, *, images: bool = True
) -> Rendered:
    """Without `images`, figures are left as their descriptions, which is far quicker."""
    with speaking(variant.kernel):
        return _render(assignment.asked_in(variant), variant, addressee, images)


def _render(assignment: Assignment, variant: Variant, addressee: Addressee, images: bool) -> Rendered:
    writing = DIALECTS[variant.kernel].writing
    language, keys = variant.language, assignment.keys_for(variant)
    for part, question in assignment.questions:
        if question.kind != "written":
            with blaming(
                question.place, Message("authoring.within", where=keys[part.name].label, what=question.name)
            ):
                keys[part.name].expected(question)
    setup, *exercises = body(assignment, keys, language, FORM_CHECK, writing=writing)
    checker = form_check.form_check_source(assignment, keys, exercises, language, writing)
    cells = [
        graded_heading(assignment, language, addressee, variant.edition),
        setup,
        Cell("notebook-checker", "checker", checker),
        *exercises,
        Cell(CLOSING, "text", phrase(language, "notebook.closing")),
        Cell("notebook-summary", "checker", f"{FORM_CHECK}()"),
    ]
    cells = [
        replace(cell, source=for_notebook(cell.source)) if cell.role in PROSE else cell for cell in cells
    ]
    pictures = statement_images(assignment, keys, language) if images else {}
    asked = {question.name: (part, question) for part, question in assignment.questions}
    released, solved = [], []
    for cell in cells:
        points = asked[cell.question][1].points if cell.question else None
        released.append(nbgrader_cell(cell, points, pictures.get(cell.id)))
        solved.append(released[-1])
        if cell.role in ("answer", "written", "check"):
            part, question = asked[cell.question]
            key, section = keys[part.name], part.templates[language].questions[question.name]
            if cell.role != "check":
                solved[-1] = nbgrader_cell(cell, points, solution_of(question, section, key))
                solved[-1]["metadata"]["solution_of"] = question.name
            if cell.role != "answer":
                solved += _worked_cells(question, section, key, images)
    return Rendered(
        replace(variant, cells=cells),
        notebook(released, assignment.name, variant.kernel),
        notebook(solved, assignment.name, variant.kernel),
    )


def statement_images(assignment: Assignment, keys: Mapping[str, Key], language: str) -> dict[str, str]:
    return {
        identifier: figures.image(section, keys[part.name])
        for part in assignment.parts
        for identifier, section in identified(part, language)
        if section.kind == "figure"
    }


def solution_of(question: Question, section: Section, key: Key) -> str:
    """The worked code or, for a written question, the model answer."""
    if question.kind == "written":
        notes = section.notes_of("worked")
        return for_notebook("\n\n".join(note.body.render(key, answers=True) for note in notes))
    return solution_code(question, key)


def _worked_cells(question: Question, section: Section, key: Key, images: bool) -> Iterator[Node]:
    texts = []
    writing = DIALECTS[key.kernel].writing
    if question.kind == "value" and (value := writing.answer(question.name, key.expected(question))):
        texts.append(phrase(section.body.language, "notebook.answer", value=value))
    for note in section.notes_of("worked", "worked-figure"):
        if note.kind == "worked-figure":
            texts.append(figures.image(note, key) if images else figures.describe(note, key)[1])
        elif question.kind != "written":
            texts.append(note.body.render(key, answers=True))
    for number, text in enumerate(texts):
        yield free_cell(
            f"{question.name}-worked-{number}", "markdown", for_notebook(text), solution_of=question.name
        )
