"""What only an author's code can tell about a class, kept from the last time that it ran.

Pages read it, since no request runs that code. It is a cache: without it they say less, and nothing wrong.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autograder.gradebook.marks.reading import Mark, one_per_owner
from autograder.grading.dependencies import setting_digest
from autograder.language.message import Message, from_plain, to_plain
from autograder.model.course import Course
from autograder.system.digests import files_under
from autograder.system.files import write_whole

LARGEST_READ = 1_000_000  # bytes. A larger file of the source is known by its size and date

Finding = tuple[str, str]  # an owner, and a message


@dataclass(frozen=True)
class Checks:
    """As the last grading found them."""

    digest: str = ""
    sources: str = ""
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Copying:
    compared: str = ""  # a digest of the work
    findings: list[Finding] = field(default_factory=list)


def sources_digest(course: Course, assignment: str) -> str:
    """Changes with the assignment's files, and runs none of them."""
    digest = hashlib.sha256(setting_digest(course).encode())
    for path in sorted([*files_under(course.source(assignment)), *course.step("source").glob("*.py")]):
        found = path.stat()
        is_small = found.st_size <= LARGEST_READ
        digest.update(path.read_bytes() if is_small else f"{found.st_size} {found.st_mtime}".encode())
    return digest.hexdigest()


def record_checks(course: Course, assignment: str, checks: Checks) -> None:
    _write(course, assignment, "checks", [checks.digest, checks.sources, checks.notices])


def recall_checks(course: Course, assignment: str) -> Checks:
    return Checks(*_read(course, assignment, "checks"))


def count_outdated(course: Course, assignment: str, last: Checks, digests: list[str]) -> int:
    """How many of these results were given by checks that have changed since."""
    if not (last.digest and digests):
        return 0
    by_last = digests.count(last.digest)
    return len(digests) - by_last if sources_digest(course, assignment) == last.sources else by_last


def look_for_copying(course: Course, assignment: str, marks: list[Mark]) -> Copying:
    """Grading has already flagged the notebooks that carry a classmate's data."""
    from autograder.reports.copying import find_copying  # slow to import, and grading does not need it

    results = (mark.result for mark in one_per_owner(marks) if mark.result)
    findings: list[Finding] = [
        (
            found.student,
            Message(
                "services.finding",
                finding=Message("services.typed-answers", classmate=found.classmate),
                names=list(found.names),
                odds=found.odds,
            ),
        )
        for found in find_copying(course, assignment, results)
        if found.chance is not None
    ]
    return Copying(work_digest(marks), findings)


def record_copying(course: Course, assignment: str, copying: Copying) -> None:
    _write(course, assignment, "copying", [copying.compared, copying.findings])


def recall_copying(course: Course, assignment: str) -> Copying:
    return Copying(*_read(course, assignment, "copying"))


def work_digest(marks: Iterable[Mark]) -> str:
    return _digest([(mark.owner, mark.work, mark.checks) for mark in marks if mark.result])


def marks_digest(marks: Iterable[Mark]) -> str:
    """Tells whether a file that was made from these marks still holds."""
    return _digest(
        [
            (
                (mark.student.id, mark.status, mark.score, mark.max_score, mark.work, mark.checks),
                mark.deadline and mark.deadline.timestamp(),  # an extension takes a zero back
                [verdict.score for verdict in mark.questions.values()],
            )
            for mark in marks
        ]
    )


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:24]


def _path(course: Course, assignment: str, topic: str) -> Path:
    return course.root / ".runs" / ".surveys" / f"{assignment}.{topic}.json"


def _write(course: Course, assignment: str, topic: str, fields: list[Any]) -> None:
    write_whole(_path(course, assignment, topic), json.dumps(to_plain(fields)))


def _read(course: Course, assignment: str, topic: str) -> list[Any]:
    try:
        return list(from_plain(json.loads(_path(course, assignment, topic).read_bytes())))
    except (OSError, ValueError):
        return []
