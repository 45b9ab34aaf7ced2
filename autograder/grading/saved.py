"""Read a notebook as any editor saved it. Only the cells' text is kept: outputs and tags are never trusted."""

import json
from dataclasses import dataclass, field
from typing import Any

from autograder.files import decode
from autograder.grading.submission import Unreadable
from autograder.sandbox.protocol import Limits

IMPOSTORS = {b"%PDF": "a PDF", b"<": "a web page", b"PK": "a zip archive or an office document"}


@dataclass(frozen=True)
class SavedCell:
    number: int  # from 1
    kind: str  # code, markdown or raw
    source: str
    labels: tuple[str, ...] = ()  # its nbgrader grade id, then its cell ids
    attachments: dict[str, dict[str, str]] = field(
        default_factory=dict
    )  # pasted images, such as a scanned proof


def read_cells(content: bytes, name: str, limits: Limits) -> list[SavedCell]:
    ask = "Ask the student for the .ipynb file again."
    if not content.strip():
        raise Unreadable("empty", f"{name} is empty. {ask}")
    text = decode(content)
    for start, kind in IMPOSTORS.items():
        if text.lstrip()[:4].encode(errors="replace").startswith(start):
            raise Unreadable("format", f"{name} is {kind}, not a notebook. {ask}")
    try:
        document = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable("damaged", f"{name} is truncated or is not valid JSON ({error}). {ask}") from error
    cells = _get(document, "cells")
    if not isinstance(cells, list):
        raise Unreadable(
            "damaged", f"{name} is JSON, but not a version 4 notebook: it has no list of cells. {ask}"
        )
    if len(cells) > limits.cells:
        raise Unreadable(
            "large", f"{name} has {len(cells)} cells, over the limit of {limits.cells}. Raise limits.cells."
        )
    return [_cell(number, cell) for number, cell in enumerate(cells, 1) if isinstance(cell, dict)]


def _cell(number: int, cell: dict[str, Any]) -> SavedCell:
    kind = cell.get("cell_type")
    labels = [_get(cell, "metadata", "nbgrader", "grade_id"), cell.get("id"), _get(cell, "metadata", "id")]
    attachments = cell.get("attachments") if isinstance(cell.get("attachments"), dict) else {}
    return SavedCell(
        number,
        kind if kind in ("code", "markdown") else "raw",
        _text(cell.get("source")).replace("\r\n", "\n"),
        tuple(label for label in labels if isinstance(label, str)),
        {
            _text(name): {mime: _text(bundle[mime]) for mime in ("image/png", "image/jpeg") if mime in bundle}
            for name, bundle in (attachments or {}).items()
            if isinstance(bundle, dict)
        },
    )


def _text(source: Any) -> str:
    parts = source if isinstance(source, list) else [source]
    return (
        "".join(part for part in parts if isinstance(part, str))
        .encode(errors="replace")
        .decode()
        .replace("\0", "?")
    )


def _get(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value
