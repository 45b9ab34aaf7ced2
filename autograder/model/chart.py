"""A small picture that goes with a verdict, as plain data. The feedback page draws it."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Trace:
    look: Literal["points", "thin", "bold", "dashed"]
    x: list[float]
    y: list[float]
    label: str = ""  # in the legend


@dataclass(frozen=True)
class Chart:
    caption: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    traces: list[Trace]
