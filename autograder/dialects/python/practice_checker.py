"""`check` and `hint`, as they run in a student's kernel. They judge with the grader's own functions."""

from collections.abc import Callable
from typing import Any

from autograder.authoring.rule import accepts, common_slip
from autograder.dialects.python.inspector import Inspector
from autograder.dialects.python.watcher import look_at, show


class Assessment:
    def __init__(self, outcome: str, text: str):
        self.outcome = outcome  # malformed, unjudged, right or wrong
        self.text = text


def assess(value: Any, name: str, question: dict[str, Any], words: dict[str, str]) -> Assessment:
    answers = []
    for form in question["forms"]:
        fault, answer = look_at(value, form)
        if fault:
            return Assessment("malformed", "")
        answers.append(answer)
    if "rule" not in question:
        return Assessment("unjudged", words[question["unjudged"]].format(name=name))
    answer = answers if "call" in form else answers[0]
    if any(accepts(rule, answer) for rule in [question["rule"], *question["after_rounding"]]):
        return Assessment("right", "✓ " + words["right"].format(name=name))
    for mistake in question["mistakes"]:
        if accepts(mistake["rule"], answer):
            return Assessment("wrong", "✗ " + mistake["text"])
    if "measures" in question and (slip := common_slip(question["rule"], question["measures"], answer)):
        return Assessment("wrong", f"✗ **{words[slip + '-title']}.** {words[slip].format(name=name)}")
    rule = question["rule"]
    if "difference" in rule and (found := rule["difference"](rule, answer)):
        sentence = words[f"{form['kind'].__name__}.{found[0]}"]
        return Assessment("wrong", "✗ " + sentence.format(**found[1], name=name))
    return Assessment("wrong", "✗ " + words["wrong"].format(name=name))


def practice_checker(
    variables: dict[str, Any], questions: dict[str, Any], words: dict[str, str]
) -> Callable[..., None]:
    given = dict.fromkeys(questions, 0)
    watcher = Inspector(variables, questions, ["check", "hint"], words)

    def judged(name: str) -> Assessment:
        return assess(variables.get(name), name, questions[name], words)

    def meant(argument: Any) -> str | None:
        """The question with this name or, failing that, the only one whose answer is this very object."""
        if isinstance(argument, str) and argument in questions:
            return argument
        holders = [name for name in questions if name in variables and variables[name] is argument]
        if len(holders) == 1:
            return holders[0]
        show(words["unknown"].format(names=", ".join(questions)))
        return None

    def hint(question: Any = None) -> None:
        if not (name := meant(question)):
            return
        hints = questions[name]["hints"]
        given[name] += 1
        steps = [words["hint"].format(number=n, text=text) for n, text in enumerate(hints[: given[name]], 1)]
        last = words["more-hints" if given[name] < len(hints) else "no-more-hints"].format(name=name)
        show("\n\n".join([*steps, last]))

    def advice(name: str) -> str:
        if watcher.has_commas(name):
            return words["comma"].format(name=name)
        shaky = [f"`{parent}`" for parent in questions[name]["parents"] if judged(parent).outcome == "wrong"]
        return words["fix-first" if shaky else "ask-hint"].format(name=name, names=", ".join(shaky))

    def check(question: Any = None) -> None:
        if not (name := meant(question)):
            return
        finding = watcher.check(name)
        text = finding.text
        if not finding.fault:
            assessment = judged(name)
            text = assessment.text
            if assessment.outcome == "wrong":
                text += "\n\n" + advice(name)
        show(text + watcher.changed_data(questions[name]["data"]))

    variables["hint"] = hint
    return check
