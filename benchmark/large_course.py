"""A large course in mid-term, made cheaply: a few invented students are graded, and the others are their copies."""

import json
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from sqlalchemy import Connection, insert, select

from autograder.gradebook import tables as t
from autograder.gradebook.database import transaction
from autograder.gradebook.marks.deadlines import set_deadline
from autograder.gradebook.students import enrolled_ids, save_students
from autograder.intake.queues import Queue
from autograder.intake.uploads import take_in
from autograder.model.course import Course
from autograder.model.ipynb import as_file
from autograder.model.student import Student
from autograder.model.variant import read_record, write_record
from autograder.services.grading import Running, grade
from autograder.services.handing_in import hand_in
from autograder.services.new_course import create_course
from autograder.services.overview import released_assignments
from autograder.services.release import release
from autograder.services.reports import give_feedback
from autograder.system.processors import cores
from benchmark.cohort import SECRET, student_id

GRADED = 4  # students. The first answers everything, and each of the others leaves more questions blank
GROUP_SIZE = 25
LINKED_STEPS = ("release", "solutions", "attempts", "submitted", "autograded", "feedback")
SENT = datetime(2020, 10, 12, 21, 59, tzinfo=UTC)
DEADLINE = datetime(2020, 10, 13, tzinfo=UTC)


def make_small_course(root: Path) -> Course:
    """With the bundled assignments, to be enlarged."""
    create_course(root, "en")
    (root / ".secret").write_bytes(SECRET)
    course = Course.at(root)
    enrol(course, range(GRADED))
    with ProcessPoolExecutor(cores()) as workers:
        list(workers.map(partial(teach, Course(course.root)), course.assignments()))
    return course


def teach(course: Course, assignment: str) -> None:
    """It is uploaded, graded, closed and published. Written answers wait for a person."""
    release(course, assignment)
    for number in range(GRADED):
        notebook = _answered(course, assignment, number).encode()
        hand_in(course, assignment, student_id(number), {f"{assignment}.ipynb": notebook}, SENT)
    take_in(course, assignment)
    for queue in Queue(course, assignment, "unread"), Queue(course, assignment, "ungraded"):
        shutil.rmtree(queue.folder)
    grade(course, assignment, Running())
    with transaction(course, write=True) as db:
        set_deadline(db, course, assignment, DEADLINE)
    give_feedback(course, assignment, solutions=True)


def enlarge(course: Course, size: int) -> None:
    with transaction(course) as db:
        newcomers = range(len(enrolled_ids(db)), size)
    enrol(course, newcomers)
    copies = {student_id(number): student_id(number % GRADED) for number in newcomers}
    with transaction(course, write=True) as db:
        _copy_rows(db, copies)
    for name in released_assignments(course):
        _copy_files(course, name, copies)


def enrol(course: Course, numbers: range) -> None:
    """A copy bears its original's name, so that the original's feedback page is true of it."""
    students = [
        Student(
            student_id(n),
            "Invented",
            f"Student {n % GRADED}",
            f"{student_id(n)}@example.edu",
            group=f"G{n // GROUP_SIZE + 1}",
        )
        for n in numbers
    ]
    with transaction(course, write=True) as db:
        save_students(db, students)


def _answered(course: Course, assignment: str, number: int) -> str:
    notebook, worked = (
        json.loads(course.notebook(step, student_id(number), assignment).read_bytes())
        for step in ("release", "solutions")
    )
    solved = [cell for cell in worked["cells"] if cell["metadata"].get("nbgrader", {}).get("solution")]
    answers = {cell["id"]: cell["source"] for cell in solved[: len(solved) - number]}
    for cell in notebook["cells"]:
        cell["source"] = answers.get(cell["id"], cell["source"])
    return as_file(notebook)


def _copy_rows(db: Connection, copies: dict[str, str]) -> None:
    owner_of = {row.id: row.student_id for row in db.execute(select(t.submission))}
    parents = {
        t.submission: "id",
        t.submitted_notebook: "assignment_id",
        t.grade: "notebook_id",
        t.comment: "notebook_id",
    }
    for table, parent in parents.items():
        by_owner: dict[str, list[dict[str, Any]]] = {}
        for row in db.execute(select(table)).mappings():
            owner_of[row["id"]] = owner_of[row[parent]]
            by_owner.setdefault(owner_of[row["id"]], []).append(dict(row))
        rows = [
            row
            | {key: uuid5(NAMESPACE_OID, row[key] + copy).hex for key in {"id", parent}}
            | ({"student_id": copy} if table is t.submission else {})
            for copy, original in copies.items()
            for row in by_owner[original]
        ]
        db.execute(insert(table), rows)
    results = db.execute(select(t.result)).mappings().all()
    rows = [
        dict(row) | {"student": copy, "body": row["body"].replace(f'"{original}"', f'"{copy}"')}
        for copy, original in copies.items()
        for row in results
        if row["student"] == original
    ]
    db.execute(insert(t.result), rows)
    for table in t.decision, t.history:
        past = db.execute(select(*(column for column in table.c if column.name != "id"))).mappings().all()
        for original in set(copies.values()):
            own = [dict(row) for row in past if row["student"] == original]
            if rows := [
                row | {"student": copy} for copy in copies if copies[copy] == original for row in own
            ]:
                db.execute(insert(table), rows)


def _copy_files(course: Course, assignment: str, copies: dict[str, str]) -> None:
    """Hard links take no room. Files are only ever replaced whole, so a change to one copy spares the others."""
    variants = {id: read_record(course, id, assignment) for id in set(copies.values())}
    for copy, original in copies.items():
        for step in LINKED_STEPS:
            source, target = (course.folder(step, id, assignment) for id in (original, copy))
            shutil.copytree(source, target, copy_function=os.link)
        variant = variants[original]
        assert variant, "it has just been released"
        write_record(course, replace(variant, student=copy))
