"""The one writer of automatic marks, for `riskgrader grade` and stock `nbgrader autograde` alike."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Table, bindparam, delete, insert, select, update

from autograder.gradebook import tables as t
from autograder.gradebook.actors import actor
from autograder.gradebook.aside import UNREAD, ByHand, follow_answer, learn_images
from autograder.gradebook.database import stored_now, to_stored
from autograder.gradebook.history import AUTOMATIC_PART, explaining_manual_changes
from autograder.gradebook.layout import Layout, Slot
from autograder.gradebook.rubric import Item, Ticks, read_items, store_ticks
from autograder.gradebook.scores import Rows, comment_cells, new_id, read_rows
from autograder.model.result import Result
from autograder.model.stored import encode

Batch = defaultdict[Table, list[dict[str, Any]]]
IN_ORDER = (t.submission, t.submitted_notebook, t.grade, t.comment)  # each after those it refers to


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


@dataclass
class Pending:
    """The rows of many students, so that each table is written once."""

    new: Batch = field(default_factory=lambda: defaultdict(list, {table: [] for table in IN_ORDER}))
    changed: Batch = field(default_factory=lambda: defaultdict(list))
    auto_comments: list[dict[str, Any]] = field(default_factory=list)
    comments: list[dict[str, Any]] = field(default_factory=list)
    ticks: dict[tuple[str, str], Ticks | None] = field(default_factory=dict)

    def write(self, db: Connection, assignment: str) -> None:
        for table, values in self.new.items():
            if values:
                db.execute(insert(table), values)
        which = (t.comment.c.notebook_id == bindparam("sheet"), t.comment.c.cell_id == bindparam("cell"))
        for values in filter(None, (self.auto_comments, self.comments)):
            db.execute(update(t.comment).where(*which), values)
        store_ticks(db, assignment, self.ticks)
        with explaining_manual_changes(db, "regraded: the answer or its points changed"):
            for table, values in self.changed.items():
                db.execute(update(table).where(table.c.id == bindparam("row")), values)


def save(db: Connection, layout: Layout, entries: list[Entry]) -> list[Change]:
    """Store the results, keep manual marks, and give the marks that changed."""
    students = [entry.result.student for entry in entries]
    rows = read_rows(db, layout, students)
    mine = (t.result.c.assignment == layout.name, t.result.c.student.in_(students))
    stored = {
        row.student: row
        for row in db.execute(select(*t.result.c["student", "work", "checks", "manual"]).where(*mine))
    }
    pending, items, comments = Pending(), read_items(db, layout.name), comment_cells(layout)
    changes = []
    for entry in entries:
        result, old = entry.result, stored.get(entry.result.student)
        memory = json.loads(old.manual) if old else {"on": {}, "aside": {}}
        memory.pop(UNREAD, None)
        if result.status != "graded":
            memory[UNREAD] = True
        if result.status == "graded" or result.student in rows:
            its_changes = _write_rows(
                layout,
                entry,
                old.work if old else "",
                rows.get(result.student),
                memory,
                items,
                comments,
                pending,
            )
            changes += its_changes
            pending.new[t.history] += _history(layout, entry, old, its_changes)
        pending.new[t.result].append(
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
    pending.write(db, layout.name)
    return changes


def _write_rows(
    layout: Layout,
    entry: Entry,
    last_work: str,
    rows: Rows | None,
    memory: dict[str, Any],
    items: dict[int, Item],
    comments: dict[str, str],
    pending: Pending,
) -> list[Change]:
    result, timestamp = entry.result, to_stored(entry.timestamp)
    new, changed = pending.new, pending.changed
    if rows is None:
        rows = Rows(new_id())
        new[t.submission].append(
            {"id": rows.id, "assignment_id": layout.id, "student_id": result.student, "timestamp": timestamp}
        )
    elif rows.timestamp != entry.timestamp:
        changed[t.submission].append({"row": rows.id, "timestamp": timestamp})
    for notebook in set(layout.notebooks.values()) - set(rows.notebooks):
        rows.notebooks[notebook] = id = new_id()
        new[t.submitted_notebook].append(
            {"id": id, "assignment_id": rows.id, "notebook_id": notebook, "flagged": False}
        )
    verdicts = {verdict.grade_cell: (name, verdict) for name, verdict in result.questions.items()}
    changes = []
    for slot in _slots_of(layout, result, rows):
        place = {"notebook_id": rows.notebooks[layout.notebooks[slot.notebook]], "cell_id": slot.id}
        if slot.takes_comment and slot.id not in rows.comments:
            new[t.comment].append({"id": new_id(), **place})
        if slot.takes_comment and result.unanswered is not None:
            said = "No response." if f"{slot.notebook}/{slot.name}" in result.unanswered else None
            pending.auto_comments.append(
                {"sheet": place["notebook_id"], "cell": slot.id, "auto_comment": said}
            )
        if slot.max_score is None:
            continue
        name, verdict = verdicts.get((slot.notebook, slot.name), (slot.name.removesuffix("-check"), None))
        old = rows.grades.get(slot.id)
        had = ByHand(comment=rows.comments.get(comments[slot.id]))
        if old:
            had = ByHand(old.manual, old.extra, had.comment, rows.ticks_of(old))
        auto, has = None, had
        if result.status == "graded":
            auto = verdict.score if verdict else 0.0
            if verdict:
                learn_images(slot.id, verdict, memory, last_work, entry.work)
            has = follow_answer(slot.id, verdict, had, memory, items)
        if has.comment != had.comment:
            where = {"sheet": place["notebook_id"], "cell": comments[slot.id]}
            pending.comments.append(where | {"manual_comment": has.comment})
        if old and has.ticks != had.ticks:
            pending.ticks[result.student, old.id] = has.ticks
        manual, extra = has.score, has.extra
        # A plain assignment can leave a scored cell for a person to confirm, as nbgrader does.
        waiting = manual is None and (auto is None or bool(verdict and verdict.outcome == "needs-marking"))
        scores = {
            "auto_score": auto,
            "manual_score": manual,
            "extra_credit": extra,
            "needs_manual_grade": waiting,
        }
        if old is None:
            new[t.grade].append({"id": new_id(), **place, **scores})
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


def _history(layout: Layout, entry: Entry, old: Any, changes: list[Change]) -> list[dict[str, Any]]:
    result = entry.result
    if old is None:
        total = sum(verdict.score or 0 for verdict in result.questions.values())
        reason, changes = "first graded", [Change(result.student, AUTOMATIC_PART, None, total)]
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
