"""Commands that write what people read."""

import shlex
from itertools import groupby
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from autograder.cli.app import (
    AssignmentName,
    Students,
    command,
    counted,
    current_course,
    progress_bar,
    say,
    warn,
)
from autograder.cli.following import showing
from autograder.cli.grading import Jobs, Scheduler, Unconfined

if TYPE_CHECKING:
    from autograder.model.course import Course
    from autograder.services.concerns import Concern
    from autograder.services.status import Standing, Step


@command
def feedback(
    assignment: AssignmentName,
    student: Students = None,
    solutions: Annotated[
        bool, typer.Option("--solutions", help="Add the worked solution, once the assignment is closed.")
    ] = False,
    edits: Annotated[
        bool | None,
        typer.Option(
            "--edits/--no-edits",
            help="Whether explanations give their edits and expected values once it is closed. "
            "They do unless told, and your choice is remembered.",
            show_default=False,
        ),
    ] = None,
    jobs: Jobs = None,
    unconfined: Unconfined = False,
    scheduler: Scheduler = None,
) -> None:
    """Explain the wrong answers and write each student's page. None is written while their deadline is open."""
    from autograder.language.lists import named
    from autograder.services.grading import Running
    from autograder.services.reports import give_feedback

    course, running = current_course(), Running(jobs, unconfined, scheduler)
    with progress_bar(f"Explaining {assignment}") as progress:
        done = give_feedback(
            course, assignment, running, only=student, solutions=solutions, edits=edits, progress=progress
        )
    with showing(done) as returned:
        pages = counted(len(returned.written), "feedback page")
        say(f"Wrote {pages} of {assignment}, in {course.step('feedback')}.")
        notes = {
            "No final mark yet; their page will follow the marking": returned.provisional,
            "Held back, because their deadline is still open": returned.held,
            f"No page until you run `riskgrader grade {assignment}`": returned.not_graded,
            "Earlier page removed": returned.removed,
        }
        for note, ids in notes.items():
            if ids:
                say(f"{note}: {named(ids)}.")
        if returned.withheld:
            say(f"The pages give no edit or expected value: {returned.withheld}.")
        for cause in dict.fromkeys(returned.unsearched.values()):
            ids = sorted(id for id, own in returned.unsearched.items() if own == cause)
            warn(f"The code of {named(ids)} was not tried, so their pages explain less. {cause}")
        for id, cause in returned.failed.items():
            warn(f"The page of {id} could not be written: {cause}")
    if returned.failed:
        raise typer.Exit(1)


@command
def report(
    assignment: AssignmentName,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="reports/ASSIGNMENT.html unless told.")
    ] = None,
    lang: Annotated[
        Literal["en", "fr"] | None, typer.Option(help="The course's language unless told.")
    ] = None,
    jobs: Jobs = None,
    unconfined: Unconfined = False,
) -> None:
    """Write the class report: marks, hard questions, what to teach again, and evidence of copying."""
    from autograder.language.lists import named
    from autograder.services.grading import Running
    from autograder.services.reports import write_report

    course, running = current_course(), Running(jobs, unconfined)
    with progress_bar(f"Explaining {assignment}") as progress:
        reported = write_report(course, assignment, output, running, language=lang, progress=progress)
    say(f"Wrote the class report of {assignment}: {reported.path}")
    for cause in dict.fromkeys(reported.unsearched.values()):
        ids = sorted(id for id, own in reported.unsearched.items() if own == cause)
        warn(f"The code of {named(ids)} was not tried, so the report may name fewer causes. {cause}")


@command
def status(
    assignment: Annotated[
        str | None, typer.Argument(help="Name one to also list all that needs a person.")
    ] = None,
    seen: Annotated[
        str | None,
        typer.Option(
            metavar="ID", help="Record that you have looked at this student's flags, and unlist them."
        ),
    ] = None,
) -> None:
    """Say where each assignment stands, and what to run next."""
    from autograder.model.errors import Problem
    from autograder.services.concerns import mark_seen, needs_a_person
    from autograder.services.status import read_standing

    course = current_course()
    if seen and not assignment:
        raise typer.BadParameter("--seen goes with an assignment")
    if assignment:
        standing = read_standing(course, assignment, with_copying=True)
        if seen:
            owner = standing.life.teams.owner_of(seen)
            mark_seen(course, standing, lambda concern: concern.owner == owner)
        _say_standing(course, standing)
        notes = _lines(needs_a_person(course, standing))
        say("\nFor a person to look at:" if notes else "\nNo flag, repair or held attempt.")
        for note in notes:
            say(f"  {indent(note.strip(), '    ').lstrip()}")
        return
    if not course.assignments():
        say("This course has no assignment yet. Start one with `riskgrader new`.")
    for position, name in enumerate(course.assignments()):
        if position:
            say()
        try:
            standing = read_standing(course, name)
            concerns = needs_a_person(course, standing)
        except (Problem, OSError) as problem:
            say(f"{name}\n  Cannot be read: {problem}")
            continue
        _say_standing(course, standing)
        for notice in _lines([concern for concern in concerns if concern.kind in ("notice", "held")]):
            say(f"  {'Note':<10}{notice}")
        if noted := {concern.owner for concern in concerns if concern.note}:
            say(f"  {'Also':<10}`riskgrader status {name}` has notes on {counted(len(noted), 'student')}")


def _lines(concerns: list["Concern"]) -> list[str]:
    """Changed checks are left out, since the standing has a line for them."""
    lines = []
    for kind, alike in groupby(concerns, key=lambda concern: concern.kind):
        if kind != "checks":
            listed = list(alike)
            lines += [concern.line for concern in listed]
            lines += filter(None, [listed[0].advice])
    return lines


def _command_for(step: "Step", standing: "Standing") -> str:
    name = shlex.quote(standing.assignment)
    special = {"roster": "riskgrader roster FILE", "settle": f"riskgrader grade {name}"}
    special["export"] = f"riskgrader export {name} --to csv"
    if not standing.templated:
        special["release"] = f"nbgrader generate_assignment {name}"
    return special.get(step, f"riskgrader {step} {name}")


def _say_standing(course: "Course", standing: "Standing") -> None:
    from autograder.language.dates import in_words

    def tally(counts: dict[str, int]) -> str:
        return ", ".join(f"{count} {words}" for words, count in counts.items() if count)

    deadlines, pages, students = standing.deadlines, standing.pages, counted(len(standing.marks), "student")
    deadline = deadlines.common and in_words(deadlines.common.astimezone(course.settings.timezone), "en")
    extended = sum(map(standing.life.is_open_for, deadlines.extensions))
    if deadline and extended:
        deadline += f", {counted(extended, 'extension')} still open"
    state = "closed" if standing.life.closed else f"open: {standing.life.why_open(course)}"
    marks = {
        "graded": standing.count("graded"),
        "to mark by hand": standing.count("needs-marking"),
        "not graded yet": standing.count("not-graded"),
        "unreadable": standing.count("unreadable"),
        "held": standing.held,
        "with a grader error": standing.count("grader-error") - standing.held,
        "excused": standing.count("excused"),
    }
    written = {
        "written": pages["current"],
        "outdated": pages["outdated"],
        "to write": pages["unwritten"],
        "held until their deadline": pages["held"],
    }
    reach = f"to {standing.released} of {students}" if standing.templated else "one notebook set for all"
    lines = {
        "Released": reach if standing.released else "not yet",
        "Deadline": deadline,
        "State": standing.released and state,
        "Submitted": (standing.released or standing.submitted) and f"{standing.submitted} of {students}",
        "Marks": tally(marks),
        "Checks": standing.stale and f"changed since grading, for {counted(standing.stale, 'submission')}",
        "Feedback": tally(written),
        "Next": _command_for(standing.next_step, standing),
        "Meanwhile": standing.meanwhile and _command_for(standing.meanwhile, standing),
    }
    say(standing.assignment)
    for label, text in lines.items():
        if text:
            say(f"  {label:<10}{text}")
