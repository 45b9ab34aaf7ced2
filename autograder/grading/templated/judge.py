"""Give one question its verdict, in the order missing, type, shape, value, and say why."""

from dataclasses import replace
from typing import Any

from autograder.authoring.exercise import Question
from autograder.authoring.expected import forms_to_judge
from autograder.authoring.form import explain
from autograder.authoring.key import Key
from autograder.authoring.template import Template
from autograder.authoring.wording import described, words_for
from autograder.diagnosis.diagnose import Diagnosis, diagnose
from autograder.dialects.discovery import DIALECTS
from autograder.grading.templated.answer import Answer, by_row_number, read_answer
from autograder.grading.templated.job import Mishap, Observed, Spot
from autograder.grading.templated.nothing import why_no_return, why_none
from autograder.language import french_spacing, phrase, speaking
from autograder.language.code_span import code_span
from autograder.language.message import Message
from autograder.model.result import Outcome, Verdict

OTHER_METHOD = "other_method"  # the mistake of an answer whose code breaks what its question demands
SLIPS_OF_FORM = {
    "quoted-number": "text_for_number",
    "comma": "decimal_comma",
    "printed": "printed_not_assigned",
}


class Judge:
    """Judges one exercise's questions in order, and remembers the answers that later ones may build on."""

    def __init__(self, key: Key, template: Template, language: str):
        self.key, self.template, self.language = key, template, language
        self.dialect = DIALECTS[key.kernel]
        self.syntax = self.dialect.syntax
        self.before: dict[str, Diagnosis] = {}
        self.corrected: dict[str, tuple[int, Diagnosis]] = {}  # where, and what the answer was until then
        self.repairs: list[str] = []  # for staff, like the flags
        self.flags: list[str] = []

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
        with speaking(self.key.kernel):
            return self._computed(question, seen)

    def _computed(self, question: Question, seen: Observed) -> Verdict:
        name, expected = question.name, self.key.expected(question)
        self.before.pop(name, None)
        answer = self._read(question, seen)
        verdict = replace(
            self.blank(question),
            work=seen.work,
            cell=seen.cell,
            typed=seen.typed,
            value=expected.recorded(seen.reply.value, answer.value) if question.kind == "value" else None,
            expected=expected.as_code(expected.value),
        )
        if answer.fault is None:
            self.before[name] = self._diagnose(question, answer, seen)
            verdict = self._explained(verdict, question, self.before[name])
            verdict = self._with_remarks(verdict, question, answer.value)
            unexplained = verdict.outcome == "wrong" and not verdict.mistake
            if (
                unexplained
                and expected.form["kind"].holds_numbers
                and self.syntax.has_commas(seen.sources, name)
            ):
                verdict = self._malformed(verdict, question, Answer("comma"), seen)
            if breach := self.dialect.tracing.breach_of(expected.forms, seen.ran, name):
                told = phrase(self.language, f"demands.{breach[0]}", name=name, call=breach[1])
                verdict = replace(
                    self._slipped(verdict, "wrong", OTHER_METHOD, told), score=0.0, follow_through=False
                )
        else:
            verdict = self._malformed(verdict, question, answer, seen)
        if seen.mishap and verdict.mistake != "decimal_comma":
            verdict = self._interrupted(verdict, question, seen.mishap, seen.aborted)
        notes = self._other_values(question, seen, verdict)
        if verdict.outcome in ("wrong", "partial"):
            changed, used = seen.changed_data.items(), self._data_used(question, seen)
            notes += [self._data_changed(data, spot) for data, spot in changed if data in used]
            notes += [self.say(seen.warned)] if seen.warned else []
        return replace(verdict, message="\n\n".join([verdict.message, *notes]))

    def _read(self, question: Question, seen: Observed) -> Answer:
        expected = self.key.expected(question)
        forms = forms_to_judge(expected)
        answer = read_answer(question.name, seen.reply, seen.sources, forms, self.syntax)
        # A table that was sorted keeps its row numbers, and they say which observation each entry is of.
        if (
            answer.fault is None
            and (rows := by_row_number(seen.reply.value))
            and not expected.accepts(answer.value)
        ):
            unsorted = read_answer(
                question.name, replace(seen.reply, value=rows), seen.sources, forms, self.syntax
            )
            if unsorted.fault is None and not forms[0].get("labels") and expected.accepts(unsorted.value):
                return unsorted
        return answer

    def _diagnose(self, question: Question, answer: Answer, seen: Observed) -> Diagnosis:
        """Follow-through starts from the earlier answers as they stood when this one was computed."""
        stood = {name: old for name, (until, old) in self.corrected.items() if seen.position < until}
        return diagnose(
            self.key, question, answer.value, seen.origins, self.before | stood, unrounded=seen.unrounded
        )

    def _other_values(self, question: Question, seen: Observed, verdict: Verdict) -> list[str]:
        """Tell staff of a choice between values, and give what the student should read about it."""
        name, cell = question.name, seen.cell
        if seen.replaced:
            self.repairs.append(Message("grading.set-again", question=name, cell=cell))
            if (old := self._read(question, seen.replaced)).fault is None:
                self.corrected[name] = seen.position, self._diagnose(question, old, seen.replaced)
        if verdict.outcome == "correct":
            return []
        expected = self.key.expected(question)
        answers = [(other, self._read(question, other)) for other in seen.others]
        right = [
            other for other, answer in answers if answer.fault is None and expected.accepts(answer.value)
        ]
        if right:
            self.flags.append(
                Message("grading.right-elsewhere", question=name, cell=cell, right=right[0].cell)
            )
        if right or name in self.corrected:
            return [self.say("several-values", name=name, place=seen.place)]
        return []

    def _data_changed(self, name: str, spot: Spot) -> str:
        message = self.say("data-changed", name=name, place=spot.place)
        return f"{message} {self.say('the-line', code=code_span(spot.line))}" if spot.line else message

    def say(self, name: str, /, **values: object) -> str:
        return phrase(self.language, f"marking.{name}", **values)

    def _explained(self, verdict: Verdict, question: Question, found: Diagnosis) -> Verdict:
        expected = self.key.expected(question)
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
            yours = expected.as_yours(found.value, self.language)
            message = section.body.render(self.key, yours=yours, **self._earlier(question, found))
            credit = max(found.mistake.credit, expected.share(found.value))
            return replace(
                verdict,
                outcome="partial" if credit else "wrong",
                score=round(credit * verdict.max_score, 6),
                message=f"{message}\n\n{self.say('builds-on', names=names)}" if names else message,
                mistake=found.mistake.name,
                mistake_title=french_spacing(section.title, self.language),
                see=french_spacing(section.see, self.language) or verdict.see,
            )
        if found.slip:
            return self._slipped(verdict, "wrong", found.slip, self.say(found.slip, name=question.name))
        message = expected.why_wrong(question.name, found.value, self.language)
        if verdict.typed and expected.continuous and question.kind == "value":
            message = f"{message} {self.say('typed')}"
        score = round(expected.share(found.value) * verdict.max_score, 6)
        return replace(verdict, outcome="partial" if score else "wrong", score=score, message=message)

    def _with_remarks(self, verdict: Verdict, question: Question, value: Any) -> Verdict:
        expected = self.key.expected(question)
        message = f"{verdict.message} {expected.remark(value, self.language)}".rstrip()
        return replace(verdict, message=message, chart=expected.chart(value, self.language))

    def _earlier(self, question: Question, found: Diagnosis) -> dict[str, Any]:
        """The earlier answers that a mistake's text may quote: the ones this student built on."""
        return self.key.pick(self.key.parents(question), found.earlier)

    def _malformed(self, verdict: Verdict, question: Question, answer: Answer, seen: Observed) -> Verdict:
        name, fault = question.name, str(answer.fault)
        if fault in ("missing", "printed") and seen.unrun:
            self.flags.append(
                Message("grading.never-ran", question=name, cell=seen.unrun.number, kind=seen.unrun.kind)
            )
            verdict = replace(verdict, work=seen.unrun.source, cell=seen.unrun.number)
            return self._slipped(
                verdict, "missing", "not_a_code_cell", self.say("not_a_code_cell", name=name)
            )
        if question.kind == "value" and (cause := why_none(name, seen, self.dialect.tracing)):
            return replace(verdict, outcome="wrong", message=self.say(cause, name=name))
        if fault == "no-return":
            return replace(
                verdict,
                outcome="wrong",
                message=why_no_return(name, seen, answer.call, self.language, self.dialect.tracing),
            )
        if fault == "missing":
            return replace(verdict, message=self.say("missing", name=name))
        form = described(forms_to_judge(self.key.expected(question)), self.language)[answer.call]
        message = explain(fault, answer.error, name, form, words_for([form], self.language))
        if fault in SLIPS_OF_FORM and question.kind == "value":
            outcome: Outcome = "missing" if fault == "printed" else "wrong"
            return self._slipped(verdict, outcome, SLIPS_OF_FORM[fault], message)
        return replace(verdict, outcome="wrong", message=message)

    def _data_used(self, question: Question, seen: Observed) -> set[str]:
        """A function's parameter may have the name of some data."""
        used = seen.origins & self.key.data.keys()
        return used - set(question.arguments) if question.kind == "function" else used

    def _slipped(self, verdict: Verdict, outcome: Outcome, slip: str, message: str) -> Verdict:
        return replace(
            verdict, outcome=outcome, message=message, mistake=slip, mistake_title=self.say(f"{slip}-title")
        )

    def _interrupted(self, verdict: Verdict, question: Question, mishap: Mishap, aborted: bool) -> Verdict:
        failure = mishap.failure
        parts = [self.say(failure.kind, error=code_span(f"{failure.name}: {failure.message}"))]
        if (spot := mishap.spot).line:
            parts.append(self.say("see-line", place=spot.place, line=failure.line, code=code_span(spot.line)))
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
