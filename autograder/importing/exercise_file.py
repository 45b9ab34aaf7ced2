"""Write an imported exercise's Python file."""

import re
from textwrap import fill, indent

from autograder.importing.check_code import check_code
from autograder.importing.draw_code import draw_code
from autograder.importing.items import Code, Question
from autograder.importing.layout import Layout

IMPORTS = {
    "chdir(": "from contextlib import chdir",
    "Path(__file__)": "from pathlib import Path",
    "numpy.": "import numpy",
    "pandas.": "import pandas",
}


def exercise_text(layout: Layout) -> str:
    blocks = [draw_code(layout.sources)]
    for item in layout.items:
        if isinstance(item, Code):
            code = _as_string("\n".join(item.lines).strip("\n"))
            blocks.append(f'exercise.given(\n    "{item.name}",\n    {code},\n)')
        elif isinstance(item, Question):
            blocks.append(question_code(item, layout))
    body = "\n\n\n".join(blocks)
    notes = [
        fill(note.whole, 108, initial_indent="# - ", subsequent_indent="#   ")
        for note in sorted(layout.notes)
    ]
    heading = [f"# Imported from {' '.join(layout.notebook.path.name.split())}."]
    if notes:
        heading += ["# What was not carried over as it was:", *notes]
    imports = [line for used, line in IMPORTS.items() if used in body]
    helpers = [name for name in ("Exercise", "Model", "vary") if name == "Exercise" or f" {name}(" in body]
    start = f"from autograder import {', '.join(helpers)}\n\nexercise = Exercise()"
    return "\n\n".join(filter(None, ["\n".join(heading), "\n".join(imports), start])) + f"\n\n\n{body}\n"


def question_code(question: Question, layout: Layout) -> str:
    points = f"{round(question.points, 9):.10g}"
    if question.answer is None:
        return f'exercise.written("{question.name}", points={points})'
    helpers, check = check_code(question.answer, layout.answers, layout.sources)
    settings = [f"points={points}", f"solution={_as_string(question.solution)}"]
    if helpers:
        settings.insert(1, f"inputs={question.name}_inputs")
    listed = "".join(f"    {setting},\n" for setting in settings)
    declared = f"@exercise.{'function' if helpers else 'question'}(\n{listed})\n{check}"
    return f"{helpers}\n\n\n{declared}" if helpers else declared


def _as_string(code: str) -> str:
    """Whoever takes it removes the indentation again."""
    quotes = next((quotes for quotes in ('"""', "'''") if quotes not in code), None)
    if quotes is None or "\n" not in code or re.search(r"[\r\f\v\x1c-\x1e\x85\u2028\u2029]", code):
        return repr(code)
    raw = "r" if "\\" in code else ""
    return f"{raw}{quotes}\n{indent(code, '    ')}\n    {quotes}"
