"""Draw the notebook of a student's next try at a mastery assignment."""

from collections.abc import Mapping
from dataclasses import replace

from autograder.authoring.assignment import Assignment
from autograder.model.course import Course
from autograder.model.ipynb import as_file
from autograder.model.variant import Variant, write_record
from autograder.release.draw import draw_variant
from autograder.release.publish import Order
from autograder.release.render import render
from autograder.release.rmarkdown import write_released


def release_next_try(
    course: Course, assignment: Assignment, latest: Variant, order: Order, written: Mapping[str, str]
) -> None:
    """The same exercises with new data, and the `written` answers of the last try already in their cells.

    Its record is an edition that stays aside: the one in force is that of the try that counts.
    """
    asked, redraws = assignment.asked_in(latest), latest.redraws + 1
    draws = draw_variant(asked, course.secret, latest.student, latest.language, redraws=redraws).draws
    variant = replace(latest, draws=draws, redraws=redraws, edition=latest.edition + 1, rendered_from="")
    rendered = render(assignment, variant, order.addressee)
    cells = [
        cell | {"source": written.get(cell["id"], cell["source"])} for cell in rendered.released["cells"]
    ]
    notebook = as_file(rendered.released | {"cells": cells})
    for id in {order.student, *order.recipients}:
        write_released(course.notebook("release", id, assignment.name), notebook, latest.language)
    # Last, since it says that this is done. After a kill, the same data are drawn again.
    write_record(course, rendered.variant, aside=True)
