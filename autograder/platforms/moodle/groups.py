"""Where students submit in groups, Moodle gives a feedback file to a whole group, and never to one member."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial

from autograder.gradebook.marks.reading import Mark, read_marks
from autograder.language.lists import named
from autograder.language.message import Message
from autograder.platforms.handout import Handout
from autograder.reports.feedback import has_feedback, page_path
from autograder.reports.feedback_page import feedback_page
from autograder.reports.stamp import Stamp
from autograder.roster.groups import Groups

MIXED = partial(Message, "moodle.mixed-group")
NO_ID = partial(Message, "moodle.unknown-group")
NO_WORK = partial(Message, "moodle.no-team-work")


@dataclass(frozen=True)
class Parcel:
    group: str
    id: str
    students: list[str]
    file: tuple[str, bytes]


def parcels_for_groups(handout: Handout, groups: Groups, students: list[str]) -> list[Parcel]:
    """One for each group that is one team, or one student. The handout's notes say who is left out."""
    by_group: dict[str, list[str]] = defaultdict(list)
    left_out: dict[partial[Message], list[str]] = defaultdict(list)  # by cause
    for student in students:
        by_group[groups.listed.get(student, "")].append(student)
    concerned = [*students, *(id for id in groups.teams.owners_of(students) if id in groups.teams.all)]
    read = read_marks(handout.course, handout.assignment, concerned) if handout.feedback else []
    marks = {mark.student.id: mark for mark in read}
    parcels, personal = [], []
    for group, members in by_group.items():
        owner = groups.teams.owner_of(members[0])
        if len(groups.owners_in(group)) > 1:
            left_out[MIXED] += members
        elif not (id := groups.id_of(group)):
            left_out[NO_ID] += members
        elif not (handout.feedback and owner in groups.teams.all):
            parcels.append(Parcel(group, id, members, handout.file_of(members[0])))
        elif not has_feedback(marks[owner]):
            left_out[NO_WORK] += members
        else:
            parcels.append(Parcel(group, id, members, _team_page(handout, marks[owner], members[0])))
            personal += [member for member in members if marks[member].score != marks[owner].score]
    handout.notes += [cause(students=ids) for cause, ids in left_out.items()]
    if personal:
        handout.notes.append(Message("moodle.team-mark", students=named(personal)))
    return parcels


def _team_page(handout: Handout, mark: Mark, member: str) -> tuple[str, bytes]:
    """It shows the solutions and edits that this member's own page does."""
    course, assignment = handout.course, handout.assignment
    path = page_path(course, member, assignment)
    theirs = Stamp.read(path)
    assert theirs, "only students with a current page are in a handout"
    stamp = Stamp.of(course, assignment, mark, theirs.extras)
    page = feedback_page(course, assignment, mark, str(stamp), stamp.extras)
    return path.name, page.encode(errors="replace")
