"""The command that takes students' work in."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import AssignmentName, command, counted, current_course, say, say_table

if TYPE_CHECKING:
    from datetime import datetime

    from autograder.course import Course
    from autograder.platforms.collect import Collected


@command
def collect(
    assignment: AssignmentName,
    source: Annotated[
        Path | None,
        typer.Argument(
            metavar="[ZIP_OR_DIR]", help="A platform's archive or a folder. Else nbgrader's exchange."
        ),
    ] = None,
    worksheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Moodle's grading worksheet, for ids and times.")
    ] = None,
    student: Annotated[
        str | None,
        typer.Option(metavar="ID", help="With a file or folder: all of it is this student's work."),
    ] = None,
    attempt: Annotated[
        str | None, typer.Option(metavar="N", help="With --student: the attempt that counts, or `none`.")
    ] = None,
    at: Annotated[
        str | None,
        typer.Option(metavar="WHEN", help="With --student: when it was sent, as '2026-10-13 08:15'."),
    ] = None,
    reason: Annotated[str, typer.Option(help="With --attempt: why, for the record.")] = "",
    listing: Annotated[bool, typer.Option("--list", help="List the attempts, and collect nothing.")] = False,
) -> None:
    """Fill submitted/. Every attempt is kept, and the latest counts unless you pick another."""
    from autograder.marks.deadlines import parse_deadline
    from autograder.platforms.collect import collect, correct

    if bool(student) != bool(attempt or at) and not (student and (source or listing)):
        raise typer.BadParameter(
            "--student goes with a file, --attempt, --at or --list, and the middle two need it"
        )
    if attempt and not (attempt.isdecimal() or attempt == "none"):
        raise typer.BadParameter(f"--attempt is a number or `none`, not {attempt!r}")
    if (worksheet and (student or not source)) or (listing and (source or attempt or at)):
        raise typer.BadParameter(
            "--worksheet goes with Moodle's archive, and --list with nothing but --student"
        )
    course = current_course()
    course.source(assignment)
    if listing:
        _say_attempts(course, assignment, student)
        return
    time = parse_deadline(at, course.settings.timezone) if at else None
    if source or not student:
        say_collected(collect(course, assignment, source, worksheet=worksheet, student=student), assignment)
    if student and (attempt or at):
        number = int(attempt) if attempt and attempt != "none" else attempt
        counting, time = correct(course, assignment, student, number=number, time=time, reason=reason)
        if counting:
            say(f"For {student}, attempt {counting.number} counts; sent: {_shown(course, time)}.")
            say(f"Next: `riskgrader grade {assignment}`.")
        else:
            say(
                f"All of {student}'s attempts are held, and submitted/ is as it was. Pick one with --attempt N."
            )


def say_collected(collected: "Collected", assignment: str) -> None:
    say(
        f"Collected {counted(len(collected.new), 'new attempt')} of {assignment} from "
        f"{counted(len(set(collected.new)), 'student')}; {collected.known} collected before."
    )
    for title, lines in (
        ("Not collected, as they match nobody:", collected.unmatched),
        ("For a person to look at:", collected.notes),
    ):
        if lines:
            say("\n".join(["", title, *(f"  {line}." for line in lines)]))


def _say_attempts(course: "Course", assignment: str, student: str | None) -> None:
    from autograder.gradebook.database import transaction
    from autograder.gradebook.decisions import in_force
    from autograder.gradebook.students import find_student
    from autograder.platforms.attempts import Attempts

    with transaction(course) as db:
        choices = in_force(db, assignment, "attempt")
        students = [find_student(db, student).id] if student else course.students_in("attempts", assignment)
    rows = []
    for id in students:
        attempts = Attempts(course, id, assignment)
        counting = attempts.counting(choices.get(id))
        for attempt in attempts.all:
            first = attempts.first_sent(attempt)
            remarks = {
                "counts": attempt == counting,
                f"held, as {attempt.held}": attempt.held and attempt != counting,
                f"same work as attempt {first.number}": first != attempt,
                "LATE in Canvas": attempt.late,
            }
            sent = _shown(course, attempt.corrected_time or attempt.time)
            rows.append((id, attempt.number, sent, attempt.origin, "; ".join(filter(remarks.get, remarks))))
    say_table(("Student", "Attempt", f"Sent ({course.settings.timezone})", "From", "State"), rows)


def _shown(course: "Course", time: "datetime | None") -> str:
    return f"{time.astimezone(course.settings.timezone):%Y-%m-%d %H:%M}" if time else "unknown"
