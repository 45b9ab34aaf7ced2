"""One student's answer to one question, whichever kind of assignment it is from."""

from dataclasses import dataclass, field
from typing import Protocol

from markupsafe import Markup


@dataclass(frozen=True)
class Guide:
    """With this student's numbers."""

    rubric: list[Markup] = field(default_factory=list)
    model: list[Markup] = field(default_factory=list)
    fault: str = ""  # why there is none


class Paper(Protocol):
    def statement(self) -> list[Markup]: ...

    def work(self) -> list[Markup]:
        """The student's cells, with their outputs."""

    def guide(self) -> Guide: ...

    def solution(self) -> list[Markup]:
        """What else the worked solution shows: its code and figures."""

    def setting(self) -> list[Markup]:
        """The text, data and figures that the student was given for it."""

    def earlier(self) -> list[str]:
        """The questions before it on the same data."""

    def whole(self) -> list[Markup]:
        """Every cell of the notebook."""
