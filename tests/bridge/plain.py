"""A hand-written nbgrader assignment, to sit beside templated ones."""

import json

from tests.classroom import code

HIDDEN = "assert double(21) == 42"
TEST = f"assert double(1) == 2\n### BEGIN HIDDEN TESTS\n{HIDDEN}\n### END HIDDEN TESTS"
SOLUTION = "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"


def add_plain(room, name="plain"):
    def marked(id, source, **role):
        flags = {"grade": False, "solution": False, "locked": False, "task": False, "schema_version": 3}
        return code(source) | {"id": id, "metadata": {"nbgrader": flags | role | {"grade_id": id}}}

    notebook = {
        "cells": [marked("double", SOLUTION, solution=True), marked("test", TEST, grade=True, points=2)],
        "metadata": {"kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    (room.root / "source" / name).mkdir()
    (room.root / "source" / name / f"{name}.ipynb").write_text(json.dumps(notebook))
    return notebook
