"""Follow one assignment in each place where it was published."""

from collections.abc import Callable
from pathlib import Path

from autograder import platforms
from autograder.gradebook.database import transaction
from autograder.gradebook.marks.life import Life
from autograder.gradebook.publications import Publication, read_publications, save_publication
from autograder.gradebook.students import read_students
from autograder.language.message import Message, message_of, recalled
from autograder.model.course import Course
from autograder.model.errors import Problem
from autograder.platforms.handout import Handout
from autograder.publishing.pages import follow_pages
from autograder.release.notebooks import notebooks_of


def follow_places(course: Course, assignment: str, tell: Callable[[str], None]) -> list[str]:
    """Gives what could not be done."""
    with transaction(course) as db:
        life, roster = Life.read(db, course, assignment), read_students(db)
        publications = read_publications(db, course, assignment)
    with_page, failures = follow_pages(course, assignment, life, tell)
    notebooks, outlets = notebooks_of(course, assignment), platforms.outlets()
    entitled = {
        "notebooks": [student for student in roster.values() if notebooks.are_ready_for(student.id)],
        "feedback": [student for student in roster.values() if student.id in with_page],
    }
    if life.opens or life.is_sealed:
        entitled["notebooks"] = []
    try:
        publications += _unrecorded(course, assignment, publications)
        for outlet in outlets.values():
            for note in outlet.follow_others(course, assignment, life):
                tell(note)
    except (Problem, OSError) as problem:
        failures.append(message_of(problem))
    for publication in publications:
        if not publication.place.exists():  # staff have taken it away
            continue
        if publication.route not in outlets:
            failures.append(
                Message("publishing.unknown-route", place=publication.place, route=publication.route)
            )
            continue
        outlet = outlets[publication.route]
        handout = Handout(course, assignment, publication.what == "feedback", entitled[publication.what])
        try:
            if changes := outlet.follow(handout, publication):
                advice = outlet.left_to_staff
                tell(
                    Message(
                        "publishing.followed",
                        assignment=assignment,
                        what=recalled(publication.what),
                        place=publication.place,
                        changes=changes,
                        advice=advice,
                    )
                )
        except (Problem, OSError) as problem:
            failures.append(message_of(problem))
    return failures


def _unrecorded(course: Course, assignment: str, recorded: list[Publication]) -> list[Publication]:
    """Find and record what lies in the usual places with no record, as after an upgrade."""
    known: set[tuple[str, str, Path]] = {(old.route, old.what, old.place) for old in recorded}
    found = []
    for feedback in (False, True):
        handout = Handout(course, assignment, feedback)
        for route, outlet in platforms.outlets().items():
            publication = handout.new_publication(route, outlet.usual_place(handout))
            if (route, handout.what, publication.place) not in known and publication.place.exists():
                outlet.recognise(handout, publication)
                if publication.files:
                    save_publication(course, publication)
                    found.append(publication)
    return found
