"""Moodle's archive of feedback files, which also carries each student's notebook."""

import re
from dataclasses import replace
from pathlib import Path

from autograder.gradebook.publications import Publication, save_publication
from autograder.language.lists import named
from autograder.language.message import Message, joined
from autograder.model.errors import Problem
from autograder.model.student import Student
from autograder.platforms.handout import (
    Entries,
    Handout,
    as_zip,
    checksums_in,
    follow_zip,
    require_someone,
    zip_comment,
)
from autograder.platforms.moodle.groups import parcels_for_groups
from autograder.platforms.moodle.worksheet import HOW_TO_GET
from autograder.platforms.shared.changes import Changes
from autograder.platforms.shared.sheet import PlatformSheet
from autograder.roster.directory import Directory, moodle_key
from autograder.roster.groups import Groups
from autograder.spreadsheets.spelling import squashed
from autograder.system.files import write_whole

WORKFLOW = ("markingworkflowstate", "statutdufluxdevaluation")
RELEASED = ("released", "publie")


def to_moodle(handout: Handout, path: Path) -> None:
    require_someone(handout)
    key = moodle_key(handout.assignment)
    strangers = [student.id for student in handout.students if key not in student.keys]
    if len(strangers) == len(handout.students):
        raise Problem(Message("moodle.unknown-ids", assignment=handout.assignment, how_to_get=HOW_TO_GET))
    if strangers:
        handout.notes.append(Message("moodle.newer-worksheet-needed", strangers=strangers))
    entries = _entries(handout, handout.students)
    handout.students = [student for student in handout.students if student.id in entries]
    require_someone(handout)
    _write(handout, Publication(handout.assignment, "moodle", handout.what, path), entries)


def hidden_by_workflow(worksheet: PlatformSheet) -> list[str]:
    """A note, if the assignment has a marking workflow."""
    if worksheet.sheet.column(*WORKFLOW) is None:
        return []
    hidden = [id for id in worksheet.rows if not squashed(worksheet.cell(id, WORKFLOW)).startswith(RELEASED)]
    warning = Message("moodle.workflow", path=worksheet.sheet.path.name)
    return [
        joined("", [warning, Message("moodle.hidden-now", students=named(hidden))]) if hidden else warning
    ]


def follow(handout: Handout, publication: Publication) -> Changes:
    served = [student for student in handout.students if student.id in publication.files]
    return follow_zip(handout, publication, lambda: _entries(replace(handout, notes=[]), served), _write)


def recognise(handout: Handout, publication: Publication) -> None:
    """Fill the record in from the zip itself."""
    by_participant = {
        name.split("_")[1]: name for name in checksums_in(publication.place, b"") if "_" in name
    }
    for id, student in Directory.of(handout.course).students.items():
        if name := by_participant.get(student.keys.get(moodle_key(handout.assignment), "")):
            publication.files[id] = [name]


def _write(handout: Handout, publication: Publication, entries: Entries) -> None:
    files = dict(entries.values())
    write_whole(publication.place, as_zip(files.items(), zip_comment(handout, "moodle", publication.place)))
    publication.files |= {id: [name] for id, (name, _) in entries.items()}
    save_publication(handout.course, publication)


def _entries(handout: Handout, students: list[Student]) -> Entries:
    """For those of them whom Moodle can reach."""
    key, groups = moodle_key(handout.assignment), Groups.of(handout.course, handout.assignment)
    known = [student for student in students if key in student.keys]
    if not groups.listed:
        return {s.id: _entry(s.name, s.keys[key], *handout.file_of(s.id)) for s in known}
    entries: Entries = {}
    for parcel in parcels_for_groups(handout, groups, [student.id for student in known]):
        entries |= dict.fromkeys(parcel.students, _entry(parcel.group, parcel.id, *parcel.file))
    return entries


def _entry(recipient: str, id: str, name: str, content: bytes) -> tuple[str, bytes]:
    # Moodle splits on underscores, and ignores a name that starts with a dot.
    label = " ".join(re.findall(r"[^\W_]+", recipient))[:50] or "Participant"
    return f"{label}_{id}_assignsubmission_file_{name}", content
