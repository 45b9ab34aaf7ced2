"""R Markdown and Quarto files, cut into cells where knitr and RStudio cut them.

jupytext writes these files, but does not read them: it refuses some chunk options that knitr takes, and
takes an indented chunk for prose.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from autograder.language import LANGUAGES, phrase

SUFFIXES = (".Rmd", ".qmd")
NAMED = re.compile(r"\.(?:rmd|qmd)(?:\.txt)?\Z", re.IGNORECASE)  # some browsers add .txt
FINGERPRINT = re.compile(rb"^riskgrader: [\"']?([0-9a-f]{32})", re.MULTILINE)  # of the work, as released
# Not the <span> or the entity in which we write a sign, since the visual editor drops them.
WORD = re.compile(r"(?<![^\W_])(?!(?<=[</])span>|(?<=&#)\d+;)[^\W_]+")
PICTURE = re.compile(r"!\[([^\]]{0,2000})\]\(data:image/png;base64,([A-Za-z0-9+/=]+)\)")
# RStudio shows a picture beside the text only if a chunk draws it.
PICTURE_CHUNK = """knitr::include_graphics(local({{
writeBin(xfun::base64_decode(paste0(
{lines}
)), "{file}")
"{file}"
}}))"""

_DRAWS_PICTURE = re.compile(
    r'knitr::include_graphics\(local\(\{\s*writeBin\(xfun::base64_decode\(paste0\([\w\s+/=",]*\)\), '
    r'"[\w.-]+"\)\s*"[\w.-]+"\s*\}\)\)'
)
_HEADER = re.compile(r"\A\s*---[ \t]*\n(?:(?!```).*\n){0,200}?(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_OPENS = re.compile(r"([\t >]*)```+[ \t]*\{([A-Za-z0-9_]+)([ ,].*)?\}\s*")
_CLOSES = re.compile(r"[\t >]*```+\s*")
_OPTION = re.compile(r"\s*#\|")
_LABEL = re.compile(r"""\blabel\s*[=:]\s*["']?([\w.-]+)|\A[ ,]+["']?([\w.-]+)["']?(?![\w.-]|\s*=)""")
_NOT_RUN = re.compile(r"\beval\s*[=:]\s*(?:F|FALSE|[Ff]alse|no)\b")
_MARK = re.compile(r"<!--\s{0,9}#(?:endregion|region\s{1,9}([\w-]{0,64}))[^>]{0,2000}>")
# The visual editor may wrap a comment, to say that it is HTML.
_WRAPPED = re.compile(r"(?:``` ?\{=html\}\n|`)(<!--[^>]{0,2000}>)(?:\n```|`\{=html\})")
_QUESTION = re.compile(r"^(?=### Question \d+\.)", re.MULTILINE)
_SECTION = re.compile(r"^(?=## |### Question \d+\.)", re.MULTILINE)  # where no mark is left


class Block(NamedTuple):
    kind: str  # code, markdown, or raw for a chunk that R is not to run
    source: str
    label: str = ""


def is_rmarkdown(name: str) -> bool:
    return bool(NAMED.search(name))


def blocks_in(text: str) -> Iterator[Block]:
    """A chunk that was left open ends with the next chunk, or the next text of ours."""
    text = _HEADER.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    opening: re.Match[str] | None = None
    lines: list[str] = []
    for line in text.split("\n"):
        opens = _OPENS.fullmatch(line)
        closes = opening and _CLOSES.fullmatch(line)
        if opens or closes or (opening and _MARK.match(line)):
            yield from _chunk(opening, lines) if opening else _prose(lines)
            opening, lines = opens, [] if opens or closes else [line]
        else:
            lines.append(line)
    yield from _chunk(opening, lines) if opening else _prose(lines)


def fingerprint(blocks: Iterable[Block]) -> str:
    """The same for a notebook and its R Markdown, in whatever layout, until someone types in either."""
    texts = (
        "".join(WORD.findall(PICTURE.sub("", source)) if kind == "markdown" else source.split())
        for kind, source, _ in blocks
    )
    return hashlib.sha256("".join(texts).encode(errors="replace")).hexdigest()[:32]


def _chunk(opening: re.Match[str], lines: list[str]) -> Iterator[Block]:
    indent, engine, options = opening[1], opening[2], opening[3] or ""
    lines = [line.removeprefix(indent) for line in lines]
    count = next((number for number, line in enumerate(lines) if not _OPTION.match(line)), len(lines))
    options = "\n".join([options, *lines[:count]])
    source, pictures = _DRAWS_PICTURE.subn("", "\n".join(lines[count:]))
    label = "".join(found.groups("")) if (found := _LABEL.search(options)) else ""
    if source.strip() or not pictures:
        runs = engine in ("r", "R") and not _NOT_RUN.search(options)
        yield Block("code" if runs else "raw", source, label)


def _prose(lines: list[str]) -> Iterator[Block]:
    text = _WRAPPED.sub(r"\1", "\n".join(lines))
    for language in LANGUAGES:
        prompt = r"\s+".join(map(re.escape, phrase(language, "notebook.type-here").split()))
        text = re.sub(prompt, phrase(language, "notebook.write-here"), text)
    parts = ["", *_MARK.split(text)]
    for label, passage in zip(parts[::2], parts[1::2], strict=True):
        first, *others = (_QUESTION if label else _SECTION).split(passage.strip())
        for number, source in enumerate([first, *others] if first or not others else others):
            if source or label:
                yield Block("markdown", source.strip(), "" if number else label or "")
