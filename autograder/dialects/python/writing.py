"""The Python that goes into a notebook."""

import base64
import json
import re
import textwrap
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograder.authoring.kind import Expected
from autograder.authoring.tables.code import code_and_lists, is_packed, lines_of
from autograder.authoring.tables.record import Recorded, is_table
from autograder.dialects.interface import FORM_CHECK
from autograder.dialects.python.embed import installer, literal
from autograder.dialects.python.fingerprints import fingerprint
from autograder.dialects.python.form_checker import form_checker
from autograder.dialects.python.practice_checker import practice_checker

__all__ = ["SETUP", "answer", "assignment", "fingerprint", "form_check", "literal", "practice_check", "stub"]

SETUP = "import matplotlib.pyplot as plt\nimport numpy as np"
WIDTH = 88
# What ends at a comma, but not at one inside a string.
UP_TO_A_COMMA = re.compile(r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^,'"])+,?""")


def assignment(name: str, value: Any) -> str:
    """A table comes as it is recorded."""
    if is_table(value):
        return _packed(name, value) if is_packed(value) else _readable(name, value)
    line = f"{name} = {literal(value)}"
    if np.asarray(value).dtype.kind == "U":
        return line  # a break at a space could fall inside a string
    return textwrap.fill(
        line, WIDTH, subsequent_indent=" " * 4, break_long_words=False, break_on_hyphens=False
    )


def _readable(name: str, table: Recorded) -> str:
    return f"import pandas as pd\n\n{name} = " + "\n".join(map(_wrapped, lines_of(table, literal)))


def _wrapped(line: str) -> str:
    first, *others = UP_TO_A_COMMA.findall(line)
    lines = [first]
    for piece in others:
        if len(lines[-1]) + len(piece) <= WIDTH:
            lines[-1] += piece
        else:
            lines.append(" " * 12 + piece.lstrip())
    return "\n".join(lines)


def _packed(name: str, table: Recorded) -> str:
    """Compressed JSON, which the standard library opens."""
    code, lists = code_and_lists(table)
    content = json.dumps(lists, ensure_ascii=False, separators=(",", ":")).encode()
    text = base64.b64encode(zlib.compress(content)).decode()
    unpacked = f"__import__('zlib').decompress(__import__('base64').b64decode({text!r}))"
    return f"import pandas as pd\n\n{name} = (lambda values: {code})(__import__('json').loads({unpacked}))"


def stub(name: str, arguments: Sequence[str] | None) -> str:
    if arguments is None:
        return f"{name} = ..."
    return f"def {name}({', '.join(arguments)}):\n    ..."


def answer(name: str, expected: Expected) -> str:
    return f"{name} = {expected.as_code(expected.value)}"


def form_check(title: str, sheet: dict[str, Any], words: dict[str, str]) -> str:
    return installer(title, FORM_CHECK, form_checker, sheet, words)


def practice_check(title: str, questions: dict[str, Any], words: dict[str, str]) -> str:
    return installer(title, "check", practice_checker, questions, words)
