"""Read a notebook as any editor saved it. Only the cells' text can earn marks: outputs and tags never do."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from autograder.language.message import Message
from autograder.model.limits import Limits
from autograder.model.note import reason_of
from autograder.model.rmarkdown import blocks_in, is_rmarkdown
from autograder.model.unreadable import Unreadable
from autograder.system.files import decode

_NBGRADER_ROLES = ("grade", "solution", "locked", "task")
IMPOSTORS = {b"%PDF": "submission.pdf", b"<": "submission.web-page", b"PK": "submission.zip"}


@dataclass(frozen=True)
class SavedCell:
    number: int  # from 1
    kind: str  # code, markdown or raw
    source: str
    labels: tuple[str, ...] = ()  # its nbgrader grade id, then its cell ids
    checksum: str = ""  # nbgrader's, of the text that it was released with
    attachments: dict[str, dict[str, str]] = field(default_factory=dict)  # pasted images
    worked: bool = field(default=False, compare=False)  # it was saved as having run without error
    # What its nbgrader metadata say, which is believed of the instructor's notebooks alone.
    role: Literal["", "test", "other"] = field(default="", compare=False)
    points: float | None = field(default=None, compare=False)


def images_digest(cells: Iterable[SavedCell | None]) -> str:
    """Of the images pasted in them, whatever their names. Empty if there is none."""
    pasted = sorted(str(image) for cell in cells if cell for image in cell.attachments.values())
    return hashlib.sha256("".join(pasted).encode()).hexdigest()[:16] if pasted else ""


def read_cells(content: bytes, name: str, limits: Limits) -> list[SavedCell]:
    ask = Message("submission.ask-again")
    if not content.strip():
        raise Unreadable("empty", Message("submission.empty", file=name, advice=ask))
    text = decode(content)
    opening = text.lstrip()[:4].encode(errors="replace")
    for start, key in IMPOSTORS.items():
        if opening.startswith(start) and not (opening == b"<!--" and is_rmarkdown(name)):
            raise Unreadable("format", Message(key, file=name, advice=ask))
    if is_rmarkdown(name) and not opening.startswith(b"{"):
        return _rmarkdown_cells(text, name, limits)
    try:
        document = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable(
            "damaged", Message("submission.not-json", file=name, error=reason_of(error), advice=ask)
        ) from error
    cells = document.get("cells") if isinstance(document, dict) else None
    if not isinstance(cells, list):
        raise Unreadable("damaged", Message("submission.no-cells", file=name, advice=ask))
    if len(cells) > limits.cells:
        raise Unreadable(
            "large", Message("submission.too-many-cells", file=name, cells=len(cells), limit=limits.cells)
        )
    return [_cell(number, cell) for number, cell in enumerate(cells, 1) if isinstance(cell, dict)]


def _rmarkdown_cells(text: str, name: str, limits: Limits) -> list[SavedCell]:
    blocks = list(blocks_in(_text(text)))
    if len(blocks) > limits.cells:
        raise Unreadable(
            "large", Message("submission.too-many-cells", file=name, cells=len(blocks), limit=limits.cells)
        )
    if all(block.kind != "code" for block in blocks):
        raise Unreadable("damaged", Message("submission.no-chunk", file=name))
    return [
        SavedCell(number, kind, source, (label,) if label else ())
        for number, (kind, source, label) in enumerate(blocks, 1)
    ]


def _cell(number: int, cell: dict[str, Any]) -> SavedCell:
    kind = cell.get("cell_type")
    metadata = _table(cell, "metadata")
    nbgrader = _table(metadata, "nbgrader")
    labels = (nbgrader.get("grade_id"), cell.get("id"), metadata.get("id"))
    return SavedCell(
        number,
        kind if kind in ("code", "markdown") else "raw",
        _text(cell.get("source")).replace("\r\n", "\n"),
        tuple(label for label in labels if isinstance(label, str)),
        _text(nbgrader.get("checksum", "")),
        {
            _text(name): {mime: _text(bundle[mime]) for mime in ("image/png", "image/jpeg") if mime in bundle}
            for name, bundle in _table(cell, "attachments").items()
            if isinstance(bundle, dict)
        },
        _worked(cell, metadata),
        *_role(kind, nbgrader),
    )


def _worked(cell: dict[str, Any], metadata: dict[str, Any]) -> bool:
    outputs = cell.get("outputs")
    if not isinstance(outputs, list):
        return False
    if outputs:
        return not any(
            isinstance(output, dict) and output.get("output_type") == "error" for output in outputs
        )
    # Colab saves no count.
    return bool(cell.get("execution_count")) or _table(metadata, "executionInfo").get("status") == "ok"


def _role(kind: object, about: dict[str, Any]) -> tuple[Literal["", "test", "other"], float | None]:
    """`about` is the cell's nbgrader metadata."""
    if not isinstance(about.get("grade_id"), str) or not any(map(about.get, _NBGRADER_ROLES)):
        return "", None
    points = about.get("points") if about.get("grade") or about.get("task") else None
    is_test = kind == "code" and about.get("grade") and not about.get("solution")
    return "test" if is_test else "other", float(points) if isinstance(points, int | float) else None


def _text(source: Any) -> str:
    if not isinstance(source, str):
        parts = source if isinstance(source, list) else ()
        source = "".join(part for part in parts if isinstance(part, str))
    return str(source.encode(errors="replace").decode().replace("\0", "?"))


def _table(holder: dict[str, Any], name: str) -> dict[str, Any]:
    """Empty, where the file has something else in its place."""
    value = holder.get(name)
    return value if isinstance(value, dict) else {}
