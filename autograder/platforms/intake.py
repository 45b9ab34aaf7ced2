"""Turn what one student sent into attempts, and keep submitted/ in step with them."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.course import Course
from autograder.errors import Problem
from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import decide, in_force
from autograder.grading.submission import MB, TIMESTAMP, Submission
from autograder.platforms.attempts import Attempt, Attempts, digests
from autograder.platforms.deliveries import Delivery
from autograder.platforms.entries import zip_contents


class Intake:
    """Use it while holding the assignment's lock. `unpacked` is what the archive itself takes of the limits."""

    def __init__(self, course: Course, assignment: str, unpacked: tuple[int, int] = (0, 0)):
        self.course, self.assignment, self.limits = course, assignment, course.settings.limits
        self.files_left = self.limits.archive_files - unpacked[0]
        self.bytes_left = self.limits.archive_mb * MB - unpacked[1]
        self.notes: list[str] = []
        with transaction(course) as db:
            self.choices = in_force(db, assignment, "attempt")
            self.fed_back = in_force(db, assignment, "feedback")

    def attempts_of(self, student: str) -> Attempts:
        """What was put or corrected in submitted/ by hand is first kept, so that nothing overwrites it."""
        attempts = Attempts(self.course, student, self.assignment)
        current = attempts.current()
        if not (current.files or current.links):
            return attempts
        digest, work = digests(current)
        same = [attempt for attempt in attempts.all if attempt.digest == digest]
        counting = attempts.counting(self.choices.get(student))
        if not same:
            with self._staging() as staged:
                shutil.copytree(attempts.submitted, staged / "files", symlinks=True)
                kept = attempts.add(
                    staged, Attempt("submitted/", digest, work, datetime.now(UTC), current.timestamp)
                )
            if student in self.choices:
                self.choose(student, kept.number, "put in submitted/ by hand")
        elif counting and counting in same and current.timestamp:
            known = {time for attempt in attempts.all for time in (attempt.time, attempt.corrected_time)}
            if current.timestamp not in known:
                attempts.revise(replace(counting, corrected_time=current.timestamp))
        return attempts

    def choose(self, student: str, number: int | None, reason: str) -> None:
        with transaction(self.course, write=True) as db:
            decide(db, self.assignment, student, "attempt", number, reason)
            self.choices = in_force(db, self.assignment, "attempt")

    def take(self, attempts: Attempts, delivery: Delivery, origin: str, trust_timestamp: bool) -> bool:
        """False if this attempt was collected before."""
        with self._staging() as staged:
            folder = staged / "files"
            folder.mkdir()
            faults = [fault for name, entry in delivery.files if (fault := entry.copy_to(folder / name))]
            zips = [
                path
                for path in sorted(folder.iterdir())
                if path.suffix.casefold() == ".zip" and path.is_file()
            ]
            unpacked = [path.name for path in zips if self._unpack(delivery.student, path, faults)]
            files = Submission.at(folder, delivery.student, self.limits)
            time = delivery.time or (files.timestamp if trust_timestamp else None)
            attempt = Attempt(
                origin,
                *digests(files, unpacked),
                datetime.now(UTC),
                time,
                None,
                delivery.late,
                delivery.serial,
            )
            self.notes += [f"{delivery.student}: {fault}" for fault in faults]
            if delivery.platform == "moodle":
                attempt = self._without_stale_time(attempts, attempt)
            if self._is_known(attempts, attempt):
                return False
            if TIMESTAMP in files.files and not (time or trust_timestamp):
                self.notes.append(
                    f"{delivery.student}: a student could have written {TIMESTAMP}, so it was not used"
                )
            held = ""
            if delivery.student in self.fed_back:
                held = "it came after their feedback"
            elif faults and attempts.all:
                held = "some of its files could not be read"
            attempts.add(staged, replace(attempt, damaged=bool(faults), held=held))
        return True

    def _is_known(self, attempts: Attempts, new: Attempt) -> bool:
        same = [old for old in attempts.all if old.digest == new.digest]
        if new.serial:
            same = [old for old in same if old.serial in (0, new.serial)]
        if same and (new.time is None or new.time in {old.time for old in same}):
            counting = attempts.counting(self.choices.get(attempts.student))
            if counting and counting.work != new.work and not (new.time or new.serial or same[-1].held):
                self.notes.append(
                    f"{attempts.student}: this is attempt {same[-1].number} again, with no time. Attempt "
                    f"{counting.number} still counts, unless you pick another with --student and --attempt"
                )
            return True
        # Collected before without its time. A time after that day is another sending.
        for old in same:
            if new.time and not old.time and new.time <= old.collected:
                attempts.revise(replace(old, time=new.time))
                return True
        return False

    def _without_stale_time(self, attempts: Attempts, new: Attempt) -> Attempt:
        """Other work with the very time of an earlier attempt means that the worksheet predates the archive."""
        at_that_time = [old for old in attempts.all if new.time and old.time == new.time and not old.damaged]
        if not at_that_time or new.digest in {old.digest for old in at_that_time}:
            return new
        self.notes.append(
            f"{attempts.student}: the worksheet is older than this work, so its time is unknown. Download the "
            "worksheet again and collect again, or give the time with --student and --at"
        )
        return replace(new, time=None)

    def _unpack(self, student: str, path: Path, faults: list[str]) -> bool:
        """One level, and no more than grading could read, so that one upload cannot use up the class's limits."""
        megabytes = min(self.limits.notebook_mb + self.limits.scratch_mb, self.bytes_left // MB)
        limits = replace(self.limits, archive_mb=int(megabytes), archive_files=self.files_left)
        try:
            with zip_contents(path, limits) as contents:
                clash = any(os.path.lexists(path.parent / entry.parts[0]) for entry in contents.entries)
                home = path.with_name(f"{path.name}.unpacked") if clash else path.parent
                faults += filter(None, (entry.copy_to(home / str(entry)) for entry in contents.entries))
        except Problem as problem:
            cause = str(problem).replace(str(path), "it").rpartition(". ")[0]
            faults.append(f"{path.name} was kept but not unpacked: {cause}")
            return False
        self.notes += [f"{student}: in {path.name}, {note}" for note in contents.notes]
        self.files_left -= len(contents.entries)
        self.bytes_left -= contents.size
        return True

    @contextmanager
    def _staging(self) -> Iterator[Path]:
        staged = self.course.step("attempts") / f".{self.assignment}.part"
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir(parents=True)
        try:
            yield staged
        finally:
            shutil.rmtree(staged, ignore_errors=True)
