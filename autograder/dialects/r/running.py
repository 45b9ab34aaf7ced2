"""The R of ours that runs in the sandbox, among the student's cells."""

from collections.abc import Callable, Sequence
from typing import Any

from autograder.authoring.drawn import read_figure
from autograder.authoring.learner import Learner
from autograder.authoring.operations import read_formula
from autograder.authoring.predicting import read_model
from autograder.authoring.tabular import read_table
from autograder.authoring.trees import read_tree
from autograder.dialects.interface import FORM_CHECK
from autograder.dialects.r.literals import literal, symbol, vector
from autograder.model.plain_data import Expression, Plain, to_plain

PRELUDE = f'{FORM_CHECK} <- function(...) invisible()\nSys.unsetenv("NBGRADER_EXECUTION")'
GUARD = ".riskgrader_data"

# For each answer kind's `read`, its counterpart in sandbox/guest/r/readers/.
READERS: dict[Callable[..., Any], str] = {
    to_plain: "",
    read_figure: "read_figure",
    read_formula: "read_formula",
    read_model: "read_model",
    read_table: "read_table",
    read_tree: "read_tree",
    Learner.read: "read_machine",
}


def reader(read: Callable[[Any], Any]) -> str:
    if read not in READERS:
        raise TypeError(f"{read.__qualname__} cannot read a value of R. Ask for another kind of answer")
    return READERS[read]


def argument(value: Any) -> Expression:
    return Expression(literal(value))


def probe(inputs: Plain) -> Plain:
    return None if inputs is None else literal(inputs)


def data_guard(names: list[str]) -> tuple[str, str]:
    put_back = f"""base::local(for (name in names({GUARD})) {{
  now <- get0(name, globalenv(), inherits = FALSE)
  if (.riskgrader_is_kept(now, {GUARD}[[name]])) {GUARD}[[name]] <<- now
  else assign(name, {GUARD}[[name]], globalenv())
}})"""
    return f"{GUARD} <- base::mget({vector(names)}, globalenv())", put_back


def setting(name: str, value: Any, labels: Sequence[str] | None = None) -> str:
    code = vector(value.tolist(), labels) if labels else literal(value)
    return f"{symbol(name)} <- {code}"


def defining_apart(name: str, code: str) -> str:
    apart = "base::new.env(parent = base::parent.env(base::globalenv()))"
    return f"{symbol(name)} <- base::local({{\n{code}\n{symbol(name)}\n}}, {apart})"
