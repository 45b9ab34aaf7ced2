"""What platforms' worksheets say, for those whose archives have no times."""

from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from autograder import platforms
from autograder.language.message import joined, message_of
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.platforms.shared.interface import Worksheet
from autograder.platforms.shared.shown import Shown


@dataclass(frozen=True)
class GivenWorksheet:
    platform: str
    sheet: Worksheet


@dataclass(frozen=True)
class Listing:
    """The row that a platform last had for a student."""

    title: str  # the platform's
    shown: Shown


def check_worksheet(course: Course, assignment: str, path: Path) -> GivenWorksheet:
    """As the first platform that accepts it reads it."""
    refusals = []
    for name, worksheets in platforms.worksheets().items():
        try:
            return GivenWorksheet(name, worksheets.check(course, assignment, path))
        except Problem as refusal:
            refusals.append(message_of(refusal))
    raise Problem(joined("\n", refusals))


def last_listings(db: Connection, assignment: str) -> dict[str, Listing]:
    return {
        student: Listing(platforms.title_of(name), shown)
        for name, worksheets in platforms.worksheets().items()
        for student, shown in worksheets.last_shown(db, assignment).items()
    }


def deadline_conflicts(db: Connection, assignment: str) -> list[str]:
    readers = platforms.worksheets().values()
    return [conflict for reader in readers for conflict in reader.deadline_conflicts(db, assignment)]
