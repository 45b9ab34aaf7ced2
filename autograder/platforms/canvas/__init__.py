"""Canvas: its gradebook import, and the names in its archives."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, TypeVar

from autograder.language.message import Message
from autograder.platforms.shared.interface import Archives, Exported, Exporter, Label, Platform

if TYPE_CHECKING:
    from autograder.gradebook.marks.reading import Mark
    from autograder.model.student import Student
    from autograder.roster.directory import Directory

File = TypeVar("File")
RENAMING = re.compile(r"-\d+(?=\.(?!ipynb$|zip$)\w+$)")


class CanvasExporter(Exporter):
    takes = ("worksheet", "column")

    def write(self, marks: list[Mark]) -> Exported:
        from autograder.platforms.canvas.marks import as_canvas_from_roster, as_canvas_gradebook

        scale, column = self.options.scale, self.options.column
        if gradebook := self.options.worksheet:
            return as_canvas_gradebook(self.course, self.assignment, marks, scale, gradebook, column)
        return as_canvas_from_roster(self.assignment, marks, scale, column)


class CanvasArchives(Archives):
    """The serial is Canvas's id for the file."""

    form = (
        r"(?P<name>[^/]*?)(?P<late>_LATE|_late)?_(?P<key>\d+)_"
        r"(?:(?P<serial>\d+)_|(?=(?:text|link)\.html))(?P<file>.+)"
    )
    samples = ("lovelaceada_4217_903311_quiz.ipynb", "lovelaceada_LATE_4217_903311_quiz.ipynb")
    next_step = Message("canvas.roster")
    looseness = 90
    names_groups = True

    def as_sent(self, files: list[tuple[str, File]]) -> list[tuple[str, File]]:
        """Canvas adds -1 to a name it has seen, but the notebook still opens data.csv."""
        names = {name for name, _ in files}
        former = {RENAMING.sub("", name): file for name, file in files}
        return files + [(name, file) for name, file in former.items() if name not in names]

    def why_refuse_match(self, path: str, label: Label, student: Student, directory: Directory) -> str | None:
        from autograder.platforms.canvas.groups import is_name_of

        if is_name_of(label.name, student.id, directory):
            return None
        return Message(
            "canvas.other-name",
            path=path,
            key=label.key,
            name=student.name,
            student=student.id,
            other_name=label.name,
        )


PLATFORM = Platform("canvas", "Canvas", exporter=CanvasExporter, archives=CanvasArchives())
