"""Where an assignment stands, and the command to run next."""

import shlex
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime

from autograder.course import TEXTBOOK, Course
from autograder.gradebook.database import transaction
from autograder.gradebook.scores import read_states
from autograder.grading.batch import marker_for
from autograder.marks.deadlines import Deadlines
from autograder.marks.reading import Mark, Status, read_marks
from autograder.platforms.attempts import held_attempts
from autograder.reports.copying import find_copying
from autograder.reports.feedback import has_feedback, is_current, page_path


@dataclass(frozen=True)
class Standing:
    assignment: str
    templated: bool
    marks: list[Mark]  # one for each student on the roster
    released: int
    deadlines: Deadlines
    submitted: int
    stale: int  # graded by checks that have changed since
    pages: Counter[str]  # current, outdated, unwritten, or held back by an open deadline
    attention: dict[str, list[str]]  # by student

    def count(self, *statuses: Status) -> int:
        return sum(mark.status in statuses for mark in self.marks)

    @property
    def next_step(self) -> str:
        name = shlex.quote(self.assignment)
        is_open = bool(self.deadlines.common and datetime.now(UTC) <= self.deadlines.common)
        release = "riskgrader release" if self.templated else "nbgrader generate_assignment"
        steps = [
            (self.templated and not self.marks, "riskgrader roster FILE"),
            (self.stale, f"riskgrader regrade {name}"),
            (self.count("not-graded", "grader-error"), f"riskgrader grade {name}"),
            (not self.submitted and self.released < max(1, len(self.marks)), f"{release} {name}"),
            (not self.submitted, f"riskgrader collect {name}"),
            (self.count("needs-marking"), f"riskgrader mark {name}"),
            (self.pages["outdated"] + self.pages["unwritten"], f"riskgrader feedback {name}"),
            (is_open or self.pages["held"], f"riskgrader collect {name}"),
        ]
        return next((step for due, step in steps if due), f"riskgrader export {name} --to csv")


def read_standing(course: Course, assignment: str) -> Standing:
    templated = course.is_templated(assignment)
    marks = read_marks(course, assignment)
    roster = {mark.student.id for mark in marks}
    with transaction(course) as db:
        states, deadlines = read_states(db, assignment), Deadlines.read(db, assignment)
    submitters = set(course.students_in("submitted", assignment))
    checks = marker_for(course, assignment).digest if templated or states else ""
    if templated:
        released = len(roster.intersection(course.students_in("variants", assignment)))
    else:
        released = max(1, len(roster)) * (course.step("release") / assignment).is_dir()
    attention = {id: state.attention for id, state in states.items() if state.attention}
    for id in sorted(submitters - roster - set(states) - {TEXTBOOK}):
        attention[id] = [
            f"not graded: {course.folder('submitted', id, assignment)} belongs to nobody on the roster"
        ]
    return Standing(
        assignment,
        templated,
        marks,
        released,
        deadlines,
        sum(mark.student.id in submitters or bool(mark.questions) for mark in marks),
        sum(states[id].checks != checks for id in roster & submitters & set(states)),
        Counter(_page_state(course, assignment, mark, deadlines) for mark in marks),
        attention,
    )


def needs_a_person(course: Course, standing: Standing) -> list[str]:
    """Lines that start with a student's id, the most urgent first."""
    name = standing.assignment
    notes = [(id, note) for id, own in standing.attention.items() for note in own]
    # Grading has already flagged the notebooks that carry a classmate's data.
    notes += [
        (found.student, f"flag: {found.finding} ({', '.join(found.names)}); odds of chance {found.odds}")
        for found in find_copying(course, name, (mark.result for mark in standing.marks if mark.result))
        if found.chance is not None
    ]
    notes.sort(key=lambda item: (item[1].startswith("repair"), item[1].startswith("flag"), item[0]))
    return [*held_attempts(course, name), *(f"{id}: {note}" for id, note in notes)]


def _page_state(course: Course, assignment: str, mark: Mark, deadlines: Deadlines) -> str:
    id = mark.student.id
    due = has_feedback(mark) and not deadlines.is_open(id)
    if page_path(course, id, assignment).exists():
        return "current" if due and is_current(course, assignment, mark) else "outdated"
    return "unwritten" if due else "held" if has_feedback(mark) else "none"
