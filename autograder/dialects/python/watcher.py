"""Follow a student's kernel from cell to cell, so that the notebook's checks see what the grader will see.

`embed` copies all of this into notebooks.
"""

import ast
import contextlib
import io
import re
import types
from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.authoring.form import Form, conform, explain, improves
from autograder.dialects.python.cell_text import (
    answering_cell,
    has_decimal_comma,
    how_set,
    is_stub,
    slip_behind,
)
from autograder.dialects.python.fingerprints import is_intact
from autograder.model.plain_data import read_with


def look_at(value: Any, form: Form) -> tuple[str | None, Any]:
    """The fault of form and the answer, which for a function is what it returns on the form's `call`."""
    read = form["kind"].read
    if "call" not in form or value is None or value is ...:
        return conform(read_with(read, value), form)
    if not callable(value):
        return "not-function", None
    try:
        returned = value(*eval(form["call"], {"np": np}))
    except (Exception, SystemExit) as error:
        return "raises", f"{type(error).__name__}: {error}"
    fault, answer = conform(read_with(read, returned), form)
    return "no-return" if fault == "missing" else fault, answer


def show(markdown: str) -> None:
    from IPython.display import display

    display({"text/markdown": markdown, "text/plain": markdown}, raw=True)


def follow_kernel(names: list[str], commands: list[str], after_cell: Callable[[Any], None]) -> None:
    """From now on stubs do not run, as in the grader, and our `commands` take a name without its quotes."""
    import IPython

    def visit(cell: ast.Module) -> ast.Module:
        cell.body = [tree for tree in cell.body if not is_stub(tree, names)]
        for node in ast.walk(cell):
            match node:
                case ast.Call(ast.Name(command), [ast.Name(name)]) if command in commands and name in names:
                    node.args = [ast.Constant(name)]
        return cell

    if (shell := IPython.get_ipython()) is None:  # type: ignore[attr-defined, no-untyped-call, unused-ignore]
        return
    for earlier in [item for item in shell.ast_transformers if hasattr(item, "riskgrader")]:
        shell.ast_transformers.remove(earlier)
        shell.events.unregister("post_run_cell", earlier.riskgrader)
    shell.ast_transformers.append(types.SimpleNamespace(visit=visit, riskgrader=after_cell))
    shell.events.register("post_run_cell", after_cell)


class Finding:
    def __init__(self, fault: str | None, text: str):
        self.fault, self.text = fault, text


class Watcher:
    # An answer is read at its check. If it is faulty there, it is read again after each later cell, until it
    # is well formed. The grader does the same, and a later value never makes an answer faulty for either.

    def __init__(
        self, variables: dict[str, Any], questions: dict[str, Any], commands: list[str], words: dict[str, str]
    ):
        self.variables, self.questions, self.words = variables, questions, words
        self.findings: dict[str, Finding] = {}
        self.looped: set[str] = set()  # last set as a loop's variable
        self.recent: dict[str, str | None] = {}  # the cells run since the last check, with their ids
        self.answer_sources = dict.fromkeys(questions, "")
        self.answer_ids: dict[str, str | None] = {}
        follow_kernel(list(questions), commands, self.after_cell)

    def check(self, name: str) -> Finding:
        if self.recent:
            source = answering_cell(list(self.recent), name)
            self.answer_sources[name], self.answer_ids[name] = source, self.recent[source]
            self.recent = {}
        self.looped.discard(name)
        self.findings[name] = self.look(name, self.answer_sources[name])
        return self.findings[name]

    def conclude(self, name: str) -> Finding:
        if name not in self.findings:
            return self.look(name, "")
        self.look_again(name, "")
        return self.findings[name]

    def changed_data(self, fingerprints: dict[str, Any]) -> str:
        """Data whose cell has not run yet are not changed."""
        changed = [
            f"`{name}`"
            for name, given in fingerprints.items()
            if name in self.variables and not is_intact(self.variables[name], given)
        ]
        return "\n\n✗ " + self.words["changed"].format(names=", ".join(changed)) if changed else ""

    def look(self, name: str, source: str) -> Finding:
        for form in self.questions[name]["forms"]:
            fault, detail = look_at(self.variables.get(name), form)
            if fault:
                fault = slip_behind(fault, source, name, form)
                return Finding(fault, "✗ " + explain(fault, detail, name, form, self.words))
        text = "✓ " + self.words["fine"].format(name=name)
        if "call" in form:
            return Finding(None, f"{text} {self.words['tried']}")
        if self.has_commas(name):
            return Finding(None, f"{text} {self.words['comma'].format(name=name)}")
        return Finding(None, text)

    def has_commas(self, name: str) -> bool:
        """`[-2,9, -3,4]` is well formed where four numbers are asked, and is still worth a word."""
        kind = self.questions[name]["forms"][0]["kind"]
        return kind.holds_numbers and has_decimal_comma(self.answer_sources[name], name, 0)

    def look_again(self, name: str, source: str) -> None:
        if self.findings[name].fault and name not in self.looped:
            with contextlib.redirect_stdout(io.StringIO()):
                finding = self.look(name, source)
            if improves(self.findings[name].fault, finding.fault):
                self.findings[name] = finding

    def after_cell(self, result: Any) -> None:
        source, cell_id = getattr(result.info, "raw_cell", ""), getattr(result.info, "cell_id", None)
        ours = r"\s*(check|check_form|hint)\([^()]*\)\s*$|# @title .*\ndef check(_form)?\(\):"
        if not source or re.match(ours, source):
            return
        # Run All stops here, before the check that would have said it.
        if isinstance(result.error_before_exec, SyntaxError) and has_decimal_comma(source, "", 0):
            name = next((name for name in self.questions if how_set(source, name)), None)
            show("✗ " + (self.words["comma"].format(name=name) if name else self.words["comma-in-cell"]))
        self.recent.pop(source, None)
        self.recent[source] = cell_id
        for name in self.findings:
            how = how_set(source, name)
            if how == "looped":
                self.looped.add(name)
            elif how == "assigned":
                self.looped.discard(name)
            if how and cell_id and cell_id == self.answer_ids.get(name):
                self.answer_sources[name] = source  # the answer itself was edited
                self.findings[name] = self.look(name, source)
            elif how or self.may_mend(name, source):
                self.look_again(name, source if how else "")

    def may_mend(self, name: str, source: str) -> bool:
        """A function may be slow or draw figures, so it is called again only once a name it uses is set."""
        code = getattr(self.variables.get(name), "__code__", None)
        if code is None or not self.findings[name].fault:
            return code is None
        return any(how_set(source, used) for used in code.co_names)
