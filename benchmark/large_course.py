"""A large course in mid-term, made cheaply: a few invented students are graded, and the others are their copies."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from sqlalchemy import Connection, insert, select

from autograder.gradebook import tables as t
from autograder.gradebook.database import transaction
from autograder.gradebook.students import save_students
from autograder.model.course import Course
from autograder.model.ipynb import as_file
from autograder.model.student import Student
from autograder.model.variant import read_record, write_record
from autograder.services.grading import Running, grade
from autograder.services.new_course import create_course
from autograder.services.release import release
from benchmark.cohort import SECRET, hand_in, student_id

GRADED = 4  # students. The first answers everything, and each of the others leaves more questions blank
GROUP_SIZE = 25
LINKED_STEPS = ("release", "solutions", "submitted", "autograded")


def make_large_course(root: Path, size: int = 1000, assignments: Sequence[str] | None = None) -> Course:
    """Each assignment is released, handed in and graded. Written answers wait for a person."""
    course = create_course(root, "en")
    (root / ".secret").write_bytes(SECRET)
    course, names = Course.at(root), assignments or course.assignments()
    _enrol(course, range(GRADED))
    for name in names:
        release(course, name)
        for number in range(GRADED):
            hand_in(root, number, name, _answered(course, name, number))
        grade(course, name, Running())
    _enrol(course, range(GRADED, size))
    copies = {student_id(number): student_id(number % GRADED) for number in range(GRADED, size)}
    with transaction(course, write=True) as db:
        _copy_rows(db, copies)
    for name in names:
        _copy_files(course, name, copies)
    return course


def _enrol(course: Course, numbers: range) -> None:
    students = [
        Student(
            student_id(n),
            "Invented",
            f"Student {n}",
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


def _copy_files(course: Course, assignment: str, copies: dict[str, str]) -> None:
    """Hard links take no room. Files are only ever replaced whole, so a change to one copy spares the others."""
    variants = {id: read_record(course, id, assignment) for id in set(copies.values())}
    for copy, original in copies.items():
        for step in LINKED_STEPS:
            folders = (course.folder(step, id, assignment) for id in (original, copy))
            shutil.copytree(next(folders), next(folders), copy_function=os.link)
        variant = variants[original]
        assert variant, "it has just been released"
        write_record(course, replace(variant, student=copy))
