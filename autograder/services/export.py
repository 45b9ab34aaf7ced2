"""Write an assignment's marks in a platform's format."""

from pathlib import Path

from autograder import platforms
from autograder.gradebook.marks.reading import Mark, read_marks
from autograder.grading.choice import grader_for
from autograder.intake.absence import zero_absentees
from autograder.intake.attempts import held_attempts
from autograder.language.message import Message, either
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.platforms.shared.exported import marking_notes
from autograder.platforms.shared.interface import Exported, Exporter, ExportOptions
from autograder.services.following import changes_course
from autograder.services.wrong_call import WrongCall
from autograder.system.files import write_whole

LARGEST_SCALE = 1e6


@changes_course  # a worksheet can move deadlines
def export_marks(
    course: Course,
    assignment: str,
    to: str,
    *,
    scale: float | None = None,
    zero_for_missing: bool = False,
    worksheet: Path | None = None,
    column: str | None = None,
    lang: str | None = None,
    output: Path | None = None,
) -> Exported:
    """The text is also written to `output`, if there is one."""
    if worksheet and output and output.resolve() == worksheet.resolve():
        raise WrongCall(Message("services.overwrite"))
    exporter = exporter_for(course, assignment, to, ExportOptions(scale, worksheet, column, lang))
    course.source(assignment)
    if worksheet:
        exporter.read_worksheet(worksheet)
    marks = read_marks(course, assignment)
    notes: list[str] = []
    if zero_for_missing:
        marks, notes = zero_absentees(course, assignment, marks)
    notes += marking_notes(marks)
    exported = exporter.write(marks)
    if output:
        write_whole(output, exported.text)
    if _checks_have_changed(course, assignment, marks):
        notes.append(Message("services.checks-changed", assignment=assignment))
    return Exported(exported.text, [*notes, *held_attempts(course, assignment), *exported.notes])


def require_scale(scale: float | None) -> None:
    if scale is not None and not 0 < scale < LARGEST_SCALE:
        raise WrongCall(Message("services.bad-scale"))


def exporter_for(course: Course, assignment: str, to: str, options: ExportOptions) -> Exporter:
    exporters = platforms.exporters()
    if to not in exporters:
        raise WrongCall(Message("services.no-such-platform", exporters=list(exporters), to=repr(to)))
    require_scale(options.scale)
    for option, value in vars(options).items():
        if value and option not in ("scale", *exporters[to].takes):
            takers = [name for name, exporter in exporters.items() if option in exporter.takes]
            raise WrongCall(Message("services.only-with", option=option, takers=either(takers)))
    return exporters[to](course, assignment, options)


def _checks_have_changed(course: Course, assignment: str, marks: list[Mark]) -> bool:
    graded_by = {mark.checks for mark in marks if mark.checks}
    try:
        return bool(graded_by) and graded_by != {grader_for(course, assignment).digest}
    except Problem:
        return True  # a broken source must not keep stored marks from being read
