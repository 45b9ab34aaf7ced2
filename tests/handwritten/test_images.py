"""A written answer that is a pasted picture, in a plain assignment."""

import json
from dataclasses import replace

import pytest
from sqlalchemy import select, update

from autograder.gradebook import tables
from autograder.gradebook.aside import answer_digest
from autograder.gradebook.database import transaction
from autograder.model.result import Result
from autograder.services.plain_release import generate
from tests.classroom import prose
from tests.handwritten.notebooks import filled, named, plain_course, write_notebook, written


def forget_images(room, student):
    """As 0.1.0 stored it."""
    theirs = tables.result.c.student == student
    with transaction(room.course, write=True) as db:
        row = db.execute(select(tables.result).where(theirs)).one()
        result, memory = Result.from_json(row.body), json.loads(row.manual)
        verdict = result.questions["hw/why"] = replace(result.questions["hw/why"], images="")
        memory["on"] = {cell: [answer_digest(cell, verdict), 4] for cell in memory["on"]}
        db.execute(
            update(tables.result).where(theirs), {"body": result.to_json(), "manual": json.dumps(memory)}
        )


@pytest.fixture
def room(tmp_path):
    room = plain_course(tmp_path / "course")
    write_notebook(room.root / "source/hw/hw.ipynb", [prose("Prove it."), written("why", 4)])
    room.enrol("today", "old", "old-replaced")
    generate(room.course, "hw")
    return room


def test_a_mark_stays_with_its_picture_even_if_an_earlier_release_stored_it(room):
    released = json.loads((room.root / "release/hw/hw.ipynb").read_text())

    def scores_after(picture, *students):
        notebook = filled(released, why="![image.png](attachment:image.png)")
        named(notebook, "why")["attachments"] = {"image.png": {"image/png": picture}}
        for student in students:
            room.submit(student, notebook, "hw")
        room.run("grade", "hw", "--force")
        return {id: row["score"] for id, row in room.export("hw").items()}

    for student in scores_after("AAAA", "today", "old", "old-replaced"):
        room.run("override", "hw", student, 3, "--question", "hw/why", "--reason", "read")
    forget_images(room, "old")
    forget_images(room, "old-replaced")
    assert scores_after("BBBB", "today", "old-replaced") == {"today": None, "old": 3, "old-replaced": None}
    assert scores_after("AAAA", "today", "old-replaced") == {"today": 3, "old": 3, "old-replaced": 3}
