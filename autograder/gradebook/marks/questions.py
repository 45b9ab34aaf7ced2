"""The questions that a person can mark, and the cells that carry their scores and comments."""

from dataclasses import dataclass

from autograder.gradebook.layout import Layout
from autograder.gradebook.scores import comment_cells


@dataclass(frozen=True)
class Question:
    name: str  # as in a result
    notebook: str
    notebook_id: str
    cell: str  # the id of the cell that carries the score
    cell_name: str
    comment_cell: str
    points: float
    written: bool


def questions_of(layout: Layout, *, templated: bool) -> dict[str, Question]:
    comments = comment_cells(layout)
    answered = {(slot.notebook, slot.name) for slot in layout.slots if slot.takes_comment}
    questions = {}
    for slot in layout.slots:
        if slot.max_score is None or (templated and not slot.max_score):  # or it was dropped
            continue
        name = slot.name.removesuffix("-check") if templated else f"{slot.notebook}/{slot.name}"
        questions[name] = Question(
            name,
            slot.notebook,
            layout.notebooks[slot.notebook],
            slot.id,
            slot.name,
            comments[slot.id],
            slot.max_score,
            written=(slot.notebook, slot.name) in answered,
        )
    return questions
