"""Personal, auto-graded notebooks on nbgrader. An exercise imports these names, and those of the answer kinds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograder.authoring.exercise import Exercise as Exercise
    from autograder.authoring.exercise import Lambda as Lambda
    from autograder.authoring.exercise import require as require

    # Only so that an author's editor can show them. A kind is exported whether or not it is listed here.
    from autograder.authoring.kinds.boolean import Boolean as Boolean
    from autograder.authoring.kinds.checked import Checked as Checked
    from autograder.authoring.kinds.choice import Choice as Choice
    from autograder.authoring.kinds.exact import Exact as Exact
    from autograder.authoring.kinds.formula import Formula as Formula
    from autograder.authoring.kinds.items import Items as Items
    from autograder.authoring.kinds.minimiser import Minimiser as Minimiser
    from autograder.authoring.kinds.model import Model as Model
    from autograder.authoring.kinds.most_likely import MostLikely as MostLikely
    from autograder.authoring.kinds.numbers import Between as Between
    from autograder.authoring.kinds.numbers import Near as Near
    from autograder.authoring.kinds.numbers import Simulated as Simulated
    from autograder.authoring.kinds.one_of import OneOf as OneOf
    from autograder.authoring.kinds.plot import Plot as Plot
    from autograder.authoring.kinds.table import Table as Table
    from autograder.authoring.kinds.text import Text as Text
    from autograder.authoring.sharing import Sequel as Sequel
    from autograder.authoring.tables.reading import read_table as read_table
    from autograder.authoring.tables.varying import vary as vary

_DECLARATIONS = {
    "Exercise": "exercise",
    "Lambda": "exercise",
    "require": "exercise",
    "Sequel": "sharing",
    "read_table": "tables.reading",
    "vary": "tables.varying",
}


def __getattr__(name: str) -> Any:
    # Lazy, so that `riskgrader --help` and the sandbox never load the authoring code.
    if name in _DECLARATIONS:
        return getattr(import_module(f"autograder.authoring.{_DECLARATIONS[name]}"), name)
    if name == "__all__":
        return sorted([*_DECLARATIONS, *_kinds()])
    # Python also asks here for a subpackage that it has yet to import, and those are in lower case.
    if name[:1].isupper() and name in _kinds():
        return _kinds()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def _kinds() -> dict[str, type]:
    return dict(import_module("autograder.authoring.kinds").exported())
