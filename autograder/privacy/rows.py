"""A student in the gradebook: their own rows, and their name in other rows."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Table, delete, func, inspect, select, update

from autograder.gradebook import tables as t
from autograder.gradebook.accounts import next_generation
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import Kind, decide
from autograder.gradebook.lti import read_users
from autograder.gradebook.modes import read_exam
from autograder.gradebook.tasks import UNFINISHED
from autograder.gradebook.teams import Teams
from autograder.model.course import Course
from autograder.privacy.mentions import Mentions
from autograder.privacy.subject import Subject

# Their values are dates, numbers and names of ours, which marks depend on and which must stay exact.
EXACT_KINDS: tuple[Kind, ...] = (
    *("deadline", "opening", "cut-off", "extension", "started", "released-late", "platform-deadline"),
    *("platform-status", "platform-group", "group-id", "notebook", "team", "gathered", "mode"),
)
REMARKS = ("flags", "repairs", "problem")  # of a result. Its answers are the classmate's own words


def own_rows(db: Connection, subject: Subject) -> dict[Table, ColumnElement[bool]]:
    """In an order in which they can be deleted."""
    student, owners = subject.student, sorted(subject.owners)
    submissions = select(t.submission.c.id).where(t.submission.c.student_id.in_(owners))
    notebooks = select(t.submitted_notebook.c.id).where(t.submitted_notebook.c.assignment_id.in_(submissions))
    users = [
        user.id
        for user in read_users(db).values()
        if user.student == student.id
        or (
            not (user.student or user.staff)
            and user.email
            and user.email.casefold() == student.email.casefold()
        )
    ]
    by_student = (t.result, t.explanation, t.ticks, t.history, t.decision, t.export, t.lti_delivery)
    return {
        t.comment: t.comment.c.notebook_id.in_(notebooks),
        t.grade: t.grade.c.notebook_id.in_(notebooks),
        t.submitted_notebook: t.submitted_notebook.c.assignment_id.in_(submissions),
        t.submission: t.submission.c.student_id.in_(owners),
        **{table: table.c.student.in_(owners) for table in by_student},
        t.lti_user: t.lti_user.c.id.in_(users),
        t.enrolment: t.enrolment.c.id.in_(owners),
        t.student: t.student.c.id.in_(owners),
        t.stamp: t.stamp.c.student.in_(owners),  # last, since each deletion above renews it
    }


def erase_rows(db: Connection, subject: Subject) -> None:
    for assignment in db.scalars(select(t.decision.c.assignment).filter_by(kind="team").distinct()).all():
        _keep_teams_clock(db, assignment, subject.student.id)
    for table, theirs in own_rows(db, subject).items():
        db.execute(delete(table).where(theirs))
    next_generation(db, f"student:{subject.student.id}")  # their id may be given to someone else
    mentions = subject.mentions
    quoted = json.dumps(subject.student.id)
    for task in db.execute(select(t.task).where(t.task.c.state.not_in(UNFINISHED))).all():
        if quoted in task.arguments + task.outcome or mentions.are_in(task.arguments + task.outcome):
            db.execute(delete(t.task).filter_by(id=task.id))
    for column in (t.decision.c.reason, t.history.c.reason, t.comment.c.manual_comment):
        _rewrite(db, column, mentions.without)
    for column in (t.task.c.arguments, t.result.c.attention, t.rubric_item.c.texts):
        _rewrite(db, column, mentions.without_in_json)
    is_prose = t.decision.c.kind.not_in(EXACT_KINDS)
    _rewrite(db, t.decision.c.value, mentions.without_in_json, is_prose)
    _rewrite(db, t.result.c.body, lambda body: _result_without(body, subject.owners, mentions))
    _rewrite(db, t.publication.c.files, lambda files: _without_keys(files, subject.owners))
    for column in (t.decision.c.actor, t.task.c.actor):  # a student acts too, as in starting a team's exam
        db.execute(update(column.table).where(column == subject.student.name).values({column.name: ""}))


def _keep_teams_clock(db: Connection, assignment: str, student: str) -> None:
    """A team's exam may have been started, or lengthened, by this member alone."""
    exam, team = read_exam(db, assignment), Teams.read(db, assignment).team_of(student)
    if not (exam and team and (others := [id for id in team.members if id != student])):
        return
    if (start := exam.start_of(team.members)) and start != exam.start_of(others):
        decide(db, assignment, others[0], "started", start.isoformat())
    if exam.extra_time(team.members) != exam.extra_time(others):
        decide(db, assignment, others[0], "extra-time", exam.extra_minutes[student])


def _rewrite(
    db: Connection, column: Column[Any], less: Callable[[str], str], *only: ColumnElement[bool]
) -> None:
    keys = list(column.table.primary_key)
    for old, *key in db.execute(select(column, *keys).where(func.length(column) > 0, *only)).all():
        if (new := less(old)) != old:
            this = (name == value for name, value in zip(keys, key, strict=True))
            db.execute(update(column.table).where(*this).values({column.name: new}))


def _result_without(body: str, owners: frozenset[str], mentions: Mentions) -> str:
    result = json.loads(body)
    less = {name: mentions.without(value) if name in REMARKS else value for name, value in result.items()}
    if less.get("carries"):
        less["carries"] = {id: found for id, found in less["carries"].items() if id not in owners}
    return body if less == result else json.dumps(less)


def _without_keys(text: str, owners: frozenset[str]) -> str:
    found = json.loads(text)
    return (
        text if owners.isdisjoint(found) else json.dumps({id: found[id] for id in found if id not in owners})
    )


def drop_old_copies(course: Course) -> None:
    """Deleted rows stay in the database's free space, and in the copies that upgrades made."""
    with transaction(course, write=True) as db:
        engine, quote = db.engine, db.dialect.identifier_preparer.quote
        tables = inspect(db).get_table_names()
        for name in tables:
            if re.match(r"format_\d+_riskgrader_", name):
                db.exec_driver_sql(f"DROP TABLE {quote(name)}")
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
        if db.dialect.name == "sqlite":
            path = Path(str(engine.url.database))
            for copy in path.parent.iterdir():
                if copy.name.startswith(f"{path.name}.format-"):
                    copy.unlink()
            db.exec_driver_sql("VACUUM")
        elif db.dialect.name == "postgresql":
            for name in (*t.THEIRS.tables, *t.OURS.tables):
                db.exec_driver_sql(f"VACUUM FULL {quote(name)}")
