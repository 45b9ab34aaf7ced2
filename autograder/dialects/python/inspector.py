"""The watcher of a notebook, with what some questions add to it: inputs for a model, and calls to look for."""

from typing import Any

from autograder.authoring.demands import breach_of
from autograder.authoring.form import reader_of
from autograder.dialects.python.watcher import Finding, Watcher


class Inspector(Watcher):
    def __init__(
        self, variables: dict[str, Any], questions: dict[str, Any], commands: list[str], words: dict[str, str]
    ):
        for forms in (question["forms"] for question in questions.values()):
            if "probe" in forms[0]:
                kind = forms[0]["kind"]
                probing = type(kind.__name__, (kind,), {"read": reader_of([dict(forms[0])])})
                for form in forms:
                    form["kind"] = probing
        super().__init__(variables, questions, commands, words)

    def look(self, name: str, source: str) -> Finding:
        finding = super().look(name, source)
        cells = self.variables.get("_ih", [])  # IPython's list of all that has run
        if finding.fault or not (breach := breach_of(self.questions[name]["forms"], cells, name)):
            return finding
        return Finding(breach[0], "✗ " + self.words[breach[0]].format(name=name, call=breach[1]))
