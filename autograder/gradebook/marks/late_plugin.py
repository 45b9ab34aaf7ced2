"""nbgrader's own late penalty, for a handwritten assignment whose course has set one up."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from autograder.language.message import Message
from autograder.model.course import NBGRADER_CONFIG, Course
from autograder.model.errors import Problem

# From the student, their points in each notebook and their seconds of lateness.
LatePlugin = Callable[[str, Mapping[str, float], float], float]


def late_plugin(course: Course) -> LatePlugin | None:
    config = course.nbgrader_config
    chosen = config.AssignLatePenalties.get("plugin_class")
    if not chosen and config.LateSubmissionPlugin.get("penalty_method", "none") == "none":
        return None

    def penalty(student: str, points: Mapping[str, float], seconds_late: float) -> float:
        from nbgrader.preprocessors import AssignLatePenalties

        try:
            with _importing_from(course.root):
                preprocessor = AssignLatePenalties(config=config)
                preprocessor.init_plugin()
                total = 0.0
                for score in points.values():
                    taken = preprocessor.plugin_inst.late_submission_penalty(student, score, seconds_late)
                    total += max(0, min(taken or 0, score))
            return total
        except Exception as error:
            raise Problem(
                Message("gradebook.late-plugin", root=course.root / NBGRADER_CONFIG, error=repr(error))
            ) from error

    return penalty


@contextlib.contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    """nbgrader finds a plugin in the course's folder."""
    sys.path.append(str(folder))
    try:
        yield
    finally:
        sys.path.remove(str(folder))
