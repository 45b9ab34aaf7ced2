"""An assignment's life: who is still at work on it, and so whether it is closed."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from autograder.gradebook.decisions import CLASS, Decision, decide, in_force
from autograder.gradebook.explanations import has_explanations
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.students import enrolled_ids, read_students
from autograder.gradebook.teams import Teams
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.system.presence import changed_at

NAMED = 5  # students in a message


@dataclass(frozen=True)
class Life:
    open_until: dict[str, datetime]  # by student, and under CLASS for the common deadline
    awaited: list[str]  # who have no deadline, have not handed in and are not excused
    closing: Decision | None  # by staff
    teams: Teams
    opens: datetime | None = None  # if that is still to come
    cut_off: datetime | None = None  # likewise, unless staff have closed it
    grace: timedelta = timedelta()
    is_exam: bool = False

    @classmethod
    def read(
        cls, db: Connection, course: Course, assignment: str, deadlines: Deadlines | None = None
    ) -> "Life":
        """Once the class's deadline has passed, the time that this takes does not grow with the class."""
        deadlines = deadlines or Deadlines.read(db, assignment)
        teams, now = deadlines.teams, datetime.now(UTC)
        closing = in_force(db, assignment, "closed").get(CLASS)
        is_over = closing or deadlines.is_cut_off(CLASS, now)
        is_past = not deadlines.is_on_time(now, deadlines.common) if deadlines.common else is_over
        if is_past and not deadlines.exam:  # only an extension can leave anyone time
            extended = {id for owner in deadlines.extensions for id in teams.students_of(owner)}
            roster = enrolled_ids(db, among=extended)
        else:
            roster = enrolled_ids(db)
        open_until = still_at_work(db, deadlines, roster, closing, now)
        opens = deadlines.opens if deadlines.opens and now < deadlines.opens else None
        is_exam = deadlines.exam is not None
        if is_over:
            return cls(open_until, [], closing, teams, opens, None, deadlines.grace, is_exam)
        excused = in_force(db, assignment, "excused")
        untimed = {id: teams.owner_of(id) for id in roster if deadlines.of(id) is None and id not in excused}
        sent = changed_at(course.step("submitted"), untimed.values(), f"{assignment}/")
        awaited = [
            id for id, owner in untimed.items() if not (owner in sent or teams.loose_work(course, owner))
        ]
        return cls(open_until, awaited, None, teams, opens, deadlines.cut_off, deadlines.grace, is_exam)

    def is_open_for(self, student: str) -> bool:
        """Or for a teammate, who may still hand in for them, and must not see their feedback."""
        if self.is_sealed:
            return True
        return any(id in self.open_until for id in self.teams.students_of(self.teams.owner_of(student)))

    @property
    def is_sealed(self) -> bool:
        """An exam that someone can still sit. Nothing of it goes out, but to those who start it."""
        return self.is_exam and not self.closed

    @property
    def closed(self) -> bool:
        return not (self.open_until or self.awaited or self.cut_off)

    def why_open(self, course: Course) -> str:
        if self.open_until:
            last = max(self.open_until, key=self.open_until.__getitem__)  # the class, in a tie
            end = (self.open_until[last].astimezone(UTC) + self.grace).astimezone(course.settings.timezone)
            return (
                Message("gradebook.student-has-until", student=last, end=end)
                if last
                else Message("gradebook.class-has-until", end=end)
            )
        if self.cut_off:
            return Message("gradebook.late-work-until", end=self.cut_off.astimezone(course.settings.timezone))
        names = ", ".join(self.awaited[:NAMED])
        more = len(self.awaited) - NAMED
        return Message(
            "gradebook.awaited",
            students=Message("lists.and-more", some=names, count=more) if more > 0 else names,
        )


def require_unsealed(life: Life) -> None:
    if life.is_sealed:
        raise Problem(Message("modes.sealed", assignment=life.teams.assignment))


def discloses_edits(db: Connection, course: Course, deadlines: Deadlines) -> bool:
    """An edit or an expected value is part of a solution, so it waits until nobody is still at work."""
    assignment = deadlines.teams.assignment
    if not has_explanations(db, assignment) or in_force(db, assignment, "edits-withheld"):
        return False
    return Life.read(db, course, assignment, deadlines).closed


def close(db: Connection, assignment: str, reason: str) -> None:
    """The decision lists the deadlines that it cuts short. Any other was given later, and reopens it."""
    everyone = list(read_students(db, with_leavers=True))  # a leaver may come back
    ends = _still_to_come(db, Deadlines.read(db, assignment), everyone, datetime.now(UTC))
    cut_short = {id: end.isoformat() for id, end in ends.items() if id == CLASS or end != ends.get(CLASS)}
    decide(db, assignment, CLASS, "closed", cut_short, reason)


def still_at_work(
    db: Connection, deadlines: Deadlines, students: list[str], closing: Decision | None, now: datetime
) -> dict[str, datetime]:
    """The deadlines that still run, for these students and under CLASS. A closing cuts some short."""
    ends = _still_to_come(db, deadlines, students, now)
    if not closing:
        return ends
    given_since = _given_since(db, deadlines, closing, now)
    cut_short = {id: datetime.fromisoformat(end) for id, end in closing.value.items()}
    reopened = {}
    for id, end in ends.items():
        was_cut_short = end in (cut_short.get(id), cut_short.get(CLASS))
        if given_since & {id, deadlines.teams.owner_of(id), CLASS} or not was_cut_short:
            reopened[id] = end
    return reopened


def _still_to_come(
    db: Connection, deadlines: Deadlines, students: list[str], now: datetime
) -> dict[str, datetime]:
    given = {id: end for id in (CLASS, *students) if (end := deadlines.of(id))}
    running = {end for end in set(given.values()) if deadlines.is_on_time(now, end)}
    ends = {id: end for id, end in given.items() if end in running}
    # The platform's date for the class sets no penalty, but until then students take it that they have time.
    if on_platform := in_force(db, deadlines.teams.assignment, "platform-deadline").get(CLASS):
        end = datetime.fromisoformat(on_platform.value)
        if now <= end:
            ends[CLASS] = max(end, ends.get(CLASS, end))
    return ends


def _given_since(db: Connection, deadlines: Deadlines, closing: Decision, now: datetime) -> set[str]:
    """Whom staff have since given a deadline still to come, be it the very one that was cut short."""
    assignment = deadlines.teams.assignment
    given = [*in_force(db, assignment, "deadline").values(), *in_force(db, assignment, "extension").values()]
    return {
        made.student
        for made in given
        if made.at > closing.at and deadlines.is_on_time(now, datetime.fromisoformat(made.value))
    }
