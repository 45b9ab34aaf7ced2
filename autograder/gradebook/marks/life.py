"""An assignment's life: who is still at work on it, and so whether it is closed."""

from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection

from autograder.gradebook.decisions import CLASS, Decision, decide, in_force
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.students import read_students
from autograder.gradebook.teams import Teams
from autograder.language.message import Message
from autograder.model.course import Course

NAMED = 5  # students in a message


@dataclass(frozen=True)
class Life:
    open_until: dict[str, datetime]  # by student, and under CLASS for the common deadline
    awaited: list[str]  # who have no deadline, have not handed in and are not excused
    closing: Decision | None  # by staff
    teams: Teams

    @classmethod
    def read(cls, db: Connection, course: Course, assignment: str) -> "Life":
        deadlines, roster = Deadlines.read(db, assignment), list(read_students(db))
        teams = deadlines.teams
        open_until = _still_to_come(db, assignment, deadlines, roster)
        if closing := in_force(db, assignment, "closed").get(CLASS):
            return cls(_reopened(db, teams, closing, open_until), [], closing, teams)
        excused = in_force(db, assignment, "excused")
        awaited = [
            id
            for id in roster
            if deadlines.of(id) is None
            and id not in excused
            and not course.folder("submitted", teams.owner_of(id), assignment).is_dir()
            and not teams.loose_work(course, teams.owner_of(id))
        ]
        return cls(open_until, awaited, None, teams)

    def is_open_for(self, student: str) -> bool:
        """Or for a teammate, who may still hand in for them, and must not see their feedback."""
        return any(id in self.open_until for id in self.teams.students_of(self.teams.owner_of(student)))

    @property
    def closed(self) -> bool:
        return not (self.open_until or self.awaited)

    def why_open(self, course: Course) -> str:
        if self.open_until:
            last = max(self.open_until, key=self.open_until.__getitem__)  # the class, in a tie
            end = self.open_until[last].astimezone(course.settings.timezone)
            return (
                Message("gradebook.student-has-until", student=last, end=end)
                if last
                else Message("gradebook.class-has-until", end=end)
            )
        names = ", ".join(self.awaited[:NAMED])
        more = len(self.awaited) - NAMED
        return Message(
            "gradebook.awaited",
            students=Message("lists.and-more", some=names, count=more) if more > 0 else names,
        )


def may_disclose(db: Connection, course: Course, assignment: str) -> bool:
    """An edit or an expected value is part of a solution, so it waits until nobody is still at work."""
    return not in_force(db, assignment, "edits-withheld") and Life.read(db, course, assignment).closed


def close(db: Connection, assignment: str, reason: str) -> None:
    """The decision lists the deadlines that it cuts short. Any other was given later, and reopens it."""
    everyone = list(read_students(db, with_leavers=True))  # a leaver may come back
    ends = _still_to_come(db, assignment, Deadlines.read(db, assignment), everyone)
    cut_short = {id: end.isoformat() for id, end in ends.items() if id == CLASS or end != ends.get(CLASS)}
    decide(db, assignment, CLASS, "closed", cut_short, reason)


def _still_to_come(
    db: Connection, assignment: str, deadlines: Deadlines, roster: list[str]
) -> dict[str, datetime]:
    ends = {id: end for id in (CLASS, *roster) if deadlines.is_open(id) and (end := deadlines.of(id))}
    # The platform's date for the class sets no penalty, but until then students take it that they have time.
    if on_platform := in_force(db, assignment, "platform-deadline").get(CLASS):
        end = datetime.fromisoformat(on_platform.value)
        if datetime.now(UTC) <= end:
            ends[CLASS] = max(end, ends.get(CLASS, end))
    return ends


def _reopened(
    db: Connection, teams: Teams, closing: Decision, ends: dict[str, datetime]
) -> dict[str, datetime]:
    """Of the deadlines still to come, those that the closing has not cut short."""
    given_since = _given_since(db, teams.assignment, closing)
    cut_short = {id: datetime.fromisoformat(end) for id, end in closing.value.items()}
    reopened = {}
    for id, end in ends.items():
        was_cut_short = end in (cut_short.get(id), cut_short.get(CLASS))
        if given_since & {id, teams.owner_of(id), CLASS} or not was_cut_short:
            reopened[id] = end
    return reopened


def _given_since(db: Connection, assignment: str, closing: Decision) -> set[str]:
    """Whom staff have since given a deadline still to come, be it the very one that was cut short."""
    given = [*in_force(db, assignment, "deadline").values(), *in_force(db, assignment, "extension").values()]
    now = datetime.now(UTC)
    return {
        made.student for made in given if made.at > closing.at and now <= datetime.fromisoformat(made.value)
    }
