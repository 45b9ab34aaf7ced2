"""Verify an imported assignment in a process of its own, since its checks run the notebook's code."""

import subprocess
import sys
from pathlib import Path

import numpy as np

from autograder.authoring.assignment import load_assignment
from autograder.authoring.blame import blaming
from autograder.authoring.given import as_recorded
from autograder.authoring.key import Key
from autograder.importing.running import open_pool
from autograder.language.message import Message
from autograder.model import stored
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.note import reason_of
from autograder.model.stored import Said
from autograder.release.draw import require_clear_answer
from autograder.verify import proof

WHOLE = ""  # in the place of a question's name, for a failure of the assignment itself
NOTEBOOKS_OF_TIME = 5  # a trial may take that many times the limit of one notebook
LONGEST_DETAIL = 240  # characters of a traceback
# The import mends a leak itself, so these do not ask to remove it.
LEAKS = {
    f"verify.{leak}": f"importing.{leak}" for leak in ("code-released", "number-released", "text-released")
}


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
        raise Problem(Message("importing.trial-too-long", seconds=seconds)) from None
    if ended.returncode:
        last_line = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise Problem(Message("importing.trial-stopped", error=last_line))
    failures = stored.decode(report.read_bytes(), dict[str, Said], report)
    if WHOLE in failures:
        raise Problem(failures[WHOLE])
    return failures


def _failures(course: Course, folder: Path) -> dict[str, str]:
    assignment = load_assignment(folder)
    [part] = assignment.parts
    questions = part.exercise.questions
    with blaming(part.exercise.place, Message("importing.the-draw")):
        drawn = part.exercise.draw(np.random.default_rng(0))
        key = Key(part.exercise, {name: as_recorded(name, value) for name, value in drawn.items()}, 0)
    failures: dict[str, str] = {}
    for name, question in questions.items():
        try:
            if question.kind != "written":
                require_clear_answer(key, question)
        except Exception as error:
            failures[name] = Message("importing.no-check", kind=type(error).__name__, error=reason_of(error))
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
        failures.setdefault(name if name in questions else WHOLE, _finding(text))
    return failures


def _finding(failure: str) -> Message:
    """Without its place, which is in a file that the teacher has not seen."""
    found = failure.values.get("text", failure) if isinstance(failure, Message) else failure
    if isinstance(found, Message) and found.key == "verify.wrong-outcome":
        detail = " ".join(found.values["detail"].split())[:LONGEST_DETAIL].rstrip(".")
        found = Message(found.key, **found.values | {"detail": detail})
    elif isinstance(found, Message) and found.key in LEAKS:
        found = Message(LEAKS[found.key], **found.values)
    return Message("importing.verify-finds", reason=found)


if __name__ == "__main__":
    root, staged, result = map(Path, sys.argv[1:])
    try:
        found = _failures(Course(root), staged)
    except Problem as problem:
        found = {WHOLE: reason_of(problem)}
    result.write_text(stored.encode(found), encoding="utf-8")
