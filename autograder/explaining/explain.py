"""Explain one answer that lost points, from the most trusted evidence to the least.

1. The author's known mistake, unless other data show that it was a coincidence.
2. The smallest edit of the student's code that makes it right.
3. The edit of the worked solution that gives the student's value.
4. Observations: a failing input, the wrong entries, what the code reads, a common error in plain words.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from autograder.authoring.expected import Returns
from autograder.authoring.rule import common_slip
from autograder.dialects.edit import edited
from autograder.explaining.bench import Bench, Target
from autograder.explaining.case import Case
from autograder.explaining.excerpt import answer_excerpt, offered_by, solution_excerpt
from autograder.explaining.failing_input import failing_input
from autograder.explaining.findings import Finding, finding, of_a_repair, of_an_imitation, pointer_to
from autograder.explaining.imitation import find_imitation
from autograder.explaining.observations import (
    common_error,
    from_a_wrong_answer,
    overwritten_data,
    what_it_reads,
    wrong_entries,
)
from autograder.explaining.repair import find_repair
from autograder.explaining.sheets import Shared, Sheet
from autograder.explaining.versions import Version
from autograder.grading.grader import Runner
from autograder.grading.templated.pieces import Piece
from autograder.language import phrase, speaking
from autograder.language.code_span import code_span
from autograder.language.lists import listed
from autograder.model.explanation import Explanation
from autograder.model.limits import Limits
from autograder.model.result import Verdict

# Slips of programming. A known mistake is about the formula: if it gives the same value, it names the wrong cause.
OF_PROGRAMMING = {
    "best_not_kept",
    "carried_over",
    "falls_off",
    "inside_loop",
    "not_copied",
    "not_reset",
    "outside_loop",
    "overwritten",
    "power",
    "reseeded",
    "reset_in_loop",
    "return_in_loop",
    "starting_value",
    "total_not_reset",
    *(
        "counted_from_zero",
        "first_entry_only",
        "formula_power",
        "new_data",
        "not_combined",
        "sequence_bounds",
    ),
}
DIFFERENCE = "difference"  # the cause, where the kind of answer itself says which part is wrong
COMMON_SLIPS = ("sign", "factor_100", "factor_1000", "too_few_digits")


@dataclass(frozen=True)
class Notebook:
    """One student's graded work."""

    sheet: Sheet
    pieces: list[Piece]
    files: dict[str, bytes]
    verdicts: Mapping[str, Verdict]
    language: str


def without_running(verdict: Verdict, language: str, *, searched: bool = True) -> Explanation:
    """All that the verdict itself tells."""
    findings = [found] if (found := common_error(verdict, language)) else []
    return replace(_composed(verdict, verdict.message, findings), searched=searched)


def explain(notebook: Notebook, name: str, runner: Runner, shared: Shared, limits: Limits) -> Explanation:
    verdict, language = notebook.verdicts[name], notebook.language
    key, question = notebook.sheet.asking(name)
    right = key.expected(question)
    with speaking(key.kernel):
        explanation = (
            _searched(notebook, name, runner, shared, limits)
            if right.can_be_repaired
            else without_running(verdict, language)
        )
    is_particular = right.explains_itself and verdict.outcome in ("wrong", "partial")
    return replace(explanation, cause=DIFFERENCE) if is_particular and not explanation.cause else explanation


def _searched(notebook: Notebook, name: str, runner: Runner, shared: Shared, limits: Limits) -> Explanation:
    verdict, language = notebook.verdicts[name], notebook.language
    case = _case_of(notebook, name, runner, shared, limits)
    earlier = listed(_lost_earlier(notebook, case), language)
    if case.score.is_right:
        found = (
            finding(language, "earlier_answer", names=earlier) if earlier else common_error(verdict, language)
        )
        findings = [found] if found else []
        return _composed(verdict, _told(case, True, findings, language), findings)
    # If our excerpt fails where the notebook did not, it lacks something, and an edit would only mend that.
    if any(case.as_written.errors) and verdict.outcome not in ("error", "timeout") and not case.is_function:
        return _composed(verdict, verdict.message, _observations(case, language))

    if found := overwritten_data(case, language):
        return _composed(verdict, found.text, [replace(found, text="")], upheld=not verdict.mistake)

    doubted = _fails_elsewhere(case)
    repair = None if case.is_typed else find_repair(case, briefly=bool(verdict.mistake) and not doubted)
    # A number typed from their own data would make the mistake fail elsewhere too.
    upheld = not (doubted and (repair or not case.has_own_numbers))
    if repair and repair.changes[0].edit.slip in OF_PROGRAMMING:
        upheld = not verdict.mistake
    named = bool(verdict.mistake) and upheld
    inherited = None if repair or named else from_a_wrong_answer(case, notebook.verdicts, language)
    findings = (
        [*_observations(case, language), inherited]
        if inherited
        else _findings(case, repair, language, named=named)
    )
    if case.is_function:
        as_written = answer_excerpt(case.sheet, notebook.pieces, name, verdict.work, ())
        findings += filter(None, [failing_input(case, as_written, language, builds_on_a_slip=bool(earlier))])
    told = _told(case, upheld, findings, language)
    if earlier and verdict.outcome == "error" and not any(case.as_written.errors):
        told += f"\n\n{phrase(language, 'explaining.comes-from', names=earlier)}"
    explanation = _composed(verdict, told, findings, upheld=upheld)
    return replace(explanation, repaired=_repaired(verdict.work, repair) if repair else "")


def _findings(case: Case, repair: Version | None, language: str, *, named: bool) -> list[Finding]:
    """Where a mistake is `named`, its text says the rest."""
    work = case.verdict.work
    if repair:
        found = of_a_repair(repair, work, language, case.can_be_proven, case.verdict.message)
        return [replace(found, text=pointer_to(repair, work, language)) if named else found]
    if named:
        return []
    if not case.is_function and (imitation := find_imitation(case)):
        return [of_an_imitation(imitation, work, language, case.verdict.typed)]
    return _observations(case, language)


def _case_of(notebook: Notebook, name: str, runner: Runner, shared: Shared, limits: Limits) -> Case:
    sheet, verdict = notebook.sheet, notebook.verdicts[name]
    solution = solution_excerpt(sheet, name)
    earlier = list(notebook.verdicts)[: list(notebook.verdicts).index(name)]
    put_right = [
        other for other in earlier if _is_put_right(notebook.verdicts[other]) and sheet.is_reused(other)
    ]
    answer = answer_excerpt(sheet, notebook.pieces, name, verdict.work, put_right, offered_by(solution))
    key, question = sheet.asking(name)
    return Case(
        sheet,
        verdict,
        answer,
        solution,
        Bench(runner, name, key.expected(question), limits, key.kernel, notebook.files),
        shared,
    )


def _is_put_right(verdict: Verdict) -> bool:
    """A right list or function stays the student's own, since its type may be what matters later.

    A typed value would be wrong on other data, and one number may have taken a long simulation.
    """
    if verdict.written or verdict.outcome == "grader-error":
        return False
    is_a_number = isinstance(verdict.value, float)
    is_typed = verdict.typed and verdict.value is not None
    return verdict.outcome != "correct" or verdict.follow_through or is_typed or is_a_number


def _lost_earlier(notebook: Notebook, case: Case) -> list[str]:
    """The answers that this one reads, and that are not right."""
    earlier = takewhile(lambda item: item[0] != case.name, notebook.verdicts.items())
    return [
        code_span(name)
        for name, verdict in earlier
        if name in case.answer.reads and (verdict.lost_points or verdict.follow_through)
    ]


def _fails_elsewhere(case: Case) -> bool:
    """Whether the code gives the named mistake's value on none of the other data sets where it could."""
    verdict = case.verdict
    known = next((mistake for mistake in case.question.mistakes if mistake.name == verdict.mistake), None)
    if not (known or verdict.mistake in COMMON_SLIPS) or not case.can_be_proven or case.is_typed:
        return False
    agreements = []
    for sheet, trial in zip(case.other_sheets, case.on_other_data, strict=True):
        key, question = sheet.asking(case.name)
        right = key.expected(question)
        score = Target(right).score(trial)
        if score.is_right or any(answer is None for answer in score.answers):
            continue
        if not known:
            answer = score.answers if isinstance(right, Returns) else score.answers[0]
            agreements.append(common_slip(right.rule, right.value, answer) == verdict.mistake)
        elif wrong := key.mistaken(question, known):
            agreements.append(Target(wrong).score(trial).is_right)
    return bool(agreements) and not any(agreements)


def _observations(case: Case, language: str) -> list[Finding]:
    found = []
    if any(case.as_written.errors):  # or the error was an earlier answer's doing
        names = {*case.answer.scope(case.sheet, "").names, *case.dialect.syntax.bound_names(case.answer.code)}
        found.append(common_error(case.verdict, language, names))
    if case.is_function or not any(case.as_written.errors):
        found.append(what_it_reads(case, language))
    if not (case.is_function or case.expected(case.sheet).explains_itself) and case.verdict.value is not None:
        found.append(wrong_entries(case, language))
    return list(filter(None, found))


def _repaired(work: str, repair: Version) -> str:
    """The same edits, in the whole answer. The search worked on a copy of the same length, with lines blanked."""
    sources = dict.fromkeys(change.source for change in repair.changes)
    for source in sources:
        work = edited(work, [change.edit for change in repair.changes if change.source == source])
    return work


def _told(case: Case, upheld: bool, findings: Sequence[Finding], language: str) -> str:
    """What is kept of all that grading said: not a mistake that was a coincidence, nor needless general advice."""
    verdict, right = case.verdict, case.expected(case.sheet)
    answers = case.score.answers
    is_well_formed = all(answer is not None for answer in answers)
    if not upheld:
        if findings or not is_well_formed:
            return ""
        return right.why_wrong(case.name, answers if case.is_function else answers[0], language)
    if (
        findings
        and is_well_formed
        and verdict.outcome == "wrong"
        and not (verdict.mistake or right.explains_itself)
    ):
        return verdict.message.partition("\n\n")[2]
    return verdict.message


def _composed(
    verdict: Verdict, told: str, findings: Sequence[Finding], *, upheld: bool = True
) -> Explanation:
    cause, title = (findings[0].cause, findings[0].title) if findings else ("", "")
    if verdict.mistake and upheld:
        cause, title = verdict.mistake, verdict.mistake_title
    message = "\n\n".join(filter(None, [told, *(found.text for found in findings)]))
    disclosure = "\n\n".join(found.disclosure for found in findings if found.disclosure)
    return Explanation(message, cause, title, disclosure, upholds_mistake=upheld)
