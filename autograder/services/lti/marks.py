"""Keep the platform's gradebook equal to the published marks.

Nothing tells it of a change. It compares what is published with what was sent, so no command waits for the platform,
and a restart loses nothing.
"""

import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from filelock import FileLock, Timeout

from autograder.gradebook import lti as stored
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import record_change
from autograder.gradebook.marks.life import Life
from autograder.language.message import Message, to_plain
from autograder.lti.client import Client
from autograder.lti.deep_linking import column_for
from autograder.lti.delivering import deliver, is_due, is_settled
from autograder.lti.transport import PlatformFailure
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.lti import Delivery, Reach, Score
from autograder.reports.feedback import is_published
from autograder.services.lti.activities import activity_of
from autograder.services.lti.connection import client_of, current_setup, required_setup
from autograder.services.overview import current_marks, released_assignments
from autograder.services.processes import log_failure
from autograder.services.tasks import Outcome, task, unfinished_tasks
from autograder.system.progress import Stages

LOOK_EVERY_SECONDS = 3
REST_PER_CPU_SECOND = 10  # so that comparing a large class leaves the processor to grading
READ_COLUMNS_EVERY = timedelta(minutes=10)
SEEK_COLUMN_EVERY = timedelta(minutes=1)  # while published marks have none


def keep_sending(root: Path) -> None:
    """For ever, as a child of the server."""
    rest: float = LOOK_EVERY_SECONDS
    while True:
        time.sleep(rest)
        started = time.process_time()
        try:
            if (setup := current_setup(course := Course(root))) and setup.context:
                send_marks(course)
        except Exception as error:
            log_failure("Sending marks to the platform", error)
            rest = 60
        else:
            rest = min(60, max(LOOK_EVERY_SECONDS, (time.process_time() - started) * REST_PER_CPU_SECOND))


def send_marks(course: Course) -> int:
    """One round. Gives how many cells of the platform's gradebook changed."""
    path = course.root / ".locks" / ".lti"
    path.parent.mkdir(exist_ok=True)
    try:
        held = FileLock(path).acquire(timeout=course.patience)
    except Timeout:
        raise Problem(Message("lti.already-sending")) from None
    with held, client_of(course) as client:
        _read_columns(course, client)
        return sum(_send_assignment(course, client, name) for name in released_assignments(course))


def retry_now(course: Course, *, everything: bool = False) -> None:
    """The next round waits for nothing, and looks for new columns."""
    with transaction(course, write=True) as db:
        stored.save_setup(db, replace(required_setup(db), columns_read=None))
        if everything:
            stored.doubt_deliveries(db)
        stored.save_deliveries(db, [replace(cell, retry_at=None) for cell in stored.failed_deliveries(db)])


@task
def add_platform_column(course: Course, assignment: str, stages: Stages) -> Outcome:
    """For an assignment with no activity. Only when asked: its marks may be there already, from a sheet."""
    activity = activity_of(course, assignment)
    with client_of(course) as client:
        column = client.add_column(column_for(assignment, activity.title, activity.points))
    with transaction(course, write=True) as db:
        setup = required_setup(db)
        setup.columns[column] = assignment
        stored.save_setup(db, setup)
        record_change(db, assignment, added := Message("lti.column-added", title=activity.title))
    return Outcome([added])


def published_scores(course: Course, assignment: str) -> dict[str, Score | None]:
    """For each enrolled student, the final mark that their own page shows."""
    with transaction(course) as db:
        life = Life.read(db, course, assignment)
    scores: dict[str, Score | None] = {}
    for mark in current_marks(course, assignment):
        scores[mark.student.id] = None
        if mark.score is not None and mark.max_score and is_published(course, assignment, mark, life):
            scores[mark.student.id] = Score(mark.score, mark.max_score)
    return scores


def _read_columns(course: Course, client: Client) -> None:
    """Finds the activities that nobody has opened yet, and drops those that were deleted."""
    now, listed = datetime.now(UTC), None
    with transaction(course) as db:
        setup = required_setup(db)
    lacks_one = any(its.published for name, its in setup.reach.items() if name not in setup.columns.values())
    if setup.columns_read and now < setup.columns_read + (
        SEEK_COLUMN_EVERY if lacks_one else READ_COLUMNS_EVERY
    ):
        return
    with suppress(PlatformFailure):  # the scores that follow meet the same failure, and show it
        listed = client.columns()
    with transaction(course, write=True) as db:
        setup = required_setup(db)
        if listed is not None and client.context.is_same_course(setup.context):
            failing = {cell.column for cell in stored.failed_deliveries(db)}
            stored.forget_deliveries(db, deleted := failing - listed.keys())
            found = {column: name for column, name in listed.items() if name in course.assignments()}
            kept = {column: name for column, name in setup.columns.items() if column not in deleted}
            setup.columns = found | kept
        stored.save_setup(db, replace(setup, columns_read=now))


def _send_assignment(course: Course, client: Client, assignment: str) -> int:
    with transaction(course) as db:
        setup = required_setup(db)
    columns = [column for column, name in setup.columns.items() if name == assignment]
    if not client.context.is_same_course(setup.context):
        return 0
    try:
        scores, unreadable = published_scores(course, assignment), None
    except (Problem, OSError) as error:  # nothing is withdrawn, and the other assignments go on
        scores, unreadable = {}, to_plain(error)
    # While a task brings pages up to date, a mark is unpublished for a moment. It is not worth erasing.
    changing = any(task.assignment in (assignment, "") for task in unfinished_tasks(course))
    with transaction(course) as db:
        student_of = {id: user.student for id, user in stored.read_users(db).items() if user.in_context}
    published = {student for student, score in scores.items() if score}
    reach = Reach(len(published), len(published - set(student_of.values())), unreadable)
    if reach != setup.reach.get(assignment):
        with transaction(course, write=True) as db:
            setup = required_setup(db)
            stored.save_setup(db, replace(setup, reach=setup.reach | {assignment: reach}))
    if unreadable:
        return 0
    return sum(_send_column(course, client, column, scores, student_of, changing) for column in columns)


def _send_column(
    course: Course,
    client: Client,
    column: str,
    scores: dict[str, Score | None],
    student_of: dict[str, str],
    changing: bool,
) -> int:
    def record(cells: Iterable[Delivery]) -> None:
        with transaction(course, write=True) as db:
            if column not in required_setup(db).columns:
                raise Problem(Message("lti.no-course"))  # another was accepted meanwhile
            stored.save_deliveries(db, cells)

    with transaction(course) as db:
        cells = stored.read_deliveries(db, column)
    due, resolved = [], []
    for user, student in student_of.items():
        cell, wanted = cells.get(user) or Delivery(column, user, student), scores.get(student)
        has_left = student and student not in scores and student == cell.student  # and keeps their marks
        if has_left or is_settled(cell, wanted):
            if cell.failure:
                resolved.append(replace(cell, failure=None, failures=0, retry_at=None))
        elif is_due(cell, wanted) and (wanted or not changing):
            due.append(replace(cell, student=student or cell.student, wanted=wanted))
    if resolved:
        record(resolved)
    return deliver(client, column, due, record) if due else 0
