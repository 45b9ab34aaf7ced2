"""The one writer of automatic marks, for `riskgrader grade` and stock `nbgrader autograde` alike."""

import hashlib
import json
import secrets
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Table, bindparam, delete, insert, select, update

from autograder.gradebook import tables as t
from autograder.gradebook.actors import actor
from autograder.gradebook.database import stored_now, to_stored
from autograder.gradebook.history import explaining_manual_changes
from autograder.gradebook.layout import Layout, Slot
from autograder.gradebook.scores import Rows, read_rows
from autograder.model.result import Result, Verdict
from autograder.model.stored import encode

Batch = defaultdict[Table, list[dict[str, Any]]]


@dataclass(frozen=True)
class Entry:
    result: Result
    work: str  # digest of the submission
    checks: str  # digest of what graded it
    timestamp: datetime | None


@dataclass(frozen=True)
class Change:
    student: str
    question: str
    before: float | None
    after: float | None


def save(db: Connection, layout: Layout, entries: list[Entry]) -> list[Change]:
    """Store the results, keep manual marks, and give the marks that changed."""
    students = [entry.result.student for entry in entries]
    rows = read_rows(db, layout, students)
    mine = (t.result.c.assignment == layout.name, t.result.c.student.in_(students))
    stored = {
        row.student: row
        for row in db.execute(select(*t.result.c["student", "work", "checks", "manual"]).where(*mine))
    }
    new: Batch = defaultdict(
        list, {table: [] for table in (t.submission, t.submitted_notebook, t.grade, t.comment)}
    )
    changed: Batch = defaultdict(list)
    changes = []
    for entry in entries:
        result, old = entry.result, stored.get(entry.result.student)
        memory = json.loads(old.manual) if old else {"on": {}, "aside": {}}
        if result.status == "graded" or result.student in rows:
            its_changes = _write_rows(layout, entry, rows.get(result.student), memory, new, changed)
            changes += its_changes
            new[t.history] += _history(layout, entry, old, its_changes)
        new[t.result].append(
            {
                "assignment": layout.name,
                "student": result.student,
                "work": entry.work,
                "checks": entry.checks,
                "failed": result.failed,
                "attention": encode(result.attention),
                "manual": json.dumps(memory),
                "body": result.to_json(),
            }
        )
    db.execute(delete(t.result).where(*mine))
    for table, values in new.items():
        if values:
            db.execute(insert(table), values)
    if comments := changed.pop(t.comment, None):
        which = (t.comment.c.notebook_id == bindparam("sheet"), t.comment.c.cell_id == bindparam("cell"))
        db.execute(update(t.comment).where(*which), comments)
    with explaining_manual_changes(db, "regraded: the answer or its points changed"):
        for table, values in changed.items():
            db.execute(update(table).where(table.c.id == bindparam("row")), values)
    return changes


def _new_id() -> str:
    """As long as nbgrader's, but rising: random ids would scatter each save across the whole of every index."""
    return f"{time.time_ns():016x}{secrets.token_hex(8)}"


def _write_rows(
    layout: Layout, entry: Entry, rows: Rows | None, memory: dict[str, Any], new: Batch, changed: Batch
) -> list[Change]:
    result, timestamp = entry.result, to_stored(entry.timestamp)
    if rows is None:
        rows = Rows(_new_id())
        new[t.submission].append(
            {"id": rows.id, "assignment_id": layout.id, "student_id": result.student, "timestamp": timestamp}
        )
    elif rows.timestamp != entry.timestamp:
        changed[t.submission].append({"row": rows.id, "timestamp": timestamp})
    for notebook in set(layout.notebooks.values()) - set(rows.notebooks):
        rows.notebooks[notebook] = id = _new_id()
        new[t.submitted_notebook].append(
            {"id": id, "assignment_id": rows.id, "notebook_id": notebook, "flagged": False}
        )
    verdicts = {verdict.grade_cell: (name, verdict) for name, verdict in result.questions.items()}
    changes = []
    for slot in _slots_of(layout, result, rows):
        place = {"notebook_id": rows.notebooks[layout.notebooks[slot.notebook]], "cell_id": slot.id}
        if slot.takes_comment and slot.id not in rows.comments:
            new[t.comment].append({"id": _new_id(), **place})
        if slot.takes_comment and result.unanswered is not None:
            said = "No response." if f"{slot.notebook}/{slot.name}" in result.unanswered else None
            changed[t.comment].append({"sheet": place["notebook_id"], "cell": slot.id, "auto_comment": said})
        if slot.max_score is None:
            continue
        name, verdict = verdicts.get((slot.notebook, slot.name), (slot.name.removesuffix("-check"), None))
        old = rows.grades.get(slot.id)
        auto, manual, extra = None, old.manual if old else None, old.extra if old else None
        if result.status == "graded":
            auto = verdict.score if verdict else 0.0
            manual, extra = _marked_by_hand(slot, verdict, manual, extra, memory)
        # A plain assignment can leave a scored cell for a person to confirm, as nbgrader does.
        waiting = manual is None and (auto is None or bool(verdict and verdict.outcome == "needs-marking"))
        scores = {
            "auto_score": auto,
            "manual_score": manual,
            "extra_credit": extra,
            "needs_manual_grade": waiting,
        }
        if old is None:
            new[t.grade].append({"id": _new_id(), **place, **scores})
        elif (old.auto, old.manual, old.extra, old.needs_marking) != (auto, manual, extra, waiting):
            changed[t.grade].append({"row": old.id, **scores})
            before, after = old.auto if old.manual is None else old.manual, auto if manual is None else manual
            changes += [Change(result.student, name, before, after)] if before != after else []
    return changes


def _slots_of(layout: Layout, result: Result, rows: Rows) -> list[Slot]:
    """The formgrader counts a student's points from their rows, so a question that was not asked gets none."""
    if not layout.is_pool:
        return layout.slots
    return [
        s for s in layout.slots if s.name.removesuffix("-check") in result.questions or s.id in rows.grades
    ]


def _marked_by_hand(
    slot: Slot, verdict: Verdict | None, manual: float | None, extra: float | None, memory: dict[str, Any]
) -> tuple[float | None, float | None]:
    """A manual mark and extra credit belong to one answer, and wait aside while the student has replaced the
    answer or the question is dropped. The mark follows that answer's points."""
    answer = (
        verdict
        and hashlib.sha256(f"{slot.id}{''.join(verdict.work.split())}{verdict.images}".encode()).hexdigest()[
            :16
        ]
    )
    now = [answer, verdict.max_score] if verdict else [f"dropped {slot.id}", 0]
    then = memory["on"].get(slot.id, now)
    memory["on"][slot.id] = now
    if then == now:
        return manual, extra
    bonuses = memory.setdefault("extra", {})
    if extra is not None:
        bonuses[then[0]] = extra
    if manual is not None and then[1]:
        memory["aside"][then[0]] = manual / then[1]
    share = memory["aside"].pop(now[0], None)
    return None if share is None else round(float(share * now[1]), 6), bonuses.pop(now[0], None)


def _history(layout: Layout, entry: Entry, old: Any, changes: list[Change]) -> list[dict[str, Any]]:
    result = entry.result
    if old is None:
        total = sum(verdict.score or 0 for verdict in result.questions.values())
        reason, changes = "first graded", [Change(result.student, "(automatic part)", None, total)]
    else:
        causes = {
            "new work was handed in": old.work != entry.work,
            "the checks changed": old.checks != entry.checks,
        }
        reason = "regraded: " + (" and ".join(cause for cause in causes if causes[cause]) or "on request")
    common = {
        "assignment": layout.name,
        "manual": False,
        "reason": reason,
        "at": stored_now(),
        "actor": actor(),
    }
    return [common | vars(change) for change in changes]
