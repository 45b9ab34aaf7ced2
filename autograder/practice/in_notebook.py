"""`check` and `hint`, as they run in a student's kernel. They judge with the grader's own functions."""

from collections.abc import Callable
from typing import Any

from autograder.authoring.form import conform
from autograder.authoring.rule import accepts, common_slip
from autograder.release.in_notebook import explain, look_at, show
from autograder.sandbox.plain import to_plain


def assess(value: Any, name: str, question: dict[str, Any], words: dict[str, str]) -> tuple[str, str]:
    """What the answer is (malformed, unjudged, right, wrong, or a mistake's name), and what to tell the student."""
    answers = []
    for form in question["forms"]:
        fault, answer = look_at(value, form)
        if fault:
            return "malformed", "✗ " + explain(fault, answer, name, form, words)
        answers.append(answer)
    if "rule" not in question:
        return "unjudged", words["unjudged"].format(name=name)
    answer = answers if "calls" in question["rule"] else answers[0]
    if any(accepts(rule, answer) for rule in [question["rule"], *question["after_rounding"]]):
        return "right", "✓ " + words["right"].format(name=name)
    for mistake, (rule, text) in question["mistakes"].items():
        if accepts(rule, answer):
            return mistake, "✗ " + text
    if question["continuous"] and (slip := common_slip(question["rule"], question["value"], answer)):
        return slip, f"✗ **{words[slip + '-title']}.** {words[slip].format(name=name)}"
    return "wrong", "✗ " + words["wrong"].format(name=name)


def practice_checker(
    variables: dict[str, Any], questions: dict[str, Any], words: dict[str, str]
) -> Callable[..., None]:
    given = dict.fromkeys(questions, 0)

    def judged(name: str) -> tuple[str, str]:
        return assess(variables.get(name), name, questions[name], words)

    def hint(name: str) -> None:
        if name not in questions:
            return show(words["unknown"].format(names=", ".join(questions)))
        hints = questions[name]["hints"]
        given[name] += 1
        steps = [words["hint"].format(number=n, text=text) for n, text in enumerate(hints[: given[name]], 1)]
        last = words["more-hints" if given[name] < len(hints) else "no-more-hints"].format(name=name)
        return show("\n\n".join([*steps, last]))

    def check(name: str) -> None:
        if name not in questions:
            return show(words["unknown"].format(names=", ".join(questions)))
        finding, text = judged(name)
        if finding not in ("right", "malformed", "unjudged"):
            shaky = [
                f"`{parent}`"
                for parent in questions[name]["parents"]
                if judged(parent)[0] not in ("right", "unjudged", "malformed")
            ]
            text += "\n\n" + (
                words["fix-first"].format(names=", ".join(shaky))
                if shaky
                else words["ask-hint"].format(name=name)
            )
        return show(text)

    variables["hint"] = hint
    return check


PRACTICE_CHECK = (to_plain, conform, accepts, common_slip, look_at, explain, show, assess, practice_checker)
