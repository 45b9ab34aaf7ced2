"""The form check, as it runs in a student's kernel. `embed` copies these functions, and those they call."""

from collections.abc import Callable
from typing import Any

from autograder.authoring.form import conform
from autograder.sandbox.plain import to_plain


def fingerprint(value: Any) -> int:
    import re
    import zlib

    return zlib.crc32(re.sub(r"\.0\b", "", repr(to_plain(value))).encode())


def look_at(value: Any, form: dict[str, Any]) -> tuple[str | None, Any]:
    """The fault of form and the answer, which for a function is what it returns on the form's `call`."""
    import numpy as np

    if "call" not in form or to_plain(value) is None:
        return conform(to_plain(value), form)
    if not callable(value):
        return "not-function", None
    try:
        returned = value(*eval(form["call"], {"np": np}))
    except (Exception, SystemExit) as error:
        return "raises", f"{type(error).__name__}: {error}"
    fault, answer = conform(to_plain(returned), form)
    return "no-return" if fault == "missing" else fault, answer


def explain(fault: str, detail: Any, name: str, form: dict[str, Any], words: dict[str, str]) -> str:
    returned = "call" in form and fault not in ("missing", "not-function", "raises", "no-return")
    return words["returns" if returned else fault].format(name=name, wanted=form["wanted"], error=detail)


def show(markdown: str) -> None:
    from IPython.display import display

    display({"text/markdown": markdown, "text/plain": markdown}, raw=True)


def form_checker(
    variables: dict[str, Any], forms: dict[str, Any], data: dict[str, int], words: dict[str, str]
) -> Callable[..., None]:
    import os

    def report(name: str) -> tuple[bool, str]:
        if forms[name] is None:
            return True, "✎ " + words["written"]
        fault, detail = look_at(variables.get(name), forms[name])
        text = explain(fault, detail, name, forms[name], words) if fault else words["fine"].format(name=name)
        return not fault, ("✗ " if fault else "✓ ") + text

    def changes(names: list[str]) -> str:
        changed = [f"`{name}`" for name in names if fingerprint(variables.get(name)) != data[name]]
        return "\n\n✗ " + words["changed"].format(names=", ".join(changed)) if changed else ""

    def check_form(name: str | None = None) -> None:
        if name is None:
            rows = [f"| `{name}` | {' '.join(report(name)[1].replace('|', '/').split())} |" for name in forms]
            table = "\n".join([words["header"], "|:--|:--|", *rows])
            show(
                table + (changes(list(data)) or "\n\n✓ " + words["unchanged"]) + "\n\n" + words["not-judged"]
            )
            return
        fine, text = report(name)
        changed = changes(forms[name]["data"])
        # nbgrader gives full marks to a cell that does not raise.
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            raise RuntimeError("This cell does not judge values. Grade with `riskgrader grade`.")
        if os.environ.get("NBGRADER_VALIDATING") and (changed or not fine):
            raise AssertionError(text + changed)
        show(text + changed)

    return check_form


FORM_CHECK = (to_plain, conform, fingerprint, look_at, explain, show, form_checker)
