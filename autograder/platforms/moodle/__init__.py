"""Moodle: its grading worksheet, its feedback zips, its deadlines and the names in its archives."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autograder.language.message import Message
from autograder.platforms.moodle.archives import MoodleArchives
from autograder.platforms.shared.interface import (
    Exported,
    Exporter,
    HandoutOptions,
    Outlet,
    Platform,
    Worksheet,
    Worksheets,
)

if TYPE_CHECKING:
    from pathlib import Path

    from sqlalchemy import Connection

    from autograder.gradebook.marks.reading import Mark
    from autograder.gradebook.publications import Publication
    from autograder.model.course import Course
    from autograder.platforms.handout import Handout
    from autograder.platforms.shared.changes import Changes
    from autograder.platforms.shared.sheet import PlatformSheet
    from autograder.platforms.shared.shown import Shown


class MoodleExporter(Exporter):
    takes = ("worksheet",)
    worksheet: PlatformSheet | None = None

    def read_worksheet(self, path: Path) -> None:
        from autograder.platforms.moodle.marks import columns_to_fill
        from autograder.platforms.moodle.worksheet import check_worksheet, remember_worksheet

        self.worksheet = check_worksheet(self.course, self.assignment, path)
        columns_to_fill(self.worksheet.sheet)  # a worksheet that is refused must teach nothing
        remember_worksheet(self.course, self.assignment, self.worksheet)

    def write(self, marks: list[Mark]) -> Exported:
        from autograder.platforms.moodle.marks import as_gradebook_import, as_worksheet

        if self.worksheet:
            return as_worksheet(self.course, self.assignment, marks, self.options.scale, self.worksheet)
        return as_gradebook_import(self.assignment, marks, self.options.scale)


class MoodleOutlet(Outlet):
    takes = ("feedback", "worksheet", "output")
    left_to_staff = Message("moodle.keeps-uploads")

    def usual_place(self, handout: Handout) -> Path:
        return handout.folder / f"moodle-{handout.what}.zip"

    def read_worksheet(self, course: Course, assignment: str, path: Path) -> list[str]:
        from autograder.platforms.moodle.feedback_zip import hidden_by_workflow
        from autograder.platforms.moodle.worksheet import read_worksheet

        worksheet = read_worksheet(course, assignment, path)
        return worksheet.notes + hidden_by_workflow(worksheet)

    def hand_out(self, handout: Handout, place: Path, options: HandoutOptions) -> str:
        from autograder.platforms.moodle.feedback_zip import to_moodle

        to_moodle(handout, place)
        return Message("moodle.upload-zip", place=place)

    def follow(self, handout: Handout, publication: Publication) -> Changes:
        from autograder.platforms.moodle.feedback_zip import follow

        return follow(handout, publication)

    def recognise(self, handout: Handout, publication: Publication) -> None:
        from autograder.platforms.moodle.feedback_zip import recognise

        recognise(handout, publication)


class MoodleWorksheets(Worksheets):
    def check(self, course: Course, assignment: str, path: Path) -> Worksheet:
        from autograder.platforms.moodle.collecting import CollectedWorksheet

        return CollectedWorksheet(course, assignment, path)

    def forget(self, course: Course, assignment: str) -> None:
        from autograder.platforms.moodle.worksheet import forget_worksheets

        forget_worksheets(course, assignment)

    def last_shown(self, db: Connection, assignment: str) -> dict[str, Shown]:
        from autograder.platforms.moodle.status import last_shown

        return last_shown(db, assignment)

    def deadline_conflicts(self, db: Connection, assignment: str) -> list[str]:
        from autograder.platforms.moodle.deadlines import deadline_conflicts

        return deadline_conflicts(db, assignment)


PLATFORM = Platform(
    "moodle",
    "Moodle",
    exporter=MoodleExporter,
    outlet=MoodleOutlet(),
    archives=MoodleArchives(),
    worksheets=MoodleWorksheets(),
)
