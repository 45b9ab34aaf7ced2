"""All that the server does for the uploads of one assignment."""

import time
from contextlib import ExitStack

from autograder.intake.inbox import Inbox
from autograder.intake.queues import Queue
from autograder.intake.uploads import take_in
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.services.checking.checks import Checks
from autograder.services.checking.gradings import Gradings
from autograder.services.checking.readings import Readings
from autograder.services.checking.sandbox import Sandbox
from autograder.services.checking.setbacks import Setbacks
from autograder.services.fresh_practice import write_fresh_practice

TAKEN_AT_ONCE = 25
TURN_SECONDS = 0.5  # between two turns with the lock, so that work gathers and staff get it too
CHECKS = "loading"


class Desk:
    def __init__(self, assignment: str, sandbox: Sandbox):
        self.assignment, self._sandbox = assignment, sandbox
        self._readings, self._gradings = Readings(sandbox), Gradings(sandbox, assignment)
        self._setbacks = Setbacks(f"Work on the uploads of {assignment}")
        self._checks: Checks | None = None
        self._next_turn = self._next_look = 0.0

    def advance(self, course: Course) -> bool:
        """False if there is nothing to do."""
        parcels = list(filter(self._setbacks.is_due, Inbox(course, self.assignment).parcels()))
        if (parcels or self._gradings.unsaved) and time.monotonic() >= self._next_turn:
            self._take_a_turn(course, parcels[:TAKEN_AT_ONCE])
            self._next_turn = time.monotonic() + TURN_SECONDS
        unread = Queue(course, self.assignment, "unread").waiting()
        ungraded = Queue(course, self.assignment, "ungraded").waiting()
        practice = Queue(course, self.assignment, "practice").waiting()
        if not (unread or ungraded or practice):
            return bool(parcels)
        if checks := self._current_checks(course):
            self._readings.advance(checks, unread)
            self._gradings.advance(checks, ungraded)
            if practice and self._sandbox.readings.has_room:
                self._draw_practice(checks, *next(iter(practice.items())))
        return checks is not None

    def _take_a_turn(self, course: Course, parcels: list[str]) -> None:
        with ExitStack() as lock:
            try:
                lock.enter_context(course.working_on(self.assignment))
            except Problem:
                return  # staff are working on it
            if self._gradings.unsaved and (checks := self._current_checks(course, look=True)):
                self._gradings.save(checks)
            for name, failure in take_in(course, self.assignment, parcels).items():
                self._setbacks.note(name, failure)

    def _current_checks(self, course: Course, *, look: bool = False) -> Checks | None:
        """None while the assignment cannot be loaded. Uploads are taken in all the same."""
        if self._checks and (look or time.monotonic() >= self._next_look):
            self._checks = self._checks if self._checks.are_current(course) else None
            self._next_look = time.monotonic() + TURN_SECONDS
        if self._checks is None and self._setbacks.is_due(CHECKS):
            with self._setbacks.noting(CHECKS):
                self._checks = Checks(course, self.assignment, self._sandbox)
                self._setbacks.forget(CHECKS)
        return self._checks

    def _draw_practice(self, checks: Checks, student: str, requests: list[str]) -> None:
        with self._setbacks.noting(f"practice for {student}"):
            write_fresh_practice(checks.course, self.assignment, checks.practice, student, requests[-1])
        Queue(checks.course, self.assignment, "practice").remove(student, requests)
