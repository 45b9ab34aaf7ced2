"""The files that tasks have made for staff to take to their platform. None is given once it is out of date."""

from codecs import BOM_UTF8
from dataclasses import dataclass
from pathlib import Path

from autograder import platforms
from autograder.gradebook.database import transaction
from autograder.gradebook.marks.deadlines import Deadlines
from autograder.gradebook.tasks import last_arguments
from autograder.language.message import Message
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.platforms.handout import Handout, as_zip
from autograder.services.cycle import marks_path
from autograder.services.following import update_published
from autograder.services.handing_tasks import pack_feedback, pack_notebooks, prepare_marks
from autograder.services.overview import current_marks
from autograder.services.survey import marks_digest


@dataclass(frozen=True)
class Way:
    """An export format, or a route for files."""

    name: str
    title: str
    takes: tuple[str, ...]  # its options


@dataclass(frozen=True)
class File:
    name: str
    content: bytes


@dataclass(frozen=True)
class Usual:
    route: str
    format: str
    scale: float | None


def usual_choices(course: Course) -> Usual:
    """The last ones that worked, on any assignment, since a course keeps its platform."""
    with transaction(course) as db:
        packed = last_arguments(db, pack_notebooks.name, pack_feedback.name)
        exported = last_arguments(db, prepare_marks.name)
    route = packed.get("to", "zip")
    format = exported.get("to", route if route in platforms.exporters() else "csv")
    return Usual(route, format, exported.get("scale"))


def export_ways() -> list[Way]:
    return [Way(name, platforms.title_of(name), each.takes) for name, each in platforms.exporters().items()]


def handout_ways(*, feedback: bool) -> list[Way]:
    ways = (Way(name, platforms.title_of(name), outlet.takes) for name, outlet in platforms.outlets().items())
    return [way for way in ways if "feedback" in way.takes or not feedback]


def packed_routes(course: Course, assignment: str, *, feedback: bool) -> list[Way]:
    return [way for way in handout_ways(feedback=feedback) if _place(course, assignment, way.name, feedback)]


def packed_file(course: Course, assignment: str, route: str, *, feedback: bool) -> File:
    with transaction(course) as db:
        Deadlines.read(db, assignment).require_opened()
    updates = (update_published.latest(course, name) for name in (assignment, ""))
    if any(update and update.state != "done" for update in updates):
        raise Problem(Message("week.being-updated"))
    if not (route in platforms.outlets() and (place := _place(course, assignment, route, feedback))):
        raise Problem(Message("week.no-file"))
    if place.is_file():
        return File(f"{assignment}-{place.name}", place.read_bytes())
    files = sorted(path for path in place.rglob("*") if path.is_file())
    entries = ((path.relative_to(place).as_posix(), path.read_bytes()) for path in files)
    return File(f"{assignment}-{place.name}.zip", as_zip(entries))


def marks_file(course: Course, assignment: str, task: int) -> File:
    made = prepare_marks.latest(course, assignment)
    if not (made and made.id == task and made.state == "done"):
        raise Problem(Message("week.no-file"))
    if made.data["marks"] != marks_digest(current_marks(course, assignment)):
        raise Problem(Message("week.marks-moved"))
    path = marks_path(course, assignment, made.arguments["to"])
    if not path.is_file():
        raise Problem(Message("week.no-file"))
    # A spreadsheet needs the byte order mark, and a platform may refuse it.
    return File(path.name, (BOM_UTF8 if made.arguments["to"] == "csv" else b"") + path.read_bytes())


def _place(course: Course, assignment: str, route: str, feedback: bool) -> Path | None:
    """Only what lies in the assignment's folder of handout/. The exchange, for one, holds much else."""
    handout = Handout(course, assignment, feedback)
    if feedback and "feedback" not in platforms.outlets()[route].takes:
        return None
    place = handout.usual_place(route)
    if not (place.is_relative_to(handout.folder) and place.exists()):
        return None
    # One folder may serve notebooks and feedback alike.
    return place if place.is_file() or handout.publication_at(route, place).files else None
