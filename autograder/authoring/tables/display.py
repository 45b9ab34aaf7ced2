"""The first rows of a table, in Markdown."""

import re
from typing import Any

from autograder.language import numbers, phrase

MOST_COLUMNS = 12
LONGEST_TEXT = 60  # characters in one cell


def as_markdown(table: Any, language: str, rows: int) -> str:
    """With its labels, unless they only number the rows. The result then goes through `localise`."""
    if table.ndim == 1:
        table = table.to_frame("" if table.name is None else table.name)
    shown = table.iloc[:rows, :MOST_COLUMNS]
    columns = list(shown.items())
    if any(shown.index.names) or shown.index.tolist() != list(range(len(shown))):
        levels = map(shown.index.get_level_values, range(shown.index.nlevels))
        columns[:0] = [("" if level.name is None else level.name, level) for level in levels]
    written = [
        [_text(name), "--:" if column.dtype.kind in "iuf" else "---", *_entries(column, language)]
        for name, column in columns
    ]
    if table.shape[1] > MOST_COLUMNS:
        written.append(["…", "---", *("…" for _ in range(len(shown)))])
    lines = list(zip(*written, strict=True))
    if len(table) > rows:
        lines.append(("…",) * len(written))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _entries(column: Any, language: str) -> list[str]:
    missing = phrase(language, "tables.missing")
    if column.dtype.kind not in "iuf":
        values = zip(column.tolist(), column.isna(), strict=True)
        return [missing if gap else _text(str(value).removesuffix(" 00:00:00")) for value, gap in values]
    values = zip(column.to_numpy(), column.isna(), strict=True)
    return [missing if gap else numbers.write(_shortest(value), language) for value, gap in values]


def _shortest(number: Any) -> int | float:
    return int(text) if (text := str(number)).lstrip("-").isdecimal() else float(text)


def _text(value: Any) -> str:
    """Markdown, HTML and MathJax all leave it as it is."""
    text = " ".join(str(value).split())
    if len(text) > LONGEST_TEXT:
        text = f"{text[:LONGEST_TEXT]}…"
    return re.sub(r"[^\w .,'’…()-]|\b_|_\b", lambda match: f"<span>&#{ord(match[0])};</span>", text)
