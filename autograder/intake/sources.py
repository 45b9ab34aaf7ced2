"""Work out what an archive, a folder or the exchange holds for whom. Nothing here changes the course."""

from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder import platforms
from autograder.intake.deliveries import Delivery, Sorter, Stray
from autograder.intake.entries import Contents, file_entry, folder_contents, zip_contents
from autograder.intake.recognition import Recogniser
from autograder.intake.unmatched import Unmatched
from autograder.intake.unpacking import Unpacker
from autograder.intake.worksheets import GivenWorksheet, check_worksheet
from autograder.language.message import Message, about, clause, joined, sentence
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.submission import Submission
from autograder.roster.directory import Directory
from autograder.roster.groups import Groups

SAMPLE = 40  # deliveries that are opened to tell which assignment an archive is of


@dataclass
class Arrival:
    origin: str
    deliveries: list[Delivery] = field(default_factory=list)  # each student's oldest first
    strays: list[Stray] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    worksheet: GivenWorksheet | None = None
    used: tuple[int, int] = (0, 0)  # its files and bytes
    laid_out_by_staff: bool = False  # only such a folder can vouch for a timestamp.txt
    group_ids: dict[str, str] = field(default_factory=dict)  # the platform's, by name


def from_archive(
    course: Course, assignment: str, source: Path, worksheet: Path | None, stack: ExitStack
) -> Arrival:
    """Or from a folder. `stack` keeps the archive open."""
    limits, in_folder = course.settings.limits, source.is_dir()
    contents = (
        folder_contents(source, limits) if in_folder else stack.enter_context(zip_contents(source, limits))
    )
    _require_files(source, contents)
    arrival = Arrival(source.name, used=(len(contents.entries), contents.size), laid_out_by_staff=in_folder)
    arrival.worksheet = check_worksheet(course, assignment, worksheet) if worksheet else None
    sorter = Sorter(
        course,
        assignment,
        _directory(course, arrival),
        _groups(course, assignment, arrival),
        ids_only=bool(worksheet),
    )
    arrival.deliveries, arrival.strays = sorter.sort(contents.entries), list(sorter.strays.values())
    arrival.notes, arrival.group_ids = sorter.notes + contents.notes, sorter.group_ids
    sent = [*arrival.deliveries, *(stray.delivery for stray in arrival.strays)]
    _require_this_assignment(course, assignment, source, sent)
    if given := arrival.worksheet:
        undated = [delivery for delivery in sent if delivery.platform == given.platform]
        given.sheet.require_archive(source, [delivery.key for delivery in undated])
        downloaded = None if in_folder else datetime.fromtimestamp(source.stat().st_mtime, UTC)
        arrival.notes += _date_from(given, undated, downloaded)
    else:
        arrival.notes += [
            Message("intake.no-times", platform=platforms.title_of(name))
            for name in platforms.worksheets()
            if any(delivery.platform == name for delivery in sent)
        ]
    return arrival


def from_one_student(course: Course, source: Path, student: str) -> Arrival:
    if source.is_dir():
        contents = folder_contents(source, course.settings.limits)
    else:
        file = source.resolve()
        contents = Contents([file_entry(file.parent, file.name, file.stat().st_size)])
    _require_files(source, contents)
    delivery = Delivery(student, "", [(str(entry), entry) for entry in contents.entries])
    return Arrival(source.name, [delivery], notes=contents.notes, used=(len(contents.entries), contents.size))


def from_exchange(course: Course, assignment: str) -> Arrival:
    from autograder.platforms.exchange.folders import inbound

    attempts, rejected = inbound(course, assignment)
    arrival, roster = Arrival("the exchange", notes=rejected), Directory.of(course).students
    for sent in sorted(attempts, key=lambda sent: (sent.student, sent.timestamp)):
        try:
            contents = folder_contents(sent.folder, course.settings.limits)
        except Problem as problem:
            arrival.notes.append(Message("intake.refused", student=sent.student, cause=clause(problem)))
            continue
        arrival.notes += [about(sent.student, note) for note in contents.notes]
        if sent.student in roster:
            files = [(str(entry), entry) for entry in contents.entries]
            arrival.deliveries.append(Delivery(sent.student, "exchange", files, sent.timestamp))
        else:
            # Kept in a folder named after the sender, so that it can be matched again.
            home = sent.student.strip(".") or "_"
            files = [(str(entry), replace(entry, parts=(home, *entry.parts))) for entry in contents.entries]
            cause = Message("intake.not-on-roster", student=sent.student)
            arrival.strays.append(
                Stray(sent.folder.name, cause, Delivery("", "exchange", files, sent.timestamp))
            )
    return arrival


def from_unmatched(course: Course, assignment: str, worksheet: Path | None) -> Arrival:
    """Those that now match. A platform's name for a sender is not enough, as a namesake's may be settled."""
    arrival, unmatched = Arrival("unmatched files"), Unmatched(course, assignment)
    arrival.worksheet = check_worksheet(course, assignment, worksheet) if worksheet else None
    directory, groups = _directory(course, arrival), _groups(course, assignment, arrival)
    for _, together in groupby(unmatched.waiting, key=lambda parcel: (parcel.collected, parcel.time)):
        parcels = list(together)
        entries = [entry for parcel in parcels for entry in unmatched.entries(parcel)]
        sorter = Sorter(course, assignment, directory, groups, ids_only=True)
        for delivery in sorter.sort_part(entries, parcels[0].other_keys):
            delivery.time, delivery.arrived = delivery.time or parcels[0].time, parcels[0].collected
            arrival.deliveries.append(delivery)
        arrival.group_ids |= sorter.group_ids
    if given := arrival.worksheet:
        undated = [sent for sent in arrival.deliveries if sent.platform == given.platform and not sent.time]
        arrival.notes += _date_from(given, undated, None)
    return arrival


def _directory(course: Course, arrival: Arrival) -> Directory:
    directory = Directory.of(course)
    if not arrival.worksheet:
        return directory
    return Directory(arrival.worksheet.sheet.with_keys(directory.students))


def _groups(course: Course, assignment: str, arrival: Arrival) -> Groups:
    groups = Groups.of(course, assignment)
    return replace(groups, listed=arrival.worksheet.sheet.groups()) if arrival.worksheet else groups


def _require_files(source: Path, contents: Contents) -> None:
    if not contents.entries:
        raise Problem(
            joined(" ", [Message("intake.no-file", source=source), *map(sentence, contents.notes[:5])])
        )


def _require_this_assignment(course: Course, assignment: str, source: Path, sent: list[Delivery]) -> None:
    recogniser, limits, sample = Recogniser(course, assignment), course.settings.limits, []
    for delivery in sent[:: len(sent) // SAMPLE + 1]:
        with TemporaryDirectory() as scratch:
            Unpacker(limits).copy(delivery, folder := Path(scratch, "files"))
            sample.append(recogniser.assignment_of(Submission.at(folder, delivery.student, limits)))
    if other := recogniser.other_assignment(sample):
        name, count = other
        raise Problem(
            Message(
                "intake.other-assignment",
                source=source,
                name=name,
                assignment=assignment,
                count=count,
                number=len(sample),
            )
        )


def _date_from(given: GivenWorksheet, deliveries: list[Delivery], downloaded: datetime | None) -> list[str]:
    notes: list[str] = []
    for delivery in deliveries:
        delivery.time, remarks = given.sheet.sent_at(delivery.key, downloaded)
        if delivery.student:
            notes += [about(delivery.student, remark) for remark in remarks]
    return notes
