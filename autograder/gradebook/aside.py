"""What a marker gave belongs to one answer. It waits aside while the student has replaced that answer, or while the
question is dropped, and comes back with it.

`memory` is the JSON of a result's `manual` column. Its "on" gives each cell's present answer and points, and its other
parts hold what waits, by answer.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from autograder.gradebook.rubric import Item, Ticks, rescored, share_of
from autograder.model.result import Verdict

DROPPED = "dropped"  # begins what stands for the answer to a question that is not asked
UNREAD = "unread"  # is in the memory while the latest work has no verdicts
IMAGELESS = "imageless"  # for an answer's digest without its images, the work that it stood for
PARTS = ("aside", "extra", "comments", "ticks")


@dataclass(frozen=True)
class ByHand:
    score: float | None = None
    extra: float | None = None
    comment: str | None = None
    ticks: Ticks | None = None


def answer_digest(cell: str, verdict: Verdict) -> str:
    """Spacing does not make another answer."""
    return hashlib.sha256(f"{cell}{''.join(verdict.work.split())}{verdict.images}".encode()).hexdigest()[:16]


def learn_images(cell: str, verdict: Verdict, memory: dict[str, Any], last_work: str, work: str) -> None:
    """0.1.0 took no digest of a plain assignment's images. What was given then stays with the work that had it."""
    if not verdict.images:
        return
    bare, whole = answer_digest(cell, replace(verdict, images="")), answer_digest(cell, verdict)
    present = memory["on"].get(cell, [None])
    if present[0] == bare:
        memory.setdefault(IMAGELESS, {})[bare] = last_work
    if memory.get(IMAGELESS, {}).get(bare) != work:
        return
    del memory[IMAGELESS][bare]
    if present[0] == bare:
        present[0] = whole
    for part in PARTS:
        if bare in memory.get(part, {}):
            memory[part][whole] = memory[part].pop(bare)


def follow_answer(
    cell: str, verdict: Verdict | None, given: ByHand, memory: dict[str, Any], items: Mapping[int, Item]
) -> ByHand:
    """What the cell has now. A score follows its question's points, and any change to its rubric items."""
    now: list[Any] = (
        [answer_digest(cell, verdict), verdict.max_score] if verdict else [f"{DROPPED} {cell}", 0]
    )
    then = memory["on"].get(cell, now)
    memory["on"][cell] = now
    if then == now:
        return _with_todays_rubric(given)  # an undone collect may have kept it out of the gradebook
    _put_aside(given, memory, *then)
    return _take_back(memory, items, *now)


def _put_aside(given: ByHand, memory: dict[str, Any], answer: str, points: float) -> None:
    if given.extra is not None:
        memory.setdefault("extra", {})[answer] = given.extra
    if given.comment:
        memory.setdefault("comments", {})[answer] = given.comment
    if given.score is not None:
        memory["aside"][answer] = given.score / points if points else 0
        if ticks := given.ticks:
            memory.setdefault("ticks", {})[answer] = [[item.id for item in ticks.items], ticks.counted]


def _take_back(memory: dict[str, Any], items: Mapping[int, Item], answer: str, points: float) -> ByHand:
    share, extra, comment, ticked = (memory.get(part, {}).pop(answer, None) for part in PARTS)
    if share is None:
        return ByHand(None, extra, comment)
    score = round(float(share * points), 6)
    if not ticked:
        return ByHand(score, extra, comment)
    ids, counted = ticked
    ticks = Ticks(tuple(items[id] for id in ids), counted, points)
    return _with_todays_rubric(ByHand(score, extra, comment, ticks))


def _with_todays_rubric(given: ByHand) -> ByHand:
    if given.score is None or (ticks := given.ticks) is None:
        return given
    return replace(
        given, score=rescored(given.score, ticks), ticks=replace(ticks, counted=share_of(ticks.items))
    )
