"""Commands for marking: open the marking page, or do what it does."""

import math
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

from autograder.cli.app import AssignmentName, StudentOrTeam, command, current_course, say, say_table
from autograder.cli.following import showing
from autograder.cli.serve import LOOPBACK, offer_link, run_server

if TYPE_CHECKING:
    from autograder.model.course import Course
    from autograder.services.marking.desk import Marker

QuestionName = Annotated[str, typer.Argument(metavar="QUESTION", help="As `show` names it.")]
NONE = "none"


@command
def mark(
    assignment: Annotated[str | None, typer.Argument(help="Open this one's questions first.")] = None,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="A free one unless told.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the address.")] = False,
) -> None:
    """Open the marking page, signed in. It starts the course's server, unless that is running already."""
    course = current_course()
    from autograder.services.marking.progress import require_answers
    from autograder.services.serving import running_address

    if assignment:
        require_answers(course, assignment)
    page = f"/assignments/{quote(assignment)}/marking" if assignment else "/marking"
    if address := running_address(course):
        offer_link(course, address, page, browser=not no_browser)
        say(f"The course's server was running already{', so --port does not apply' if port else ''}.")
    else:
        run_server(course, LOOPBACK, port or 0, None, page, browser=not no_browser)


@command
def score(
    assignment: AssignmentName,
    student: StudentOrTeam,
    question: QuestionName,
    points: Annotated[str | None, typer.Option(help="The score, or `none` to let the items decide.")] = None,
    item: Annotated[
        list[str] | None, typer.Option(metavar="NUMBER", help="A rubric item, or `none`. Repeatable.")
    ] = None,
    comment: Annotated[str | None, typer.Option(help="For the student.")] = None,
    extra: Annotated[str | None, typer.Option(help="Extra credit, up to the question's points.")] = None,
    also: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A student whose answer is identical. Repeatable.")
    ] = None,
) -> None:
    """Mark one answer, as the marking page does. What you leave out stays as it is."""
    from autograder.services.marking.identical import mark_identical
    from autograder.services.marking.scoring import Entered, Given, read_answer, save_answer

    if not all(id == NONE or id.isdecimal() for id in item or ()):
        raise typer.BadParameter("--item takes a number that `riskgrader rubric` lists, or `none`")
    course = current_course()
    marker = _instructor(course, assignment)
    answer = read_answer(course, assignment, question, student, marker)
    old = answer.given
    given = Given.tidied(
        _number(points) if points else None if item else old.score,
        _number(extra) if extra else old.extra,
        old.comment if comment is None else comment,
        [int(id) for id in item if id != NONE] if item else old.items,
    )
    with showing(save_answer(course, assignment, question, student, marker, Entered(given, answer.version))):
        answer = read_answer(course, assignment, question, student, marker)
        say(
            f"{question}: "
            + ("no mark" if answer.score is None else f"{answer.score:g} out of {answer.points:g}")
        )
    if also:
        others = (read_answer(course, assignment, question, id, marker) for id in also)
        chosen = {other.owner: other.version for other in others if other.owner != answer.owner}
        with showing(mark_identical(course, assignment, question, student, marker, answer.version, chosen)):
            say(f"The same for {', '.join(chosen)}.")


@command
def rubric(
    assignment: AssignmentName,
    question: QuestionName,
    item: Annotated[int | None, typer.Option(metavar="NUMBER", help="Change this one. Else add one.")] = None,
    points: Annotated[
        str | None, typer.Option(help="-1 takes one off full marks, and +1 adds one to 0.")
    ] = None,
    en: Annotated[str | None, typer.Option(help="Its text in English.")] = None,
    fr: Annotated[str | None, typer.Option(help="Its text in French.")] = None,
    delete: Annotated[bool, typer.Option("--delete", help="Delete the item.")] = False,
) -> None:
    """List a question's rubric items, or add, change or delete one. Every answer that has it follows."""
    from autograder.services.marking.rubrics import Wording, add_item, change_item, read_rubric

    course = current_course()
    marker = _instructor(course, assignment)
    found = read_rubric(course, assignment, question, marker)
    out_of, texts = (
        found.question.points,
        {name: text for name, text in (("en", en), ("fr", fr)) if text is not None},
    )
    adds = {"+": True, "-": False}.get((points or "")[:1])
    if item is not None:
        if (old := next((it for it in found.items if it.id == item), None)) is None:
            raise typer.BadParameter(f"{question} has no item {item}")
        wording = Wording(old.texts | texts, (_number(points) or 0) if points else old.points(out_of), adds)
        with showing(change_item(course, assignment, question, marker, item, None if delete else wording)):
            pass
    elif delete or (texts and not points):
        raise typer.BadParameter("--delete needs --item, and a new item needs --points")
    elif points:
        add_item(course, assignment, question, marker, Wording(texts, _number(points) or 0, adds))
    found = read_rubric(course, assignment, question, marker)
    rows = (
        (it.id, f"{it.effect(out_of):+g}", found.uses[it.id], " / ".join(it.texts.values()))
        for it in found.items
    )
    say_table(("Item", "Points", "Answers", "Text"), rows)


def _instructor(course: "Course", assignment: str) -> "Marker":
    from autograder.services.accounts import owner
    from autograder.services.marking.desk import Marker

    course.source(assignment)
    return Marker(owner(course))


def _number(typed: str) -> float | None:
    if typed == NONE:
        return None
    with suppress(ValueError):
        if math.isfinite(number := float(typed.replace(",", "."))):
            return number
    raise typer.BadParameter(f"{typed!r} is not a number, nor `none`")
