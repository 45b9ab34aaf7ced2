"""No page's count of queries grows with the class, and saved marks do not keep the server busy."""

from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import Engine, event

from autograder.gradebook.tasks import Task
from autograder.services.following import update_published
from autograder.services.marks import override
from autograder.services.task_runner import Pace
from benchmark.large_course import GRADED, enlarge, enrol, teach
from benchmark.tour import STUDENT, plan_tour
from tests.web.site import Site


@contextmanager
def counting():
    queries = []

    def count(connection, cursor, statement, *details):
        queries.append(statement)

    event.listen(Engine, "before_cursor_execute", count)
    try:
        yield queries
    finally:
        event.remove(Engine, "before_cursor_execute", count)


def test_every_page_asks_as_many_queries_of_a_larger_class(new_classroom, monkeypatch):
    # Files that are very new are read again, so the counts would depend on this machine's speed.
    monkeypatch.setattr("autograder.system.sighting.TICK", 0)
    monkeypatch.setattr("autograder.services.concerns.intake.SETTLING_NANOSECONDS", 0)
    monkeypatch.setattr("benchmark.large_course.GROUP_SIZE", 100)
    room = new_classroom()
    enrol(room.course, range(GRADED))
    teach(room.course, "quiz")
    tour, site = plan_tour(room.course, "quiz"), Site(room)
    clients = {role: site.signed_in(person).client for role, person in tour.people.items()}

    def queries_by_page(size, score):
        """Each cache is met as a change of roster and a new mark leave it."""
        enlarge(room.course, size)
        override(room.course, "quiz", STUDENT, score, "To change a mark", question=tour.question)
        counts = {}
        for stop in tour.stops:
            with counting() as queries:
                assert clients[stop.role].get(stop.path, follow_redirects=True).status_code == 200, stop
            counts[str(stop)] = len(queries)
        return counts

    few, many = queries_by_page(8, 0.5), queries_by_page(24, 1)
    assert {"/ (assistant)", "/term (instructor)", "/my (student)"} < few.keys()
    assert few["/my (student)"] > 0
    assert {page: (few[page], count) for page, count in many.items() if count > few[page]} == {}


def test_following_rests_between_two_runs_unless_a_task_waits_behind_it():
    first = Task(1, update_published.name, "quiz", {}, "", datetime.now(UTC), "waiting", "", 0, 0, [], {})
    second, elsewhere = replace(first, id=2), replace(first, id=3, assignment="losses")
    packing, pace = replace(first, id=4, name="handing_tasks.pack_feedback"), Pace()
    assert not pace.rests(first, [first], now=0)
    pace.began(first, now=0)
    pace.ended(first.id, now=2)

    assert pace.rests(second, [second, elsewhere], now=11)
    assert not pace.rests(second, [second], now=12)
    assert not pace.rests(elsewhere, [second, elsewhere], now=3)
    assert not pace.rests(packing, [packing], now=3)
    assert not pace.rests(second, [second, packing], now=3)
    assert not pace.rests(second, [second, replace(packing, assignment="")], now=3)
