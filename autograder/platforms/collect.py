"""Fill submitted/ from an archive, a folder or nbgrader's exchange."""

from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import groupby
from pathlib import Path

from autograder.course import Course
from autograder.errors import Problem
from autograder.gradebook.database import transaction
from autograder.gradebook.students import find_student
from autograder.marks.deadlines import Deadlines
from autograder.platforms.attempts import Attempt, Attempts, held_attempts
from autograder.platforms.dates import parse_moment
from autograder.platforms.deliveries import Delivery, Sorter
from autograder.platforms.directory import Directory
from autograder.platforms.entries import Contents, file_entry, folder_contents, zip_contents
from autograder.platforms.intake import Intake
from autograder.platforms.spelling import words
from autograder.platforms.worksheet import STATUS, SUBMITTED_AT, PlatformSheet, read_worksheet


@dataclass
class Collected:
    new: list[str] = field(default_factory=list)  # the student of each new attempt
    known: int = 0  # attempts collected before
    unmatched: list[str] = field(default_factory=list)  # files of nobody, each with the next step
    notes: list[str] = field(default_factory=list)


def collect(
    course: Course,
    assignment: str,
    source: Path | None,
    *,
    worksheet: Path | None = None,
    student: str | None = None,
) -> Collected:
    """From the exchange when there is no `source`. With `student`, all of `source` is that student's work."""
    collected = Collected()
    with course.working_on(assignment), ExitStack() as stack:
        if not (directory := Directory.of(course)).students:
            raise Problem(
                "The roster is empty, so no file can be matched. Run `riskgrader roster FILE` first."
            )
        if source is None:
            contents, deliveries = Contents(), _from_exchange(course, assignment, directory, collected)
        elif student:
            contents = _one_students(course, source, student)
            deliveries = [Delivery(student, "", [(str(entry), entry) for entry in contents.entries])]
        else:
            limits = course.settings.limits
            in_folder = source.is_dir()
            contents = (
                folder_contents(source, limits)
                if in_folder
                else stack.enter_context(zip_contents(source, limits))
            )
            deliveries = _sorted(course, assignment, contents, worksheet, collected)
        collected.notes += contents.notes
        if source and not contents.entries:
            raise Problem(
                " ".join([f"{source} holds no file to collect.", *(f"{n}." for n in contents.notes[:5])])
            )
        intake = Intake(course, assignment, (len(contents.entries), contents.size))
        with transaction(course) as db:
            deadlines = Deadlines.read(db, assignment)
        untimed = []
        for id, sent in groupby(deliveries, key=lambda delivery: delivery.student):
            attempts = intake.attempts_of(id)
            for delivery in sent:
                # Only a folder that the instructor laid out can vouch for a timestamp.txt.
                trusted = bool(source and source.is_dir() and not delivery.platform and not student)
                if intake.take(attempts, delivery, source.name if source else "the exchange", trusted):
                    collected.new.append(id)
                else:
                    collected.known += 1
            if counting := attempts.counting(intake.choices.get(id)):
                attempts.place(counting)
                if (
                    deadlines.of(id)
                    and not attempts.time_of(counting)
                    and not attempts.first_sent(counting).late
                ):
                    untimed.append(id)
                collected.notes += _remarks(attempts, counting, id in intake.choices, assignment)
            if not directory.students[id].enrolled:
                collected.notes.append(f"{id}: has left the course, so their mark will not be exported")
        collected.notes += intake.notes + held_attempts(course, assignment)
        if untimed:
            collected.notes.append(
                f"No time is known for {len(untimed)} of these students, so none of them is late"
            )
    return collected


def correct(
    course: Course,
    assignment: str,
    student: str,
    *,
    number: int | str | None,
    time: datetime | None,
    reason: str,
) -> tuple[Attempt | None, datetime | None]:
    """Pick the attempt that counts ("none" for the usual rule), or say when it was sent. Gives both."""
    with course.working_on(assignment):
        with transaction(course) as db:
            find_student(db, student)
        intake = Intake(course, assignment)
        attempts = intake.attempts_of(student)
        numbers = [attempt.number for attempt in attempts.all]
        if not numbers or (isinstance(number, int) and number not in numbers):
            raise Problem(
                f"{attempts.folder} has no attempt {number or 'yet'}. See `riskgrader collect {assignment} --list`."
            )
        if number is not None:
            intake.choose(student, number if isinstance(number, int) else None, reason)
        if not (counting := attempts.counting(intake.choices.get(student))):
            return None, None
        if time:
            attempts.revise(counting := replace(counting, corrected_time=time))
        attempts.place(counting)
        return counting, attempts.time_of(counting)


def _remarks(attempts: Attempts, counting: Attempt, picked: bool, assignment: str) -> list[str]:
    id, remarks = attempts.student, []
    if attempts.first_sent(counting).late and not attempts.time_of(counting):
        remarks.append(
            f"{id}: Canvas says LATE but not by how much, so there is no penalty. To give the time, run "
            f"`riskgrader collect {assignment} --student {id} --at WHEN`"
        )
    if picked and (last := attempts.all[-1]).work != counting.work and not last.held:
        remarks.append(f"{id}: attempt {counting.number} counts, as you chose, and not attempt {last.number}")
    return remarks


def _sorted(
    course: Course, assignment: str, contents: Contents, path: Path | None, collected: Collected
) -> list[Delivery]:
    worksheet = read_worksheet(course, assignment, path) if path else None
    sorter = Sorter(course, assignment, ids_only=worksheet is not None)
    deliveries = sorter.sort(contents.entries)
    collected.unmatched += sorter.unmatched
    collected.notes += sorter.notes
    from_moodle = [delivery for delivery in deliveries if delivery.platform == "moodle"]
    if worksheet:
        collected.notes += worksheet.notes
        for delivery in from_moodle:
            collected.notes += _date_from(worksheet, delivery, course)
    elif from_moodle:
        collected.notes.append(
            "Moodle's archive has no times. To add them, collect again with --worksheet FILE"
        )
    return deliveries


def _date_from(worksheet: PlatformSheet, delivery: Delivery, course: Course) -> list[str]:
    id, notes = delivery.student, []
    text = worksheet.cell(id, SUBMITTED_AT)
    delivery.time = parse_moment(text, course.settings.timezone)
    if not delivery.time:
        notes.append(
            f"{id}: {worksheet.sheet.path.name} gives {text!r}, which is no date that reads one way, so the time "
            "is unknown. Use a worksheet downloaded with the archive, and not saved again"
        )
    if {"draft", "brouillon"} & set(words(worksheet.cell(id, STATUS))):
        notes.append(f"{id}: collected, though Moodle shows a draft that was never submitted")
    return notes


def _one_students(course: Course, source: Path, student: str) -> Contents:
    with transaction(course) as db:
        find_student(db, student)
    if source.is_dir():
        return folder_contents(source, course.settings.limits)
    file = source.resolve()
    return Contents([file_entry(file.parent, file.name, file.stat().st_size)])


def _from_exchange(
    course: Course, assignment: str, directory: Directory, collected: Collected
) -> list[Delivery]:
    from autograder.bridge.exchange import inbound

    attempts, rejected = inbound(course, assignment)
    collected.notes += rejected
    deliveries = []
    for sent in sorted(attempts, key=lambda sent: (sent.student, sent.timestamp)):
        if sent.student not in directory.students:
            collected.unmatched.append(f"{sent.folder.name}: {sent.student} is not on the roster")
            continue
        try:
            contents = folder_contents(sent.folder, course.settings.limits)
        except Problem as problem:
            collected.notes.append(f"{sent.student}: not collected. {str(problem).rstrip('.')}")
            continue
        collected.notes += [f"{sent.student}: {note}" for note in contents.notes]
        files = [(str(entry), entry) for entry in contents.entries]
        deliveries.append(Delivery(sent.student, "exchange", files, sent.timestamp))
    return deliveries
