"""Commands that explain one mark, or set it by hand."""

from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.app import AssignmentName, StudentOrTeam, command, current_course, say, say_table
from autograder.cli.following import showing

if TYPE_CHECKING:
    from autograder.services.marks import Mark

Reason = Annotated[str, typer.Option(help="Why. It is kept for appeals.")]


@command
def show(assignment: AssignmentName, student: StudentOrTeam) -> None:
    """Explain one student's mark: each answer, the expected value and the cell."""
    from autograder.cli.explanation import explain_mark
    from autograder.services import marks

    course = current_course()
    say("\n".join(explain_mark(marks.mark_of(course, assignment, student), course.settings.timezone)))


@command
def override(
    assignment: AssignmentName,
    student: StudentOrTeam,
    score: Annotated[str, typer.Argument(help="The new mark, or `none` to take an override back.")],
    reason: Reason,
    question: Annotated[
        str | None, typer.Option(help="Only this question. Else the final mark, free of penalty.")
    ] = None,
) -> None:
    """Set a mark by hand, for one question or the whole assignment."""
    from autograder.services import marks

    try:
        points = None if score == "none" else float(score.replace(",", "."))
    except ValueError:
        raise typer.BadParameter(f"SCORE is a number or `none`, not {score!r}") from None
    with showing(
        marks.override(current_course(), assignment, student, points, reason, question=question)
    ) as mark:
        _say_mark(mark)
        if question and mark.team:
            say(f"The answer is the team's, so this counts for {', '.join(mark.team.members)}.")


@command
def excuse(
    assignment: AssignmentName,
    student: StudentOrTeam,
    reason: Reason,
    undo: Annotated[bool, typer.Option("--undo", help="Take the excuse back.")] = False,
) -> None:
    """Excuse a student from an assignment, so that it has no mark and is not a zero."""
    from autograder.services import marks

    with showing(marks.excuse(current_course(), assignment, student, reason, undo=undo)) as mark:
        _say_mark(mark)


@command
def history(
    assignment: AssignmentName,
    student: Annotated[str | None, typer.Argument(help="Everyone unless named.")] = None,
) -> None:
    """List every change of a mark or a deadline, with its date, reason and author."""
    from autograder.services import marks

    course = current_course()
    events = marks.history(course, assignment, student)
    zone = course.settings.timezone
    rows = (
        (f"{e.at.astimezone(zone):%Y-%m-%d %H:%M}", e.student or "(class)", e.what, e.reason, e.by)
        for e in events
    )
    say_table((f"When ({zone})", "Student", "Change", "Reason", "By"), rows)


def _say_mark(mark: "Mark") -> None:
    from autograder.cli.explanation import headline

    say(headline(mark))
