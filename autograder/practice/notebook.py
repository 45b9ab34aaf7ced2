"""Build a practice notebook. It holds values for its own data, and nothing about any graded variant."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from autograder.authoring.assignment import Assignment
from autograder.authoring.exercise import Question
from autograder.authoring.expected import Expected, forms_to_judge, rounded
from autograder.authoring.key import Key
from autograder.authoring.rounding import rounding_of
from autograder.authoring.rule import Rule
from autograder.authoring.template import Template
from autograder.authoring.wording import described, words_for
from autograder.diagnosis.diagnose import ancestors, consequence_of
from autograder.dialects.discovery import DIALECTS
from autograder.dialects.interface import Writing
from autograder.language import french_spacing, phrase, phrases, speaking
from autograder.language.dollars import for_notebook
from autograder.model.ipynb import FOLDED, Node, free_cell, notebook
from autograder.model.kernel import Kernel
from autograder.model.variant import PROSE
from autograder.release.cells import body, heading, numbering
from autograder.release.draw import draw_variant
from autograder.release.form_check import data_in_force
from autograder.release.render import statement_images
from autograder.release.trials import called_forms

COMPARED_VARIANTS = 12


class Practice:
    def __init__(self, assignment: Assignment, secret: bytes):
        written = {question.name for _, question in assignment.questions if question.kind == "written"}
        # Under another name its draws are unrelated to the graded ones, and it cannot be handed in for them.
        self.assignment = replace(
            assignment, name=f"{assignment.name}-practice", dropped=assignment.dropped | written
        )
        self.secret, self.numbers = secret, numbering(assignment)
        self.fixed = self._same_for_everyone()

    def notebook(
        self,
        label: str,
        language: str,
        exercises: Collection[str] | None = None,
        numbers: Mapping[str, int] | None = None,
        kernel: Kernel = "python",
    ) -> Node:
        """The same `label` gives the same data. Questions keep the `numbers` of the graded notebook."""
        parts = [part for part in self.assignment.parts if exercises is None or part.name in exercises]
        title = phrase(language, "practice.title", title=self.assignment.title[language])
        sheet = replace(self.assignment, parts=parts, title={language: title}, minutes=None, intro={})
        keys = sheet.keys_for(draw_variant(sheet, self.secret, label, language, kernel=kernel))
        with speaking(kernel):
            cells = self._cells(
                sheet, keys, language, {**self.numbers, **(numbers or {})}, DIALECTS[kernel].writing
            )
        return notebook(cells, sheet.name, kernel)

    def _cells(
        self,
        sheet: Assignment,
        keys: Mapping[str, Key],
        language: str,
        numbers: Mapping[str, int],
        writing: Writing,
    ) -> list[Node]:
        released = body(sheet, keys, language, "check", numbers, writing)
        data, _ = data_in_force(sheet, keys, released, language, writing)
        questions: dict[str, dict[str, Any]] = {
            question.name: self.described(keys[part.name], question, part.templates[language], language)
            | {"data": data[question.name]}
            for part, question in sheet.questions
        }
        pictures = statement_images(sheet, keys, language)
        cells = [
            free_cell(cell.id, "markdown", pictures.get(cell.id, for_notebook(cell.source)))
            if cell.role in PROSE
            else free_cell(cell.id, "code", cell.source)
            for cell in [heading(sheet, language, [], phrase(language, "practice.guide")), *released]
        ]
        forms = (form for known in questions.values() for form in known["forms"])
        words = words_for(forms, language) | _practice_words(language)
        source = writing.practice_check(phrase(language, "practice.checker"), questions, words)
        cells.insert(2, free_cell("notebook-checker", "code", source, **FOLDED))
        return cells

    def described(self, key: Key, question: Question, template: Template, language: str) -> dict[str, Any]:
        """All that `check` and `hint` know of one question."""
        section, expected = template.questions[question.name], key.expected(question)
        forms = (
            called_forms(key, question, DIALECTS[key.kernel].writing)
            if question.kind == "function"
            else forms_to_judge(expected)
        )
        known: dict[str, Any] = {
            "forms": described(forms, language),
            "hints": [for_notebook(note.body.render(key)) for note in section.notes_of("hint")],
            "parents": [name for name in key.parents(question) if name not in self.assignment.dropped],
        }
        if question.name in self.fixed or not expected.is_judged_in_practice:
            forms = [form | {"labels": None} for form in known["forms"]]
            return known | {
                "forms": forms,
                "unjudged": "unjudged" if expected.is_judged_in_practice else "not-here",
            }
        known |= {
            "rule": expected.rule,
            "after_rounding": list(_after_rounding(key, question)),
            "mistakes": list(_mistakes(key, question, template, language)),
        }
        if expected.continuous:
            known["measures"] = expected.value  # against which the common slips are tried
        return known

    def _same_for_everyone(self) -> set[str]:
        """Judging these would give away the graded answer."""
        sheet = self.assignment
        variants = [
            draw_variant(sheet, self.secret, f"compared/{n}", sheet.languages[0])
            for n in range(COMPARED_VARIANTS)
        ]
        first, *others = (sheet.keys_for(variant) for variant in variants)
        return {
            question.name
            for part, question in sheet.questions
            if all(
                _is_same(keys[part.name].expected(question), first[part.name].expected(question))
                for keys in others
            )
        }


def _is_same(right: Expected, other: Expected) -> bool:
    return right.is_judged_in_practice and right.accepts(other.ordered_as(right).value)


def _practice_words(language: str) -> dict[str, str]:
    slips = {
        name: text
        for name, text in phrases(language, "marking").items()
        if name.startswith(("sign", "factor", "too_"))
    }
    return slips | phrases(language, "practice")


def _after_rounding(key: Key, question: Question) -> Iterator[Rule]:
    """The grader accepts what follows from rounded earlier values, and recomputes it. A notebook cannot."""
    yield from (further.rule for further in rounding_of(key, question.name).further_answers)
    earlier = {name: key.expected(key.exercise.questions[name]) for name in ancestors(key, question)}
    right = key.expected(question)
    for style in (".3g", ".4g", ".1f", ".2f", ".3f"):
        coarse = {name: rounded(e.value, style) for name, e in earlier.items() if e.continuous}
        coarse = {name: value for name, value in coarse.items() if earlier[name].accepts(value)}
        choices = [{name: value} for name, value in coarse.items()]
        if len(coarse) > 1:
            choices.append(coarse)
        for values in choices:
            _, consequence = consequence_of(key, question, values)
            if consequence and not right.accepts(consequence.value, 0.1):
                yield consequence.rule


def _mistakes(key: Key, question: Question, template: Template, language: str) -> Iterator[dict[str, Any]]:
    """Each one that can occur, with what to tell the student."""
    for mistake in question.mistakes:
        if not (wrong := key.mistaken(question, mistake)) or not wrong.is_judged_in_practice:
            continue
        note = template.mistake(question.name, mistake.name)
        yours = wrong.as_yours(wrong.value, language)
        feedback = note.body.render(key, yours=yours, **key.pick(key.parents(question)))
        text = f"**{french_spacing(note.title, language)}.** {feedback}"
        if see := note.see or template.questions[question.name].see:
            text += f"\n\n{phrase(language, 'practice.see', section=french_spacing(see, language))}"
        yield {"rule": wrong.rule, "text": for_notebook(text)}
