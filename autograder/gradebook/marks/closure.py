"""Whether an assignment is closed, as `Life` says, but without going through the roster if it has a deadline."""

from datetime import UTC, datetime

from sqlalchemy import Connection

from autograder.gradebook.decisions import CLASS, in_force
from autograder.gradebook.explanations import has_explanations
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.marks.life import Life, still_at_work
from autograder.gradebook.students import read_students
from autograder.model.course import Course


def life_if_closed(db: Connection, course: Course, deadlines: Deadlines) -> Life | None:
    teams, now = deadlines.teams, datetime.now(UTC)
    closing = in_force(db, teams.assignment, "closed").get(CLASS)
    # Everyone else has the class's deadline.
    personal = [id for owner in deadlines.extensions for id in teams.students_of(owner)]
    at_work = still_at_work(db, deadlines, personal, closing, now)
    if CLASS in at_work or (at_work and at_work.keys() & read_students(db).keys()):
        return None
    if closing or deadlines.is_cut_off(CLASS, now) or (deadlines.common and not deadlines.cut_off):
        return Life({}, [], closing, teams, grace=deadlines.grace)
    life = Life.read(db, course, teams.assignment)
    return life if life.closed else None


def discloses_edits(db: Connection, course: Course, deadlines: Deadlines) -> bool:
    """There are explanations, and `may_disclose` them."""
    assignment = deadlines.teams.assignment
    if not has_explanations(db, assignment) or in_force(db, assignment, "edits-withheld"):
        return False
    return life_if_closed(db, course, deadlines) is not None
