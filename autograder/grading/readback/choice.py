"""Which way an upload is read back."""

from autograder.grading.grader import Grader
from autograder.grading.handwritten.grader import HandwrittenGrader
from autograder.grading.readback import handwritten, templated
from autograder.grading.readback.reader import Reading
from autograder.grading.templated.grader import TemplatedGrader
from autograder.model.submission import Submission


def start_reading(grader: Grader, submission: Submission) -> Reading:
    """Raises Unreadable."""
    if isinstance(grader, TemplatedGrader):
        return templated.start(grader.course, grader.assignment, submission)
    assert isinstance(grader, HandwrittenGrader)
    return handwritten.start(grader, submission)
