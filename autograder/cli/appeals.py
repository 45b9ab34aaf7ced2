"""The command that answers students who question a mark."""

from typing import Annotated

import typer

from autograder.cli.app import AssignmentName, command, current_course, say, say_table


@command
def appeals(
    assignment: AssignmentName,
    student: Annotated[str | None, typer.Argument(metavar="[STUDENT]", help="Whom to reply to.")] = None,
    reply: Annotated[str | None, typer.Option(metavar="TEXT", help="The student will read it.")] = None,
    score: Annotated[float | None, typer.Option(help="A new score for what they questioned.")] = None,
) -> None:
    """List the marks that students have questioned, or reply to one."""
    from autograder.services import appeals as service

    course = current_course()
    if student and reply is not None:
        service.reply(course, assignment, student, reply, score)
        say(f"{student} will see your reply on their page.")
    elif student or reply is not None or score is not None:
        raise typer.BadParameter("to reply, give both a STUDENT and --reply")
    elif waiting := service.open_appeals(course, assignment):
        rows = [(one.student, one.question or "the whole mark", one.text) for one in waiting]
        say_table(("Student", "About", "They say"), rows)
        say(f"\nReply with `riskgrader appeals {assignment} STUDENT --reply TEXT`, and --score to change it.")
    else:
        say(f"No question about a mark of {assignment} is waiting.")
