"""Verify an imported assignment in a process of its own, since its checks run the notebook's code."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

from autograder.authoring.assignment import load_assignment
from autograder.authoring.blame import blaming
from autograder.authoring.given import as_recorded
from autograder.authoring.key import Key
from autograder.importing.running import open_pool
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.release.draw import require_clear_answer
from autograder.verify import proof

WHOLE = ""  # in the place of a question's name, for a failure of the assignment itself
NOTEBOOKS_OF_TIME = 5  # a trial may take that many times the limit of one notebook


def try_out(course: Course, folder: Path) -> dict[str, str]:
    """Why each question fails. Raises Problem if no question is to blame."""
    seconds = NOTEBOOKS_OF_TIME * course.settings.limits.notebook_seconds
    report = folder.parent / "trial.json"
    command = [sys.executable, "-P", "-m", __name__, str(course.root), str(folder), str(report)]
    try:
        ended = subprocess.run(
            command, cwd=folder.parent, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise Problem(f"verifying it takes over {seconds:g} seconds. Lighten its slowest cells.") from None
    if ended.returncode:
        last_line = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Problem(f"verifying it stopped with {last_line}")
    failures: dict[str, str] = json.loads(report.read_bytes())
    if WHOLE in failures:
        raise Problem(failures[WHOLE])
    return failures


def _failures(course: Course, folder: Path) -> dict[str, str]:
    assignment = load_assignment(folder)
    [part] = assignment.parts
    questions = part.exercise.questions
    with blaming(part.exercise.place, "the draw"):
        drawn = part.exercise.draw(np.random.default_rng(0))
        key = Key(part.exercise, {name: as_recorded(name, value) for name, value in drawn.items()}, 0)
    failures = {}
    for name, question in questions.items():
        try:
            if question.kind != "written":
                require_clear_answer(key, question)
        except Exception as error:
            failures[name] = f"no check can be made of it ({type(error).__name__}: {error})"
    if failures:
        return failures
    code = [question.solution for question in questions.values()]
    code += [given for given, _ in part.exercise.given_code.values()]
    if "pandas" in sys.modules:
        code.append("import pandas")
    with open_pool(course, code) as pool:
        report = proof.verify(assignment, 1, pool, course.settings.limits, images=False)
    for (place, subject), text in report.failures.items():
        by_place = (name for name, question in questions.items() if question.place == place)
        name = next(by_place, subject.rpartition(" ")[2])
        reason = re.sub(r"^.*?variant \w+ \(\w+\): | Remove it\.$", "", " ".join(text.split()))
        failures.setdefault(
            name if name in questions else WHOLE, f"`verify` finds that {reason[:300].rstrip('.')}"
        )
    return failures


if __name__ == "__main__":
    root, staged, result = map(Path, sys.argv[1:])
    try:
        found = _failures(Course(root), staged)
    except Problem as problem:
        found = {WHOLE: str(problem)}
    result.write_text(json.dumps(found), encoding="utf-8")
