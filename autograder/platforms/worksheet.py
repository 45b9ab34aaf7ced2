"""Moodle's grading worksheet: the only file that links an assignment's participant ids to students."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course import Course
from autograder.errors import Problem
from autograder.gradebook.database import transaction
from autograder.gradebook.students import read_students, save_students
from autograder.platforms.directory import Directory, moodle_key
from autograder.platforms.listing import Listed, read_listing
from autograder.platforms.sheets import Sheet

# Headers, squashed: English, then French.
STATUS = ("status", "statut")
GRADE = ("grade", "note")
MAXIMUM = ("maximumgrade", "notemaximale")
CHANGEABLE = ("gradecanbechanged", "lanotepeutetremodifiee")
SUBMITTED_AT = ("lastmodifiedsubmission", "dernieremodificationtravailremis")
GRADED_AT = ("lastmodifiedgrade", "dernieremodificationnote")
HOW_TO_GET = "Turn on the assignment's offline grading worksheet in Moodle, and download it"


@dataclass(frozen=True)
class PlatformSheet:
    """A platform's own export, with each student's row found."""

    sheet: Sheet
    rows: dict[str, Listed]  # by student
    notes: list[str]

    def cell(self, student: str, titles: tuple[str, ...]) -> str:
        column = self.sheet.column(*titles)
        if column is None or student not in self.rows:
            return ""
        return self.sheet.rows[self.rows[student].line][column]


def match_rows(
    sheet: Sheet, people: list[Listed], directory: Directory, assignment: str | None = None
) -> PlatformSheet:
    matches = directory.match(people, assignment)
    claims = Counter(student.id for student in matches.students.values())
    rows, notes = {}, []
    for person in people:
        student = matches.students.get(person.line)
        if student and claims[student.id] == 1:
            rows[student.id] = person
        else:
            doubt = matches.doubts.get(person.line, "nobody on the roster matches")
            cause = f"another line is also {student.id}" if student else doubt
            notes.append(f"{sheet.path.name}, {person} was not used: {cause}")
    if not rows:
        raise Problem(
            f"{sheet.path} matches nobody on the roster. If it is this course's, run `riskgrader roster` on it."
        )
    return PlatformSheet(sheet, rows, notes)


def read_worksheet(course: Course, assignment: str, path: Path) -> PlatformSheet:
    """Its participant ids are remembered for this assignment."""
    sheet, people = read_listing(path)
    if not (people := [person for person in people if person.moodle]):
        raise Problem(
            f"{path} is not a grading worksheet: no cell reads like 'Participant 7101'. {HOW_TO_GET}."
        )
    key = moodle_key(assignment)
    with transaction(course, write=True) as db:
        students = read_students(db, with_leavers=True)
        worksheet = match_rows(sheet, people, Directory(students.values()), assignment)
        ids = {id: row.moodle for id, row in worksheet.rows.items()}
        changed = [students[id] for id in ids if students[id].keys.get(key) != ids[id]]
        save_students(db, [replace(s, keys=s.keys | {key: ids[s.id]}) for s in changed])
    others = {
        other.partition(":")[2]
        for id in ids
        for other, value in students[id].keys.items()
        if other.startswith("moodle:") and other != key and value == ids[id]
    }
    worksheet.notes.extend(
        f"{path.name} was also given for {other}, but each Moodle assignment has its own. Check that it is "
        f"{assignment}'s"
        for other in sorted(others)
    )
    return worksheet
