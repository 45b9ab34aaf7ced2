"""The people in a roster, a worksheet or a gradebook, whichever platform exported it."""

import re
from dataclasses import dataclass
from pathlib import Path

from autograder.errors import Problem
from autograder.platforms.sheets import Sheet, read_sheet
from autograder.platforms.spelling import squashed, words

# Headers, squashed, best first.
COLUMNS = {
    "id": "id identifier identifiant",
    "number": "idnumber numerodidentification sisuserid orgdefinedid studentid studentnumber studentno sid "
    "numeroetudiant numerodetudiant netudiant ndetudiant noetudiant numetudiant codeetudiant idetudiant "
    "identifiantetudiant matricule numero",
    "username": "username nomdutilisateur sisloginid loginid login",
    "email": "email emailaddress mail adressedecourriel courriel adressecourriel adresseemail adressemail "
    "adresseelectronique mel",
    "first_name": "firstname givenname forename first prenom prenoms",
    "last_name": "lastname surname familyname last nomdefamille nomdusage nom",
    "full_name": "fullname nomcomplet name studentname student etudiant",
    "language": "language lang langue",
    "canvas": "canvasid canvasuserid",
    "brightspace": "brightspaceid",
}
PARTICIPANT = re.compile(r"participant\s*(\d+)", re.IGNORECASE)
CANVAS_POINTS = "pointspossible"
CANVAS_TEST_STUDENT = (["student", "test"], ["etudiant", "test"])


@dataclass(frozen=True)
class Listed:
    """One row. What the file does not give is empty."""

    line: int
    id: str = ""
    number: str = ""  # the institution's
    username: str = ""
    email: str = ""
    first_name: str = ""
    last_name: str = ""
    full_name: str = ""
    language: str = ""
    canvas: str = ""
    brightspace: str = ""
    moodle: str = ""  # the participant id, which belongs to one assignment

    @property
    def name(self) -> str:
        return " ".join(self.names).strip()

    @property
    def names(self) -> tuple[str, str]:
        """First and last. Where a full name divides is unknown, but it reads the same put together again."""
        if self.first_name:
            return self.first_name, self.last_name
        whole = self.full_name or self.last_name
        if "," in whole:
            last, _, first = whole.partition(",")
        else:
            first, _, last = whole.partition(" ")
        return first.strip(), last.strip()

    def __str__(self) -> str:
        return f"line {self.line} ({self.name or self.id or self.number or self.email or self.moodle})"


def read_listing(path: Path) -> tuple[Sheet, list[Listed]]:
    sheet = read_sheet(path, " ".join(COLUMNS.values()).split())
    columns = {field: sheet.column(*titles.split()) for field, titles in COLUMNS.items()}
    if is_canvas(sheet):
        columns["canvas"], columns["id"] = columns["id"], None
    elif columns["last_name"] is None and columns["first_name"] is not None:
        columns["last_name"] = sheet.column("name")
    people = []
    for line, row in sheet.rows.items():
        cells = {field: row[column] for field, column in columns.items() if column is not None}
        if any("\n" in cell and re.search(r"[,;\t|]", cell) for cell in cells.values()):
            raise Problem(f"{path}, line {line}: a cell runs into the next rows. Close its quotes.")
        cells = {field: " ".join(cell.split()) for field, cell in cells.items()}
        for field in cells.keys() & {"id", "number", "username", "canvas", "brightspace"}:
            # Brightspace writes #007, and data frames 7.0.
            cells[field] = re.sub(r"^(\d+)\.0$", r"\1", cells[field].removeprefix("#"))
        if participant := PARTICIPANT.fullmatch(cells.get("id", "")):
            cells |= {"moodle": participant[1], "id": ""}
        person = Listed(line, **cells)
        if any(cells.values()) and (columns["canvas"] is None or not _is_canvas_filler(person)):
            people.append(person)
    if not people:
        raise Problem(f"{path} has a header but no student. Export it again with everyone selected.")
    return sheet, people


def is_canvas(sheet: Sheet) -> bool:
    """There, ID is Canvas's own number for a student."""
    return sheet.column("id") is not None and (
        sheet.column("sisloginid", "sisuserid") is not None or canvas_points_row(sheet) is not None
    )


def canvas_points_row(sheet: Sheet) -> list[str] | None:
    return next((row for row in sheet.rows.values() if squashed(row[0]).startswith(CANVAS_POINTS)), None)


def _is_canvas_filler(person: Listed) -> bool:
    is_test_student = sorted(words(person.name)) in CANVAS_TEST_STUDENT and not person.number
    return is_test_student or squashed(person.name).startswith(CANVAS_POINTS)
