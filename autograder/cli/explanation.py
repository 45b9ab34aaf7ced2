"""One mark as text, for the instructor. Unlike feedback, it shows expected values and tracebacks."""

from collections.abc import Iterator
from textwrap import indent
from zoneinfo import ZoneInfo

from autograder.language.dates import in_words
from autograder.language.numbers import in_full
from autograder.model.result import Verdict, score_text
from autograder.services.marks import Mark


def headline(mark: Mark) -> str:
    score = score_text(mark.score)
    automatic = "" if mark.auto_score is None else f", automatic part {mark.auto_score:g}"
    who = f"{mark.student.id} ({mark.student.name})"
    return f"{who}: {mark.status_in_words}, {score} out of {mark.max_score:g}{automatic}"


def explain_mark(mark: Mark, zone: ZoneInfo) -> Iterator[str]:
    yield headline(mark)
    if mark.team:
        yield f"Team: {mark.team.name} ({mark.team.id}), with {', '.join(mark.team.members)}"
    if mark.status != "not-submitted":
        yield f"Submitted: {in_words(mark.submitted.astimezone(zone), 'en') if mark.submitted else 'time unknown'}"
    if mark.deadline:
        yield f"Deadline: {in_words(mark.deadline.astimezone(zone), 'en')}"
    if mark.days_late:
        yield f"Days late: {mark.days_late}; penalty: {mark.penalty:g}"
    if mark.decision:
        yield f"{mark.decision.kind.capitalize()}: {mark.decision.reason}"
    if mark.override and mark.override.out_of and mark.override.out_of != mark.max_score:
        yield f"It was {mark.override.decision.value:g} out of {mark.override.out_of:g}, and keeps that share"
    yield from mark.doubts
    yield from map(str, mark.result.attention) if mark.result else ()
    for name, verdict in mark.questions.items():
        yield ""
        yield from _question(name, verdict)


def _question(name: str, verdict: Verdict) -> Iterator[str]:
    score = "-" if verdict.score is None else f"{verdict.score:g}"
    is_held = verdict.held and verdict.outcome == "grader-error"
    notes = [
        "held" if is_held else verdict.outcome,
        verdict.mistake and f"mistake {verdict.mistake}",
        not verdict.mistake and verdict.explanation and verdict.explanation.cause,
        verdict.follow_through and "follow-through",
    ]
    yield f"{name}: {score}/{verdict.max_score:g}, {', '.join(note for note in notes if note)}"
    details = {
        "answer": "" if verdict.value is None else in_full(verdict.value),
        "expected": verdict.expected,
        f"cell {verdict.cell}": verdict.work.strip(),
        "feedback": verdict.message,
        "edit": verdict.explanation.disclosure if verdict.explanation else "",
        "held": verdict.held if is_held else "",
        "comment": verdict.comment,
        "traceback": verdict.traceback.strip(),
    }
    for label, text in details.items():
        if text:
            yield f"  {label:<10}{indent(text, ' ' * 12).lstrip()}"
