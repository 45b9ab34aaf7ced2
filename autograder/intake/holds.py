"""Which attempts count only if a person picks them: they may follow the answers, or be an older version."""

from datetime import datetime

from sqlalchemy import Connection

from autograder.gradebook.decisions import CLASS, in_force
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.marks.life import Life
from autograder.intake.attempts import UPLOADED, Attempt, Attempts
from autograder.model.course import Course

AFTER_FEEDBACK = "it came after their feedback"
AFTER_SOLUTIONS = "it came after the solutions went out"
AFTER_CLOSING = "it came after the assignment was closed"
AFTER_CUT_OFF = "it was sent after the cut-off"
AFTER_EXAM = "it came after their exam had ended"
UNORDERED = "it has no time, and could be older than the work that you dated"
BESIDE_UPLOAD = "it has no time, and could be older than what they handed in on their page"
HIDES_LATENESS = "it has no time, and would pass for on time in place of late work"
RIVAL = "a teammate sent other work, and no time shows which is the later"
FOR_LACK_OF_TIME = (UNORDERED, BESIDE_UPLOAD, HIDES_LATENESS, RIVAL)


class Holds:
    def __init__(self, db: Connection, course: Course, assignment: str):
        self.fed_back = {id: made.at for id, made in in_force(db, assignment, "feedback").items()}
        self.solutions = in_force(db, assignment, "solutions").get(CLASS)
        self.life, self.deadlines = Life.read(db, course, assignment), Deadlines.read(db, assignment)

    def cause(self, attempts: Attempts, attempt: Attempt) -> str:
        """Empty when it was collected in time, or is known to have been sent in time.

        Work that a student has had feedback on is never replaced unasked, whenever the other was sent.
        """
        cut_offs = self._cut_offs(attempts.student)
        if (feedback := self.fed_back.get(attempts.student)) and attempt.collected > feedback:
            if any(old.collected <= feedback for old in attempts.all):
                return AFTER_FEEDBACK
            cut_offs = {AFTER_FEEDBACK: feedback} | cut_offs
        sent = min(attempt.sent or attempt.collected, attempt.collected)
        # The platform may well have enforced the cut-off itself, so work with no time gets the benefit of the doubt.
        too_late = AFTER_CUT_OFF if attempt.sent and self.deadlines.is_cut_off(attempts.student, sent) else ""
        if self.deadlines.exam and attempt.sent and self.deadlines.days_late(attempts.student, sent):
            too_late = AFTER_EXAM
        return next((cause for cause, moment in cut_offs.items() if sent > moment), too_late)

    def cause_if_undated(self, attempts: Attempts, new: Attempt) -> str:
        """Empty when it has a time, or when having none hides nothing."""
        latest = attempts.counting(None)
        if new.time or not latest or latest.work == new.work:
            return ""
        # As when a student mails their final version, and the platform's archive still has their draft.
        if latest.is_dated_by_staff and not (latest.serial and new.serial):
            return UNORDERED
        if latest.origin.endswith(UPLOADED):
            return BESIDE_UPLOAD
        if self.deadlines.days_late(attempts.student, attempts.time_of(latest)) and not new.late:
            return HIDES_LATENESS
        return ""

    def still(self, attempts: Attempts, attempt: Attempt) -> str:
        """Why it is held, now that it has another time."""
        too_late = (AFTER_FEEDBACK, AFTER_SOLUTIONS, AFTER_CLOSING, AFTER_CUT_OFF, AFTER_EXAM)
        if attempt.held in (*too_late, *FOR_LACK_OF_TIME):
            return self.cause(attempts, attempt)
        return attempt.held

    def _cut_offs(self, student: str) -> dict[str, datetime]:
        cut_offs = {}
        if self.solutions:
            cut_offs[AFTER_SOLUTIONS] = datetime.fromisoformat(self.solutions.value)
        if (closing := self.life.closing) and not self.life.is_open_for(student):
            # A deadline that the closing did not cut short reopened the assignment until then.
            end, cut_short = (
                self.deadlines.last_of(student),
                map(datetime.fromisoformat, closing.value.values()),
            )
            cut_offs[AFTER_CLOSING] = max(closing.at, end) if end and end not in cut_short else closing.at
        return cut_offs
