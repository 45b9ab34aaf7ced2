"""Edits of code that does not parse, around the line that Python blames."""

import re
from collections.abc import Iterator
from itertools import accumulate

from autograder.dialects.edit import COMMON, USUAL, Edit, Splice

# What was typed, what Python wants, and the slip.
RESPELT = [
    (r"²", "**2", "symbol"),
    (r"[×·]", "*", "symbol"),
    (r"[−–]", "-", "symbol"),
    (r"≤|=<", "<=", "symbol"),
    (r"≥|=>", ">=", "symbol"),
    (r"≠|<>|=!", "!=", "symbol"),
    (r"&&", "and", "symbol"),
    (r"\|\|", "or", "symbol"),
    (r"\belse if\b", "elif", "symbol"),
    (r"\+\+", " += 1", "symbol"),
    (r"(?<=\d),(?=\d)", ".", "symbol"),
    (r"(?<![=!<>+*/-])=(?!=)", "==", "equals_signs"),
    (r"(?<=[\d)])(?=[A-Za-z(])", " * ", "implicit_product"),
    (r"(?<=[\w)\]]) +(?=[\w(])", " * ", "implicit_product"),
    (r"(?<=[\w)\]]) +(?=[\w(])", ", ", "punctuation"),
    (r"[)\]]", "", "unbalanced"),
    (r"[(\[]", "", "unbalanced"),
    (r"\)", "]", "unbalanced"),
    (r"\]", ")", "unbalanced"),
    (r"(?<=[\w)\]])(?![\w(\[.])", ")", "unbalanced"),
    (r"(?<=[\w)\]])(?![\w(\[.])", "]", "unbalanced"),
    (r"(?<![\w.])(?=[\w(])", "(", "unbalanced"),
    (r"(?<=[\w)\]])(?= *(#.*)?$)", ":", "colon"),
    (r";(?= *$)", ":", "colon"),
]


def typing_edits(source: str, blamed: int) -> Iterator[Edit]:
    lines = source.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    indentations = dict.fromkeys(line[: len(line) - len(line.lstrip())] for line in lines if line.strip())
    indentations |= {f"{indentation}    ": None for indentation in indentations}
    for number in range(max(1, blamed - 1), min(blamed, len(lines)) + 1):
        line, cost = lines[number - 1], USUAL if number == blamed else COMMON

        def becoming(text: str, slip: str, cost: float, number: int = number, line: str = line) -> Edit:
            splice = Splice(starts[number - 1], starts[number] - 1, text)
            return Edit(
                slip,
                cost,
                (splice,),
                line.strip(),
                text.strip(),
                "indent" if slip == "indentation" else "replace",
            )

        for pattern, wanted, slip in RESPELT:
            for found in re.finditer(pattern, line):
                yield becoming(line[: found.start()] + wanted + line[found.end() :], slip, cost)
            if slip == "symbol" and len(re.findall(pattern, line)) > 1:
                yield becoming(re.sub(pattern, wanted, line), slip, cost)
        for indentation in indentations:
            yield becoming(indentation + line.lstrip(), "indentation", cost)
