"""Prove an assignment sound, on many variants, through the same path that grades students."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass, field, replace

import numpy as np

from autograder.authoring.assignment import Assignment, Part
from autograder.authoring.blame import blaming, show_place
from autograder.authoring.exercise import Place, Question
from autograder.authoring.key import Key
from autograder.course import TEXTBOOK
from autograder.errors import Problem
from autograder.grading.batch import Runner
from autograder.grading.job import Observed
from autograder.grading.judge import Judge
from autograder.grading.result import Result
from autograder.grading.saved import read_cells
from autograder.grading.templated import Script
from autograder.release.cells import Addressee
from autograder.release.draw import draw_variant
from autograder.release.ipynb import Node
from autograder.release.leaks import leaked_code, shown_answers
from autograder.release.record import Variant
from autograder.release.render import render
from autograder.sandbox.plain import to_plain
from autograder.sandbox.protocol import Limits, Reply, SandboxError

SECRET = b"verify"  # the same variants on every machine, so that `preview` can show one that failed
LEAK_VARIANTS = 12  # rendered, whatever the number that is run: a leak is told from chance by recurring


@dataclass
class Report:
    failures: dict[tuple[Place, str], str] = field(default_factory=dict)  # the first sighting of each
    copied: dict[str, float] = field(default_factory=dict)  # how often a classmate's value earns points
    copied_share: float = 0  # of the points of continuous, data-dependent questions

    def fail(self, place: Place, exercise: str, variant: Variant, subject: str, text: str) -> None:
        where = f"{show_place(place)}: exercise {exercise}, variant {variant.student} ({variant.language})"
        self.failures.setdefault((place, subject), f"{where}: {text}")


def verify(
    assignment: Assignment,
    variants: int,
    runner: Runner,
    limits: Limits,
    *,
    images: bool = True,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """Raises Problem where the assignment cannot even be drawn or rendered."""
    report = Report()
    _same_in_each_language(assignment, report)
    names = [TEXTBOOK, *map(str, range(1, max(variants, LEAK_VARIANTS) + 1))]
    drawn, sightings = [], defaultdict(list)
    pending: list[tuple[Script, bool, Future[list[Reply]]]] = []
    for number, name in enumerate(names):
        drawn.append(draw_variant(assignment, SECRET, name, assignment.languages[0]))
        keys = drawn[-1].keys(assignment)
        for language in assignment.languages:
            with_images = images and (number <= 2 or (number <= variants and number % 25 == 0))
            rendered = render(
                assignment, replace(drawn[-1], language=language), Addressee(name), images=with_images
            )
            variant = rendered.variant
            for place, text in leaked_code(assignment, variant, keys):
                report.fail(place, place[0].name.partition(".")[0], variant, text, text)
            for place, question, value in shown_answers(assignment, variant, keys):
                sightings[place, question].append((variant, value))
            if number <= variants:
                _mistakes_are_recognised(assignment, variant, keys, report)
                for solved, node in ((True, rendered.solved), (False, rendered.released)):
                    script = _script(assignment, variant, node, limits)
                    pending.append((script, solved, runner.submit(script.plan.job({}, limits))))
        while len(pending) > (8 if name != names[-1] else 0):
            _check_marks(*pending.pop(0), report)
        progress(number + 1, len(names))
    for (place, question), seen in sightings.items():
        # A value that never changes, such as a count, appears in prose by chance.
        if len(seen) >= 0.6 * len(names) and len({value for _, value in seen}) > 2:
            text = f"the answer to {question} can be read in the released notebook"
            report.fail(place, place[0].name.partition(".")[0], seen[-1][0], text, text)
    _measure_copying(assignment, drawn[1:], report)
    return report


def _script(assignment: Assignment, variant: Variant, node: Node, limits: Limits) -> Script:
    file = f"{assignment.name}.ipynb"
    return Script(assignment, variant, read_cells(json.dumps(node).encode(), file, limits), file)


def _same_in_each_language(assignment: Assignment, report: Report) -> None:
    for part in assignment.parts:
        shapes = {
            language: [
                (section.kind, section.name, [(n.kind, n.name) for n in section.notes if n.kind != "worked"])
                for section in template.statement
                if section.kind != "text"
            ]
            for language, template in part.templates.items()
        }
        (first, shape), *others = shapes.items()
        for language, other in others:
            if other != shape:
                sections = [
                    section for section in part.templates[language].statement if section.kind != "text"
                ]
                differing = (section for section, a, b in zip(sections, shape, other, strict=False) if a != b)
                place = next(differing, sections[-1]).place
                report.failures[place, "languages"] = (
                    f"{show_place(place)}: exercise {part.name}, every variant: the {language} and {first} templates "
                    "differ here in their data, code, figures, hints or mistakes"
                )


def _check_marks(script: Script, solved: bool, future: Future[list[Reply]], report: Report) -> None:
    assignment, variant, replies = script.assignment, script.variant, future.result()
    try:
        result: Result = script.result(replies)
    except SandboxError as error:
        raise Problem(
            f"{assignment.folder}: variant {variant.student}: {error}. Fix the exercise's given code."
        ) from error
    for part, question in assignment.questions:
        verdict = result.questions[question.name]
        wanted = "missing" if not solved else "needs-marking" if question.kind == "written" else "correct"
        if verdict.outcome != wanted or verdict.follow_through or "\n" in verdict.message:
            notebook = "the worked solution" if solved else "a blank notebook"
            detail = (
                verdict.traceback
                or f"{verdict.message} (expected: {verdict.expected or 'a `::: worked` answer'})"
            )
            text = f"{notebook} gets `{verdict.outcome}` on {question.name}. {detail}"
            report.fail(question.place, part.name, variant, notebook, text)


def _mistakes_are_recognised(
    assignment: Assignment, variant: Variant, keys: dict[str, Key], report: Report
) -> None:
    for part, question in assignment.questions:
        key, template = keys[part.name], part.templates[variant.language]
        for note in template.questions[question.name].notes_of("hint", "rubric"):
            note.body.render(key, answers=note.kind == "rubric")
        for mistake in question.mistakes:
            with blaming(mistake.place, f"exercise {part.name}, variant {variant.student}: {mistake.name}"):
                if (wrong := key.mistaken(question, mistake)) is None:
                    continue
                verdict = Judge(key, template, variant.language).computed(
                    question, _answering(question, wrong.value)
                )
            # The chapter's data are not ours to redraw, so a mistake may coincide with another answer there.
            if verdict.mistake != mistake.name and variant.student != TEXTBOOK:
                text = f"the mistake {mistake.name} is taken for {verdict.mistake or verdict.outcome}"
                report.fail(mistake.place, part.name, variant, mistake.name, text)


def _answering(question: Question, value: object) -> Observed:
    if question.kind == "function" and isinstance(value, list):
        return Observed(Reply(value={"type": "function"}, returned=[to_plain(item) for item in value]))
    return Observed(Reply(value=to_plain(value)))


def _measure_copying(assignment: Assignment, variants: list[Variant], report: Report) -> None:
    """Each variant's right values, typed into the next variant's notebook."""
    keys = [variant.keys(assignment) for variant in variants]
    earned, available = 0.0, 0.0
    for part in assignment.parts:
        shares = defaultdict(list)
        for own, classmate in zip(keys, [*keys[1:], keys[0]], strict=True):
            judge = Judge(own[part.name], part.templates[variants[0].language], variants[0].language)
            for question in _typeable(assignment, part):
                value = classmate[part.name].expected(question).value
                shares[question.name].append(
                    (judge.computed(question, _answering(question, value)).score or 0) / question.points
                )
        for question in _typeable(assignment, part):
            report.copied[question.name] = float(np.mean(shares[question.name]))
            answers = [key[part.name].expected(question) for key in keys]
            whole = all(np.all(np.mod(answer.value, 1) == 0) for answer in answers if answer.continuous)
            if not whole and not all(answers[0].accepts(answer.value) for answer in answers):
                earned += report.copied[question.name] * question.points
                available += question.points
    report.copied_share = earned / available if available else 0


def _typeable(assignment: Assignment, part: Part) -> Iterator[Question]:
    return (
        question for owner, question in assignment.questions if owner is part and question.kind == "value"
    )
