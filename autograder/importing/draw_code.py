"""Write an imported exercise's draw: the one place where the instructor says what varies."""

import re
from collections.abc import Iterator
from dataclasses import replace
from textwrap import indent

from autograder.importing.check_code import as_inner_code
from autograder.importing.sources import SEEDING, Datum, Sources
from autograder.importing.statements import PLOTTING, Statement

STREAM = "<random>"  # stands for the state of NumPy's and Python's own generators
SEEDED = re.compile(r"\b(seed|default_rng|RandomState)\((\d*)\)")
HEADING = '''"""SAY HERE WHICH VALUES VARY. Until then, each student gets those of your notebook.

Each "To vary" line is a suggestion: take off its `# To vary:`, or write your own.
Answers follow by themselves, and so does prose that says `<< name >>`. Reread the template for any that it lacks.
"""'''


def draw_code(sources: Sources) -> str:
    statements = _statements(sources)
    rng = "student_rng" if any("rng" in each.step.changes for each in statements) else "rng"
    seed = f"int({rng}.integers(2**32))"
    lines = list(_seeding(statements, seed))
    for statement in statements:
        code = as_inner_code(statement, statements)
        is_seeded = any(call[2] for call in SEEDED.finditer(code))
        code = SEEDED.sub(lambda call: call[0] if call[2] else f"{call[1]}({seed})", code)
        lines.append(
            f"with chdir(Path(__file__).parent):\n{indent(code, '    ')}" if statement.files else code
        )
        if is_seeded and "\n" not in code:
            lines.append("# To vary: " + SEEDED.sub(lambda call: f"{call[1]}({seed})", code))
        for datum in sources.data.get(statement, ()):
            lines += _after(datum, statement, sources, rng)
    returned = [f'    "{datum.name}": {datum.name},' for data in sources.data.values() for datum in data]
    body = "\n".join(
        [HEADING, *filter(None, lines), *(["return {", *returned, "}"] if returned else ["return {}"])]
    )
    return f"@exercise.data()\ndef draw({rng}):\n{indent(body, '    ')}"


def _statements(sources: Sources) -> list[Statement]:
    """With every earlier use of a generator, so that a seed gives the numbers that it gave in the notebook."""
    program, stream = sources.program, frozenset({STREAM})
    if not sources.data:
        return []
    steps = {
        each: replace(each.step, needs=each.step.needs | stream, changes=each.step.changes | stream)
        for each in program.statements
        if each.is_random and not each.error and not PLOTTING.search(each.code)
    }
    return program.behind(list(sources.data)[-1], keeping=sources.data, instead=steps)


def _seeding(statements: list[Statement], seed: str) -> Iterator[str]:
    """What the notebook left unseeded must still be the same each time for one student."""
    first = next((each for each in statements if each.is_random), None)
    if first is None:
        return
    code = "\n".join(each.code for each in statements)
    uses_python = re.search(r"(?m)^(import|from) random\b", code)
    if uses_python:
        yield f"import random as python_random\npython_random.seed({seed})"
    if uses_python or not SEEDING.match(first.code):
        yield f"numpy.random.seed({seed})"


def _after(datum: Datum, statement: Statement, sources: Sources, rng: str) -> Iterator[str]:
    variable = datum.variable
    if datum.rows:
        yield f"{variable} = vary({variable}, {rng}, rows={datum.rows})"
    elif not (statement.is_random or _may_be_labels(datum)):
        yield f"# To vary: {variable} = {_suggestion(datum, rng)}"
    if datum.is_packed_array:
        yield f"{datum.name} = pandas.DataFrame({variable}, copy=True)"
    elif datum.name != variable:
        yield f"{datum.name} = {variable}{'' if datum.value.kind == 'number' else '.copy()'}"


def _may_be_labels(datum: Datum) -> bool:
    """They go with the rows of other data, so no one way to vary them is safe to suggest."""
    return datum.value.kind in ("list", "array") and datum.value.is_labels


def _suggestion(datum: Datum, rng: str) -> str:
    variable, value = datum.variable, datum.value
    if value.kind == "table":
        return f"vary({variable}, {rng}, rows={max(1, round(0.8 * value.shape[0]))})"
    if value.kind != "number":
        if not value.is_float:
            spread = f"3 + numpy.abs({variable}) // 10"
            return f"{variable} + {rng}.integers(0, {spread}, {tuple(value.shape)})"
        return f"({variable} * {rng}.uniform(0.9, 1.1, {tuple(value.shape)})).round(2)"
    number = value.number or 0
    low, high = sorted((0.8 * number, 1.2 * number))
    if value.is_float:
        return f'float(f"{{{rng}.uniform({low:.3g}, {high:.3g}):.3g}}")'
    return f"int({rng}.integers({round(low)}, {round(high) + 2}))"
