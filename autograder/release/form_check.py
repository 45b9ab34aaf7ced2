"""The cells of a graded notebook that check the form of each answer. They hold no answer."""

from collections.abc import Mapping
from typing import Any

from autograder.authoring.assignment import Assignment
from autograder.authoring.key import Key
from autograder.authoring.wording import described, words_for
from autograder.dialects.discovery import DEFAULT
from autograder.dialects.interface import Writing
from autograder.language import phrase
from autograder.model.variant import Cell
from autograder.release.cells import identified, mention_of
from autograder.release.data_cells import section_of
from autograder.release.trials import trial_forms


def form_check_source(
    assignment: Assignment,
    keys: Mapping[str, Key],
    cells: list[Cell],
    language: str,
    writing: Writing = DEFAULT.writing,
) -> str:
    data_by_question, final_data = data_in_force(assignment, keys, cells, language, writing)
    questions: dict[str, dict[str, Any]] = {}
    written = {}
    for part, question in assignment.questions:
        key, name = keys[part.name], question.name
        if question.kind == "written":
            written[name] = _place_of_written(name, cells, language)
            continue
        forms = (
            trial_forms(key, question, writing)
            if question.kind == "function"
            else [key.expected(question).form]
        )
        # Labels, and their order, may give the answer away.
        forms = [{field: value for field, value in form.items() if field != "labels"} for form in forms]
        questions[name] = {"forms": described(forms, language), "data": data_by_question[name]}
    sheet = {
        "signature": f"riskgrader assignment: {assignment.name},",  # by which it knows its own file
        "order": [question.name for _, question in assignment.questions],
        "questions": questions,
        "written": written,
        "data": final_data,
    }
    words = words_for((form for known in questions.values() for form in known["forms"]), language)
    return writing.form_check(phrase(language, "notebook.checker"), sheet, words)


def data_in_force(
    assignment: Assignment, keys: Mapping[str, Key], cells: list[Cell], language: str, writing: Writing
) -> tuple[dict[str, dict[str, Any]], dict[str, Any]]:
    """Fingerprints: for each question, of its exercise's data set above it, and then of all data at the end."""
    asked_by = {question.name: keys[part.name] for part, question in assignment.questions}
    sections = {
        identifier: keys[part.name]
        for part in assignment.parts
        for identifier, _ in identified(part, language)
    }
    in_force: dict[str, Any] = {}
    by_question = {}
    for cell in cells:
        for name in cell.data:
            in_force[name] = writing.fingerprint(sections[section_of(cell)].data[name])
        if cell.role == "answer":
            own = asked_by[cell.question].data
            by_question[cell.question] = {name: given for name, given in in_force.items() if name in own}
    return by_question, in_force


def _place_of_written(name: str, cells: list[Cell], language: str) -> dict[str, Any]:
    """What `is_blank` needs to find the answer in the saved file."""
    at = next(at for at, cell in enumerate(cells) if cell.id == name)
    statement = cells[at - 1]
    if at + 1 == len(cells):
        next_heading = phrase(language, "notebook.closing").partition("\n")[0]
    elif cells[at + 1].role == "figure":
        next_heading = "!["
    else:
        next_heading = cells[at + 1].source.strip().partition("\n")[0]
    return {
        "heading": statement.source.partition("\n")[0],
        "statement_length": len(statement.source.strip()),
        "stub": cells[at].source,
        "next_heading": next_heading[:40],
        "mention": mention_of(statement),
    }
