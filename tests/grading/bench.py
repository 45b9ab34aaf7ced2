"""Grade many versions of a notebook in one run, each as the submission of its own student."""

import shutil
from dataclasses import dataclass

import numpy as np

from autograder.gradebook.marks.reading import read_marks
from autograder.model.variant import read_record, record_path
from tests.classroom import cell

AUTOMATIC = ["slope", "intercept", "residuals", "line_risk", "middle", "fit_line", "richer"]
FULL = 11


@dataclass
class Work:
    """What one case has to build its submission with. Its student has the same data as s1."""

    room: object
    student: str
    assignment: str = "quiz"

    def solved(self, **answers):
        return self.room.solved("s1", self.assignment, **answers)

    def blank(self):
        return self.room.notebook("release", "s1")

    def submit(self, notebook, **options):
        return self.room.submit(self.student, notebook, self.assignment, **options)

    @property
    def data(self):
        data = read_record(self.room.course, "s1", "quiz").draws["line"].data
        return np.array(data["gpa"]), np.array(data["salary"])

    @property
    def slope(self):
        return float(np.polyfit(*self.data, 1)[0])


def grade_cases(room, cases, *options, assignment="quiz"):
    """`cases` maps a name to `build(work)`, which returns a notebook or submits by itself."""
    room.enrol(*cases)
    record = record_path(room.course, "s1", assignment).read_text()
    for name, build in cases.items():
        path = record_path(room.course, name, assignment)
        path.parent.mkdir(parents=True)
        path.write_text(record.replace('"student": "s1"', f'"student": "{name}"'))
        work = Work(room, name, assignment)
        if isinstance(notebook := build(work), dict | bytes):
            work.submit(notebook)
    output = room.run("grade", assignment, *options).out
    return {mark.student.id: mark for mark in read_marks(room.course, assignment)}, output


def copy_of(room, folder):
    return type(room)(shutil.copytree(room.root, folder / "course"))


def outcomes(mark):
    return {name: mark.questions[name].outcome for name in AUTOMATIC}


def all_correct_but(**others):
    return dict.fromkeys(AUTOMATIC, "correct") | others


def place(notebook, id):
    return notebook["cells"].index(cell(notebook, id))


def insert(notebook, node, *, before=None, after=None):
    at = (
        place(notebook, before) if before else place(notebook, after) + 1 if after else len(notebook["cells"])
    )
    notebook["cells"].insert(at, node)
    return notebook


def without(notebook, *ids):
    for id in ids:
        notebook["cells"].remove(cell(notebook, id))
    return notebook


def rewritten(notebook, id, change):
    cell(notebook, id)["source"] = change(cell(notebook, id)["source"])
    return notebook


def stripped(notebook):
    notebook["metadata"] = {}
    for node in notebook["cells"]:
        node["metadata"] = {}
        node.pop("id", None)
    return notebook
