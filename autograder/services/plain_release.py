"""Release a plain assignment, which is nbgrader's own job."""

import os
import subprocess
import sys
from pathlib import Path

from autograder.gradebook.database import transaction
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.release.notebooks import HandwrittenNotebooks
from autograder.services.following import changes_course

LINES_SHOWN = 6


@changes_course
def generate(course: Course, assignment: str) -> None:
    with transaction(course):  # creates the gradebook, which nbgrader cannot do outside an activated venv
        pass
    command = [sys.executable, "-m", "nbgrader", "generate_assignment", "--force", assignment]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    with course.working_on(assignment):
        ran = subprocess.run(
            command,
            cwd=course.root,
            env=os.environ | {"PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
    if ran.returncode or not HandwrittenNotebooks(course, assignment).are_ready_for(""):
        said = [line.strip() for line in ran.stderr.splitlines() if "| ERROR]" in line or "Error: " in line]
        raise Problem(
            Message("week.not-generated", assignment=assignment, said="\n".join(said[:LINES_SHOWN]))
        )
