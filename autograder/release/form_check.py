"""The cells of a graded notebook that check the form of each answer. They hold no answer."""

from collections.abc import Mapping
from typing import Any

from autograder.authoring.assignment import Assignment
from autograder.authoring.exercise import Question
from autograder.authoring.form import Form
from autograder.authoring.key import Key
from autograder.language import phrase, phrases
from autograder.release.embed import installer, literal
from autograder.release.in_notebook import FORM_CHECK, fingerprint
from autograder.release.record import Cell

FUNCTION = "check_form"


def form_check_source(
    assignment: Assignment, keys: Mapping[str, Key], cells: list[Cell], language: str
) -> str:
    shown = {name for cell in cells for name in cell.data}
    # Where two exercises share a name, the later data cell has replaced the earlier one.
    owners = {name: key for key in keys.values() for name in key.data if name in shown}
    forms: dict[str, Any] = {}
    for part, question in assignment.questions:
        key = keys[part.name]
        data = [name for name in owners if owners[name] is key]
        forms[question.name] = (
            None if question.kind == "written" else form_of(key, question, language) | {"data": data}
        )
    data_prints = {name: fingerprint(key.data[name]) for name, key in owners.items()}
    title = phrase(language, "notebook.checker")
    return installer(title, FUNCTION, FORM_CHECK, forms, data_prints, phrases(language, "form"))


def form_of(key: Key, question: Question, language: str) -> dict[str, Any]:
    form = key.expected(question).form
    call = {"call": literal(tuple(key.calls(question)[0]))} if question.kind == "function" else {}
    return form | call | {"wanted": wanted(form, language)}


def wanted(form: Form, language: str) -> str:
    """The form in words, such as "6 numbers"."""
    shape = " × ".join(map(str, form["shape"]))
    if options := form.get("options"):
        listed = ", ".join(f'`"{option}"`' for option in options)
        return phrase(language, "wanted.options" if shape else "wanted.option", count=shape, options=listed)
    return phrase(language, "wanted.number" if shape in ("", "1") else "wanted.numbers", count=shape)
