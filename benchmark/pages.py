"""How long a marker waits for the next answer, and anyone for any page, in a large course."""

import sys
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import cycle
from pathlib import Path
from statistics import median

from autograder.gradebook.database import transaction
from autograder.gradebook.marks.deadlines import set_deadline
from autograder.model.course import Course
from autograder.model.errors import Problem
from benchmark.cohort import student_id
from benchmark.commands import started
from benchmark.formgrader import time_formgrader
from benchmark.large_course import DEADLINE, enlarge, make_small_course
from benchmark.row import Row, within
from benchmark.served import CORES, Page, Server, Visitor, percentile_95, serving
from benchmark.tour import Stop, Tour, plan_tour

ASSIGNMENT = "least-squares"  # the one that is being marked. It has the largest notebook
MOVES, FORMGRADER_MOVES = 100, 3
GLANCES = 2  # at every page
SLOWEST, SAMPLES = 4, 20  # pages that are then timed more, and how often
NEXT_ANSWER_SECONDS, PAGE_SECONDS = 0.1, 0.5


class Marker:
    """Goes round the class, and changes each mark."""

    def __init__(self, visitor: Visitor, tour: Tour, size: int):
        self._visitor, self._owners, self._saves = visitor, cycle(map(student_id, range(size))), 0
        self._page = _shown(
            visitor.get(f"/assignments/{tour.assignment}/marking/{tour.question}?answer={next(self._owners)}")
        )

    def move(self) -> float:
        self._saves += 1
        form = {name: self._page.value_of(name) for name in ("csrf_token", "version")}
        form |= {"score": "0.5", "comment": f"Comment {self._saves}", "to": next(self._owners)}
        start = time.perf_counter()
        self._page = _shown(self._visitor.follow(self._visitor.post(self._page.path, form)))
        seconds = time.perf_counter() - start
        if b"Saved" not in self._page.body:
            raise Problem(f"{self._page.path} does not say that the mark before it was saved.")
        return seconds


@dataclass
class Visitors:
    tour: Tour
    by_role: dict[str, Visitor]

    def time(self, stop: Stop) -> float:
        start = time.perf_counter()
        _shown(self.by_role[stop.role].get(stop.path))
        return time.perf_counter() - start

    def slowest_page(self, state: str, before: Callable[[], object]) -> Row:
        seconds: dict[Stop, list[float]] = {stop: [] for stop in self.tour.stops}

        def sample(stops: list[Stop], count: int) -> list[Stop]:
            for stop in stops * count:
                before()
                seconds[stop].append(self.time(stop))
            return sorted(seconds, key=lambda stop: -percentile_95(seconds[stop]))

        ranked = sample(self.tour.stops, GLANCES)
        while few := [stop for stop in ranked[:SLOWEST] if len(seconds[stop]) < SAMPLES]:
            ranked = sample(few, SAMPLES - GLANCES)
        for stop in ranked[:SLOWEST]:
            print(f"{percentile_95(seconds[stop]):8.3f} s  {stop}, {state}", file=sys.stderr)
        method = f"95th percentile of {SAMPLES}; the slowest of {len(seconds)} pages is {ranked[0]}"
        return within(f"Slowest page, {state}", percentile_95(seconds[ranked[0]]), PAGE_SECONDS, method)


def pages(root: Path, size: int) -> Iterator[Row]:
    course = make_small_course(root)
    tour = plan_tour(course, ASSIGNMENT)
    enlarge(course, size)
    with serving(course) as server:
        moves = yield from _timed(course, server, tour, size)
    stock = median(time_formgrader(course, ASSIGNMENT, FORMGRADER_MOVES))
    method = f"Medians; the formgrader makes {FORMGRADER_MOVES} moves in the same course"
    yield Row("Next answer, with a save", median(moves), stock, "nbgrader's formgrader", method)


def _timed(course: Course, server: Server, tour: Tour, size: int) -> Generator[Row, None, list[float]]:
    by_role = {role: Visitor(server.port).sign_in(course, person) for role, person in tour.people.items()}
    visitors = Visitors(tour, by_role)
    _offer_roster(by_role["instructor"], size)
    for stop in tour.stops:  # the server has just started
        visitors.time(stop)
    yield visitors.slowest_page("at rest", lambda: None)
    marker = Marker(Visitor(server.port).sign_in(course, tour.people["instructor"]), tour, size)
    moves = [marker.move() for _ in range(MOVES)]
    method = f"95th percentile of {MOVES}; {size:,} students, whose feedback is published"
    yield within("Next answer, with a save", percentile_95(moves), NEXT_ANSWER_SECONDS, method)
    with started(course.root, CORES, sys.stderr, "benchmark.following", tour.assignment) as following:
        busy = percentile_95(marker.move() for _ in range(MOVES))
        yield within("Next answer, while feedback is updated", busy, NEXT_ANSWER_SECONDS, method)
        yield visitors.slowest_page("after a save, while feedback is updated", marker.move)
        if following.poll() is not None:
            raise Problem("Updating the feedback failed.")
    with transaction(course, write=True) as db:
        set_deadline(db, course, tour.assignment, DEADLINE + timedelta(days=1))
    first = visitors.time(Stop("instructor", "/"))
    yield within("First home page after a change of deadline", first, PAGE_SECONDS, "Timed once")
    return moves


def _offer_roster(instructor: Visitor, size: int) -> None:
    """So that its preview has a change for everyone."""
    lines = [f"{student_id(n)},Invented,Student {n},{student_id(n)}@example.edu" for n in range(size)]
    roster = "\n".join(["id,first_name,last_name,email", *lines]).encode()
    token = instructor.get("/roster").value_of("csrf_token")
    _shown(instructor.follow(instructor.upload("/roster", token, "file", "roster.csv", roster)))


def _shown(page: Page) -> Page:
    if page.status != 200:
        raise Problem(f"{page.path} answered {page.status}, so its time means nothing.")
    return page
