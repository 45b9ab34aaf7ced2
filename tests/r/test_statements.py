"""What a student of R reads in the bundled assignments."""

import re

import pytest

from autograder.authoring.assignment import load_assignment
from autograder.authoring.passage import solution_code
from autograder.release.draw import draw_variant
from tests.classroom import REPOSITORY

OF_PYTHON = re.compile(r"(?i)\b(np|pd|plt|sp)\.\w|numpy|pandas|sympy|scikit|python|range\(|ddof")


@pytest.mark.parametrize("name", sorted({path.parent.name for path in REPOSITORY.glob("source/*/*.R")}))
def test_nothing_speaks_of_python(name):
    assignment = load_assignment(REPOSITORY / "source" / name)
    keys = assignment.keys_for(draw_variant(assignment, b"secret", "invented", "en", kernel="r"))
    texts = []
    for part in assignment.parts:
        key = keys[part.name]
        texts += [solution_code(question, key) for question in part.exercise.questions.values()]
        for language, template in part.templates.items():
            for section in template.statement:
                texts += [section.title, section.body.render(key)]
                for note in section.notes:
                    texts += [note.title, *_rendered(note, section, key, language)]
    assert [text for text in texts if OF_PYTHON.search(text)] == []


def _rendered(note, section, key, language):
    if note.kind != "mistake":
        return [note.body.render(key, answers=True)]
    question = key.exercise.questions[section.name]
    wrong = key.mistaken(question, next(known for known in question.mistakes if known.name == note.name))
    return [note.body.render(key, answers=True, yours=wrong.as_yours(wrong.value, language))] if wrong else []
