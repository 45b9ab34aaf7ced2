"""Make a course with an invented class, and take it through release, grading and feedback."""

import time
from dataclasses import dataclass
from pathlib import Path

from autograder import sandbox
from autograder.gradebook.database import transaction
from autograder.gradebook.marks.reading import Mark, read_marks
from autograder.gradebook.students import save_students
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.reports.feedback import page_path, write_feedback
from autograder.services.grading import Running, grade
from autograder.services.new_course import create_course
from autograder.services.release import Released, release
from autograder.services.simulation import ASSIGNMENT, hand_in, invented_students
from autograder.services.survey import look_for_copying, record_copying
from autograder.system.progress import Stages, no_stages


@dataclass(frozen=True)
class Simulated:
    student: str
    habit: str
    auto_score: float | None
    auto_max: float
    status: str
    mistakes: list[str]


@dataclass(frozen=True)
class Demo:
    course: Course
    released: Released
    grading_seconds: float
    students: list[Simulated]
    example: Path  # a feedback page worth opening


def make_demo(folder: Path, size: int, language: str, stages: Stages = no_stages) -> Demo:
    course, roster = create_course(folder, language), invented_students(size)
    with transaction(course, write=True) as db:
        save_students(db, roster)
    released = release(course, ASSIGNMENT, stages=stages).value
    habits = dict(zip((student.id for student in roster), hand_in(course, roster), strict=True))
    # The demo's own code is all that runs, so a machine that cannot confine may go on.
    running = Running(unconfined=sandbox.why_unconfinable() is not None)
    started = time.monotonic()
    with stages(Message("services.grading", assignment=ASSIGNMENT)) as progress:
        grade(course, ASSIGNMENT, running, progress=progress)
    seconds = time.monotonic() - started
    with stages(Message("services.explaining", assignment=ASSIGNMENT)) as progress:
        write_feedback(course, ASSIGNMENT, running=running, progress=progress)
    marks = read_marks(course, ASSIGNMENT)
    record_copying(course, ASSIGNMENT, look_for_copying(course, ASSIGNMENT, marks))
    students = [_simulated(mark, habits[mark.student.id]) for mark in marks]
    with_mistakes = next((id for id, habit in habits.items() if habit == "partly right"), roster[0].id)
    return Demo(course, released, seconds, students, page_path(course, with_mistakes, ASSIGNMENT))


def _simulated(mark: Mark, habit: str) -> Simulated:
    verdicts = mark.questions.values()
    auto_max = sum(verdict.max_score for verdict in verdicts if not verdict.written)
    mistakes = dict.fromkeys(verdict.mistake for verdict in verdicts if verdict.mistake)
    return Simulated(mark.student.id, habit, mark.auto_score, auto_max, mark.status, list(mistakes))
