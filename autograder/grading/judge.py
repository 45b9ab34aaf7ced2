"""Give one question its verdict, in the order missing, type, shape, value, and say why."""

import re
from dataclasses import replace
from typing import Any

from autograder.authoring.exercise import Question
from autograder.authoring.expected import Expected, Returns
from autograder.authoring.form import conform
from autograder.authoring.key import Key
from autograder.authoring.template import Template
from autograder.grading.diagnose import Diagnosis, diagnose
from autograder.grading.job import Mishap, Observed
from autograder.grading.result import Outcome, Verdict
from autograder.language import french_spacing, phrase, phrases
from autograder.language.numbers import in_full, in_prose
from autograder.release.form_check import wanted
from autograder.release.in_notebook import explain

SLIPS_OF_FORM = {"text": "text_for_number", "comma": "decimal_comma"}
NUMBER = re.compile(r"\d")


class Judge:
    """Judges one exercise's questions in order, and remembers the answers that later ones may build on."""

    def __init__(self, key: Key, template: Template, language: str):
        self.key, self.template, self.language = key, template, language
        self.before: dict[str, Diagnosis] = {}

    def blank(self, question: Question) -> Verdict:
        section = self.template.questions[question.name]
        title, see = (french_spacing(text, self.language) for text in (section.title, section.see))
        return Verdict("missing", 0.0, float(question.points), title=title, see=see)

    def written(self, question: Question, prose: str, cell: int | None) -> Verdict:
        verdict = replace(self.blank(question), written=True, work=prose, cell=cell)
        if prose.strip():
            return replace(verdict, outcome="needs-marking", score=None, message=self.say("needs-marking"))
        return replace(verdict, message=self.say("unwritten"))

    def computed(self, question: Question, seen: Observed) -> Verdict:
        """A change just below the check is a correction if it is right, and scratch work if not.

        That would be a second guess at a choice, so only quantities get it.
        """
        if seen.revised and self.key.expected(question).continuous:
            verdict = self._computed(question, seen.revised)
            if verdict.outcome == "correct":
                return verdict
        return self._computed(question, seen)

    def _computed(self, question: Question, seen: Observed) -> Verdict:
        self.before.pop(question.name, None)
        expected = self.key.expected(question)
        verdict = replace(
            self.blank(question),
            work=seen.work,
            cell=seen.cell,
            typed=seen.typed,
            value=seen.reply.value if question.kind == "value" else None,
            expected=in_full(expected.value),
        )
        fault, value, form = read_answer(seen, expected)
        if fault is None:
            self.before[question.name] = diagnose(self.key, question, value, seen.origins, self.before)
            verdict = self._explained(verdict, question, self.before[question.name])
        else:
            verdict = self._malformed(verdict, question, fault, form, seen)
        if seen.mishap and verdict.mistake != "decimal_comma":
            verdict = self._interrupted(verdict, question, seen.mishap, seen.aborted)
        changed = {name: cell for name, cell in seen.changed_data.items() if name in self.key.data}
        if changed and verdict.outcome in ("wrong", "partial"):
            notes = [self.say("data-changed", name=name, cell=cell) for name, cell in changed.items()]
            verdict = replace(verdict, message="\n\n".join([verdict.message, *notes]))
        return verdict

    def say(self, name: str, /, **values: object) -> str:
        return phrase(self.language, f"marking.{name}", **values)

    def _explained(self, verdict: Verdict, question: Question, found: Diagnosis) -> Verdict:
        names = ", ".join(f"`{name}`" for name in found.follows)
        if found.right:
            message = self.say("follow-through", names=names) if names else self.say("correct")
            return replace(
                verdict,
                outcome="correct",
                score=verdict.max_score,
                message=message,
                follow_through=bool(names),
            )
        if found.mistake:
            section = self.template.mistake(question.name, found.mistake.name)
            message = section.body.render(self.key, yours=found.value, **self._earlier(question, found))
            return replace(
                verdict,
                outcome="partial" if found.mistake.credit else "wrong",
                score=round(found.mistake.credit * verdict.max_score, 6),
                message=f"{message}\n\n{self.say('builds-on', names=names)}" if names else message,
                mistake=found.mistake.name,
                mistake_title=french_spacing(section.title, self.language),
                see=french_spacing(section.see, self.language) or verdict.see,
            )
        expected = self.key.expected(question)
        if isinstance(expected, Returns):
            passed = sum(call.accepts(item) for call, item in zip(expected.calls, found.value, strict=True))
            message = self.say(
                "function-partly" if passed else "function-wrong",
                name=question.name,
                passed=passed,
                calls=len(expected.calls),
            )
        else:
            message = self.say(
                "wrong" if expected.continuous else "wrong-choice", yours=self._shown(found.value)
            )
        if found.slip:
            return self._slipped(verdict, "wrong", found.slip, self.say(found.slip, name=question.name))
        if verdict.typed and expected.continuous and question.kind == "value":
            message = f"{message} {self.say('typed')}"
        return replace(verdict, outcome="wrong", message=message)

    def _earlier(self, question: Question, found: Diagnosis) -> dict[str, Any]:
        """The earlier answers that a mistake's text may quote: the ones this student built on."""
        return self.key.pick(self.key.parents(question), found.earlier)

    def _shown(self, value: Any) -> str:
        return f"`{in_full(value)}`" if value.dtype.kind == "U" else in_prose(value, self.language)

    def _malformed(
        self, verdict: Verdict, question: Question, fault: str, form: dict[str, Any], seen: Observed
    ) -> Verdict:
        name = question.name
        number = form["shape"] == [] and "options" not in form
        # `1,05` is a syntax error, so no value shows it.
        if number and re.search(rf"^{name} *= *-?\d+,\d+ *(#.*)?$", seen.work, re.MULTILINE):
            fault = "comma"
        if fault == "missing":
            if not seen.mishap and question.kind == "value" and NUMBER.search(seen.printed):
                return self._slipped(
                    verdict, "missing", "printed_not_assigned", self.say("printed", name=name)
                )
            return replace(verdict, message=self.say("missing", name=name))
        described = (
            form
            | {"wanted": wanted(form, self.language)}
            | ({"call": ""} if question.kind == "function" else {})
        )
        message = explain(fault, None, name, described, phrases(self.language, "form"))
        if fault in SLIPS_OF_FORM and question.kind == "value":
            return self._slipped(verdict, "wrong", SLIPS_OF_FORM[fault], message)
        return replace(verdict, outcome="wrong", message=message)

    def _slipped(self, verdict: Verdict, outcome: Outcome, slip: str, message: str) -> Verdict:
        return replace(
            verdict, outcome=outcome, message=message, mistake=slip, mistake_title=self.say(f"{slip}-title")
        )

    def _interrupted(self, verdict: Verdict, question: Question, mishap: Mishap, aborted: bool) -> Verdict:
        failure = mishap.failure
        parts = [self.say(failure.kind, error=code_span(f"{failure.name}: {failure.message}"))]
        if mishap.line:
            parts.append(
                self.say("at-line", cell=mishap.cell, line=failure.line, code=code_span(mishap.line))
            )
        if verdict.score and not aborted:
            # The answer was computed before the failure, and a fair teacher counts it.
            return replace(
                verdict, message=f"{verdict.message}\n\n{' '.join([self.say('afterwards'), *parts])}"
            )
        outcome: Outcome = "timeout" if failure.kind == "timeout" else "error"
        return replace(
            self.blank(question),
            outcome=outcome,
            message=" ".join(parts),
            work=verdict.work,
            cell=verdict.cell,
            expected=verdict.expected,
        )


def read_answer(seen: Observed, expected: Expected) -> tuple[str | None, Any, dict[str, Any]]:
    """The fault of form or the value, and the form that was asked."""
    reply = seen.reply
    if not isinstance(expected, Returns) or reply.value is None:
        return *conform(reply.value, expected.form), expected.form
    if reply.value != {"type": "function"}:
        return "not-function", None, expected.form
    if len(reply.returned) != len(expected.calls):
        return "raises", None, expected.form
    values = []
    for returned, call in zip(reply.returned, expected.calls, strict=True):
        fault, value = conform(returned, call.form)
        if fault:
            return "no-return" if fault == "missing" else fault, None, call.form
        values.append(value)
    return None, values, expected.form


def code_span(text: str) -> str:
    """The student's text as a Markdown code span that nothing in it can close."""
    text = " ".join(text.replace("`", "'").split())
    return f"`{text[:300]}{'…' * (len(text) > 300)}`"
