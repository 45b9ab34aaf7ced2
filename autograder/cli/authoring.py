"""Commands for writing exercises."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from autograder.cli.app import AssignmentName, command, counted, current_course, progress_bar, say, say_table

if TYPE_CHECKING:
    from autograder.model.course import Course
    from autograder.services.verify import Sound


@command
def new(
    assignment: AssignmentName,
    exercise: Annotated[str, typer.Argument(help="The new exercise's file name.")] = "exercise",
    notebook: Annotated[
        Path | None,
        typer.Option("--from", metavar="NOTEBOOK", help="Make the assignment from your solved notebook."),
    ] = None,
) -> None:
    """Start a working exercise, in a new assignment or an existing one, or import a solved notebook."""
    from autograder.services.authoring import new_exercise
    from autograder.system.manual import manual

    course = current_course()
    if notebook:
        _import_notebook(course, assignment, exercise, notebook)
        return
    for path in new_exercise(course, assignment, exercise):
        say(f"Wrote {path.relative_to(course.root)}")
    say(f"Each part is explained in {manual('authors')}.")
    say(f"Next: edit them, then `riskgrader preview {assignment}` and `riskgrader verify {assignment}`.")


def _import_notebook(course: "Course", assignment: str, exercise: str, notebook: Path) -> None:
    from autograder.services.authoring import import_assignment

    imported = import_assignment(course, assignment, exercise, notebook)
    files = [path.relative_to(course.root) for path in imported.files]
    for path in files:
        say(f"Wrote {path}")
    rows = [
        (asked.name, f"{asked.points:.3g}", "your solution" if asked.is_checked else "a person")
        for asked in imported.questions
    ]
    say_table(("Question", "Points", "Marked by"), rows)
    if imported.notes:
        say("Not carried over as it was:")
    for note in imported.notes:
        say(f"- {note}")
    if imported.data:
        say(
            f"Next: in `draw`, at the top of {files[0]}, say which of these vary: {', '.join(imported.data)}."
        )
    else:
        say(f"No data were found to vary. To give each student their own, fill in `draw`, in {files[0]}.")
    say(f"Then read `riskgrader preview {assignment}`, and run `riskgrader verify {assignment}`.")


@command
def preview(
    assignment: AssignmentName,
    variant: Annotated[
        str, typer.Option(help="`textbook`, a number as in `verify`, or a student's id.")
    ] = "textbook",
    lang: Annotated[
        Literal["en", "fr"] | None, typer.Option(help="The course's language unless told.")
    ] = None,
    kernel: Annotated[
        Literal["python", "r"] | None, typer.Option(help="The course's programming language unless told.")
    ] = None,
) -> None:
    """Write any variant to preview/, blank and solved, as notebooks and web pages."""
    from autograder.services import authoring

    course = current_course()
    for path in authoring.preview(course, assignment, variant, lang, kernel):
        say(f"Wrote {path.relative_to(course.root)}")


@command
def verify(
    assignment: Annotated[str | None, typer.Argument(help="Every assignment unless named.")] = None,
    variants: Annotated[int, typer.Option(min=1, help="How many to try, besides the textbook's.")] = 20,
) -> None:
    """Prove an assignment sound: solutions earn all, blanks nothing, mistakes are recognised, nothing leaks."""
    from autograder.model.errors import Problem
    from autograder.services import verify as verifying

    verified = verifying.verify(current_course(), assignment, variants, progress_bar)
    for sound in verified.sound:
        _say_sound(sound, variants)
    if verified.failures:
        raise Problem("\n".join(verified.failures))


def _say_sound(sound: "Sound", variants: int) -> None:
    say(
        f"{sound.assignment}: sound on the textbook's data and {counted(variants, 'variant')}, "
        f"in {' and '.join(sound.languages)}."
    )
    if sound.editions:
        say(sound.editions)
    if sound.copied_share is not None:
        say(
            f"A classmate's numbers earn {sound.copied_share:.1%} of the points "
            "of continuous, data-dependent questions."
        )
    for question, obstacle in sound.not_replayed.items():
        say(
            f"Rounding is proved for the earlier answers of {question}, but not for the steps of its "
            f"solution, which cannot be run again on its own ({obstacle})."
        )
    if sound.often_copied:
        rows = [(question, f"{share:.0%}") for question, share in sound.often_copied.items()]
        say_table(("Question", "Points that a classmate's value earns"), rows)
    say()
