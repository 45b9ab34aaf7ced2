"""Marks as JSON, for scripts."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from autograder.platforms.shared.interface import Exported, Exporter, Platform

if TYPE_CHECKING:
    from autograder.gradebook.marks.reading import Mark
    from autograder.model.result import Verdict


class JsonExporter(Exporter):
    def write(self, marks: list[Mark]) -> Exported:
        from autograder.platforms.shared.exported import on_scale

        students = [_student(mark) for mark in on_scale(marks, self.options.scale)]
        return Exported(json.dumps(students, indent=1) + "\n")


def _student(mark: Mark) -> dict[str, Any]:
    return {
        "student": mark.student.id,
        **({"team": mark.team.name} if mark.team else {}),
        "status": mark.status,
        "score": mark.score,
        "auto_score": mark.auto_score,
        "max_score": mark.max_score,
        "submitted": mark.submitted.isoformat() if mark.submitted else None,
        "days_late": mark.days_late,
        "penalty": mark.penalty,
        "questions": {name: _question(verdict, mark.discloses) for name, verdict in mark.questions.items()},
    }


def _question(verdict: Verdict, discloses: bool) -> dict[str, Any]:
    always = {name: getattr(verdict, name) for name in ("outcome", "score", "max_score", "message")}
    sometimes = {name: getattr(verdict, name) for name in ("mistake", "follow_through", "comment")}
    if found := verdict.explanation:
        sometimes |= {"cause": found.cause, "repaired": found.repaired}
        if discloses and found.disclosure:
            always["message"] += f"\n\n{found.disclosure}"
    return always | {name: value for name, value in sometimes.items() if value}


PLATFORM = Platform("json", "JSON", exporter=JsonExporter)
