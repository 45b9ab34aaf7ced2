"""Draw an author's figure as an image that sits inside a Markdown cell, so that no code has to run."""

import base64
import re

from autograder.authoring.blame import blaming, show_place
from autograder.authoring.key import Key
from autograder.authoring.template import Section
from autograder.language.dollars import for_notebook
from autograder.language.message import Message
from autograder.model.errors import Problem

LABEL = re.compile(r"(\w+)\s*=\s*(.*)")


def describe(section: Section, key: Key) -> tuple[dict[str, str], str]:
    """The `name = text` lines that open a figure's section, and the description that follows them."""
    lines = section.body.render(key, answers=section.kind == "worked-figure").splitlines()
    labels = {}
    while lines and (label := LABEL.fullmatch(lines[0])):
        labels[label[1]] = label[2]
        lines.pop(0)
    description = " ".join(" ".join(lines).split())
    if not (description and "x" in labels and "y" in labels):
        raise Problem(Message("release.figure-labels", place=show_place(section.place)))
    return labels, description


def image(section: Section, key: Key) -> str:
    labels, description = describe(section, key)
    encoded = base64.b64encode(_drawn(section, key, labels)).decode()
    alt = re.sub(r"[][$\\`]", "", description.replace("{,}", ","))
    return f"![{alt}](data:image/png;base64,{encoded})\n\n{for_notebook(description)}"


def _drawn(section: Section, key: Key, labels: dict[str, str]) -> bytes:
    from matplotlib.ticker import FuncFormatter, ScalarFormatter

    from autograder.release.drawing.picture import as_png
    from autograder.release.drawing.sheet import blank_sheet, house_style

    declared = key.exercise.figures[section.name]
    decimal_mark = "," if section.body.language == "fr" else "."
    with house_style(), blaming(declared.place, Message("release.the-figure", name=section.name)):
        sheet = blank_sheet(*declared.panels)
        panels = sheet.panels
        for panel in panels[-1]:
            panel.set_xlabel(labels["x"])
        for panel in panels[:, 0]:
            panel.set_ylabel(labels["y"])
        key.call(declared.draw, ax=panels.ravel() if panels.size > 1 else panels[0, 0], labels=labels)
        for axis in (axis for panel in sheet.figure.axes for axis in (panel.xaxis, panel.yaxis)):
            if isinstance(axis.get_major_formatter(), ScalarFormatter):
                axis.set_major_formatter(FuncFormatter(lambda tick, _: _tick(tick, decimal_mark)))
        return as_png(sheet)


def _tick(value: float, decimal_mark: str) -> str:
    rounded = round(value, 10) + 0  # adding 0 turns −0 into 0
    return f"{rounded:g}".replace(".", decimal_mark).replace("-", "−")
