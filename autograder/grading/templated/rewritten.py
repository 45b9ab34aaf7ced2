"""Undo what RStudio's visual editor does to our prose: it wraps, escapes and pads it in its own way."""

from dataclasses import replace
from difflib import SequenceMatcher

from autograder.model.rmarkdown import WORD
from autograder.model.saved import SavedCell
from autograder.model.variant import PROSE, Cell

KEPT = 0.8  # of a text's words, in a copy of it
MOST_COMPARED = 3000  # words


def as_released(saved: list[SavedCell], released: list[Cell]) -> list[SavedCell]:
    """Each text of ours as it was released, followed by whatever the student typed in it."""
    by_id = {cell.id: cell for cell in released}
    by_words = {tuple(WORD.findall(cell.source)): cell for cell in released if cell.role in PROSE}
    cells = []
    for cell in saved:
        original = by_id.get(cell.labels[0]) if cell.labels else None
        if cell.kind == "markdown":
            if same := by_words.get(tuple(WORD.findall(cell.source))):
                cell = replace(cell, source=same.source)
            elif original and original.role in ("text", "statement"):
                cell = replace(cell, source=_with_additions(original.source, cell.source))
        elif original and original.role not in PROSE:
            cell = replace(cell, kind="code")  # `eval=FALSE` is often set only to make the file knit
        cells.append(cell)
    return cells


def _with_additions(ours: str, text: str) -> str:
    given, words = WORD.findall(ours), list(WORD.finditer(text))
    compared = [word[0] for word in words[:MOST_COMPARED]]
    *runs, _ = SequenceMatcher(None, given, compared, autojunk=False).get_matching_blocks()
    if not runs or sum(run.size for run in runs) < KEPT * len(given):
        return text
    added = []
    ends = [0, *(run.b + run.size for run in runs)]
    for first, after in zip(ends, [*(run.b for run in runs), len(words)], strict=True):
        if first < after:
            start = words[first - 1].end() if first else 0
            stop = words[after].start() if after < len(words) else len(text)
            # The punctuation that ends our line is ours.
            start = max(start, text.rfind("\n", start, words[first].start()))
            added.append(text[start:stop].lstrip(".:?!$*`) \u00a0\u202f").strip())
    return "\n\n".join([ours, *added])
