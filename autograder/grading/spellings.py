"""Let a notebook open its files by the names that worked on the student's computer.

macOS ignores how an accent is composed, macOS and Windows ignore letter case, and Windows takes backslashes.
"""

import ast
import posixpath
import unicodedata
from collections.abc import Iterable

from autograder.dialects.python.syntax import statements
from autograder.dialects.r.parser import LONGEST_SOURCE, TOKEN
from autograder.model.kernel import Kernel


def as_spelt(files: dict[str, bytes], sources: Iterable[str], kernel: Kernel) -> dict[str, bytes]:
    """The files under composed names, as keyboards type them, and under each other name that the code gives."""
    if not files:
        return files
    composed = {unicodedata.normalize("NFC", name): content for name, content in files.items()}
    by_folded = {_folded(name): content for name, content in composed.items()}
    texts_in = _texts_in_r if kernel == "r" else _texts_in_python
    # A bare word is seldom a file's name.
    for text in {text for source in sources for text in texts_in(source) if "." in text}:
        if (content := by_folded.get(_folded(text))) is not None:
            composed.setdefault(posixpath.normpath(text), content)
    return composed


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", posixpath.normpath(name.replace("\\", "/")).casefold())


def _texts_in_python(source: str) -> Iterable[str]:
    nodes = (node for statement in statements(source) or () for node in ast.walk(statement.tree))
    return (node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str))


def _texts_in_r(source: str) -> Iterable[str]:
    strings = (token["string"] for token in TOKEN.finditer(source[:LONGEST_SOURCE]))
    return (string[1:-1].replace("\\\\", "\\") for string in strings if string)
