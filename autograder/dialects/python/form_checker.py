"""The form check, as it runs in a student's kernel. `embed` copies it there, with all that it calls."""

import os
from collections.abc import Callable
from typing import Any

from autograder.dialects.python.inspector import Inspector
from autograder.dialects.python.saved_file import is_blank, saved_cells
from autograder.dialects.python.watcher import show


def form_checker(
    variables: dict[str, Any], sheet: dict[str, Any], words: dict[str, str]
) -> Callable[..., None]:
    """release/form_check.py says what `sheet` holds."""
    questions, written = sheet["questions"], sheet["written"]
    watcher = Inspector(variables, questions, ["check_form"], words)

    def finding(name: str) -> str:
        if name in questions:
            return watcher.conclude(name).text
        cells = saved_cells(variables, sheet["signature"])
        blank = is_blank(cells, written[name]) if cells else None
        if blank is None:
            return "✎ " + words["unseen"]
        return "✗ " + words["blank"] if blank else "✎ " + words["written"]

    def closing_table() -> str:
        rows = [
            f"| `{name}` | {' '.join(finding(name).replace('|', '/').split())} |" for name in sheet["order"]
        ]
        data = watcher.changed_data(sheet["data"]) or "\n\n✓ " + words["unchanged"]
        return "\n".join([words["header"], "|:--|:--|", *rows]) + data + "\n\n" + words["not-judged"]

    def check_form(name: Any = None) -> None:
        if not isinstance(name, str) or name not in questions:
            show(closing_table())
            return
        found = watcher.check(name)
        changed = watcher.changed_data(questions[name]["data"])
        # nbgrader gives full marks to a cell that does not raise.
        if os.environ.get("NBGRADER_EXECUTION") == "autograde":
            raise RuntimeError("This cell does not judge values. Grade with `riskgrader grade`.")
        if os.environ.get("NBGRADER_VALIDATING") and (changed or found.fault):
            raise AssertionError(found.text + changed)
        show(found.text + changed)

    return check_form
