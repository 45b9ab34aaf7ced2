"""The doctor's verdict, for a page."""

from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.services.tasks import Outcome, task
from autograder.system.progress import Stages


@task
def check_machine(course: Course, assignment: str, stages: Stages) -> Outcome:
    from autograder.services.doctor import check_protections  # slow to import

    protections = check_protections(course)
    if failed := [f"{each.name}: {each.detail}" for each in protections if not each.holds]:
        raise Problem(Message("doctor.some-fail", failed="\n".join(failed)))
    return Outcome([Message("doctor.all-hold", total=len(protections))])
