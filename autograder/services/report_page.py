"""The class report for a browser. A task draws it in its reader's language, and it says which marks it shows."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from autograder.gradebook.marks.reading import read_marks
from autograder.grading.running import USUAL
from autograder.language.lists import named
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.reports.class_report import class_report
from autograder.services.overview import current_marks
from autograder.services.reports import explain_ahead_of_feedback
from autograder.services.survey import marks_digest
from autograder.services.tasks import Outcome, task
from autograder.system.files import write_whole
from autograder.system.progress import Stages

STAMP = "<!-- marks {} -->\n"


@dataclass(frozen=True)
class Drawn:
    at: datetime
    is_current: bool


@task
def draw_report(course: Course, assignment: str, stages: Stages, *, language: str) -> Outcome:
    with stages(Message("services.explaining", assignment=assignment)) as progress:
        unsearched = explain_ahead_of_feedback(course, assignment, USUAL.get(), progress)
    with stages(Message("week.drawing-report")):
        stamp = STAMP.format(marks_digest(read_marks(course, assignment)))
        page = class_report(course, assignment, language, in_browser=True)
        write_whole(_path(course, assignment, language), page + stamp)
    lines: list[str] = [
        Message(
            "week.unsearched",
            students=named([id for id in unsearched if unsearched[id] == cause]),
            cause=cause,
        )
        for cause in dict.fromkeys(unsearched.values())
    ]
    return Outcome(lines)


def report_html(course: Course, assignment: str, language: str) -> bytes | None:
    path = _path(course, assignment, language)
    return path.read_bytes() if path.is_file() else None


def last_drawn(course: Course, assignment: str, language: str) -> Drawn | None:
    if (html := report_html(course, assignment, language)) is None:
        return None
    stamp = STAMP.format(marks_digest(current_marks(course, assignment)))
    at = datetime.fromtimestamp(_path(course, assignment, language).stat().st_mtime, UTC)
    return Drawn(at, html.endswith(stamp.encode()))


def _path(course: Course, assignment: str, language: str) -> Path:
    return course.root / "reports" / f"{assignment}.{language}.html"
