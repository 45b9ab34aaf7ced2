"""Read answers for a marker, and save what the marker gives them.

A page sends back the `version` of the answer that it showed. Checking it and writing are one transaction.
"""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, insert, select, update

from autograder.gradebook import tables as t
from autograder.gradebook.aside import ByHand, answer_digest
from autograder.gradebook.decisions import record_change
from autograder.gradebook.history import explaining_manual_changes
from autograder.gradebook.layout import Layout
from autograder.gradebook.marks.bounds import awaits_a_person, doubt_about, extra_limit, with_extra
from autograder.gradebook.marks.questions import Question
from autograder.gradebook.rubric import Item, Ticks, score_of, share_of, store_ticks
from autograder.gradebook.scores import Grade, Rows, new_id, read_results, read_rows
from autograder.gradebook.teams import Teams
from autograder.language.message import Message, joined
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.result import Result, Verdict
from autograder.model.submission import Submission

LONGEST_COMMENT = 10_000  # characters
DECIMALS, LARGEST = 4, 999_999_999.0  # of a number in a form


class Refused(Problem):
    """Nothing was saved, and the marker can put it right."""


class Outdated(Refused):
    """The answer, or its mark, is no longer the one that the marker saw."""


@dataclass(frozen=True)
class Given:
    """What a form holds. With no score, the items give it or, with no item, the grader."""

    score: float | None = None
    extra: float | None = None
    comment: str = ""
    items: tuple[int, ...] = ()

    @classmethod
    def tidied(
        cls, score: float | None, extra: float | None, comment: str, items: Collection[int]
    ) -> "Given":
        """So that what goes through a form untouched comes back equal."""
        text = comment.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "\ufffd").strip()
        return cls(_typeable(score), _typeable(extra) or None, text, tuple(sorted(set(items))))

    def score_with(self, items: Sequence[Item], out_of: float) -> float | None:
        return score_of(items, out_of) if self.score is None and items else self.score

    @property
    def is_empty(self) -> bool:
        return self == Given()

    @property
    def digest(self) -> str:
        return _digest(self)


@dataclass(frozen=True)
class Answer:
    owner: str
    question: Question
    verdict: Verdict  # as graded
    result: Result | None  # None if stock nbgrader graded it
    rows: Rows
    digest: str  # changes when the student replaces it
    ready: bool  # else the work has changed, and is waiting to be graded again
    assignment_points: float

    @property
    def grade(self) -> Grade:
        return self.rows.grades[self.question.cell]

    @property
    def points(self) -> float:
        return float(self.verdict.max_score)

    @property
    def extra_limit(self) -> float:
        return extra_limit(self.points, self.assignment_points)

    @property
    def doubt(self) -> str | None:
        return doubt_about(self.grade, self.question.name, self.points, self.assignment_points)

    @property
    def score(self) -> float | None:
        """With any extra credit. None while it waits for a person."""
        return None if awaits_a_person(self.grade) or self.doubt else with_extra(self.grade)

    @property
    def by_hand(self) -> ByHand:
        comment = self.rows.comments.get(self.question.comment_cell)
        return ByHand(self.grade.manual, self.grade.extra, comment, self.rows.ticks_of(self.grade))

    @property
    def items(self) -> list[Item]:
        ticks = self.rows.ticks_of(self.grade)
        return ticks.live if ticks else []

    @property
    def given(self) -> Given:
        hand = self.by_hand
        from_items = (
            hand.score is not None and hand.ticks and hand.ticks.live and hand.ticks.gives(hand.score)
        )
        ids = [item.id for item in self.items]
        return Given.tidied(None if from_items else hand.score, hand.extra, hand.comment or "", ids)

    @property
    def version(self) -> str:
        return f"{self.digest}.{self.given.digest}"

    @property
    def is_comparable(self) -> bool:
        """Whether the same text means the same answer."""
        return bool(self.verdict.work.strip()) and not _has_unknown_images(self.verdict)


def read_answers(
    db: Connection, course: Course, layout: Layout, teams: Teams, question: Question, owners: Collection[str]
) -> dict[str, Answer]:
    """Of those owners who have one."""
    rows = read_rows(db, layout, owners)
    results = {result.student: result for result in read_results(db, layout.name, owners)}
    graded = select(t.result.c.student, t.result.c.work).filter_by(assignment=layout.name)
    works = {row.student: row.work for row in db.execute(graded.where(t.result.c.student.in_(owners)))}
    answers = {}
    for owner in owners:
        if owner not in rows or question.cell not in rows[owner].grades:
            continue
        folder, result = course.folder("submitted", owner, layout.name), results.get(owner)
        work = Submission.at(folder, owner, course.settings.limits) if folder.is_dir() else None
        verdict = result.questions.get(question.name) if result else None
        if result is None:  # stock nbgrader records only the time of what it graded
            ready = not (work and work.timestamp) or work.timestamp == rows[owner].timestamp
            notebook = course.folder("autograded", owner, layout.name) / f"{question.notebook}.ipynb"
            identity = f"{rows[owner].timestamp} {notebook.exists() and notebook.stat().st_mtime_ns}"
        elif verdict is None:
            ready, identity = False, ""
        else:
            ready = not teams.loose_work(course, owner) and (work is None or work.digest == works[owner])
            identity = works[owner] if _has_unknown_images(verdict) else answer_digest(question.cell, verdict)
        verdict = verdict or Verdict("needs-marking", None, question.points, written=question.written)
        digest = _digest(identity, float(verdict.max_score))
        answers[owner] = Answer(
            owner, question, verdict, result, rows[owner], digest, ready, layout.max_score
        )
    return answers


def is_untouched(given: Given, version: str) -> bool:
    return version.partition(".")[2] == given.digest


def give(
    db: Connection,
    assignment: str,
    answer: Answer,
    given: Given,
    version: str,
    rubric: Sequence[Item],
    reason: str = "",
) -> float | None:
    """Call it in the transaction that read the answer. Gives its score. Sending the same again changes nothing."""
    if not answer.ready:
        raise Refused(Message("marking.not-ready"))
    if version.partition(".")[0] != answer.digest:
        raise Outdated(Message("marking.replaced"))
    old, new = answer.by_hand, _resolved(answer, given, rubric)
    items = new.ticks.live if new.ticks else []
    if (old.score, old.extra, old.comment, answer.items) == (new.score, new.extra, new.comment, items):
        return answer.score
    if version != answer.version:
        raise Outdated(Message("marking.marked-meanwhile"))
    waiting = new.score is None and (
        answer.grade.auto is None or bool(answer.result and answer.verdict.outcome == "needs-marking")
    )
    with explaining_manual_changes(db, reason):
        scores = {"manual_score": new.score, "extra_credit": new.extra, "needs_manual_grade": waiting}
        db.execute(update(t.grade).filter_by(id=answer.grade.id), scores)
    store_ticks(db, assignment, {(answer.owner, answer.grade.id): new.ticks})
    name = answer.question.name
    if items != answer.items:
        texts = joined("; ", (item.text(db.info["course"].settings.language) for item in items))
        told = Message(
            "marking.items-given" if items else "marking.items-removed", question=name, items=texts
        )
        record_change(db, assignment, told, answer.owner, reason)
    if new.comment != old.comment:
        _store_comment(db, answer, new.comment)
        key = "marking.comment-given" if new.comment else "marking.comment-removed"
        record_change(db, assignment, Message(key, question=name, text=given.comment), answer.owner, reason)
    grade = Grade(answer.grade.id, answer.grade.auto, new.score, new.extra, waiting)
    return None if waiting else with_extra(grade)


def last_marker(db: Connection, assignment: str, answer: Answer) -> tuple[str, datetime] | None:
    """Who last changed its score, items or comment, and when. Another program leaves no name."""
    whose = {"assignment": assignment, "student": answer.owner}
    scores = select(t.history.c.actor, t.history.c.at).filter_by(
        **whose, question=answer.question.cell_name, manual=True
    )
    notes = select(*t.decision.c["actor", "at", "value"]).filter_by(**whose, kind="change")
    changes = [
        *db.execute(scores.order_by(t.history.c.id.desc()).limit(1)),
        *(
            row
            for row in db.execute(notes.order_by(t.decision.c.id.desc()))
            if json.loads(row.value).get("values", {}).get("question") == answer.question.name
        ),
    ]
    last = max(changes, key=lambda row: row.at.replace(microsecond=0), default=None)
    return (last.actor or "", last.at.replace(tzinfo=UTC)) if last else None


def _resolved(answer: Answer, given: Given, rubric: Sequence[Item]) -> ByHand:
    """A field that was left as it was keeps its exact value."""
    name, old, shown = answer.question.name, answer.by_hand, answer.given
    items = [item for item in rubric if item.id in given.items]
    if len(items) != len(given.items):
        raise Refused(Message("marking.no-such-item"))
    if given.score is not None and not 0 <= given.score <= round(answer.points, DECIMALS):
        raise Refused(
            Message("gradebook.out-of-range", what=name, max_score=answer.points, score=given.score)
        )
    # Another program may have taken points off in this way.
    least = -answer.extra_limit if given.extra == shown.extra else 0
    if given.extra and not least <= given.extra <= answer.extra_limit:
        raise Refused(Message("marking.extra-out-of-range", limit=answer.extra_limit, extra=given.extra))
    if len(given.comment) > LONGEST_COMMENT:
        raise Refused(Message("marking.comment-too-long", limit=LONGEST_COMMENT))
    if given.score is None:
        score = given.score_with(items, answer.points)
    else:
        score = old.score if given.score == shown.score else min(given.score, answer.points)
    return ByHand(
        score,
        old.extra if given.extra == shown.extra else given.extra,
        old.comment if given.comment == shown.comment else given.comment or None,
        Ticks(tuple(items), share_of(items), answer.points) if items else None,
    )


def _store_comment(db: Connection, answer: Answer, comment: str | None) -> None:
    place = {
        "notebook_id": answer.rows.notebooks[answer.question.notebook_id],
        "cell_id": answer.question.comment_cell,
    }
    if answer.question.comment_cell in answer.rows.comments:
        db.execute(update(t.comment).filter_by(**place), {"manual_comment": comment})
    else:
        db.execute(insert(t.comment), {"id": new_id(), "manual_comment": comment, **place})


def _has_unknown_images(verdict: Verdict) -> bool:
    """A plain assignment's verdict that 0.1.0 stored has no digest of pasted images, all called image.png."""
    return "attachment:" in verdict.work and not verdict.images


def _typeable(number: float | None) -> float | None:
    return None if number is None else round(max(-LARGEST, min(LARGEST, number)), DECIMALS) + 0.0


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
