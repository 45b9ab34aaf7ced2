"""Fill submitted/ from an archive, a folder or nbgrader's exchange. Each call is one step for `--undo`."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from autograder import platforms
from autograder.gradebook.database import transaction
from autograder.gradebook.marks.by_hand import marked_by_hand
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.teams import find_owner
from autograder.intake.admission import Intake
from autograder.intake.attempts import DATED_BY_STAFF, Attempt, Attempts
from autograder.intake.conflicts import attempt_conflicts, unknown_lateness
from autograder.intake.journal import Journal
from autograder.intake.sources import Arrival, from_archive, from_exchange, from_one_student, from_unmatched
from autograder.intake.unmatched import Unmatched
from autograder.intake.uploads import take_in
from autograder.language.lists import named
from autograder.language.message import Message, clock_time
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.roster.directory import Directory
from autograder.roster.groups import remember_group_ids


@dataclass
class Collected:
    new: list[str] = field(default_factory=list)  # the owner of each new attempt
    known: int = 0  # attempts collected before
    unmatched: list[str] = field(default_factory=list)  # files of nobody, and the next step
    notes: list[str] = field(default_factory=list)


def collect(
    course: Course, assignment: str, source: Path | None, *, worksheet: Path | None = None
) -> Collected:
    """The class's work. From the exchange when there is no `source`."""
    with _after_uploads(course, assignment), ExitStack() as stack:
        if not Directory.of(course).students:
            raise Problem(Message("intake.empty-roster"))
        if source is None:
            return _collect_class(course, assignment, from_exchange(course, assignment))
        return _collect_class(course, assignment, from_archive(course, assignment, source, worksheet, stack))


def rematch(course: Course, assignment: str, worksheet: Path | None) -> Collected:
    """The unmatched files that the roster or the worksheet now explains."""
    with _after_uploads(course, assignment):
        return _collect_class(course, assignment, from_unmatched(course, assignment, worksheet))


def dismiss(course: Course, assignment: str, numbers: Collection[int], reason: str) -> None:
    """These unmatched files are nobody's work. They stay on disk."""
    with course.working_on(assignment):
        unmatched = Unmatched(course, assignment)
        titles = ", ".join(unmatched.find(number).title for number in numbers)
        with Journal(course, assignment).recording(f"dismissing {titles}", (), reason):
            for number in numbers:
                unmatched.settle(number)


def forget_worksheets(course: Course, assignment: str, reason: str) -> None:
    """So that the worksheet of another assignment on the platform can take their place."""
    with (
        course.working_on(assignment),
        Journal(course, assignment).recording("forgetting the worksheets", (), reason),
    ):
        for worksheets in platforms.worksheets().values():
            worksheets.forget(course, assignment)


def collect_for(
    course: Course,
    assignment: str,
    student: str,
    source: Path | int | None,
    *,
    pick: int | Literal["none"] | None = None,
    time: datetime | None = None,
    reason: str = "",
) -> Collected:
    """One student's file, folder or unmatched file by its number; the attempt that counts; or when it was sent.

    `time` is that of the `source`. Without one, it corrects the time of the attempt that counts.
    """
    with _after_uploads(course, assignment):
        with transaction(course) as db:
            owner = find_owner(db, assignment, student)
            deadlines = Deadlines.read(db, assignment)
        if time:
            _require_possible(time, student, deadlines)
        time, arrival = time and time.astimezone(UTC), Arrival("a correction")
        if isinstance(source, Path):
            arrival = from_one_student(course, source, student)
        elif source is not None:
            unmatched = Unmatched(course, assignment)
            arrival = Arrival(unmatched.find(source).title, [unmatched.delivery(source, student)])
        for delivery in arrival.deliveries:
            delivery.time, delivery.assigned = time or delivery.time, True
        what = f"{arrival.origin} for {student}"
        if time:
            arrival.origin += DATED_BY_STAFF
        intake = Intake(course, assignment, arrival.used)
        attempts = intake.attempts_of(owner)
        if source is None or isinstance(pick, int):
            _require_attempt(attempts, pick, assignment, with_new=source is not None)
        with Journal(course, assignment).recording(what, [owner], reason):
            collected = _take(intake, arrival, {owner: attempts})
            if isinstance(source, int):
                Unmatched(course, assignment).settle(source)
            if pick is not None:
                _require_attempt(attempts, pick, assignment)
                intake.choose(owner, None if pick == "none" else pick, reason)
            if time and source is None:
                _correct_time(intake, attempts, time)
            if not intake.place(attempts) and pick == "none":
                intake.withdrawn.take_submission(attempts)
        counting = attempts.counting(intake.choices.get(owner))
        if time and source is not None and counting and attempts.time_of(counting) != time:
            collected.notes.append(Message("intake.dated-the-file", student=student))
        return _reported(intake, collected, [attempts])


@contextmanager
def _after_uploads(course: Course, assignment: str) -> Iterator[None]:
    """With the lock. What students sent to the server came first, so other files are weighed against it."""
    with course.working_on(assignment):
        take_in(course, assignment)
        yield


def _collect_class(course: Course, assignment: str, arrival: Arrival) -> Collected:
    intake = Intake(course, assignment, arrival.used)
    senders = intake.teams.owners_of(delivery.student for delivery in arrival.deliveries)
    attempts = {id: intake.attempts_of(id) for id in senders}
    with Journal(course, assignment).recording(arrival.origin, senders):
        if arrival.worksheet:
            arrival.worksheet.sheet.remember()
            arrival.notes += arrival.worksheet.sheet.notes
            intake.read_decisions()
        if arrival.group_ids:
            with transaction(course, write=True) as db:
                remember_group_ids(db, arrival.group_ids)
        collected = _take(intake, arrival, attempts)
        for own in attempts.values():
            intake.place(own)
    return _reported(intake, collected, attempts.values())


def _take(intake: Intake, arrival: Arrival, attempts: dict[str, Attempts]) -> Collected:
    collected, unmatched = Collected(notes=arrival.notes), Unmatched(intake.course, intake.assignment)
    for stray in arrival.strays:
        unmatched.keep(stray, arrival.origin, arrival.laid_out_by_staff and not stray.delivery.platform)
    for delivery in arrival.deliveries:
        unmatched.claim(delivery)
        trusted = arrival.laid_out_by_staff and not delivery.platform
        owner = intake.teams.owner_of(delivery.student)
        if intake.take(attempts[owner], delivery, arrival.origin, trusted):
            collected.new.append(owner)
        else:
            collected.known += 1
    return collected


def _require_possible(time: datetime, student: str, deadlines: Deadlines) -> None:
    """Any time today will do, since a date alone means the end of that day."""
    end_of_today = datetime.now(deadlines.zone).replace(hour=23, minute=59, second=59, microsecond=999999)
    if time > end_of_today and deadlines.of(student) and not deadlines.is_open(student):
        raise Problem(Message("intake.future", time=clock_time(time), student=student))


def _require_attempt(
    attempts: Attempts, pick: int | str | None, assignment: str, with_new: bool = False
) -> None:
    numbers = [attempt.number for attempt in attempts.all]
    if with_new:
        numbers.append(max(numbers, default=0) + 1)
    if not numbers or (isinstance(pick, int) and pick not in numbers):
        raise Problem(
            Message("intake.no-such-attempt", folder=attempts.folder, number=pick, assignment=assignment)
            if pick
            else Message("intake.no-attempt", folder=attempts.folder, assignment=assignment)
        )


def _correct_time(intake: Intake, attempts: Attempts, time: datetime) -> None:
    """The first sending of the same work too, or sending it once more would bring the old time back."""
    meant = attempts.counting(intake.choices.get(attempts.student)) or attempts.all[-1]
    for attempt in {meant, attempts.first_sent(meant)}:
        intake.redate(attempts, replace(attempt, corrected_time=time))


def _reported(intake: Intake, collected: Collected, attempts: Collection[Attempts]) -> Collected:
    course, assignment = intake.course, intake.assignment
    roster, untimed, replaced = Directory.of(course).students, 0, []
    with transaction(course) as db:
        deadlines = Deadlines.read(db, assignment)
    for own in attempts:
        id = own.student
        if counting := own.counting(intake.choices.get(id)):
            if deadlines.of(id) and not (own.time_of(counting) or own.first_sent(counting).late):
                untimed += 1
            if intake.work_before.get(id, counting.work) != counting.work:
                replaced.append(id)
            collected.notes += _remarks(
                own, counting, id in intake.choices, assignment, bool(deadlines.percent_per_day)
            )
        if id in roster and not roster[id].enrolled:
            collected.notes.append(Message("intake.has-left", student=id))
    if marked := marked_by_hand(course, assignment, replaced):
        collected.notes.append(Message("intake.other-work", students=named(marked)))
    collected.notes += intake.notes + attempt_conflicts(course, assignment)
    if untimed:
        collected.notes.append(Message("intake.untimed", untimed=untimed))
    collected.unmatched = Unmatched(course, assignment).lines()
    return collected


def _remarks(
    attempts: Attempts, counting: Attempt, picked: bool, assignment: str, penalised: bool
) -> list[str]:
    id, remarks = attempts.student, []
    if attempts.is_late_by_unknown(counting) and not penalised:  # else it is among the conflicts
        remarks.append(unknown_lateness(id, assignment))
    if (last := attempts.all[-1]).work != counting.work and not last.held:
        cause = Message("intake.as-chosen") if picked else Message("intake.as-later")
        remarks.append(
            Message(
                "intake.earlier-counts",
                student=id,
                number=counting.number,
                cause=cause,
                other_number=last.number,
            )
        )
    return remarks
