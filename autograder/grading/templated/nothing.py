"""Why an answer, or what a function returns, is `None`. Each cause is named only where the code shows it."""

from autograder.authoring.entries import leaves
from autograder.dialects.interface import Tracing
from autograder.grading.templated.job import Observed
from autograder.language import phrase


def why_no_return(name: str, seen: Observed, call: int, language: str, tracing: Tracing) -> str:
    returned = seen.reply.returned
    if returned[call] is not None:
        return phrase(language, "marking.returns-none-inside", name=name)
    if any(value is not None for value in returned):
        return phrase(language, "marking.returns-sometimes", name=name)
    body = tracing.body_of(seen.sources, name)
    cause = "returns-none"
    if body and not body.returns:
        cause = "only-prints" if body.prints else "never-returns"
    return f"{phrase(language, 'form.no-return', name=name)} {phrase(language, f'marking.{cause}')}"


def why_none(name: str, seen: Observed, tracing: Tracing) -> str | None:
    """The name of a sentence of language/marking.toml, if the code ran and gave None. A blank has none."""
    assigning = [step for source in seen.sources for step in tracing.steps_of(source) if name in step.changes]
    if (
        seen.mishap
        or not assigning
        or not tracing.is_attempt(assigning[-1].source, name)
        or "..." in assigning[-1].source
    ):
        return None
    if seen.reply.value is None:
        return "is-none" if name in assigning[-1].replaces else None
    return "holds-none" if None in leaves(seen.reply.value) else None
