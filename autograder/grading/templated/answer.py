"""Take the sandbox's reply for an answer, or for a fault of form, as the notebook's check does."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from autograder.authoring.form import Form, conform
from autograder.dialects.discovery import DEFAULT
from autograder.dialects.interface import Syntax
from autograder.sandbox.protocol import Reply


@dataclass(frozen=True)
class Answer:
    fault: str | None
    value: Any = None  # of a function, what each call returned
    call: int = 0  # the one at fault
    error: str | None = None  # that the fault quotes


def read_answer(
    name: str, reply: Reply, sources: Sequence[str], forms: list[Form], syntax: Syntax = DEFAULT.syntax
) -> Answer:
    """One of the cells in `sources` set the value, or should have."""
    if "call" not in forms[0] or reply.value is None:
        fault, value = conform(reply.value, forms[0])
        if fault is None:
            return Answer(None, value)
        return Answer(syntax.cause_of(fault, sources, name, forms[0]), error=value)
    if reply.value != {"type": "function"}:
        return Answer("not-function")
    values = []
    for call, (returned, form) in enumerate(zip(reply.returned, forms, strict=False)):
        fault, value = conform(returned, form)
        if fault:
            return Answer("no-return" if fault == "missing" else fault, call=call, error=value)
        values.append(value)
    return Answer(None, values) if len(values) == len(forms) else Answer("raises", call=len(values))


def by_row_number(plain: Any) -> list[Any] | None:
    """The entries of a Series in the order of its labels, if those are 0, 1, 2... shuffled."""
    match plain:
        case {"labels": list(labels), "values": list(values)} if len(labels) == len(values):
            entries = dict(zip(map(str, labels), values, strict=True))
            if all(str(row) in entries for row in range(len(values))):
                return [entries[str(row)] for row in range(len(values))]
    return None
