"""Write an imported exercise's template."""

import re

from autograder.importing.items import Code, Data, Item, Question, Text, escaped


def template_text(items: list[Item]) -> str:
    return "\n\n".join(map(_section, items)) + "\n"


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
