"""A student in the course folder: their own files, and those that speak of the class."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder.gradebook.database import transaction
from autograder.gradebook.publications import is_copy, read_publications
from autograder.gradebook.tasks import unfinished_tasks
from autograder.grading.kept_runs import FOLDER as KEPT_RUNS
from autograder.intake import journal
from autograder.intake.attempts import Attempts
from autograder.intake.inbox import Receipts
from autograder.intake.shelves import Shelf, numbered, shelf
from autograder.intake.unmatched import Parcel, Unmatched
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.platforms.exchange.course_id import pinned_folder
from autograder.privacy.mentions import ERASED, Mentions
from autograder.privacy.subject import Subject
from autograder.system.files import write_whole

STEPS = ("variants", "release", "solutions", "practice", "attempts", "submitted", "autograded", "feedback")
QUEUES: tuple[Shelf, ...] = ("inbox", "unread", "ungraded", "practice")  # of files named <time>-<owner>
NOT_SEARCHED = (".git", ".venv", ".locks", "backups")


def own_folders(course: Course, subject: Subject) -> Iterator[tuple[str, Path]]:
    """Each with its step. Ids are only compared with what is there, so none can lead elsewhere."""
    for step in STEPS:
        for folder in _inside(course.step(step)):
            is_an_assignments = step == "release" and any(path.is_file() for path in _inside(folder))
            if folder.name in subject.owners and not is_an_assignments:
                yield step, folder
    for assignment in shelved_assignments(course):
        for folder in _inside(shelf(course, assignment, "undone")):
            if folder.name in subject.owners:
                yield f"undone/{assignment}", folder


def shelved_assignments(course: Course) -> list[str]:
    """Even those that have since been removed."""
    return [folder.name[1:] for folder in _inside(shelf(course, "", "undone").parents[1])]


def require_settled(course: Course, subject: Subject) -> None:
    """An unmatched file that names them may still be a classmate's work."""
    for assignment in shelved_assignments(course):
        unmatched = Unmatched(course, assignment)
        for parcel in unmatched.waiting:
            if _names(unmatched, parcel, subject.mentions):
                raise Problem(Message("privacy.unsettled", assignment=assignment, number=parcel.number))


def erase_files(course: Course, subject: Subject) -> None:
    for assignment in shelved_assignments(course):
        _empty_parcels(course, assignment, subject)  # first: it knows them by the student's own files
        _rewrite_journal(course, assignment, subject)
        for path in (path for name in QUEUES for path in _inside(shelf(course, assignment, name))):
            if path.name.removesuffix(".zip").partition("-")[2] in subject.owners:
                path.unlink()
    for team in subject.shared:
        for folder in _inside(course.step("attempts") / team):
            _unname_sender(course, team, folder.name, subject)
    for path in [folder for _, folder in own_folders(course, subject)] + _in_exchange(course, subject):
        _remove(path)
    for path in files_in(course.root / KEPT_RUNS):
        if path.name in subject.owners or subject.mentions.are_in_file(path):
            path.unlink(missing_ok=True)


def erase_class_files(course: Course, subject: Subject) -> None:
    """Reports, mark sheets and leftover uploads that name them. Staff can make each again."""
    with transaction(course) as db:
        followed = {one.place for name in course.assignments() for one in read_publications(db, course, name)}
        awaited = json.dumps([task.arguments for task in unfinished_tasks(db)])
    sheets = [
        path for folder in _inside(course.step("handout")) for path in _inside(folder) if path.is_file()
    ]
    uploads = [one for one in _inside(course.root / ".uploads") if f"/{one.name}/" not in awaited]
    for place in (*sheets, *uploads, *_inside(course.root / "reports"), *_inside(course.root / "preview")):
        if place.resolve() not in followed and any(
            _is_about(path, place, subject.mentions) for path in files_in(place)
        ):
            _remove(place)


def still_naming(course: Course, subject: Subject) -> list[str]:
    """What is not ours to change, such as a team's notebook or the instructor's own class list."""
    mentions = Mentions(
        [subject.student], subject.classmates, short_ids=False
    )  # any picture's text holds "s1"
    places = [path for path in _inside(course.root) if path.name not in NOT_SEARCHED]
    found = (path for place in places for path in files_in(place) if _is_about(path, place, mentions))
    return [subject.mentions.without(path.relative_to(course.root).as_posix()) for path in found]


def files_in(place: Path) -> Iterator[Path]:
    """No link is followed."""
    paths = (
        [place]
        if not place.is_dir()
        else (Path(top, name) for top, _, names in os.walk(place) for name in names)
    )
    return iter(sorted(path for path in paths if path.is_file() and not path.is_symlink()))


def _is_about(path: Path, place: Path, mentions: Mentions) -> bool:
    try:
        return mentions.are_in(str(path.relative_to(place.parent))) or mentions.are_in_file(path)
    except (FileNotFoundError, PermissionError):
        return False


def _names(unmatched: Unmatched, parcel: Parcel, mentions: Mentions) -> bool:
    home = unmatched.folder / str(parcel.number)
    return mentions.are_in(parcel.title) or any(
        _is_about(path, home, mentions) for path in files_in(home / "files")
    )


def _empty_parcels(course: Course, assignment: str, subject: Subject) -> None:
    """Each keeps its number, by which the journal knows it."""
    unmatched, mentions = Unmatched(course, assignment), subject.mentions
    if not unmatched.all:
        return
    sent = (path for id in subject.owners for path in files_in(course.folder("attempts", id, assignment)))
    theirs = {hashlib.sha256(path.read_bytes()).hexdigest() for path in sent}
    for parcel in list(unmatched.all.values()):
        origin = mentions.without(parcel.origin)
        if not parcel.waiting and (
            theirs & set(parcel.hashes.values()) or _names(unmatched, parcel, mentions)
        ):
            _remove(unmatched.folder / str(parcel.number) / "files")
            unmatched.revise(Parcel(ERASED, "", origin, {}, {}, [], parcel.collected, number=parcel.number))
        else:
            _unname_record(unmatched.folder / str(parcel.number) / "parcel.json", mentions, "cause", "origin")


def _rewrite_journal(course: Course, assignment: str, subject: Subject) -> None:
    """A collection can still be undone for the rest of the class."""
    emptied = {
        str(number) for number, parcel in Unmatched(course, assignment).all.items() if not parcel.names
    }

    def others(facts: list[journal.StoredFact]) -> list[journal.StoredFact]:
        return [
            fact
            for fact in facts
            if fact.student not in subject.owners and not (fact.topic == "unmatched" and fact.item in emptied)
        ]

    def unnamed(fact: journal.StoredFact) -> journal.StoredFact:
        if fact.topic == "attempt" and fact.value:
            return replace(
                fact, value=fact.value | {name: less(fact.value[name]) for name in ("origin", "held")}
            )
        return fact

    less = subject.mentions.without
    for path in (home / journal.RECORD for home in numbered(shelf(course, assignment, "collects"))):
        if path.exists():
            old = journal.ENTRY.read(path)
            new = journal.StoredEntry(
                less(old.what),
                less(old.reason),
                [id for id in old.students if id not in subject.owners],
                [id for id in old.graded if id not in subject.owners],
                [unnamed(fact) for fact in others(old.before)],
                None if old.after is None else [unnamed(fact) for fact in others(old.after)],
            )
            if new != old:
                journal.ENTRY.write(path, new)
                for id in {*new.students, *(fact.student for fact in new.before)} - {""}:
                    _unname_attempts(Attempts(course, id, assignment), subject.mentions)


def _unname_sender(course: Course, team: str, assignment: str, subject: Subject) -> None:
    _unname_attempts(Attempts(course, team, assignment), subject.mentions)
    receipts = Receipts(course, team, assignment)
    for receipt in receipts.all():
        if receipt.sender == subject.student.id:
            receipts.keep(replace(receipt, sender=ERASED))


def _unname_attempts(attempts: Attempts, mentions: Mentions) -> None:
    for old in list(attempts.all):
        new = replace(old, origin=mentions.without(old.origin), held=mentions.without(old.held))
        if new != old:
            attempts.revise(new)


def _unname_record(path: Path, mentions: Mentions, *fields: str) -> None:
    old = json.loads(path.read_bytes())
    if (new := old | {name: mentions.without(old[name]) for name in fields}) != old:
        write_whole(path, json.dumps(new, indent=1))


def _in_exchange(course: Course, subject: Subject) -> list[Path]:
    original, home = pinned_folder(course.root), course.exchange_root / course.course_id
    if original is None or is_copy(course, original):
        return []
    paths = (*_inside(home / "personal"), *_inside(home / "inbound"))
    return [path for path in paths if path.name.partition("+")[0] == subject.student.id]


def _inside(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if folder.is_dir() else []


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
