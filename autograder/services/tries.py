"""Mastery: mark each try, close its data, draw the next, and let the best one count."""

from collections.abc import Mapping
from dataclasses import replace

from autograder.authoring.assignment import Assignment
from autograder.gradebook.actors import NOBODY, acting_as
from autograder.gradebook.database import transaction
from autograder.gradebook.marks.by_hand import marked_by_hand
from autograder.gradebook.marks.reading import read_marks
from autograder.gradebook.modes import read_mode
from autograder.gradebook.teams import Teams
from autograder.gradebook.writer import Entry
from autograder.grading.batch import Batch
from autograder.grading.readback.templated import handed_in
from autograder.grading.running import Running
from autograder.grading.templated.grader import TemplatedGrader
from autograder.intake.admission import Intake
from autograder.intake.attempts import Attempt, Attempts
from autograder.intake.queues import Queue
from autograder.intake.tries import Try, read_tries, unmarked, write_try
from autograder.language.message import Message, about
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.submission import Unreadable
from autograder.model.variant import VARIANT, latest_edition, read_record, record_path
from autograder.release.next_try import release_next_try
from autograder.release.publish import Order, orders_for

BEST = "their best try"  # the reason of a pick that is ours. Any other is staff's, and stands


class Mastery:
    """For these owners. `settle` needs the assignment's lock."""

    def __init__(self, course: Course, name: str, owners: list[str]):
        self.course, self.name, self._owners = course, name, owners
        self._orders: dict[str, Order] = {}
        self._intake = Intake(course, name)
        with transaction(course) as db:
            self._most = read_mode(db, name).tries
        by_hand = marked_by_hand(course, name, owners)
        self._marks = {m.owner: m for m in read_marks(course, name, by_hand)} if by_hand else {}

    def settle(self, assignment: Assignment, owner: str, marked: Mapping[int, Entry]) -> None:
        """`marked` holds new results, by attempt. Safe to repeat."""
        attempts = self._intake.attempts_of(owner)
        stored = read_tries(attempts)
        tries = self._with(attempts, stored, marked)
        self._draw_next(assignment, owner, [record for record in tries.values() if record.is_marked])
        for number, record in tries.items():
            if record != stored.get(number):
                write_try(attempts, number, record)
        best, choice = self._best(attempts, tries), self._intake.choices.get(owner)
        if best and not (choice and choice.value == best.number):
            with acting_as(NOBODY):
                self._intake.choose(owner, best.number, BEST)
        self._intake.place(attempts)

    def would_count(self, attempts: Attempts, marked: Mapping[int, Entry]) -> Attempt | None:
        return self._best(attempts, self._with(attempts, read_tries(attempts), marked))

    def is_outdone(self, owner: str) -> bool:
        """Whether another try than the one that counts is now their best."""
        best = self.would_count(Attempts(self.course, owner, self.name), {})
        choice = self._intake.choices.get(owner)
        return bool(best and choice and best.number != choice.value)

    def _with(
        self, attempts: Attempts, stored: dict[int, Try], marked: Mapping[int, Entry]
    ) -> dict[int, Try]:
        tries = dict(stored)
        counting = attempts.counting(self._intake.choices.get(attempts.student))
        mark = self._marks.get(attempts.student)
        if counting and counting.number in tries and mark and mark.result and mark.questions:
            graded = mark.result.questions
            given = {n: v.score for n, v in mark.questions.items() if v.score != graded[n].score}
            by_hand = {name: score for name, score in given.items() if score is not None}
            tries[counting.number] = replace(tries[counting.number], by_hand=by_hand)
        for attempt in attempts.all:
            if entry := marked.get(attempt.number):
                tries[attempt.number] = self._record(attempts, attempt, entry, tries)
        return dict(sorted(tries.items()))

    def _record(self, attempts: Attempts, attempt: Attempt, entry: Entry, tries: dict[int, Try]) -> Try:
        old, is_graded = tries.get(attempt.number), entry.result.status == "graded"
        if old and old.is_marked:  # it stays one of their tries, even if it cannot be marked again today
            return replace(old, checks=entry.checks, result=entry.result) if is_graded else old
        if not is_graded:
            return Try(entry.checks, entry.result)
        *_, variant = handed_in(self.course, self.name, attempts.files_of(attempt))
        closed = [record.draw for record in tries.values() if record.is_marked]
        is_refused = variant.redraws in closed or (self._most and len(closed) >= self._most)
        return Try(entry.checks, None if is_refused else entry.result, variant.redraws, variant.edition)

    def _best(self, attempts: Attempts, tries: dict[int, Try]) -> Attempt | None:
        """By the automatic questions, after any late penalty. Of equals, the latest. None if staff have picked."""
        choice, deadlines = self._intake.choices.get(attempts.student), self._intake.holds.deadlines
        if choice and choice.reason != BEST:
            return None

        def worth(attempt: Attempt) -> tuple[float, int]:
            record = tries[attempt.number]
            days = deadlines.days_late(attempts.student, attempts.time_of(attempt))
            penalty = days * deadlines.percent_per_day / 100 * record.points
            # A held answer counts in full here, so that staff see a try that may be the best.
            return round(record.score + record.undecided - penalty, 6), attempt.number

        marked = [one for one in attempts.all if one.number in tries and tries[one.number].is_marked]
        return max(marked, key=worth, default=None)

    def _draw_next(self, assignment: Assignment, owner: str, marked: list[Try]) -> None:
        if not marked or (self._most and len(marked) >= self._most):
            return
        name = self.name
        latest = VARIANT.read(record_path(self.course, owner, name))
        if (edition := latest_edition(self.course, latest)) != latest.edition:
            latest = read_record(self.course, owner, name, edition) or latest
        if latest.redraws in {record.draw for record in marked}:
            questions = marked[-1].result.questions if marked[-1].result else {}
            written = {name: v.work for name, v in questions.items() if v.written and v.work.strip()}
            if not self._orders:
                orders = orders_for(self.course, assignment, self._owners, redraw=False)
                self._orders = {order.student: order for order in orders}
            release_next_try(self.course, assignment, latest, self._orders[owner], written)


def mark_tries(batch: Batch, running: Running, *, again: bool) -> list[str]:
    """Ahead of a batch: mark the tries that are new, failed or outdated, or all `again`. Gives notices."""
    course, name, grader = batch.course, batch.assignment, batch.grader
    with transaction(course) as db:
        if read_mode(db, name).name != "mastery" or not isinstance(grader, TemplatedGrader):
            return []
    teams, notices = Teams.of(course, name), list[str]()
    due: dict[str, tuple[Attempts, list[Attempt]]] = {}
    for owner in filter(teams.is_owner, course.students_in("attempts", name)):
        try:
            attempts = Attempts(course, owner, name)
            tries = read_tries(attempts)
        except Problem as problem:
            notices.append(about(owner, problem))
            continue
        stale = [
            number
            for number, record in tries.items()
            if record.result and (again or record.result.failed or record.checks != grader.digest)
        ]
        due[owner] = attempts, [*(a for a in attempts.all if a.number in stale), *unmarked(attempts, tries)]
    files = {(id, one.number): own.files_of(one) for id, (own, some) in due.items() for one in some}
    entries = dict(zip(files, batch.try_out(list(files.values()), running), strict=True))
    mastery = Mastery(course, name, list(due))
    for owner, (attempts, some) in due.items():
        marked = {attempt.number: entries[owner, attempt.number] for attempt in some}
        try:
            if not batch.dry_run:
                mastery.settle(grader.assignment, owner, marked)
            elif best := mastery.would_count(attempts, marked):
                batch.instead[owner] = attempts.files_of(best)
        except (Problem, Unreadable) as problem:
            notices.append(about(owner, problem))
    return notices


def reconsider_best(course: Course, assignment: str) -> list[str]:
    """An extension, a penalty or a score given by hand can make another try the best. Gives notes."""
    owners = list(filter(Teams.of(course, assignment).is_owner, course.students_in("attempts", assignment)))
    mastery = Mastery(course, assignment, owners)
    outdone = list(filter(mastery.is_outdone, owners))
    for owner in outdone:
        Queue(course, assignment, "ungraded").add(owner)
    return [Message("modes.other-best", assignment=assignment, students=outdone)] if outdone else []
