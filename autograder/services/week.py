"""What the home page and an assignment's page show."""

from dataclasses import dataclass

from autograder.gradebook.database import transaction
from autograder.gradebook.decisions import CLASS, has_decision, in_force
from autograder.gradebook.history import described_collect
from autograder.gradebook.students import enrolled_ids
from autograder.gradebook.tasks import Task, last_finished_tasks, unfinished_tasks
from autograder.intake.journal import Journal
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.model.person import Person
from autograder.sandbox import why_unconfinable
from autograder.services.concerns import Concern, needs_a_person
from autograder.services.outlines import in_use
from autograder.services.route import Route, WeekStep, count_started, has_no_end, next_step, read_route
from autograder.services.status import Standing, glance_at
from autograder.services.survey import work_digest

GRADING = "grading_tasks."  # any of these ends by grading what another left undone


@dataclass(frozen=True)
class Overview:
    standing: Standing
    route: Route
    concerns: list[Concern]
    running: list[Task]
    failed: list[Task]  # with no later success

    @property
    def next_step(self) -> WeekStep:
        return next_step(self.standing, self.route)

    @property
    def has_no_end(self) -> bool:
        return has_no_end(self.standing, self.route)

    @property
    def started(self) -> int:
        return count_started(self.standing)


@dataclass(frozen=True)
class Home:
    has_students: bool
    assignments: list[Overview]  # those in use: the open ones first, and the latest deadlines
    unreadable: dict[str, Problem]


@dataclass(frozen=True)
class Collection:
    what: str
    key: str


@dataclass(frozen=True)
class Week:
    overview: Overview
    last_collection: Collection | None
    shows_edits: bool
    solutions_out: bool
    uncompared: bool  # some work has not been searched for copying
    has_exchange: bool
    knows_worksheet: bool
    unconfinable: str | None  # why this machine cannot grade


def read_home(course: Course, reader: Person) -> Home:
    with transaction(course) as db:
        has_students = bool(enrolled_ids(db))
    overviews, unreadable = [], {}
    for name in sorted(in_use(course)):
        try:
            overviews.append(_overview(course, name, reader))
        except Problem as problem:
            unreadable[name] = problem
    return Home(has_students, sorted(overviews, key=_urgency), unreadable)


def read_week(course: Course, assignment: str, reader: Person) -> Week:
    overview = _overview(course, assignment, reader)
    standing, last = overview.standing, Journal(course, assignment).last_recorded()
    with transaction(course) as db:
        withheld, solutions = (
            in_force(db, assignment, "edits-withheld"),
            in_force(db, assignment, "solutions"),
        )
        knows_worksheet = has_decision(db, assignment, "platform-status")
    is_comparable = standing.templated and any(mark.result for mark in standing.marks)
    return Week(
        overview,
        Collection(described_collect(last.what), last.key) if last else None,
        shows_edits=CLASS not in withheld,
        solutions_out=CLASS in solutions,
        uncompared=is_comparable and standing.copying.compared != work_digest(standing.marks),
        has_exchange=(course.exchange_root / course.course_id / "inbound").is_dir(),
        knows_worksheet=knows_worksheet,
        unconfinable=why_unconfinable(),
    )


def _overview(course: Course, assignment: str, reader: Person) -> Overview:
    standing = glance_at(course, assignment, reader)
    concerns = [concern for concern in needs_a_person(course, standing) if concern.kind != "repair"]
    with transaction(course) as db:
        route = read_route(db, course, standing)
        if not standing.whole_class:
            return Overview(standing, route, concerns, [], [])
        running = [task for task in unfinished_tasks(db) if task.assignment == assignment]
        finished = last_finished_tasks(db, assignment)
        finished += [task for task in last_finished_tasks(db, "") if task.kind == "update_published"]
    return Overview(standing, route, concerns, running, _still_failed(finished))


def _still_failed(finished: list[Task]) -> list[Task]:
    grading = [task for task in finished if task.name.startswith(GRADING) and task.kind != "compare_work"]
    return [task for task in finished if task.state == "failed" and task not in grading[:-1]]


def _urgency(overview: Overview) -> tuple[bool, float]:
    deadline = overview.standing.deadlines.common
    return overview.standing.life.closed, -deadline.timestamp() if deadline else 0
