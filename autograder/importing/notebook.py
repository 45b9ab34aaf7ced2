"""Read a solved notebook, and say what each cell is for: by its nbgrader marks or, with none, by its prose."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from autograder.importing import prose
from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.model.limits import Limits
from autograder.model.note import reason_of
from autograder.model.saved import SavedCell, read_cells
from autograder.model.submission import MB, Unreadable
from autograder.system.files import decode

# A "solution" is marked as one. An "unmarked" cell may hold data as well as answers. A person marks a "manual" one.
Role = Literal["text", "written", "task", "given", "solution", "unmarked", "manual", "test"]
SOLUTION_MARK = re.compile(r"BEGIN SOLUTION|# ?SOLUTION\s*$", re.MULTILINE)


@dataclass(eq=False)
class Cell:
    number: int  # from 1
    role: Role
    source: str
    points: float | None = None
    prompt: str = ""  # of a code cell: the prose above it, or its opening comment if that asks something
    follows_prompt: bool = False  # with no other code cell between them

    @property
    def is_code(self) -> bool:
        return self.role not in ("text", "written", "task")

    @property
    def is_requested(self) -> bool:
        return self.role == "solution" or (self.follows_prompt and prose.is_request(self.prompt))


@dataclass(frozen=True, order=True)
class Note:
    """Something that was not carried over as it was, and why."""

    cell: int
    text: str

    @property
    def whole(self) -> str:
        return Message("importing.in-cell", cell=self.cell, text=self.text) if self.cell else self.text


@dataclass
class Notebook:
    path: Path
    cells: list[Cell] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    language: str = "en"


def read_notebook(path: Path, limits: Limits, usual_language: str) -> Notebook:
    notebook = Notebook(path)
    for saved, metadata in _saved_cells(path, limits):
        role = _marked_role(saved, metadata)
        if saved.kind == "raw" and role == "text":
            if saved.source.strip():
                notebook.notes.append(Note(saved.number, Message("importing.raw-cell")))
        elif saved.source.strip() or role in ("written", "manual"):
            cell = Cell(saved.number, role, saved.source, saved.points)
            if not cell.is_code:
                cell.source, lost = prose.with_images(saved, path.parent)
                notebook.notes += [Note(saved.number, text) for text in lost]
            notebook.cells.append(cell)
    _settle_unmarked(notebook.cells)
    words = (prose.comments_in(cell.source) if cell.is_code else cell.source for cell in notebook.cells)
    notebook.language = prose.language_of("\n".join(words), usual_language)
    return notebook


def _saved_cells(path: Path, limits: Limits) -> list[tuple[SavedCell, dict[str, Any]]]:
    if not path.is_file():
        raise Problem(Message("importing.not-a-file", file=path))
    if path.stat().st_size > limits.notebook_mb * MB:
        raise Problem(Message("importing.too-large", file=path, limit=limits.notebook_mb))
    content = path.read_bytes()
    try:
        cells = read_cells(content, str(path), limits)
    except Unreadable as error:
        cause, advice = reason_of(error), Message("importing.give-ipynb")
        if isinstance(cause, Message) and "advice" in cause.values:  # which is to ask the student
            raise Problem(Message(cause.key, **cause.values | {"advice": advice})) from error
        raise Problem(Message("importing.unreadable", cause=cause, advice=advice)) from error
    document = json.loads(decode(content), strict=False)
    language = _table(_table(document, "metadata"), "kernelspec").get("language", "python")
    if not str(language).lower().startswith("python"):
        raise Problem(Message("importing.other-kernel", file=path, language=language))
    return [(cell, _table(document["cells"][cell.number - 1], "metadata")) for cell in cells]


def _table(holder: dict[str, Any], name: str) -> dict[str, Any]:
    return value if isinstance(value := holder.get(name), dict) else {}


def _marked_role(saved: SavedCell, metadata: dict[str, Any]) -> Role:
    marks = _table(metadata, "nbgrader")
    tags = tags if isinstance(tags := metadata.get("tags"), list) else []
    is_solution = marks.get("solution") or "solution" in tags or SOLUTION_MARK.search(saved.source)
    if marks.get("task"):
        return "task"
    if saved.kind != "code":
        return "written" if is_solution else "text"
    if is_solution:
        return "manual" if marks.get("grade") else "solution"
    if marks.get("grade"):
        return "test"
    return "given" if marks.get("locked") or "given" in tags else "unmarked"


def _find_prompts(cells: list[Cell]) -> None:
    prompt, is_fresh = "", False
    for cell in cells:
        if not cell.is_code:
            prompt, is_fresh = cell.source if cell.role == "text" else "", True
            continue
        comment = prose.opening_comment(cell.source)
        if prose.is_request(comment) and not (is_fresh and prose.is_request(prompt)):
            prompt, is_fresh = comment, True
        cell.prompt, cell.follows_prompt = prompt, is_fresh
        # A cell of imports does not answer the prose above it.
        is_fresh = is_fresh and all(
            re.match(r"\s*(import |from |[#%!]|$)", line) for line in cell.source.split("\n")
        )


def _settle_unmarked(cells: list[Cell]) -> None:
    """Where solutions are marked, all other code is given. Elsewhere, only what the prose offers is."""
    is_marked = any(cell.role in ("solution", "manual", "written", "task") for cell in cells)
    for cell in cells:
        if cell.role == "text" and not is_marked and prose.ANSWER_LABEL.search(cell.source):
            cell.role = "written"
    _find_prompts(cells)
    first_request = next((cell.number for cell in cells if cell.is_code and cell.is_requested), 0)
    for cell in cells:
        if cell.role == "unmarked":
            said = f"{cell.prompt if cell.follows_prompt else ''}\n{prose.opening_comment(cell.source)}"
            is_offered = prose.offers_code(said) and not cell.is_requested
            if is_marked or is_offered or cell.number < first_request:
                cell.role = "given"
