"""How the assignments make up the term's total. It is kept in term.toml, which a course need not have."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
import tomlkit

from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.system.files import decode, write_whole

TERM_FILE = "term.toml"
LARGEST = 1_000_000


class Category(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Its assignments weigh the same, and together they have its weight."""

    assignments: list[str]
    weight: float = 1
    best: int | None = None  # how many of them count; None for all


@dataclass(frozen=True)
class Total:
    value: float | None  # None when nothing counts yet
    dropped: frozenset[str] = frozenset()  # assignments that are not among a category's best


@dataclass(frozen=True)
class Weighting:
    scale: float = 100  # what the total is out of
    weights: dict[str, float] = field(default_factory=dict)  # of assignments in no category; 1 unless given
    categories: dict[str, Category] = field(default_factory=dict)

    def category_of(self, assignment: str) -> str | None:
        return next((name for name, its in self.categories.items() if assignment in its.assignments), None)

    def counts(self, assignment: str) -> bool:
        category = self.category_of(assignment)
        return (self.categories[category].weight if category else self.weights.get(assignment, 1)) > 0

    def total(self, shares: Mapping[str, float]) -> Total:
        """`shares` are marks out of 1. What is not among them is left out, with its weight."""
        parts = [(self.weights.get(name, 1), shares[name]) for name in shares if not self.category_of(name)]
        dropped: set[str] = set()
        for category in self.categories.values():
            ranked = sorted(set(category.assignments) & set(shares), key=lambda name: (-shares[name], name))
            if kept := ranked[: category.best]:
                parts.append((category.weight, math.fsum(shares[name] for name in kept) / len(kept)))
                dropped.update(ranked[len(kept) :])
        if not (weight := math.fsum(weight for weight, _ in parts)):
            return Total(None)
        mean = math.fsum(weight * share for weight, share in parts) / weight
        return Total(round(self.scale * mean, 6), frozenset(dropped))

    def require_sound(self) -> None:
        if not 0 < self.scale < LARGEST:
            raise Problem(Message("term.bad-scale"))
        weights = [*self.weights.items(), *((name, its.weight) for name, its in self.categories.items())]
        for name, weight in weights:
            if not 0 <= weight < LARGEST:
                raise Problem(Message("term.bad-weight", name=name))
        placed = set(self.weights)
        for name, category in self.categories.items():
            if not name.strip():
                raise Problem(Message("term.no-name"))
            if category.best is not None and not 1 <= category.best <= len(category.assignments):
                raise Problem(Message("term.bad-best", name=name, most=len(category.assignments)))
            for assignment in category.assignments:
                if assignment in placed:
                    raise Problem(Message("term.twice", assignment=assignment))
                placed.add(assignment)

    @property
    def named(self) -> set[str]:
        return set(self.weights).union(*(category.assignments for category in self.categories.values()))


def read_weighting(course: Course) -> Weighting:
    path = course.root / TERM_FILE
    try:
        given = tomllib.loads(decode(path.read_bytes())) if path.exists() else {}
        if unknown := set(given) - set(vars(Weighting())):
            raise ValueError(Message("course.unknown-setting", unknown=repr(min(unknown))))
        weighting = msgspec.convert(given, Weighting)
        weighting.require_sound()
    except (ValueError, Problem) as error:
        raise Problem(Message("term.bad-file", path=path, error=error)) from error
    return weighting


def write_weighting(course: Course, weighting: Weighting) -> None:
    fields: dict[str, Any] = msgspec.to_builtins(weighting)
    write_whole(
        course.root / TERM_FILE, tomlkit.dumps({name: value for name, value in fields.items() if value})
    )
