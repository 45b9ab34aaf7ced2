"""The parts of an imported exercise, from which both of its files are written."""

import re
from dataclasses import dataclass, field

from autograder.importing.answers import Answer


@dataclass
class Text:
    markdown: str


@dataclass
class Data:
    names: list[str]


@dataclass
class Code:
    name: str
    lines: list[str]  # already escaped for the template engine


@dataclass
class Question:
    name: str
    points: float
    title: str
    statement: str
    answer: Answer | None = None  # None if a person marks it
    solution: str = ""
    worked: list[str] = field(default_factory=list)
    rubric: str = ""


Item = Text | Data | Code | Question


def escaped(text: str) -> str:
    """So that the template engine leaves it as it is."""
    return re.sub(r"<+[<%#]", r"<% raw %>\g<0><% endraw %>", text)
