"""What can be said of a wrong answer without finding its edit. Each statement is true, whatever the cause."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from autograder.authoring.entries import Entries
from autograder.authoring.form import conform
from autograder.dialects.discovery import DIALECTS
from autograder.dialects.step import Step
from autograder.explaining.bench import Series, Target
from autograder.explaining.case import Case
from autograder.explaining.excerpt import Excerpt, Released, RightAnswer, solution_excerpt
from autograder.explaining.findings import Finding, finding
from autograder.language import phrase, speaking
from autograder.language.code_span import code_span
from autograder.language.lists import listed
from autograder.model.result import Verdict

MOST_ENTRIES, MOST_LISTED = 200, 8


def common_error(verdict: Verdict, language: str, names: Collection[str] = ()) -> Finding | None:
    """An error's wording tells which language raised it. `names` are those that the code could have read."""
    for kernel, dialect in DIALECTS.items():
        error = dialect.editing.ERROR.search(verdict.message) if verdict.outcome == "error" else None
        if error and (known := dialect.editing.common_error(error[1], names)):
            name, values = known
            quoted = {group: code_span(text) for group, text in values.items()}
            with speaking(kernel):
                title = phrase(language, f"errors.{name}-title")
                return Finding(name, title, phrase(language, f"errors.{name}", **quoted))
    return None


def overwritten_data(case: Case, language: str) -> Finding | None:
    """The code is right, but an earlier cell of the student's changed what it reads."""
    given = {name for key in case.sheet.keys.values() for name in key.data}
    if not (changed := given & case.answer.leftovers.keys()):
        return None
    setting = case.answer.on_fresh_data.setting(case.sheet)
    [[trial]] = case.bench.run(Series(setting, [case.answer.code], case.calls(case.sheet), case.patience))
    is_right = Target(case.expected(case.sheet)).score(trial).is_right
    return finding(language, "overwritten_data", names=_named(changed, language)) if is_right else None


def from_a_wrong_answer(case: Case, verdicts: Mapping[str, Verdict], language: str) -> Finding | None:
    """A working variable of that answer is not put right, so the value says nothing of this answer's own code."""
    for variable, question in case.answer.leftovers.items():
        if variable not in verdicts and question in verdicts and verdicts[question].lost_points:
            return finding(language, "leftover", variable=code_span(variable), question=code_span(question))
    return None


def wrong_entries(case: Case, language: str) -> Finding | None:
    """Of a list that is partly right."""
    right = case.expected(case.sheet)
    if not issubclass(right.form["kind"], Entries) or not 1 < np.size(right.value) <= MOST_ENTRIES:
        return None
    fault, answer = conform(case.verdict.value, right.form)
    if fault:
        return None
    wrong = [at for at in range(len(answer)) if not right.accepts(_with_entry(right.value, answer, at))]
    if not 0 < len(wrong) < len(answer):
        return None
    names = [code_span(right.labels[at]) if right.labels else str(at + 1) for at in wrong[:MOST_LISTED]]
    names += [phrase(language, "explaining.others")] if wrong[MOST_LISTED:] else []
    number = "one" if len(wrong) == 1 else "several"
    which = phrase(language, f"explaining.wrong-{number}", names=listed(names, language))
    # With two possible values, to say that an entry is wrong is to give it.
    either_or = np.unique([*np.ravel(answer), *np.ravel(right.value)]).size <= 2
    if either_or and len(right.form.get("options", ())) <= 2:
        counted = phrase(language, f"explaining.counted-{number}", count=len(wrong))
        disclosure = phrase(language, "explaining.which-entries", which=which)
        return finding(language, "wrong_entries", disclosure, size=len(answer), which=counted)
    return finding(language, "wrong_entries", size=len(answer), which=which)


def _with_entry(right: Any, answer: Any, at: int) -> Any:
    return np.array([answer[row] if row == at else entry for row, entry in enumerate(right)])


def what_it_reads(case: Case, language: str) -> Finding | None:
    """Data that have no bearing on the question, or data that the answer depends on and the code never reads."""
    scope = case.answer.scope(case.sheet, "")
    theirs, needed = _behind(case, case.answer), _behind(case, case.solution)
    if case.is_function:
        own = (
            case.dialect.editing.names_in(case.answer.code)
            - set(case.question.arguments)
            - _set_in(case.answer)
        )
        values = {name for name, sort in scope.names.items() if sort in ("number", "array")}
        values |= scope.names.keys() & _computed(case)
        stray = (own & values) - needed
        return finding(language, "reads_notebook", names=_named(stray, language)) if stray else None
    stray = (theirs & scope.data) - needed
    if foreign := stray - case.key.data.keys():
        return finding(language, "reads_other_data", names=_named(_bringing(case, foreign), language))
    if case.verdict.typed or not case.expected(case.sheet).continuous:
        return None
    if stray:
        return finding(language, "reads_too_much", names=_named(_bringing(case, stray), language))
    if unread := (needed & scope.data) - theirs:
        return finding(language, "reads_too_little", names=_named(unread, language))
    return None


def _bringing(case: Case, data: set[str]) -> set[str]:
    """As the student knows them: by their own name, or by that of the earlier answer that brings them."""
    answers = (part.name for part in case.answer.before if isinstance(part, RightAnswer))
    read = (name for name in answers if name in case.answer.reads)
    through = {name for name in read if data & _behind(case, solution_excerpt(case.sheet, name))}
    return (data & case.answer.reads) | through or data


def _computed(case: Case) -> set[str]:
    """The student's working variables from earlier cells: no function, and no library."""
    steps = (part for part in case.answer.before if isinstance(part, Step) and not part.needs_later)
    return {name for step in steps if step.needs for name in step.changes}


def _set_in(excerpt: Excerpt) -> set[str]:
    statements = excerpt.dialect.syntax.statements(excerpt.code) or ()
    return {name for found in statements for name in found.reads - excerpt.dialect.syntax.outer_reads(found)}


def _behind(case: Case, excerpt: Excerpt) -> set[str]:
    """The names that it reads, through given functions and earlier answers too."""
    names = set(excerpt.reads)
    for part in excerpt.before:
        if isinstance(part, RightAnswer) and part.name in excerpt.reads:
            names |= _behind(case, solution_excerpt(case.sheet, part.name))
    cells = [
        cell
        for cell in case.sheet.variant.cells
        if cell.role == "given" and Released(cell.id) in excerpt.before
    ]
    for statement in reversed(
        [found for cell in cells for found in case.dialect.syntax.statements(cell.source) or ()]
    ):
        if statement.binds & names:
            names |= case.dialect.syntax.outer_reads(statement)
    return names


def _named(names: set[str], language: str) -> str:
    return listed([code_span(name) for name in sorted(names)[:MOST_LISTED]], language)
