"""Write practice notebooks: a batch for anyone, or one for each student on what they missed."""

from itertools import count, islice
from pathlib import Path

from autograder.authoring.assignment import Assignment
from autograder.gradebook.marks.reading import read_marks
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.ipynb import NUMBERED, as_file
from autograder.model.kernel import Kernel
from autograder.model.variant import Variant, read_record
from autograder.practice.notebook import Practice
from autograder.system.files import write_whole
from autograder.system.progress import Progress


def write_batch(
    course: Course, assignment: Assignment, size: int, language: str, kernel: Kernel, progress: Progress
) -> list[Path]:
    """Numbered after those already there, so each batch has new data."""
    assignment.require_language(language, Message("practice.this-batch"))
    practice = Practice(assignment, course.secret)
    stem = f"{practice.assignment.name}-{language}{'-r' if kernel == 'r' else ''}"
    paths = (course.step("practice") / f"{stem}-{n}.ipynb" for n in count(1))
    fresh = list(islice((path for path in paths if not path.exists()), size))
    for done, path in enumerate(fresh, 1):
        write_whole(path, as_file(practice.notebook(f"batch/{path.stem}", language, kernel=kernel)))
        progress(done, size)
    return fresh


def write_for_missed(course: Course, assignment: Assignment, progress: Progress) -> list[Path]:
    marks = [mark for mark in read_marks(course, assignment.name) if mark.questions]
    if not marks:
        raise Problem(Message("practice.no-marks", assignment=assignment.name))
    practice = Practice(assignment, course.secret)
    written = []
    for done, mark in enumerate(marks, 1):
        lost = {
            name
            for name, verdict in mark.questions.items()
            if verdict.score is not None and verdict.score < verdict.max_score
        }
        exercises = {part.name for part, question in practice.assignment.questions if question.name in lost}
        student = mark.student.id
        path = course.folder("practice", student, assignment.name) / f"{practice.assignment.name}.ipynb"
        if exercises and mark.result:
            variant = read_record(course, mark.owner, assignment.name)
            numbers, kernel = (_numbers_shown(variant), variant.kernel) if variant else ({}, "python")
            notebook = practice.notebook(
                f"missed/{student}", mark.result.language, exercises, numbers, kernel
            )
            write_whole(path, as_file(notebook))
            written.append(path)
        else:
            path.unlink(missing_ok=True)
        progress(done, len(marks))
    return written


def _numbers_shown(variant: Variant) -> dict[str, int]:
    """In the student's notebook and feedback, which a question dropped since does not renumber."""
    statements = [cell for cell in variant.cells if cell.role == "statement"]
    return {cell.question: int(match[1]) for cell in statements if (match := NUMBERED.match(cell.source))}
