"""The smallest input on which a student's function fails. It is never one of the hidden ones."""

from typing import Any

from autograder.authoring.expected import Expected
from autograder.dialects.interface import Editing
from autograder.explaining.bench import Series, Target, Trial
from autograder.explaining.case import Case
from autograder.explaining.excerpt import Excerpt
from autograder.explaining.findings import Finding, finding
from autograder.explaining.repair import LEAST_LIMIT
from autograder.language import phrase
from autograder.language.code_span import LONGEST, code_span
from autograder.language.numbers import in_full
from autograder.model.plain_data import Plain

BATCHES = (slice(0, 12), slice(12, None))  # most functions fail early


def failing_input(
    case: Case, as_written: Excerpt, language: str, *, builds_on_a_slip: bool
) -> Finding | None:
    """What the function gave is shown, so `as_written` has no right answer among what it runs."""
    setting, limit = as_written.setting(case.sheet), max(10 * LEAST_LIMIT, 20 * case.solution_work)
    editing = case.dialect.editing
    for batch in BATCHES:
        calls, expected = case.inputs.calls[batch], case.inputs.expected[batch]
        if not calls:
            break
        [[trial]] = case.bench.run(Series(setting, [as_written.code], calls, limit, apart=True))
        if len(trial.values) != len(calls) or trial.errors[0] in ("SyntaxError", "IndentationError", "Crash"):
            break
        passes = Target(expected).score(trial).right
        if builds_on_a_slip:  # where it fails only through that, the example would blame the wrong function
            [[alone]] = case.bench.run(
                Series(case.answer.setting(case.sheet), [as_written.code], calls, limit, apart=True)
            )
            passes = [
                one or other for one, other in zip(passes, Target(expected).score(alone).right, strict=True)
            ]
        for at, right in enumerate(passes):
            call = f"{case.name}({', '.join(map(editing.as_typed, calls[at]))})"
            # A slow method may be right, but not on the answer that ran out of time when it was graded.
            slow = trial.errors[at] == "Timeout" and case.verdict.outcome != "timeout"
            if not right and not slow and len(call) <= LONGEST:
                return _worded(
                    code_span(call), trial.values[at], trial.errors[at], expected[at], language, editing
                )
    return None


def _worded(call: str, value: Plain, error: str, right: Expected, language: str, editing: Editing) -> Finding:
    if error == "Timeout":
        outcome = phrase(language, "explaining.never-ends")
    elif error:
        outcome = phrase(language, "explaining.raises", error=code_span(error))
    elif value is None:
        outcome = phrase(language, "explaining.returns-nothing")
    else:
        outcome = phrase(language, "explaining.gives", value=code_span(editing.spelt(_spelt(value, right))))
    disclosure = phrase(
        language,
        "explaining.should-give",
        call=call,
        value=code_span(editing.spelt(right.as_code(right.value))),
    )
    return finding(language, "failing_input", disclosure, call=call, outcome=outcome)


def _spelt(value: Any, right: Expected) -> str:
    [answer] = Target(right).score(Trial([value], [""])).answers
    if answer is not None:
        return right.as_code(answer)
    match value:
        case {"type": str(kind)}:
            return f"<{kind}>"
        case {"values": list(values)} | {"tree": values}:
            return in_full(values)
    return in_full(value)
