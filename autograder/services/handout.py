"""Get notebooks or feedback to students, through a platform."""

from dataclasses import dataclass
from pathlib import Path

from autograder import platforms
from autograder.gradebook.publications import publishing
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.platforms.handout import prepare
from autograder.platforms.shared.interface import HandoutOptions, Outlet
from autograder.services.following import Done, change_then_follow, follow
from autograder.services.wrong_call import WrongCall


@dataclass(frozen=True)
class HandedOut:
    what: str  # notebooks or feedback
    students: list[str]
    place: Path
    next_step: str
    notes: list[str]


def hand_out(
    course: Course,
    assignment: str,
    to: str,
    *,
    only: list[str] | None = None,
    feedback: bool = False,
    worksheet: Path | None = None,
    url: str = "",
    output: Path | None = None,
    unconfined: bool = False,
    minutes: int | None = None,
) -> Done[HandedOut]:
    options = HandoutOptions(feedback, worksheet, url, output, unconfined, minutes)
    outlet = _outlet(to, options)
    followed_first: list[str] = []

    def change() -> HandedOut:
        with course.working_on(assignment):
            notes = outlet.read_worksheet(course, assignment, worksheet) if worksheet else []
            if feedback:
                # So that the pages are current. A failure is met again at the end, and must not stop this.
                followed_first.extend(follow(course, assignment).notes)
            with publishing(course, assignment):
                handout = prepare(course, assignment, only, feedback)
                place = output.resolve() if output else outlet.usual_place(handout)
                next_step = outlet.hand_out(handout, place, options)
        students = [student.id for student in handout.students]
        return HandedOut(handout.what, students, place, next_step, handout.notes + notes)

    return change_then_follow(course, assignment, change, followed_first)


def _outlet(to: str, options: HandoutOptions) -> Outlet:
    outlets = platforms.outlets()
    if to not in outlets:
        raise WrongCall(Message("services.no-such-outlet", outlets=list(outlets), to=repr(to)))
    for option, value in vars(options).items():
        if value and option not in outlets[to].takes:
            raise WrongCall(Message("services.not-with", option=option, to=to))
    return outlets[to]
