"""Find each student's row in a list that a platform exported."""

from collections import Counter
from dataclasses import dataclass

from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.roster.directory import Directory
from autograder.spreadsheets.listing import ANONYMOUS, Listed
from autograder.spreadsheets.sheets import Sheet


@dataclass(frozen=True)
class PlatformSheet:
    """A platform's own export, with each student's row found."""

    sheet: Sheet
    rows: dict[str, Listed]  # by student
    notes: list[str]
    people: list[Listed]  # with those who match nobody

    def cell(self, student: str, titles: tuple[str, ...]) -> str:
        return self.cell_of(self.rows[student], titles) if student in self.rows else ""

    def cell_of(self, person: Listed, titles: tuple[str, ...]) -> str:
        column = self.sheet.column(*titles)
        return "" if column is None else self.sheet.rows[person.line][column]


def match_rows(
    sheet: Sheet, people: list[Listed], directory: Directory, assignment: str | None = None
) -> PlatformSheet:
    matches = directory.match(people, assignment)
    claims = Counter(student.id for student in matches.students.values())
    rows = {}
    notes: list[str] = []
    for person in people:
        student = matches.students.get(person.line)
        if student and claims[student.id] == 1:
            rows[student.id] = person
        else:
            doubt = matches.doubts.get(person.line, Message("platforms.no-match"))
            cause = Message("platforms.twice", student=student.id) if student else doubt
            notes.append(Message("platforms.row-not-used", path=sheet.path.name, person=person, cause=cause))
    if not rows and all(person.is_anonymous for person in people):
        raise Problem(Message("platforms.nobody", path=sheet.path, anonymous=ANONYMOUS))
    if not rows and matches.doubts:
        raise Problem(Message("platforms.no-sure-match", path=sheet.path, notes=notes[0]))
    if not rows:
        raise Problem(Message("platforms.strangers", path=sheet.path))
    return PlatformSheet(sheet, rows, notes, people)
