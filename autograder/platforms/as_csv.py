"""Marks as a table for a spreadsheet, with a column for each question."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autograder.platforms.shared.interface import Exported, Exporter, Platform

if TYPE_CHECKING:
    from autograder.gradebook.marks.reading import Mark
    from autograder.spreadsheets.sheets import Cell

WHO = ("student", "first_name", "last_name", "email")
MARK = ("score", "auto_score", "max_score", "days_late", "penalty")


class CsvExporter(Exporter):
    takes = ("lang",)

    def write(self, marks: list[Mark]) -> Exported:
        from autograder.platforms.shared.exported import on_scale, without_mark
        from autograder.spreadsheets.sheets import as_csv, titles

        questions = list(dict.fromkeys(name for mark in marks for name in mark.questions))
        language = self.options.lang or "en"
        rows = [self._row(mark, questions, language) for mark in on_scale(marks, self.options.scale)]
        header: list[Cell] = [*titles((*WHO, "status", *MARK, "submitted"), language), *questions]
        if any(mark.team for mark in marks):
            header += titles(["team"], language)
            for row, mark in zip(rows, marks, strict=True):
                row.append(mark.team.name if mark.team else None)
        return Exported(as_csv([header, *rows], language), without_mark(marks))

    def _row(self, mark: Mark, questions: list[str], language: str) -> list[Cell]:
        from autograder.language.message import Message
        from autograder.spreadsheets.sheets import in_sheet

        student, zone = mark.student, self.course.settings.timezone
        return [
            *(student.id, student.first_name, student.last_name, student.email),
            in_sheet(Message(f"statuses.{mark.status}"), language),
            *(getattr(mark, name) for name in MARK),
            mark.submitted.astimezone(zone).isoformat(" ", "seconds") if mark.submitted else None,
            *(mark.questions[name].score if name in mark.questions else None for name in questions),
        ]


PLATFORM = Platform("csv", "CSV", exporter=CsvExporter)
