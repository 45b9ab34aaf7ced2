"""A notebook's cells and outputs as HTML in which nothing of a student's can run."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from markupsafe import Markup
from pygments import highlight
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.lexers.special import TextLexer
from pygments.util import ClassNotFound

from autograder.model.ipynb import Node, is_folded
from autograder.model.student import Student
from autograder.reports.materials import COLOUR_CODE, Material, inline_image
from autograder.reports.pages import FORMATTER, LONGEST_CODE, prose, shortened

LONGEST_OUTPUT = 5000  # characters
SHORTEST_ID = 5  # a shorter one may well be a variable or a number of the answer
MASK = "▒▒▒"


@dataclass(frozen=True)
class Notebook:
    cells: list[Node]
    language: str  # of its code

    @classmethod
    def at(cls, path: Path) -> "Notebook":
        """With no cell if it is absent or damaged: the gradebook still has the answer's text."""
        try:
            read = msgspec.json.decode(path.read_bytes())
            about = read.get("metadata", {})
            language = about.get("kernelspec", {}).get("language") or about.get("language_info", {}).get(
                "name"
            )
            return cls([cell | {"source": _text(cell["source"])} for cell in read["cells"]], str(language))
        except (OSError, ValueError, LookupError, AttributeError, TypeError, msgspec.DecodeError):
            return cls([], "")


@dataclass(frozen=True)
class Display:
    figure: str  # what a screen reader says of a plot
    masked: Callable[[str], str] = str

    def cell(self, node: Node, language: str, *, trusted: bool = False) -> Markup:
        source = node["source"]
        if node.get("cell_type") == "code":
            shown = self.code(
                source.partition("\n")[0] if trusted and is_folded(source) else source, language
            )
            return shown + Markup().join(self._outputs(node.get("outputs", ())))
        images = {name: inline_image(bundle) for name, bundle in node.get("attachments", {}).items()}
        return prose(Material(attachments=images).with_images(self.masked(source)), trusted)

    def code(self, source: str, language: str) -> Markup:
        if not source.strip():
            return Markup()
        return _coloured(shortened(self.masked(source), LONGEST_CODE), language)

    def _outputs(self, outputs: Iterable[Node]) -> Iterator[Markup]:
        for output in outputs:
            data = output.get("data", {})
            if image := inline_image(data):
                yield Markup('<img alt="{}" src="{}">').format(self.figure, image)
            elif formatted := _text(data.get("text/markdown") or data.get("text/latex")):
                yield prose(self.masked(formatted))
            else:
                error = "\n".join(
                    output.get("traceback") or [output.get("ename", ""), output.get("evalue", "")]
                )
                text = COLOUR_CODE.sub("", _text(output.get("text") or data.get("text/plain")) or error)
                if text.strip():
                    shown = shortened(self.masked(text.rstrip()), LONGEST_OUTPUT)
                    yield Markup('<pre class="output">{}</pre>').format(shown)


def masking(students: Iterable[Student]) -> Callable[[str], str]:
    """Hides the full names, emails and ids that these students may have typed in their work."""
    words = set()
    for student in students:
        words |= {student.email, student.id if len(student.id) >= SHORTEST_ID else ""}
        if student.first_name and student.last_name:
            words |= {student.name, f"{student.last_name} {student.first_name}"}
    known = "|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True)))
    if not known:
        return str
    pattern = re.compile(rf"(?<![\w.+])(?:{known})(?![\w+]|\.\d)", re.IGNORECASE)
    return lambda text: pattern.sub(MASK, text)


def role_of(node: Node) -> Node:
    """What nbgrader knows of a cell."""
    role: Node = node.get("metadata", {}).get("nbgrader") or {}
    return role


def squeezed(text: str) -> str:
    return "".join(text.split())


def _text(content: Any) -> str:
    return "".join(map(str, content)) if isinstance(content, list) else str(content or "")


@lru_cache(maxsize=1024)  # most of a class is given the same code
def _coloured(source: str, language: str) -> Markup:
    return Markup("<pre><code>{}</code></pre>").format(
        Markup(highlight(source, _lexer(language), FORMATTER).rstrip())
    )


@lru_cache(maxsize=16)
def _lexer(language: str) -> Lexer:
    try:
        return get_lexer_by_name(language.casefold())
    except ClassNotFound:
        return TextLexer()
