"""What each mark is made from, in a form that is quick to read and to compare. It mirrors `read_marks`."""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, func, select

from autograder.gradebook import tables as t
from autograder.gradebook.decisions import CLASS, Kind, in_force, kinds_but
from autograder.gradebook.layout import Layout, read_layout
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.marks.life import discloses_edits
from autograder.gradebook.queries import plain_rows
from autograder.gradebook.scores import Stamps, read_stamps
from autograder.gradebook.students import read_students, require_roster
from autograder.model.course import Course
from autograder.model.student import Student
from autograder.model.submission import paths_in
from autograder.model.variant import record_path
from autograder.system.sighting import Sighting

# Any other kind of decision has its student's mark read again, or the whole class's.
IN_NO_MARK: tuple[Kind, ...] = (
    "change",
    "collect",
    "seen",
    "feedback",
    "solutions",
    "platform-status",
    "platform-group",
    "appeal",
    "opening",
    "cut-off",
    "closed",
    "edits-withheld",
)
IN_LATENESS: tuple[Kind, ...] = (
    "deadline",
    "grace",
    "penalty",
)  # which only late work needs reading again for


@dataclass(frozen=True)
class Sources:
    course: Course
    assignment: str
    roster_rows: tuple[object, ...]  # to compare them is quicker than to make students of them
    roster: dict[str, Student]
    layout: Layout | None
    deadlines: Deadlines
    has_penalty: bool  # or nbgrader's rule holds, for a plain assignment
    discloses: bool
    stamps: Stamps
    decided: dict[str, tuple[object, ...]]  # by student, team or class: changes with each decision

    @classmethod
    def read(cls, db: Connection, course: Course, assignment: str, earlier: "Sources | None") -> "Sources":
        require_roster(db, course, assignment)
        decided = (
            select(t.decision.c.student, func.count(), func.max(t.decision.c.at))
            .where(t.decision.c.assignment == assignment, kinds_but(*IN_NO_MARK, *IN_LATENESS))
            .group_by(t.decision.c.student)
        )
        deadlines = Deadlines.read(db, assignment)
        roster_rows = tuple(plain_rows(db, select(table)) for table in (t.student, t.enrolment))
        return cls(
            course,
            assignment,
            roster_rows,
            earlier.roster if earlier and earlier.roster_rows == roster_rows else read_students(db),
            read_layout(db, assignment),
            deadlines,
            bool(in_force(db, assignment, "penalty")),
            discloses_edits(db, course, deadlines),
            read_stamps(db, assignment),
            {id: (count, latest) for id, count, latest in db.execute(decided).all()},
        )

    @property
    def shared(self) -> tuple[object, ...]:
        """What every mark depends on."""
        course = self.course
        configured = (
            course.settings,
            course.db_url,
            course.step("submitted"),
            course.is_templated(self.assignment),
        )
        return *configured, self.layout, self.decided.get(CLASS)

    @property
    def late_terms(self) -> tuple[object, ...]:
        return self.deadlines.grace, self.deadlines.percent_per_day, self.has_penalty

    def shared_files(self) -> Sighting:
        """Until it is released, an assignment's points come from its source."""
        began = time.time_ns()
        if self.layout and self.layout.slots:
            return Sighting.of((), began)
        helpers = map(str, self.course.step("source").glob("*.py"))
        return Sighting.of([*paths_in(self.course.source(self.assignment)), *helpers], began)

    def changed_since(self, earlier: "Sources") -> set[str]:
        """The students for whom the gradebook holds something else, what is shared and deadlines apart."""
        teams = self.deadlines.teams
        owners = {owner for owner, _ in self.stamps.items() ^ earlier.stamps.items()}
        changed = {id for owner in owners for id in teams.students_of(owner)}
        if (self.roster, teams, self.decided) != (earlier.roster, earlier.deadlines.teams, earlier.decided):
            changed |= {id for id in self.roster if self._own(id) != earlier._own(id)}
        return changed

    def _own(self, id: str) -> tuple[object, ...]:
        team = self.deadlines.teams.team_of(id)
        subjects = (team.id, *team.members) if team else (id,)
        return self.roster.get(id), team, [self.decided.get(each) for each in subjects]

    def own_files(self, id: str) -> Sighting:
        began, team = time.time_ns(), self.deadlines.teams.team_of(id)
        subjects = (team.id, *team.members) if team else (id,)
        folders = (self.course.folder("submitted", subject, self.assignment) for subject in subjects)
        paths = [path for folder in folders for path in paths_in(folder)]
        if self.layout and self.layout.is_pool:
            paths.append(str(record_path(self.course, subjects[0], self.assignment)))
        return Sighting.of(paths, began)
