"""The small edits of Python code among which a repair is sought. Each file undoes one family of slips."""

import ast

from autograder.dialects.edit import Edit, Scope
from autograder.dialects.python.edits.calls import call_edits
from autograder.dialects.python.edits.code import Code
from autograder.dialects.python.edits.flow import flow_edits
from autograder.dialects.python.edits.names import name_edits
from autograder.dialects.python.edits.operators import operator_edits
from autograder.dialects.python.edits.steps import step_edits
from autograder.dialects.python.edits.typing_errors import typing_edits

FAMILIES = (operator_edits, call_edits, name_edits, step_edits, flow_edits)


def edits(source: str, scope: Scope) -> list[Edit]:
    """Always in the same order. Some give code that does not parse."""
    try:
        compile(source, "answer", "exec")
        code = Code(source, ast.parse(source), scope)
        return [edit for family in FAMILIES for edit in family(code)]
    except SyntaxError as error:
        return list(typing_edits(source, error.lineno or 1))
    except (ValueError, RecursionError, MemoryError):
        return []
