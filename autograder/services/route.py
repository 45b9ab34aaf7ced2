"""How an assignment's work comes in and its marks go out, and the next step that follows from that."""

from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection

from autograder.gradebook.decisions import CLASS, COURSE, has_decision
from autograder.gradebook.lti import read_setup
from autograder.gradebook.modes import Mode, read_mode
from autograder.gradebook.publications import read_publications
from autograder.model.course import Course
from autograder.services.status import Standing, Step

# "wait" is for students at work, "column" for a platform with nowhere to put the marks, and "sent" for one that has.
WeekStep = Step | Literal["invite", "wait", "column", "sent"]


@dataclass(frozen=True)
class Route:
    mode: Mode
    has_links: bool
    has_platform: bool
    has_column: bool
    by_files: bool  # notebooks went out as files, or work came in with no other way to come

    @property
    def has_way_in(self) -> bool:
        return self.has_links or self.has_platform

    @property
    def is_direct(self) -> bool:
        """Students hand in on their own page. Mastery and exams have no other route."""
        return self.mode.name != "homework" or not self.by_files


def read_route(db: Connection, course: Course, standing: Standing) -> Route:
    name, setup = standing.assignment, read_setup(db)
    has_links, has_platform = has_decision(db, COURSE, "invited"), bool(setup and setup.context)
    handed_out = any(made.what == "notebooks" for made in read_publications(db, course, name))
    return Route(
        read_mode(db, name),
        has_links,
        has_platform,
        has_column=has_platform and setup is not None and name in setup.columns.values(),
        by_files=handed_out or bool(standing.submitted and not (has_links or has_platform)),
    )


def has_no_end(standing: Standing, route: Route) -> bool:
    """With no deadline, only staff can say that students have finished. Feedback would end their tries."""
    life = standing.life
    if standing.deadlines.common or life.closing:
        return False
    return bool(life.awaited) or route.mode.name == "mastery"


def next_step(standing: Standing, route: Route) -> WeekStep:
    step = standing.next_step
    if route.is_direct and step in ("collect", "mark", "feedback", "export"):
        if not (route.has_way_in or standing.submitted):
            return "invite"
        # An answer that is marked while the class is at work may yet be replaced.
        if step == "collect" or CLASS in standing.life.open_until or has_no_end(standing, route):
            return "wait"
    if step == "export" and route.has_column:
        return "sent"
    if step == "export" and route.has_platform and route.is_direct:
        return "column"
    return step


def count_started(standing: Standing) -> int:
    exam = standing.deadlines.exam
    return sum(mark.student.id in exam.started for mark in standing.marks) if exam else 0
