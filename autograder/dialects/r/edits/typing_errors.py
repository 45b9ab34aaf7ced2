"""Edits of R that does not parse, from the first line that cannot be read."""

import re
from collections.abc import Iterator
from itertools import accumulate, islice

from autograder.dialects.edit import USUAL, Edit, Splice, edited
from autograder.dialects.r.parser import parse

# What was typed, and what R wants. None of these is ever right, so each is mended throughout.
FOREIGN = [
    (r"²", "^2"),
    (r"[×·]", "*"),
    (r"[−–]", "-"),
    (r"[“”]", '"'),
    (r"≤|=<(?!-)", "<="),
    (r"≥|=>", ">="),
    (r"≠|<>", "!="),
    (r"//", "%/%"),
    (r"(?<= )%(?= )", "%%"),
    (r"(?<= )@(?= )", "%*%"),
    (r"\band\b", "&"),
    (r"\bor\b", "|"),
    (r"\bnot\b ?", "!"),
    (r"\belif\b", "else if"),
    (r"([\w.]+(?:\[[^\]]*\])?) *([-+*/])= *([^#;}\n]*[^#;}\s])", r"\1 <- \1 \2 (\3)"),
    (r"\breturn +([^\s(#][^#;}\n]*)", r"return(\1)"),
    (r"(?<=[-=(,]) *\[([^][\n]*)\]", r" c(\1)"),
    (r"(?<=[-=]) *\(([^()\n]*,[^()\n]*)\)", r" c(\1)"),
    (r"\[:", "[1:"),
    (r"\blambda ([\w, ]+):", r"function(\1)"),
    (r"(?<=\d)_(?=\d{3})", ""),
    (r"\bfor (\w+ in [^{\n]*?) *\{", r"for (\1) {"),
    (r"\b(if|while) ([^({\s][^{\n]*?) *\{", r"\1 (\2) {"),
]
# What may be missing or spare at one place, and the slip.
RESPELT = [
    (r"(?<![=!<>])=(?!=)", "==", "equals_signs"),
    (r"(?<=[\d)])(?=[A-Za-z])|(?<=[\w)\]]) +(?=\w)", " * ", "implicit_product"),
    (r"(?<=[\w)\]\"]) +(?=[\w\"])", ", ", "punctuation"),
    (r"(?<=[\w)\]\"])$", ",", "punctuation"),
    (r"(?<=\w);", ",", "punctuation"),
    (r"([\w.]+|\d) *(<=?) *([\w.]+) *(<=?)", r"\1 \2 \3 & \3 \4", "chained_comparison"),
    (r"[)\]}(\[{]", "", "unbalanced"),
    (r"\)", "]", "unbalanced"),
    (r"\]", ")", "unbalanced"),
    (r"(?<=[\w)\]\"])(?![\w(\[.$])", ")", "unbalanced"),
    (r"(?<=[\w)\]\"])(?![\w(\[.$])", "]", "unbalanced"),
    (r"(?<![\w.$])(?=[\w(])", "(", "unbalanced"),
    (r"(?<=\S)$", " }", "unbalanced"),
    (r"(?<=\))$", " {", "unbalanced"),
    (r"(?<=\w)(?=[,)]|$)", '"', "unclosed_quote"),
    (r" *(?:[-+*/,]|%>%|\|>) *$", "", "dangling"),
]
MOST_CANDIDATES, MOST_LINES = 1500, 80


def typing_edits(source: str) -> Iterator[Edit]:
    lines = source.split("\n")[:MOST_LINES]
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    first = max(number for number in range(len(lines)) if parse("\n".join(lines[:number])) is not None)
    spans = [
        (starts[number], lines[number].partition("#")[0].rstrip()) for number in range(first, len(lines))
    ]
    for pattern, wanted in FOREIGN:
        changed = [(start, line, re.sub(pattern, wanted, line)) for start, line in spans]
        if changed := [change for change in changed if change[1] != change[2]]:
            splices = tuple(Splice(start, start + len(line), text) for start, line, text in changed)
            old = ", ".join(line.strip() for _, line, _ in changed)
            new = ", ".join(text.strip() for _, _, text in changed)
            yield Edit("foreign_syntax", 0, splices, old, new)
    for edit in islice(_candidates(source, spans), MOST_CANDIDATES):
        if parse(edited(source, [edit])) is not None:
            yield edit


def _candidates(source: str, spans: list[tuple[int, str]]) -> Iterator[Edit]:
    for found in re.finditer(r"\s*\n\s*(else\b|%>%|\|>|[*/])", source):
        start, end = found.start(1), found.end(1)
        splices = (Splice(start, end, found[1]), Splice(found.start(), start, " "))
        yield Edit("broken_line", 0.5, splices, found[1], "", "join")
    for pattern, wanted, slip in RESPELT:
        for start, line in spans:
            places = re.finditer(pattern, line)
            texts = [line[: found.start()] + found.expand(wanted) + line[found.end() :] for found in places]
            for text in dict.fromkeys([*texts, re.sub(pattern, wanted, line)] if texts else ()):
                yield Edit(slip, USUAL, (Splice(start, start + len(line), text),), line.strip(), text.strip())
