"""The marks that students have questioned."""

import shlex
import textwrap

from autograder.language.message import Message
from autograder.model.course import Course
from autograder.services.appeals import open_appeals, subject_of
from autograder.services.concerns.concern import Concern
from autograder.services.status import Standing

QUOTED = 200  # characters


def find(course: Course, standing: Standing) -> list[Concern]:
    advice = Message("appeals.advice", assignment=shlex.quote(standing.assignment))
    return [
        Concern(
            "appeal",
            Message(
                "appeals.waiting",
                student=appeal.student,
                about=subject_of(appeal.question),
                text=textwrap.shorten(appeal.text, QUOTED, placeholder="…"),
            ),
            (appeal.student,),
            advice=advice,
        )
        for appeal in open_appeals(course, standing.assignment)
    ]
