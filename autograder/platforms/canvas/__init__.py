"""Canvas: its gradebook import, and the names in its archives."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, TypeVar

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
    next_step = "Run `riskgrader roster` on Canvas's gradebook export"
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
        return (
            f"{path}: Canvas's user {label.key} is {student.name} ({student.id}), not {label.name}, so nothing "
            "changed. If they have a new name, run `riskgrader roster` on a fresh export of Canvas's gradebook. "
            "Otherwise this is a group's work, which Canvas labels with one member's id, so the others would seem to "
            "have sent nothing. This student has a notebook and a mark of their own here: put them in a team with "
            "`riskgrader team`, use an individual assignment, or take in each member's file with "
            "`riskgrader collect ASSIGNMENT FILE --student ID`."
        )


PLATFORM = Platform("canvas", "Canvas", exporter=CanvasExporter, archives=CanvasArchives())
