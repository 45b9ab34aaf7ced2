"""Write an imported exercise's template."""

import math
import re
from collections import Counter
from collections.abc import Mapping

from autograder.importing.items import Code, Data, Item, Question, Text, escaped

# Not part of a word, a longer number or a fraction, and not the number of a question or of its points.
NUMBER = re.compile(
    r"(?i)(?<![\w.,/+=#(-])(?<!question )(?<!exercise )(?<!exercice )(?<!part )(?<!partie )"
    r"(\d{1,3}(?:[ \u00a0\u202f]\d{3})+|\d+(?:[.,]\d+)?)(?![\w/]|[.,]\d| ?(?:points?|pts?|marks?)\b)(\s?%)?"
)
NOT_PROSE = re.compile(
    r"(?ms)(^```.*?^```|`[^`\n]*`|\$\$.*?\$\$|\$[^$\n]*\$|^(?::::|#)[^\n]*|data:[^\s)\"']+|^ *\d+[.)])"
)
DISTINCTIVE = 100  # a smaller whole number must be quoted just once, or it may mean something else


def template_text(items: list[Item], numbers: Mapping[str, float]) -> str:
    """Where the prose quotes one of the data's `numbers`, it follows each student's own."""
    pieces = NOT_PROSE.split("\n\n".join(map(_section, items)) + "\n")
    quoted = Counter(_value(found) for piece in pieces[::2] for found in NUMBER.finditer(piece))

    def following(found: re.Match[str]) -> str:
        value = _value(found)
        names = [name for name, number in numbers.items() if math.isclose(number, value)]
        if len(names) != 1 or (value % 1 == 0 and value < DISTINCTIVE and (value <= 2 or quoted[value] > 1)):
            return found[0]
        return f"<< 100 * {names[0]} >>{found[2]}" if found[2] else f"<< {names[0]} >>"

    pieces[::2] = [NUMBER.sub(following, piece) for piece in pieces[::2]]
    return "".join(pieces)


def _value(found: re.Match[str]) -> float:
    return float(re.sub(r"\s", "", found[1]).replace(",", ".")) / (100 if found[2] else 1)


def _section(item: Item) -> str:
    match item:
        case Text(markdown):
            return f"::: text\n{_body(markdown)}"
        case Data(names):
            return f"::: data {' '.join(names)}"
        case Code(name):
            return f"::: code {name}"
    return _question(item)


def _question(question: Question) -> str:
    sections = [f"::: question {question.name} | {question.title}\n{_body(question.statement)}"]
    sections += [f"::: worked\n{_body(text)}" for text in question.worked]
    if question.rubric:
        sections.append(f"::: rubric\n{_body(question.rubric)}")
    return "\n\n".join(sections)


def _body(markdown: str) -> str:
    return re.sub(r"(?m)^:::", " :::", escaped(markdown.strip("\n").rstrip()))
