"""The small edits of R code among which a repair is sought. Each file undoes one family of slips."""

from autograder.dialects.edit import Edit, Scope
from autograder.dialects.r.edits.calls import call_edits
from autograder.dialects.r.edits.code import Code
from autograder.dialects.r.edits.flow import flow_edits
from autograder.dialects.r.edits.models import model_edits
from autograder.dialects.r.edits.operators import operator_edits
from autograder.dialects.r.edits.steps import step_edits
from autograder.dialects.r.edits.typing_errors import typing_edits
from autograder.dialects.r.edits.variables import variable_edits
from autograder.dialects.r.parser import parse

# Of two edits that cost the same and give the same code, the earlier names the slip.
FAMILIES = (model_edits, call_edits, operator_edits, variable_edits, flow_edits, step_edits)


def edits(source: str, scope: Scope) -> list[Edit]:
    """Always in the same order. Some give code that does not parse."""
    trees = parse(source)
    if trees is None:
        return list(typing_edits(source))
    try:
        code = Code(source, trees, scope)
        return [edit for family in FAMILIES for edit in family(code)]
    except RecursionError:
        return []
