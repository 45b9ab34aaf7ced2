"""The R Markdown that goes with each notebook in R, for students who work in RStudio."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from autograder.language import LANGUAGES, phrase
from autograder.model.ipynb import KERNEL_METADATA, Node, free_cell, is_folded
from autograder.model.rmarkdown import PICTURE, PICTURE_CHUNK, Block, fingerprint
from autograder.system.files import write_whole

HEADER = """---
# {guide}
pagetitle: {title}
output: html_document
format:
  html:
    embed-resources: true
riskgrader: "{fingerprint}"
---

"""
LINE = 3000  # characters: R's console takes 4,096
INLINE_CODE = re.compile(r"(?<!\w)`r(?=[ #])")  # which knitr would run


def write_released(path: Path, notebook: str, language: str) -> None:
    """The notebook goes last, so that one that is there has the R Markdown of the same edition."""
    if '"name": "ir"' in notebook:
        write_whole(twin_of(path), as_rmarkdown(json.loads(notebook), path.stem, language))
    else:
        twin_of(path).unlink(missing_ok=True)
    write_whole(path, notebook)


def twin_of(notebook: Path) -> Path:
    return notebook.with_suffix(".Rmd")


def as_rmarkdown(notebook: Node, title: str, language: str) -> str:
    """Quarto reads the same text, as a .qmd. Each chunk and each passage bears the id of its cell."""
    import jupytext
    import nbformat

    blocks = [Block(cell["cell_type"], cell["source"], cell["id"]) for cell in notebook["cells"]]
    cells = [cell for block in blocks for cell in _cells(block)]
    metadata = {**KERNEL_METADATA["r"], "jupytext": {"notebook_metadata_filter": "-all"}}
    body = jupytext.writes(nbformat.from_dict(notebook | {"cells": cells, "metadata": metadata}), "Rmd")
    guide = phrase(language, "notebook.in-rstudio")
    return HEADER.format(guide=guide, title=json.dumps(title), fingerprint=fingerprint(blocks)) + str(body)


def _cells(block: Block) -> Iterator[Node]:
    kind, source, label = block
    if kind == "code":
        options: Node = {"error": True}  # so that unfinished work knits
        if is_folded(source):
            options = {"include": False}
        elif label.endswith(("-check", "-summary")):
            options = {"echo": False, "results": "asis"}
        yield free_cell(label, kind, source) | {"metadata": {"name": label, **options}}
        return
    for number, picture in enumerate(PICTURE.finditer(source), 1):
        name, encoded = f"{label}-image-{number}", picture[2]
        lines = ",\n".join(f'"{encoded[start : start + LINE]}"' for start in range(0, len(encoded), LINE))
        drawing = PICTURE_CHUNK.format(lines=lines, file=f"{name}.png")
        yield free_cell(name, "code", drawing, name=name, echo=False)
    text = INLINE_CODE.sub("` r", PICTURE.sub("", source).strip())
    for language in LANGUAGES:
        text = text.replace(phrase(language, "notebook.write-here"), phrase(language, "notebook.type-here"))
    yield free_cell(label, kind, f"\n{text}\n", title=label)
