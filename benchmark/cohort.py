"""An invented class, and a riskgrader course that holds its submissions."""

import shutil
from dataclasses import replace
from pathlib import Path

from autograder.authoring.assignment import load_assignment
from autograder.gradebook.database import transaction
from autograder.gradebook.students import save_students
from autograder.model.course import Course
from autograder.model.ipynb import Node, as_file, free_cell
from autograder.model.kernel import Kernel
from autograder.model.student import Student
from autograder.model.variant import write_record
from autograder.release.cells import Addressee
from autograder.release.draw import draw_variant
from autograder.release.render import Rendered, render
from autograder.services.new_course import create_course
from autograder.system.files import write_whole
from benchmark.slips import slips_of

SECRET = b"fixed, so that every run times the same data"
DISTINCT = 300  # variants; a larger class reuses them
TIMESTAMP = "2026-10-12 21:59:00.000000 UTC"
PLOT = 'plt.scatter(gpa, salary)\nplt.plot(gpa, intercept + slope * gpa)\nplt.xlabel("GPA")\nplt.show()'
# What students write for the last automatic question, in turn. No other answer builds on it.
LAST_ANSWERS = (None, "{name} = -12345.0", None, "{name} = {error}")
ERRORS = {"python": "1 / 0", "r": 'log("a")'}


def student_id(number: int) -> str:
    return f"s{number:05}"


def grade_id(node: Node) -> str:
    return str(node["metadata"].get("nbgrader", {}).get("grade_id", ""))


class Cohort:
    """Student `number` writes the same code whichever grader the notebook is for."""

    def __init__(self, home: Path, source: Path, *, images: bool, kernel: Kernel = "python"):
        self.kernel = kernel
        self.images, self.empty = images, create_course(home, "en")
        shutil.copytree(source, home / "source" / source.name, dirs_exist_ok=True)
        self.assignment = load_assignment(self.empty.source(source.name))
        self.name = self.assignment.name
        self.automatic = [question for _, question in self.assignment.questions if question.kind != "written"]
        self._rendered: dict[int, Rendered] = {}

    def rendered(self, number: int) -> Rendered:
        if (number := number % DISTINCT) not in self._rendered:
            variant = draw_variant(self.assignment, SECRET, student_id(number), "en", kernel=self.kernel)
            self._rendered[number] = render(
                self.assignment, variant, Addressee("Invented"), images=self.images
            )
        return self._rendered[number]

    def deserved(self, number: int) -> float:
        """The automatic score, known from how the submission is made."""
        lost = self.automatic[-1].points if LAST_ANSWERS[number % len(LAST_ANSWERS)] else 0
        return sum(question.points for question in self.automatic) - lost

    def answered(self, number: int, released: Node, given: Rendered, *, plot: bool) -> Node:
        """`released`, which holds the data of `given`, as this student fills it in."""
        answers = {
            grade_id(node): node["source"]
            for node in given.solved["cells"]
            if node["metadata"].get("nbgrader", {}).get("solution")
        }
        if last := LAST_ANSWERS[number % len(LAST_ANSWERS)]:
            answers[self.automatic[-1].name] = last.format(
                name=self.automatic[-1].name, error=ERRORS[self.kernel]
            )
        cells = [node | {"source": answers.get(grade_id(node), node["source"])} for node in released["cells"]]
        plots = [free_cell("plot", "code", PLOT)] if plot else []
        return released | {"cells": cells + plots}

    def enrolled(self, root: Path, count: int) -> Course:
        course = Course.at(shutil.copytree(self.empty.root, root))
        with transaction(course, write=True) as db:
            save_students(
                db, [Student(student_id(number), "Invented", str(number)) for number in range(count)]
            )
        return course

    def submitted(self, root: Path, count: int, *, plot: bool) -> Path:
        course, files = self.enrolled(root, count), {}
        for number in range(count):
            given, kind = self.rendered(number), (number % DISTINCT, number % len(LAST_ANSWERS))
            if kind not in files:
                files[kind] = as_file(self.answered(number, given.released, given, plot=plot))
            write_record(course, replace(given.variant, student=student_id(number)))
            hand_in(root, number, self.name, files[kind])
        return root

    def with_slips(self, root: Path, count: int) -> Path:
        course = self.enrolled(root, count)
        for number in range(count):
            given, slips = self.rendered(number), slips_of(number)
            worked = self.answered(0, given.released, given, plot=False)
            cells = [node | {"source": slips.get(grade_id(node), node["source"])} for node in worked["cells"]]
            write_record(course, replace(given.variant, student=student_id(number)))
            hand_in(root, number, self.name, as_file(worked | {"cells": cells}))
        return root


def hand_in(root: Path, number: int, assignment: str, notebook: str) -> None:
    folder = root / "submitted" / student_id(number) / assignment
    write_whole(folder / f"{assignment}.ipynb", notebook)
    write_whole(folder / "timestamp.txt", TIMESTAMP)
