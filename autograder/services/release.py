"""Write each student's notebook and worked solution, after a quick proof."""

from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import in_force
from autograder.gradebook.marks.latecomers import left_no_time, record_latecomers
from autograder.gradebook.students import read_students
from autograder.gradebook.teams import Teams
from autograder.language.message import Message
from autograder.model.course import TEXTBOOK, Course
from autograder.model.kernel import Kernel
from autograder.release.publish import Order, orders_for, publish
from autograder.release.teams import misplaced
from autograder.services.authoring import load_templated
from autograder.services.following import changes_course
from autograder.services.verify import require_sound
from autograder.system.progress import Stages, no_stages

QUICK_VARIANTS = 2


@dataclass(frozen=True)
class Released:
    assignment: str
    folder: Path
    outcomes: Counter[str]  # students, by whether their notebook is new, redrawn, updated or unchanged
    not_redrawn: int  # students who had submitted, and so kept their data
    latecomers: list[str]  # who get it after their classmates, and after their deadline
    teams: int | None  # None unless it is for teams
    misplaced: list[str]  # whose team is not the roster's
    across_groups: list[str]  # teams whose members are in several tutorial groups


@changes_course
def release(
    course: Course,
    assignment: str,
    *,
    only: list[str] | None = None,
    redraw: bool = False,
    kernel: Kernel | None = None,
    stages: Stages = no_stages,
) -> Released:
    loaded = load_templated(course, assignment)
    outcomes: Counter[str] = Counter()
    with course.working_on(assignment):
        orders = orders_for(course, loaded, only, redraw, kernel)
        with closing(publish(course, loaded, orders)) as publication:
            require_sound(
                course,
                loaded,
                QUICK_VARIANTS,
                stages,
                sorted({order.kernel for order in orders}),
                images=False,
            )
            latecomers = _note_latecomers(course, assignment, orders)
            with stages(Message("services.releasing", assignment=assignment)) as progress:
                for done, (outcome, order) in enumerate(zip(publication, orders, strict=True), 1):
                    outcomes[outcome] += len(order.recipients)
                    progress(done, len(orders))
    not_redrawn = sum(len(order.recipients) for order in orders if order.submitted) if redraw else 0
    with transaction(course) as db:
        teams, roster = Teams.read(db, assignment), read_students(db)
    groups = {
        team.name: {roster[id].group for id in team.members if id in roster} - {""}
        for team in teams.all.values()
    }
    return Released(
        assignment,
        course.step("release"),
        outcomes,
        not_redrawn,
        latecomers,
        len(teams.all) if loaded.teams else None,
        [student.id for student in misplaced(course, teams, roster)] if loaded.teams else [],
        [name for name, found in groups.items() if len(found) > 1],
    )


def _note_latecomers(course: Course, assignment: str, orders: list[Order]) -> list[str]:
    teams = Teams.of(course, assignment)
    served = {
        id for owner in course.students_in("variants", assignment) for id in teams.students_of(owner)
    } - {TEXTBOOK}
    if not served:
        return []
    newcomers = (
        {id for order in orders if not order.submitted for id in order.recipients} - served - {TEXTBOOK}
    )
    with transaction(course, write=True) as db:
        record_latecomers(db, assignment, sorted(newcomers))
        unsettled = left_no_time(db, assignment).difference(in_force(db, assignment, "excused"))
    return sorted(newcomers & unsettled)
