"""The long actions that staff have asked the server for. They are rows, so a restart loses none."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, func, insert, select, update

from autograder.gradebook.actors import actor
from autograder.gradebook.database import stored_now
from autograder.gradebook.tables import task
from autograder.language.message import from_plain, to_plain

State = Literal["waiting", "running", "stopping", "done", "failed"]
UNFINISHED: tuple[State, ...] = ("waiting", "running", "stopping")


@dataclass(frozen=True)
class Task:
    id: int
    name: str  # of its function, under autograder.services
    assignment: str
    arguments: dict[str, Any]
    by: str
    at: datetime
    state: State
    stage: str
    done: int
    total: int
    lines: list[str]  # what it did, or why it failed
    data: dict[str, Any]  # for its page

    @property
    def finished(self) -> bool:
        return self.state not in UNFINISHED

    @property
    def kind(self) -> str:
        return self.name.rpartition(".")[2]


def add_task(db: Connection, name: str, assignment: str, arguments: dict[str, Any]) -> int:
    """A second press of a button joins the task that is still waiting."""
    asked = {"name": name, "assignment": assignment, "arguments": json.dumps(arguments, sort_keys=True)}
    if same := db.scalar(select(task.c.id).filter_by(state="waiting", **asked)):
        return int(same)
    row = asked | {
        "actor": actor(),
        "at": stored_now(),
        "state": "waiting",
        "progress": "{}",
        "outcome": "{}",
    }
    return int(db.execute(insert(task).returning(task.c.id), row).scalar_one())


def set_state(db: Connection, id: int, state: State, *, only_from: tuple[State, ...] = UNFINISHED) -> None:
    db.execute(update(task).where(task.c.id == id, task.c.state.in_(only_from)).values(state=state))


def set_progress(db: Connection, id: int, stage: str, done: int, total: int) -> None:
    progress = json.dumps({"stage": to_plain(stage), "done": done, "total": total})
    db.execute(update(task).where(task.c.id == id).values(progress=progress))


def end_task(db: Connection, id: int, state: State, lines: list[str], data: dict[str, Any]) -> None:
    outcome = json.dumps({"lines": to_plain(lines), "data": data})
    unfinished = (task.c.id == id, task.c.state.in_(UNFINISHED))
    db.execute(update(task).where(*unfinished).values(state=state, outcome=outcome))


def read_task(db: Connection, id: int) -> Task | None:
    return next(iter(_read(db, task.c.id == id)), None)


def unfinished_tasks(db: Connection) -> list[Task]:
    return _read(db, task.c.state.in_(UNFINISHED))


def latest_task(db: Connection, assignment: str, name: str) -> Task | None:
    latest = select(task.c.id).filter_by(assignment=assignment, name=name).order_by(task.c.id.desc()).limit(1)
    return next(iter(_read(db, task.c.id == latest.scalar_subquery())), None)


def last_finished_tasks(db: Connection, assignment: str) -> list[Task]:
    """The latest of each kind."""
    finished = (task.c.assignment == assignment, task.c.state.not_in(UNFINISHED))
    return _read(db, task.c.id.in_(select(func.max(task.c.id)).where(*finished).group_by(task.c.name)))


def last_arguments(db: Connection, *names: str) -> dict[str, Any]:
    """Of the latest of these tasks that succeeded, on any assignment."""
    done = select(task.c.arguments).where(task.c.name.in_(names), task.c.state == "done")
    return dict(json.loads(db.scalar(done.order_by(task.c.id.desc()).limit(1)) or "{}"))


def _read(db: Connection, condition: ColumnElement[bool]) -> list[Task]:
    return [_task(row) for row in db.execute(select(task).where(condition).order_by(task.c.id))]


def _task(row: Any) -> Task:
    progress, outcome = json.loads(row.progress), json.loads(row.outcome)
    return Task(
        row.id,
        row.name,
        row.assignment,
        json.loads(row.arguments),
        row.actor,
        row.at.replace(tzinfo=UTC),
        row.state,
        stage=from_plain(progress.get("stage", "")),
        done=progress.get("done", 0),
        total=progress.get("total", 0),
        lines=from_plain(outcome.get("lines", [])),
        data=outcome.get("data", {}),
    )
