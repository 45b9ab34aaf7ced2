"""Prove an assignment sound, on many variants, through the same path that grades students."""

import json
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from autograder.authoring.assignment import Assignment
from autograder.authoring.blame import blaming, show_place
from autograder.authoring.exercise import Place, Question
from autograder.authoring.expected import Near, Returns, rounded
from autograder.authoring.key import Key
from autograder.authoring.kinds.exact import Exact
from autograder.authoring.learner import Learner
from autograder.authoring.rounding import rounding_of
from autograder.authoring.template import Section
from autograder.grading.grader import Runner
from autograder.grading.templated.judge import Judge
from autograder.grading.templated.script import Script
from autograder.language.message import Message
from autograder.language.numbers import in_full
from autograder.model.course import TEXTBOOK
from autograder.model.errors import Problem
from autograder.model.ipynb import Node
from autograder.model.kernel import Kernel
from autograder.model.limits import Limits
from autograder.model.note import reason_of
from autograder.model.result import Result
from autograder.model.saved import read_cells
from autograder.model.variant import Variant
from autograder.release.cells import Addressee
from autograder.release.draw import draw_variant
from autograder.release.render import render
from autograder.sandbox.protocol import Reply, SandboxError
from autograder.verify.copyability import Copyability, answering, measure_copying
from autograder.verify.leaks import (
    Leak,
    is_listed_among_options,
    leaked_code,
    released_passages,
    shown_answers,
)

SECRET = b"verify"  # the same variants on every machine, so that `preview` can show one that failed
LEAK_VARIANTS = 12  # searched, whatever the number that is run: a leak is told from chance by recurring
IN_FLIGHT = 8  # notebooks that the sandbox runs while the next variant is drawn
# Figures are slow, so they are drawn for the first few variants, then now and again.
FIRST_WITH_FIGURES, FIGURES_EVERY = 2, 25
# A value that never changes, such as a count, appears in prose by chance. A leak is in most variants, and varies.
LEAK_SHARE, LEAK_VALUES = 0.6, 3
MOST_LUCK = 0.025  # of a learner's points


@dataclass
class Report:
    assignment: Assignment
    variants: list[Variant] = field(default_factory=list)  # all but the textbook's
    failures: dict[tuple[Place, str], str] = field(default_factory=dict)  # the first sighting of each
    not_replayed: dict[str, str] = field(default_factory=dict)  # why, for each such worked solution

    @cached_property
    def copying(self) -> Copyability:
        """Measured only if asked for: it is slow, and stops no release."""
        return measure_copying(self.assignment, self.variants)

    def fail(self, place: Place, exercise: str, variant: Variant, subject: str, text: str) -> None:
        failure = Message(
            "verify.failure",
            place=show_place(place),
            exercise=exercise,
            variant=variant.student,
            language=f"{variant.language}, R" if variant.kernel == "r" else variant.language,
            text=text,
        )
        self.failures.setdefault((place, subject), failure)


class Run(NamedTuple):
    """A notebook that has gone to the sandbox."""

    script: Script
    is_solved: bool
    replies: Future[list[Reply]]


class Sighting(NamedTuple):
    variant: Variant
    leak: Leak


def verify(
    assignment: Assignment,
    variants: int,
    runner: Runner,
    limits: Limits,
    *,
    kernels: Sequence[Kernel] = ("python",),
    images: bool = True,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Report:
    """Without `images`, this is the quick pass before a release.

    Raises Problem where the assignment cannot even be drawn or rendered.
    """
    report = Report(assignment)
    _same_in_each_language(assignment, report)
    names = [TEXTBOOK, *map(str, range(1, max(variants, LEAK_VARIANTS) + 1))]
    sightings: dict[tuple[Place, str, str], list[Sighting]] = defaultdict(list)
    runs: deque[Run] = deque()
    for number, name in enumerate(names):
        drawn = draw_variant(assignment, SECRET, name, assignment.languages[0])
        editions = {kernel: assignment.keys_for(replace(drawn, kernel=kernel)) for kernel in kernels}
        is_run = number <= variants
        with_images = images and (number <= FIRST_WITH_FIGURES or (is_run and number % FIGURES_EVERY == 0))
        if name != TEXTBOOK:
            report.variants.append(drawn)
        for kernel, language in product(kernels, assignment.languages):
            variant, keys = replace(drawn, language=language, kernel=kernel), editions[kernel]
            if is_run or images:
                rendered = render(
                    assignment, variant, Addressee(name), images=with_images and kernel == kernels[0]
                )
            passages = released_passages(assignment, keys, language)
            for leak in leaked_code(assignment, passages, keys):
                report.fail(leak.place, leak.exercise, variant, f"code of {leak.question}", leak.text)
            for leak in shown_answers(assignment, passages, keys):
                sightings[leak.place, leak.question, f"{language} {kernel}"].append(Sighting(variant, leak))
            if not is_run:
                continue
            _mistakes_are_recognised(assignment, variant, keys, report)
            _questions_are_fair(assignment, variant, keys, report)
            if (kernel, language) == (kernels[0], assignment.languages[0]):
                _three_digits_are_enough(assignment, variant, keys, report, quickly=not images)
            for is_solved, node in ((True, rendered.solved), (False, rendered.released)):
                script = _script(assignment, rendered.variant, node, limits)
                runs.append(Run(script, is_solved, runner.submit(script.plan.job({}, limits))))
        while len(runs) > IN_FLIGHT or (runs and name == names[-1]):
            _check_marks(runs.popleft(), report)
        progress(number + 1, len(names))
    for seen in sightings.values():
        values = {sighting.leak.value for sighting in seen}
        if len(seen) >= LEAK_SHARE * len(names) and len(values) >= LEAK_VALUES:
            if is_listed_among_options([sighting.leak for sighting in seen]):
                continue
            variant, leak = seen[0]
            report.fail(leak.place, leak.exercise, variant, f"answer to {leak.question}", leak.text)
    return report


def _script(assignment: Assignment, variant: Variant, node: Node, limits: Limits) -> Script:
    file = f"{assignment.name}.ipynb"
    return Script(assignment, variant, read_cells(json.dumps(node).encode(), file, limits), file)


def _same_in_each_language(assignment: Assignment, report: Report) -> None:
    for part in assignment.parts:
        sections = {
            language: [section for section in template.statement if section.kind != "text"]
            for language, template in part.templates.items()
        }
        first, *others = sections
        for language in others:
            if list(map(_outline, sections[language])) == list(map(_outline, sections[first])):
                continue
            pairs = zip(sections[language], sections[first], strict=False)
            differing = (own for own, model in pairs if _outline(own) != _outline(model))
            place = next(differing, sections[language][-1]).place
            report.failures[place, "languages"] = Message(
                "verify.languages-differ",
                place=show_place(place),
                exercise=part.name,
                language=language,
                first=first,
            )


def _outline(section: Section) -> list[tuple[str, str]]:
    """What a translation must keep: the kind and name of the section, and of its notes."""
    notes = [note for note in section.notes if note.kind != "worked"]
    return [(each.kind, each.name) for each in (section, *notes)]


def _check_marks(run: Run, report: Report) -> None:
    assignment, variant, replies = run.script.assignment, run.script.variant, run.replies.result()
    try:
        result: Result = run.script.result(replies)
    except SandboxError as error:
        raise Problem(
            Message(
                "verify.given-code-fails",
                folder=assignment.folder,
                variant=variant.student,
                error=reason_of(error),
            )
        ) from error
    for part, question in assignment.questions:
        verdict = result.questions[question.name]
        if not run.is_solved:
            wanted = "missing"
        elif question.kind == "written":
            wanted = "needs-marking"
        else:
            wanted = "correct"
        if verdict.outcome != wanted or verdict.follow_through or "\n" in verdict.message:
            notebook = (
                Message("verify.worked-solution") if run.is_solved else Message("verify.blank-notebook")
            )
            detail = verdict.traceback or Message(
                "verify.expected",
                said=verdict.message,
                expected=verdict.expected or Message("verify.worked-answer"),
            )
            text = Message(
                "verify.wrong-outcome",
                notebook=notebook,
                outcome=verdict.outcome,
                question=question.name,
                detail=detail,
            )
            report.fail(
                part.exercise.solution_in(variant.kernel, question)[1], part.name, variant, notebook, text
            )


def _mistakes_are_recognised(
    assignment: Assignment, variant: Variant, keys: dict[str, Key], report: Report
) -> None:
    for part, question in assignment.questions:
        key, template = keys[part.name], part.templates[variant.language]
        for note in template.questions[question.name].notes_of("hint", "rubric"):
            note.body.render(key, answers=note.kind == "rubric")
        for mistake in question.mistakes:
            with blaming(mistake.place, Message("authoring.within", where=key.label, what=mistake.name)):
                if (wrong := key.mistaken(question, mistake)) is None:
                    continue
                verdict = Judge(key, template, variant.language).computed(
                    question, answering(question, wrong)
                )
            # The chapter's data are not ours to redraw, so a mistake may coincide with another answer there.
            if verdict.mistake != mistake.name and variant.student != TEXTBOOK:
                text = Message(
                    "verify.mistake-confused", mistake=mistake.name, other=verdict.mistake or verdict.outcome
                )
                report.fail(mistake.place, part.name, variant, mistake.name, text)


def _questions_are_fair(
    assignment: Assignment, variant: Variant, keys: dict[str, Key], report: Report
) -> None:
    for part, question in assignment.questions:
        if question.kind == "written":
            continue
        expected, section = (
            keys[part.name].expected(question),
            part.templates[variant.language].questions[question.name],
        )
        results = expected.calls if isinstance(expected, Returns) else [expected]
        if (
            any(isinstance(result, Exact) for result in results)
            and "exact" not in section.body.text.casefold()
        ):
            text = Message("verify.say-exact", question=question.name)
            report.fail(section.place, part.name, variant, "exact", text)
        if isinstance(expected, Learner) and expected.luck > MOST_LUCK:
            text = Message(
                "verify.luck", question=question.name, luck=f"{expected.luck:.1%}", most=f"{MOST_LUCK:.1%}"
            )
            report.fail(question.place, part.name, variant, "luck", text)


def _three_digits_are_enough(
    assignment: Assignment, variant: Variant, keys: dict[str, Key], report: Report, *, quickly: bool
) -> None:
    """Judge a student who rounds any one value of the worked solution, then its result.

    `quickly` judges only the results that a known mistake could claim.
    """
    for part, question in assignment.questions:
        if question.kind != "value":
            continue
        key, template = keys[part.name], part.templates[variant.language]
        rounding = rounding_of(key, question.name)
        if rounding.obstacle:
            report.not_replayed.setdefault(question.name, rounding.obstacle)
        if variant.student == TEXTBOOK:
            continue  # the chapter's data are not ours to redraw
        results = [rounded(result) for result in rounding.simple_results]
        if quickly:
            results = _like_a_mistake(results, key, question)
        for result in results:
            verdict = Judge(key, template, variant.language).computed(
                question, answering(question, Near(result))
            )
            if verdict.outcome != "correct":
                text = Message(
                    "verify.three-digits",
                    question=question.name,
                    value=in_full(result),
                    other=verdict.mistake or verdict.outcome,
                )
                report.fail(question.place, part.name, variant, "three digits", text)


def _like_a_mistake(results: list[Any], key: Key, question: Question) -> list[Any]:
    wrongs = [wrong for mistake in question.mistakes if (wrong := key.mistaken(question, mistake))]
    return [result for result in results if any(wrong.accepts(result) for wrong in wrongs)]
