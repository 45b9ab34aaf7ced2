"""Turn what one student sent into attempts, and keep submitted/ in step with them."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path

from autograder import platforms
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import decide
from autograder.gradebook.teams import Teams
from autograder.intake.attempts import Attempt, Attempts, digests, read_choices
from autograder.intake.deliveries import Delivery
from autograder.intake.holds import RIVAL, Holds
from autograder.intake.recognition import Recogniser
from autograder.intake.unpacking import Unpacker
from autograder.intake.withdrawn import Withdrawn
from autograder.language.message import Message, about
from autograder.model.course import Course
from autograder.model.submission import TIMESTAMP, Submission

BY_HAND = "submitted/"  # the origin of what staff put there themselves


def gather_loose_work(course: Course, assignment: str) -> None:
    """Use it while holding the assignment's lock."""
    teams = Teams.of(course, assignment)
    if due := [id for id in teams.all if teams.loose_work(course, id)]:
        intake = Intake(course, assignment)
        for id in due:
            intake.attempts_of(id)


class Intake:
    """Use it while holding the assignment's lock. `unpacked` is what the archive itself takes of the limits."""

    def __init__(self, course: Course, assignment: str, unpacked: tuple[int, int] = (0, 0)):
        self.course, self.assignment, self.limits = course, assignment, course.settings.limits
        self.unpacker = Unpacker(self.limits, unpacked)
        self.recogniser, self.withdrawn = Recogniser(course, assignment), Withdrawn(course, assignment)
        self.notes = self.unpacker.notes
        self.work_before: dict[str, str] = {}  # by student: the work that submitted/ held
        self._taken: dict[
            str, list[tuple[str, Attempt]]
        ] = {}  # by owner: this run's attempts, with their senders
        self.read_decisions()

    def read_decisions(self) -> None:
        with transaction(self.course) as db:
            self.choices = read_choices(db, self.assignment)
            self.holds = Holds(db, self.course, self.assignment)
        self.teams = self.holds.deadlines.teams

    def attempts_of(self, student: str) -> Attempts:
        """What was put or corrected in submitted/ by hand is first kept, so that nothing overwrites it."""
        attempts = Attempts(self.course, student, self.assignment)
        self._keep_current(attempts)
        self._gather(attempts)
        return attempts

    def _keep_current(self, attempts: Attempts) -> None:
        student, current = attempts.student, attempts.current()
        if not (current.files or current.links):
            return
        digest, work = digests(current)
        self.work_before[student] = work
        same = [attempt for attempt in attempts.all if attempt.digest == digest]
        counting = attempts.counting(self.choices.get(student))
        if not same:
            self._keep(
                attempts, current, Attempt(BY_HAND, digest, work, datetime.now(UTC), current.timestamp)
            )
        elif counting and counting in same and current.timestamp:
            known = {time for attempt in attempts.all for time in (attempt.time, attempt.corrected_time)}
            if current.timestamp not in known:
                attempts.revise(replace(counting, corrected_time=current.timestamp))

    def _gather(self, attempts: Attempts) -> None:
        """What lies in a member's own submitted/ folder is an attempt of their team's. The folder stays as it is."""
        if not (loose := self.teams.loose_work(self.course, attempts.student)):
            return
        for files in loose:
            origin = f"{files.student}, in {BY_HAND}"
            attempt = Attempt(origin, *digests(files), datetime.now(UTC), files.timestamp)
            last = next((old for old in reversed(attempts.all) if old.origin == origin), None)
            if not (last and last.digest == attempt.digest):
                held = self._rivalry(attempts.student, files, attempt)
                self._keep(attempts, files, replace(attempt, held=held))
                self._hold_wrong_files(attempts)
            elif files.timestamp and files.timestamp != last.sent:
                attempts.revise(replace(last, corrected_time=files.timestamp))
        self.place(attempts)
        seen = {files.student: files.digest for files in loose}
        with transaction(self.course, write=True) as db:
            for member, digest in seen.items():
                decide(db, self.assignment, member, "gathered", digest)
        self.teams.gathered.update(seen)

    def _keep(self, attempts: Attempts, files: Submission, attempt: Attempt) -> None:
        with self._staging() as staged:
            shutil.copytree(files.folder, staged / "files", symlinks=True)
            kept = attempts.add(staged, attempt)
        if attempts.student in self.choices and not kept.held:
            self.choose(attempts.student, kept.number, "put in submitted/ by hand")

    def _rivalry(self, owner: str, files: Submission, new: Attempt) -> str:
        """Of two members' works that come together, the one that happens to be read last must not win."""
        if owner not in self.teams.all or self.recogniser.assignment_of(files) != self.assignment:
            return ""
        sender, taken = files.student, self._taken.setdefault(owner, [])
        others = [old for id, old in taken if id != sender and old.work != new.work]
        taken.append((sender, new))
        return RIVAL if any(not (old.precedes(new) or new.precedes(old)) for old in others) else ""

    def _was_for_another_owner(self, sender: str, owner: str, digest: str) -> bool:
        """An archive or the exchange still holds what a student sent before they changed teams."""
        former = {sender, *self.teams.ever[sender]} - {owner} if sender in self.teams.ever else set()
        return any(
            old.digest == digest for id in former for old in Attempts(self.course, id, self.assignment).all
        )

    def choose(self, student: str, number: int | None, reason: str) -> None:
        with transaction(self.course, write=True) as db:
            decide(db, self.assignment, student, "attempt", number, reason)
            self.choices = read_choices(db, self.assignment)

    def place(self, attempts: Attempts) -> Attempt | None:
        """Put in submitted/ the attempt that counts, if there is one."""
        if counting := attempts.counting(self.choices.get(attempts.student)):
            attempts.place(counting)
            self.withdrawn.return_marks(attempts.student, counting.work)
        return counting

    def redate(self, attempts: Attempts, attempt: Attempt) -> None:
        attempts.revise(replace(attempt, held=self.holds.still(attempts, attempt)))

    def take(self, attempts: Attempts, delivery: Delivery, origin: str, trust_timestamp: bool) -> bool:
        """False if this attempt was collected before."""
        student = delivery.student
        if student != attempts.student:
            origin = f"{student}, in {origin}"
        with self._staging() as staged:
            unpacked, faults = self.unpacker.copy(delivery, staged / "files")
            self.notes += [about(student, fault) for fault in faults]
            files = Submission.at(staged / "files", student, self.limits)
            time = delivery.time or (files.timestamp if trust_timestamp else None)
            digest, work = digests(files, unpacked)
            attempt = Attempt(
                origin, digest, work, datetime.now(UTC), time, None, delivery.late, delivery.serial
            )
            is_dated_apart = delivery.platform in platforms.worksheets()
            if is_dated_apart and self._is_known_despite_its_time(attempts, attempt, delivery.platform):
                return False
            if self._is_known(attempts, attempt):
                return False
            if not delivery.assigned and self._was_for_another_owner(student, attempts.student, digest):
                return False
            if TIMESTAMP in files.files and not (time or trust_timestamp):
                self.notes.append(Message("intake.own-timestamp", student=student, timestamp=TIMESTAMP))
            arrivals = (
                attempt.collected,
                delivery.arrived,
                self.withdrawn.first_collected(attempts.student, digest),
            )
            attempt = replace(attempt, collected=min(filter(None, arrivals)), damaged=bool(faults))
            held = self.holds.cause(attempts, attempt)
            if not held and faults and attempts.all:
                held = "some of its files could not be read"
            held = held or self.holds.cause_if_undated(attempts, attempt)
            held = held or self._rivalry(attempts.student, files, attempt)
            attempts.add(staged, replace(attempt, held=held))
        self._hold_wrong_files(attempts)
        return True

    def _hold_wrong_files(self, attempts: Attempts) -> None:
        """A notebook of this assignment is not displaced by files that hold none, whichever came first."""

        @cache
        def work_for(attempt: Attempt) -> str | None:
            return self.recogniser.assignment_of(attempts.files_of(attempt))

        free = [attempt for attempt in attempts.all if not attempt.held]
        while len(free) > 1 and (latest := attempts.counting(None)) and latest.origin != BY_HAND:
            if (found := work_for(latest)) == self.assignment or self.assignment not in map(work_for, free):
                return
            cause = f"a notebook of {found}" if found else f"no notebook of {self.assignment}"
            attempts.revise(replace(latest, held=f"it holds {cause}"))

    def _is_known(self, attempts: Attempts, new: Attempt) -> bool:
        same = [old for old in attempts.all if old.digest == new.digest]
        if new.serial:
            same = [old for old in same if old.serial in (0, new.serial)]
        if same and (new.time is None or new.time in {old.time for old in same}):
            counting = attempts.counting(self.choices.get(attempts.student))
            if counting and counting.work != new.work and not (new.time or new.serial or same[-1].held):
                self.notes.append(
                    Message(
                        "intake.same-again",
                        student=attempts.student,
                        number=same[-1].number,
                        other_number=counting.number,
                    )
                )
            return True
        # Collected before without its time. A time after that day is another sending.
        for old in same:
            if new.time and not old.time and new.time <= old.collected:
                self.redate(attempts, replace(old, time=new.time))
                return True
        return False

    def _is_known_despite_its_time(self, attempts: Attempts, new: Attempt, platform: str) -> bool:
        """The files and their time come in two downloads, and a student may send again between them.

        Where two works get one time, the later was sent then or after: it has that time until it gets a later one.
        """

        def rivals(attempt: Attempt) -> list[Attempt]:
            others = [old for old in attempts.all if old.work != attempt.work and not old.damaged]
            return [old for old in others if old.time == attempt.time]

        student = attempts.student
        dated = [old for old in attempts.all if old.digest == new.digest and old.time]
        if not new.time or new.time in {old.time for old in dated}:
            return False
        if not dated:
            if rivals(new):
                self.notes.append(Message("intake.same-time", student=student, number=rivals(new)[0].number))
            return False
        last = dated[-1]
        if not last.precedes(new):
            return False
        if any(rival.number < last.number for rival in rivals(last)):
            self.redate(attempts, replace(last, time=new.time))
            return True
        self.notes.append(
            Message(
                "intake.dated-later",
                student=student,
                number=last.number,
                platform=platforms.title_of(platform),
            )
        )
        return bool(rivals(new))

    @contextmanager
    def _staging(self) -> Iterator[Path]:
        staged = self.course.step("attempts") / f".{self.assignment}.part"
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir(parents=True)
        try:
            yield staged
        finally:
            shutil.rmtree(staged, ignore_errors=True)
