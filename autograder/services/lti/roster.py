"""Read the platform's roster, show what it would change, and then apply that."""

import hashlib
from dataclasses import replace

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import COURSE, record_change
from autograder.gradebook.lti import read_users, save_users
from autograder.gradebook.students import save_students
from autograder.language.message import Message
from autograder.lti.joining import RosterPlan as RosterPlan
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.services.following import change_then_follow
from autograder.services.lti.connection import client_of, required_setup
from autograder.services.lti.users import joiner, seen_again
from autograder.services.tasks import Outcome, task
from autograder.system.progress import Stages


@task
def read_platform_roster(course: Course, _: str, stages: Stages) -> Outcome:
    """Our own roster does not change, and nobody is joined."""
    with client_of(course) as client:
        members = client.members()
    if not (learners := sum(member.listed for member in members)):
        raise Problem(Message("lti.no-learners"))
    with transaction(course, write=True) as db:
        if not client.context.is_same_course(required_setup(db).context):
            raise Problem(Message("lti.other-roster"))
        known = read_users(db)
        users = {id: replace(user, listed=False) for id, user in known.items()}
        for member in members:
            users[member.id] = replace(seen_again(known.get(member.id), member), listed=member.listed)
        save_users(db, (user for id, user in users.items() if user != known.get(id)))
    return Outcome([Message("lti.roster-read", count=learners)])


def roster_plan(course: Course) -> RosterPlan | None:
    """None until the platform's roster has been read."""
    with transaction(course) as db:
        matcher = joiner(db)
    return matcher.plan() if any(user.listed for user in matcher.users) else None


def leavers_code(plan: RosterPlan) -> str:
    """Names those who were shown as absent, so that nobody else is taken off the roster."""
    return hashlib.sha256(ascii([student.id for student in plan.absent]).encode()).hexdigest()[:16]


@task
def apply_platform_roster(
    course: Course, _: str, stages: Stages, *, add: list[str], leave_out: list[str], leavers: str
) -> Outcome:
    """`add` and `leave_out` are users. With a `leavers_code`, the absent are no longer enrolled."""
    done = change_then_follow(course, None, lambda: _apply(course, set(add), set(leave_out), leavers))
    if done.followed.failure:
        raise done.followed.failure
    return Outcome([*done.value, *done.followed.notes])


def _apply(course: Course, add: set[str], leave_out: set[str], leavers: str) -> list[str]:
    with transaction(course, write=True) as db:
        plan = joiner(db).plan()
        added = [(user, student) for user, student in plan.added if user.id in add]
        gone = plan.absent if leavers == leavers_code(plan) else []
        save_students(db, [student for _, student in added + plan.joined] + plan.updated)
        save_students(db, [replace(student, enrolled=False) for student in gone])
        save_users(db, (replace(user, student=its.id, waiting=False) for user, its in added + plan.joined))
        save_users(db, (replace(user, waiting=True) for user, _ in plan.doubts))
        unwanted = [user for user, _ in plan.added if user.id in leave_out - add]
        save_users(db, (replace(user, by_hand=True, waiting=False) for user in unwanted))
        summary = Message("lti.roster-applied", added=len(added), joined=len(plan.joined), left=len(gone))
        record_change(db, COURSE, summary)
    lines: list[str] = [summary]
    if leavers and plan.absent and not gone:
        lines.append(Message("lti.leavers-changed"))
    if plan.doubts:
        lines.append(Message("lti.users-wait", count=len(plan.doubts)))
    if added and (
        released := [name for name in course.assignments() if course.students_in("variants", name)]
    ):
        lines.append(Message("lti.release-again", assignments=released))
    return lines
