"""Sort the entries of an archive or a folder into what each student sent."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import PurePosixPath

from autograder import platforms
from autograder.intake.entries import Entry
from autograder.intake.labels import Reading, read_labels, why_refuse_unlabelled
from autograder.language.message import Message, either, joined
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.platforms.shared.interface import Label
from autograder.platforms.shared.names import NO_NAME
from autograder.roster.directory import Directory, known_names
from autograder.roster.groups import Groups
from autograder.spreadsheets.dates import parse_moment
from autograder.spreadsheets.spelling import squashed

SERIAL_DIGITS = 18  # what 64 bits hold


@dataclass
class Delivery:
    """One attempt, before it is copied."""

    student: str  # or a team
    platform: str  # empty for files named after students
    files: list[tuple[str, Entry]] = field(default_factory=list)  # with the path that the student gave each
    time: datetime | None = None
    late: bool = False  # said so by a platform that gives no time
    serial: int = 0
    arrived: datetime | None = None  # when it was first collected, if it then matched nobody
    key: str = ""  # the platform's id for the sender, or a group's name
    assigned: bool = False  # staff said whose it is


@dataclass
class Stray:
    """A delivery that matches nobody."""

    title: str
    cause: str  # with the next step
    delivery: Delivery
    other_keys: list[str] = field(default_factory=list)  # of the archive: they show where a username begins


class Sorter:
    def __init__(
        self, course: Course, assignment: str, directory: Directory, groups: Groups, *, ids_only: bool
    ):
        """`ids_only` when the platform has just given everyone's id, so that any other is a stranger's."""
        self.course, self.assignment, self.ids_only = course, assignment, ids_only
        self.directory, self.groups = directory, groups
        self.group_ids: dict[str, str] = {}  # by name
        self.other_assignments = set(course.assignments()) - {assignment}
        self.deliveries: dict[tuple[str, str, str], Delivery] = {}
        self.strays: dict[tuple[str, str], Stray] = {}
        self.keys: set[str] = set()
        self.keys_hold_usernames = False
        self.wrapper = ""
        self.notes: list[str] = []

    def sort(self, entries: list[Entry]) -> list[Delivery]:
        """Each student's oldest first. The rest is left in `strays`."""
        return self.sort_part(self._unwrapped(entries), ())

    def sort_part(self, entries: list[Entry], other_keys: Collection[str]) -> list[Delivery]:
        """`other_keys` are those of the labels in the rest of the archive."""
        if self.groups.teams.all and self._is_of_groups(reading := read_labels(entries, of_groups=True)):
            self._sort_groups(entries, reading)
        else:
            self._sort_students(entries, other_keys)
        deliveries = list(self.deliveries.values())
        for delivery in (*deliveries, *(stray.delivery for stray in self.strays.values())):
            self._finish(delivery)
        owner_of = self.groups.teams.owner_of
        return sorted(deliveries, key=lambda d: (owner_of(d.student), d.time.timestamp() if d.time else 0))

    def _is_of_groups(self, reading: Reading) -> bool:
        """A group's label has the form of a student's, and its number may be a student's too."""
        return any(
            self.groups.listed or not key or (self.groups.owners_in(name) and not self.directory.named(name))
            for key, name in {(label.key, label.name) for label in reading.labels.values()}
        )

    def _sort_groups(self, entries: list[Entry], reading: Reading) -> None:
        for entry in entries:
            if not (label := reading.labels.get(entry)):
                self._add_named(entry, reading, set())
                continue
            if label.key:
                self.group_ids[label.name] = label.key
            if len(owners := self.groups.owners_in(label.name)) == 1:
                # Where a team is split between two groups, each has sent its own attempt.
                delivery = self._delivery(min(owners), reading.platform, label.key)
            else:
                delivery = self._stray(entry, reading, owners)
            self._add_labelled(delivery, replace(label, key=label.name), entry)

    def _sort_students(self, entries: list[Entry], other_keys: Collection[str]) -> None:
        reading = read_labels(entries)
        labels, rules = reading.labels, reading.rules
        self.keys = {*other_keys, *(label.key for label in labels.values())}
        senders = self._senders(reading) if labels else {}
        for entry in entries:
            label = labels.get(entry)
            if not label and (refusal := why_refuse_unlabelled(entry)):
                raise Problem(refusal)
            if label and rules.names_groups and (owners := self._group_of(label, senders[label.key])):
                if len(owners) == 1:
                    sender = min(senders[label.key] or owners)
                    self._add_labelled(self._delivery(sender, reading.platform, label.when), label, entry)
                else:
                    self._add_labelled(self._stray(entry, reading, owners), label, entry)
            elif label and len(senders[label.key]) == 1:
                student = self.directory.students[min(senders[label.key])]
                has_names_to_compare = known_names(student) and squashed(label.name) not in NO_NAME
                if has_names_to_compare and (
                    refusal := rules.why_refuse_match(str(entry), label, student, self.directory)
                ):
                    raise Problem(refusal)
                self._add_labelled(self._delivery(student.id, reading.platform, label.when), label, entry)
            elif not (labels and str(entry) in rules.own_files):
                self._add_named(entry, reading, senders[label.key] if label else set())

    def _group_of(self, label: Label, senders: set[str]) -> set[str]:
        """The owners that a label points to, if it bears a group's name and one member's id."""
        teams = self.groups.teams
        if not teams.all or self.directory.named(label.name):
            return set()
        named = self.groups.teams_called(label.name)
        is_of_a_team = named or not senders.isdisjoint(teams.by_member)
        return named | set(teams.owners_of(senders)) if is_of_a_team else set()

    def _unwrapped(self, entries: list[Entry]) -> list[Entry]:
        """Without the folders that hold everything, as when an archive is unpacked and zipped again."""
        while (
            len({entry.parts[0] for entry in entries}) == 1
            and all(len(entry.parts) > 1 for entry in entries)
            and not (read_labels(entries).labels or self._owners(entries[0].parts[0]))
            and not why_refuse_unlabelled(entries[0])
        ):
            self.wrapper += f"{entries[0].parts[0]}/"
            entries = [replace(entry, parts=entry.parts[1:]) for entry in entries]
        return entries

    def _senders(self, reading: Reading) -> dict[str, set[str]]:
        """By the platform's id or, where the roster lacks it, by a name that only one student has."""
        usernames = reading.rules.usernames(self.keys)
        self.keys_hold_usernames = bool(usernames)
        if usernames:
            return {
                key: next(filter(None, map(self.directory.called, candidates)), set())
                for key, candidates in usernames.items()
            }
        names = {label.key: label.name for label in reading.labels.values()}
        surest, *less_sure = reading.rules.roster_keys(reading.platform, self.assignment)
        unplaced = {id for id, student in self.directory.students.items() if surest not in student.keys}
        senders = {
            key: self.directory.having(key, surest) or self.directory.having(key, *less_sure) & unplaced
            for key in names
        }
        if self.ids_only:
            return senders
        unplaced -= {id for ids in senders.values() for id in ids}
        by_name = {
            key: self.directory.named(name) & unplaced for key, name in names.items() if not senders[key]
        }
        claims = Counter(id for ids in by_name.values() for id in ids)
        by_name = {
            key: ids for key, ids in by_name.items() if len(ids) > 1 or all(claims[id] == 1 for id in ids)
        }
        if count := sum(len(ids) == 1 for ids in by_name.values()):
            title = platforms.title_of(reading.platform)
            self.notes.append(Message("intake.by-name", count=count, title=title))
        return senders | by_name

    def _add_labelled(self, delivery: Delivery, label: Label, entry: Entry) -> None:
        delivery.key = label.key
        if label.when and not delivery.time:
            delivery.time = parse_moment(label.when, self.course.settings.timezone)
            if delivery.student and not (delivery.time or delivery.files):
                self.notes.append(
                    Message("intake.unclear-date", student=delivery.student, when=repr(label.when))
                )
        delivery.late |= bool(label.late)
        delivery.serial = max(delivery.serial, int(label.serial[:SERIAL_DIGITS] or 0))
        delivery.files.append((label.file, entry))

    def _add_named(self, entry: Entry, reading: Reading, candidates: set[str]) -> None:
        label = reading.labels.get(entry)
        top, *rest = entry.parts
        owners, path = (self._owners(top), rest) if rest else self._file_owners(top)
        if label and not owners & {label.name, label.name.partition("_")[0]}:
            owners = set()  # a stranger's label, such as martin_5104_..., may begin like a student's username
        if len(owners) != 1 and label:
            self._add_labelled(self._stray(entry, reading, owners or candidates), label, entry)
        elif len(path) == 1 or path[0] not in self.other_assignments:
            path = path[1:] if len(path) > 1 and path[0] == self.assignment else path
            delivery = (
                self._delivery(min(owners), "", "")
                if len(owners) == 1
                else self._stray(entry, reading, owners)
            )
            delivery.files.append(("/".join(path), entry))

    def _stray(self, entry: Entry, reading: Reading, candidates: set[str]) -> Delivery:
        could_be = either(sorted(candidates))
        cause = Message("intake.could-be-from", could_be=could_be) if could_be else Message("intake.no-match")
        title = f"{self.wrapper}{entry}"
        if not (label := reading.labels.get(entry)):
            stray = Stray(title, Message("intake.say-whose", cause=cause), Delivery("", ""))
            return self.strays.setdefault((entry.parts[0], ""), stray).delivery
        next_step = reading.rules.next_step_for(label, after_worksheet=self.ids_only)
        stray = Stray(title, joined(". ", [cause, next_step]), Delivery("", reading.platform))
        if self.keys_hold_usernames:
            stray.other_keys = [min(self.keys), max(self.keys)]  # these two share only what all keys share
        return self.strays.setdefault((label.key, label.when), stray).delivery

    def _owners(self, label: str) -> set[str]:
        students, teams = (
            self.directory.called(label) or self.directory.named(label),
            self.groups.teams_called(label),
        )
        # Student 7 and team 7 may both exist.
        return students if teams <= set(self.groups.teams.owners_of(students)) else students | teams

    def _file_owners(self, file: str) -> tuple[set[str], list[str]]:
        """For `s1.ipynb`, `quiz-s1 (2).ipynb`, `Ada Lovelace.zip`, `s1_helpers.py` and `Lab 1 - Ada Lovelace.ipynb`."""
        stem = re.sub(r" ?\(\d+\)$", "", PurePosixPath(file).stem)
        bare = re.sub(re.escape(self.assignment), "", stem, flags=re.IGNORECASE).strip(" _-.")
        if owners := self._owners(stem) or self._owners(bare):
            return owners, [file]
        for gap in reversed(list(re.finditer(r"_(?=\w)| - (?=\w)", file))):
            if owners := self.directory.called(file[: gap.start()]):
                return owners, [file[gap.end() :]]
        return {id for part in stem.split(" - ") for id in self.directory.named(part)}, [file]

    def _delivery(self, student: str, platform: str, when: str) -> Delivery:
        return self.deliveries.setdefault((student, platform, when), Delivery(student, platform))

    def _finish(self, delivery: Delivery) -> None:
        if delivery.platform:
            delivery.files = platforms.archives()[delivery.platform].as_sent(delivery.files)
            return
        notebooks = [n for n, (name, _) in enumerate(delivery.files) if name.endswith(".ipynb")]
        if len(notebooks) == 1 and self.course.is_templated(self.assignment):
            name, entry = delivery.files[notebooks[0]]
            if (name,) == entry.parts:  # named after the student, as they were asked to
                delivery.files[notebooks[0]] = (f"{self.assignment}.ipynb", entry)
