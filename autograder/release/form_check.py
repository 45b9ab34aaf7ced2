"""The cells of a graded notebook that check the form of each answer. They hold no answer."""

from collections.abc import Mapping
from typing import Any

from autograder.authoring.assignment import Assignment
from autograder.authoring.exercise import Question
from autograder.authoring.expected import Returns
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
            None if question.kind == "written" else forms_of(key, question, language)[0] | {"data": data}
        )
    data_prints = {name: fingerprint(key.data[name]) for name, key in owners.items()}
    title = phrase(language, "notebook.checker")
    return installer(title, FUNCTION, FORM_CHECK, forms, data_prints, phrases(language, "form"))


def forms_of(key: Key, question: Question, language: str) -> list[dict[str, Any]]:
    """One form for a value, and one for each call of a function."""
    expected = key.expected(question)
    forms = [expected.form]
    if isinstance(expected, Returns):
        calls = zip(expected.calls, key.calls(question), strict=True)
        forms = [call.form | {"call": literal(tuple(arguments))} for call, arguments in calls]
    return [form | {"wanted": wanted(form, language)} for form in forms]


def wanted(form: Form, language: str) -> str:
    """The form in words, such as "6 numbers"."""
    shape = " × ".join(map(str, form["shape"]))
    if options := form.get("options"):
        listed = ", ".join(f'`"{option}"`' for option in options)
        return phrase(language, "wanted.options" if shape else "wanted.option", count=shape, options=listed)
    return phrase(language, "wanted.number" if shape in ("", "1") else "wanted.numbers", count=shape)
