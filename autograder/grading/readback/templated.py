"""Read back a templated notebook, on the terms of its own form check."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

from autograder.authoring.assignment import Assignment
from autograder.authoring.exercise import Question
from autograder.authoring.expected import Expected
from autograder.authoring.form import Form, explain
from autograder.authoring.key import Key
from autograder.authoring.wording import described, words_for
from autograder.dialects.discovery import DIALECTS
from autograder.grading.readback.reader import MOST_FAILURES, Reading, failure_in_words, line_of
from autograder.grading.templated.answer import read_answer
from autograder.grading.templated.editions import edition_handed_in
from autograder.grading.templated.findings import Findings
from autograder.grading.templated.job import forms_of
from autograder.grading.templated.places import place_of
from autograder.grading.templated.provenance import foreign_data, require_its_kernel
from autograder.grading.templated.script import Script
from autograder.language import french_spacing, phrase, speaking
from autograder.language.code_span import code_span
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.ipynb import NUMBERED
from autograder.model.readback import Found, ReadAnswer, Readback
from autograder.model.saved import SavedCell, read_cells
from autograder.model.submission import Submission
from autograder.model.variant import VARIANT, Variant, record_path
from autograder.sandbox.protocol import Reply


@dataclass(frozen=True)
class _OnlyForms:
    forms: list[Form]


class PublicKey(Key):
    """What the notebook shows of a key: the form of each answer, and a function's first call."""

    def __init__(self, key: Key):
        super().__init__(key.exercise, {}, key.seed, key.label, key.kernel)
        self._whole = key

    def calls(self, question: Question) -> tuple[tuple[Any, ...], ...]:
        return self._whole.calls(question)[:1]

    def expected(self, question: Question, **earlier: Any) -> Expected:
        right = self._whole.expected(question)
        # The public form has the last word, since a model's hidden inputs are among the others' fields.
        form = right.forms[0] | right.form if question.kind == "function" else right.form
        return cast(Expected, _OnlyForms([form]))


class PublicAssignment(Assignment):
    def keys_for(self, variant: Variant) -> dict[str, Key]:
        return {name: PublicKey(key) for name, key in super().keys_for(variant).items()}


def handed_in(course: Course, assignment: str, files: Submission) -> tuple[str, list[SavedCell], Variant]:
    """The notebook's name, its cells, and the edition that it is of. Raises Unreadable."""
    file = files.notebook_that_counts(f"{assignment}.ipynb", None)
    saved = read_cells(files.read_notebook(file), file, files.limits)
    current = VARIANT.read(record_path(course, files.student, assignment))
    return file, saved, edition_handed_in(course, current, saved)


def start(course: Course, assignment: Assignment, submission: Submission) -> Reading:
    file, saved, variant = handed_in(course, assignment.name, submission)
    try:
        require_its_kernel(saved, variant, file)
    except Problem:
        return Reading(None, lambda _: Readback(other_kernel=True))
    script = Script(PublicAssignment(**vars(assignment.asked_in(variant))), variant, saved, file)
    files, _ = submission.files_beside(file)

    def finish(replies: list[Reply]) -> Readback:
        with speaking(variant.kernel):
            answers = list(_answers(script, script.findings(replies)))
            failures = list(dict.fromkeys(_failures(script, replies)))[:MOST_FAILURES]
        return Readback(answers, failures, bool(foreign_data(saved, variant)))

    return Reading(script.job(files, submission.limits, tuple(map(str, course.off_limits))), finish)


def _answers(script: Script, findings: Findings) -> Iterator[ReadAnswer]:
    language = script.variant.language
    statements = (cell for cell in script.variant.cells if cell.role == "statement")
    numbers = {cell.question: found[1] for cell in statements if (found := NUMBERED.match(cell.source))}
    for part, question in script.assignment.questions:
        if question.name not in numbers:
            continue
        title = french_spacing(part.templates[language].questions[question.name].title, language)
        title = f"{phrase(language, 'feedback.question', number=numbers[question.name])}. {title}"
        if question.kind == "written":
            yield ReadAnswer(title, "present" if findings.prose[question.name].text.strip() else "missing")
        else:
            yield ReadAnswer(title, *_form_of(script.keys[part.name], question.name, findings))


def _form_of(key: Key, name: str, findings: Findings) -> tuple[Found, str]:
    seen, language = findings.observed[name], findings.variant.language
    if not (forms := forms_of(key, name)) or seen.reply.blocked:
        return "unchecked", ""
    answer = read_answer(name, seen.reply, seen.sources, forms, DIALECTS[key.kernel].syntax)
    if answer.fault is None and not seen.aborted:
        return "well-formed", ""
    if seen.reply.obstacles:
        return "unchecked", ""
    found: Found = "missing" if answer.fault in (None, "missing", "printed") else "malformed"
    if seen.unrun and found == "missing":
        return found, phrase(language, "marking.not_a_code_cell", name=name)
    if seen.mishap and found == "missing" and not seen.reply.failure:
        return "fails", ""  # the list of failing cells says how
    if seen.mishap:
        return found, failure_in_words(seen.mishap.failure, language)
    if answer.fault in (None, "missing"):
        return found, ""
    (form,) = described(forms, language)
    return found, explain(str(answer.fault), answer.error, name, form, words_for([form], language))


def _failures(script: Script, replies: list[Reply]) -> Iterator[str]:
    plan, language = script.plan, script.variant.language
    for number, piece in plan.ran.items():
        if piece.own and (failure := replies[number].failure):
            step = failure.step if failure.step is not None and failure.step in plan.ran else number
            place = place_of(plan.positions[step], plan.pieces, script.variant)
            if line := line_of(plan.ran[step].source, failure.line):
                where = phrase(
                    language, "marking.see-line", place=place, line=failure.line, code=code_span(line)
                )
            else:
                where = phrase(language, "readback.see", place=place)
            yield f"{failure_in_words(failure, language)} {where}"
