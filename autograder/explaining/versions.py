"""Edited versions of some code, the likeliest first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import nsmallest
from itertools import combinations, permutations
from typing import Any

import numpy as np
from rapidfuzz.distance import Indel

from autograder.dialects.edit import COMMON, Edit, Scope, Splice, edited
from autograder.dialects.interface import Editing

PULL = 0.3  # what one token nearer to the guide takes off an edit's cost
STRONGEST_PULL = 5  # tokens
PAIRED = 40  # the likeliest edits, of which every pair is a candidate
REPEATED = 8  # likewise, among the edits of one kind
REMOVING = {"extra_term", "extra_factor", "one_case_only"}
BORROWING = {"quantity", "fixed_number", "missing_term", "missing_factor"}
CLOSE = 2e-3  # for the value that two edits should give together


@dataclass(frozen=True)
class Change:
    edit: Edit
    source: str  # that it was made in

    @property
    def line(self) -> int:
        """Counted from 0."""
        return self.source.count("\n", 0, self.edit.splices[0].start)


@dataclass(frozen=True)
class Version:
    source: str
    changes: tuple[Change, ...] = ()
    cost: float = 0

    @property
    def plain_cost(self) -> float:
        """Whatever the guide says."""
        return sum(change.edit.cost for change in self.changes)

    @property
    def is_a_rewrite(self) -> bool:
        """It takes the student's own work out of a line and puts the guide's in, which explains nothing."""
        for one, other in permutations(self.changes, 2):
            slips = one.edit.slip, other.edit.slip
            swallows = slips[0] == "quantity" and (
                other.edit.new in one.edit.old or one.edit.new in other.edit.old
            )
            if one.line == other.line and (swallows or (slips[0] in BORROWING and slips[1] in REMOVING)):
                return True
        return False


def distance_to(guide: str, editing: Editing) -> Callable[[str], float]:
    """In tokens, both as they come and in any order."""
    tokens = editing.tokens
    wanted = tokens(guide)
    bag = sorted(wanted)

    def distance(source: str) -> float:
        own = tokens(source)
        return (Indel.distance(own, wanted) + Indel.distance(sorted(own), bag)) / 2

    return distance


def one_edit_from(parent: Version, scope: Scope, editing: Editing) -> list[Version]:
    """An edit is likelier if it undoes a common slip, and if it makes the code more like the guide."""
    distance = distance_to(scope.guide, editing)
    start = distance(parent.source)
    versions: dict[str, Version] = {}
    for edit in sorted(editing.edits(parent.source, scope), key=lambda edit: edit.cost):
        source = edited(parent.source, [edit])
        if source != parent.source and source not in versions:
            # The guide may have no loop at all, so it says nothing against a line that is moved or added.
            farthest = STRONGEST_PULL / 2 if edit.advice in ("replace", "everywhere", "exchange") else 0
            nearer = max(-farthest, min(STRONGEST_PULL, start - distance(source)))
            changes = (*parent.changes, Change(edit, parent.source))
            versions[source] = Version(source, changes, parent.cost + edit.cost - PULL * nearer)
    return sorted(versions.values(), key=lambda version: version.cost)


def repeated_slips(singles: Sequence[Version], editing: Editing) -> list[Version]:
    """The same edit in two places."""
    tokens = editing.tokens
    alike: dict[object, list[Version]] = {}
    for version in singles:
        if (edit := version.changes[0].edit).cost <= COMMON + 0.5:
            old, new = set(tokens(edit.old)), set(tokens(edit.new))
            alike.setdefault((edit.slip, frozenset(old ^ new) - {"(", ")"}), []).append(version)
    pairs = (together(*pair) for group in alike.values() for pair in combinations(group[:REPEATED], 2))
    return sorted(filter(None, pairs), key=lambda version: version.cost)


def likely_pairs(singles: Sequence[Version]) -> list[Version]:
    pairs = (together(*pair) for pair in combinations(singles[:PAIRED], 2))
    return sorted(filter(None, pairs), key=lambda version: version.cost)


def promising_pairs(
    singles: Sequence[Version], values: Sequence[Any], start: Any, wanted: Any, most: int
) -> list[Version]:
    """Those that would give the `wanted` numbers, if the effects of their two edits added up or multiplied."""
    start, wanted = np.ravel(start), np.ravel(wanted)
    usable = [at for at, value in enumerate(values) if value is not None and np.any(np.ravel(value) != start)]
    if len(usable) < 2 or not wanted.size:
        return []
    table = np.array([np.ravel(values[at]) for at in usable])
    costs = np.array([singles[at].cost for at in usable])

    def matching() -> Iterator[tuple[float, int, int]]:
        tolerance = CLOSE * np.abs(wanted).max()
        entry = int(np.abs(wanted - start).argmax())
        with np.errstate(all="ignore"):
            for needed in (wanted - table + start, wanted / table * start):
                near = np.abs(needed[:, None, entry] - table[None, :, entry]) <= tolerance
                first, second = np.nonzero(np.triu(near, 1))
                whole = (np.abs(needed[first] - table[second]) <= tolerance).all(axis=1)
                first, second = first[whole], second[whole]
                yield from zip(costs[first] + costs[second], first, second, strict=True)

    best = nsmallest(4 * most, set(matching()))
    pairs = (together(singles[usable[first]], singles[usable[second]]) for _, first, second in best)
    return list(filter(None, pairs))[:most]


def together(first: Version, second: Version) -> Version | None:
    """Both are one edit from the same code."""
    one, other = first.changes[-1], second.changes[-1]
    if one.edit.overlaps(other.edit):
        return _nested(first, second) or _nested(second, first)
    changes = sorted((one, other), key=lambda change: change.edit.splices[0])
    return Version(edited(one.source, [one.edit, other.edit]), tuple(changes), first.cost + second.cost)


def _nested(inner: Version, outer: Version) -> Version | None:
    """The outer edit is made again, around what the inner one leaves."""
    within, around = inner.changes[-1], outer.changes[-1].edit
    if len(around.splices) > 1:
        return None
    [(start, end, text)] = around.splices
    first, last = min(within.edit.splices).start, max(within.edit.splices).end
    growth = len(inner.source) - len(within.source)
    before, after = within.source[first:last], inner.source[first : last + growth]
    if not (start <= first < last <= end and text.count(before) == 1):
        return None
    text, old = text.replace(before, after), inner.source[start : end + growth]
    again = replace(around, splices=(Splice(start, end + growth, text),), old=old, new=text)
    return Version(
        edited(inner.source, [again]), (within, Change(again, inner.source)), inner.cost + outer.cost
    )


def in_batches(versions: Sequence[Version], sizes: Sequence[int]) -> Iterator[list[Version]]:
    start = 0
    for size in sizes:
        if batch := list(versions[start : start + size]):
            yield batch
        start += size
