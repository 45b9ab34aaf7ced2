"""Give every question of a notebook its verdict, from what was found in it."""

import traceback
from collections.abc import Mapping
from dataclasses import replace

from autograder.authoring.assignment import Assignment, Part
from autograder.authoring.exercise import Question
from autograder.authoring.key import Key
from autograder.grading.holding import cause_of, held
from autograder.grading.templated.findings import Findings
from autograder.grading.templated.judge import Judge
from autograder.language import phrase
from autograder.language.message import Message
from autograder.model.result import Result, Verdict


def mark(assignment: Assignment, keys: Mapping[str, Key], findings: Findings) -> Result:
    language = findings.variant.language
    judges: dict[str, Judge] = {}
    verdicts = {}
    for part, question in assignment.questions:
        try:
            if question.name not in findings.asked or part.name not in keys:
                raise LookupError(
                    Message("grading.question-absent", file=part.exercise.place[0], question=question.name)
                )
            if part.name not in judges:
                judges[part.name] = Judge(keys[part.name], part.templates[language], language)
            verdict = _verdict(judges[part.name], question, findings)
        except Exception:
            verdict = _failure(part, question, findings)
        verdicts[question.name] = replace(verdict, grade_cell=(assignment.name, question.grade_id))
    return Result(
        findings.variant.student,
        language=language,
        questions=verdicts,
        repairs=findings.repairs + [told for judge in judges.values() for told in judge.repairs],
        flags=findings.flags + [flag for judge in judges.values() for flag in judge.flags],
    )


def _verdict(judge: Judge, question: Question, findings: Findings) -> Verdict:
    if question.kind == "written":
        prose = findings.prose[question.name]
        return replace(judge.written(question, prose.text, prose.cell), images=prose.images)
    seen = findings.observed[question.name]
    verdict = judge.computed(question, seen)
    # A right answer stands, unless the line that would have replaced it was left out.
    if seen.reply.obstacles and (
        seen.reply.blocked or verdict.outcome != "correct" or verdict.follow_through
    ):
        return held(verdict, cause_of(seen.reply.obstacles), findings.variant.language)
    return verdict


def _failure(part: Part, question: Question, findings: Findings) -> Verdict:
    language, seen = findings.variant.language, findings.observed.get(question.name)
    template = part.templates.get(language)
    return Verdict(
        "grader-error",
        None,
        float(question.points),
        phrase(language, "marking.grader-error"),
        title=template.questions[question.name].title if template else question.name,
        work=seen.work if seen else "",
        cell=seen.cell if seen else None,
        traceback=traceback.format_exc(),
    )
