"""The people in a roster, a worksheet or a gradebook, whichever platform exported it."""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from autograder.language.message import Message
from autograder.model.errors import Problem
from autograder.spreadsheets.sheets import Sheet, read_sheet
from autograder.spreadsheets.spelling import squashed, words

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
    "full_name": "fullname nomcomplet name studentname student etudiant prenomnom prenometnom prenomsnom "
    "prenomsetnom firstnamelastname firstandlastname nomdeletudiant nometudiant eleve",
    "surname_first": "nomprenom nometprenom nomprenoms nometprenoms nomsprenoms nomsetprenoms lastnamefirstname "
    "lastfirst surnamefirstname",
    "language": "language lang langue",
    "canvas": "canvasid canvasuserid",
    "brightspace": "brightspaceid",
}
# These say nothing of who a row is.
GROUPINGS = {
    "group": "group groupe tutorialgroup groupedetd groupetd td groups groupes section",
    "team": "team equipe teamname nomdelequipe binome trinome",
    "moodle_group_id": "moodlegroupid",
    "kernel": "kernel noyau langage programminglanguage langagedeprogrammation",
}
PARTICIPANT = re.compile(r"participant\s*(\d+)", re.IGNORECASE)
CANVAS_POINTS = "pointspossible"
CANVAS_TEST_STUDENT = (["student", "test"], ["etudiant", "test"])
# A row that sums up the table holds one of these words, and otherwise only numbers and LINKS.
SUMMARIES = re.compile(
    r"total|totals|totaux|subtotal|somme|count|effectifs?|nombre|moyenne|average|students|d?etudiants|d?inscrits"
)
LINKS = re.compile(r"\d+|grand|general|generale|sous|of|number|class|group|de|des|du|la|classe|groupe")
ANONYMOUS = Message("spreadsheets.anonymous")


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
    surname_first: str = ""  # a full name, in that order
    language: str = ""
    canvas: str = ""
    brightspace: str = ""
    moodle: str = ""  # the participant id, which belongs to one assignment
    group: str = field(default="", compare=False)  # a student may be listed once for each of their groups
    team: str = ""
    moodle_group_id: str = ""  # of their team
    kernel: str = ""

    @property
    def name(self) -> str:
        return " ".join(self.names).strip()

    @property
    def names(self) -> tuple[str, str]:
        """First and last. Where a full name divides is a guess, but no word of it is lost."""
        if self.first_name:
            return self.first_name, self.last_name
        whole = self.full_name or self.surname_first or self.last_name
        if "," in whole:
            last, _, first = whole.partition(",")
        elif whole == self.surname_first:
            last, first = _surname_then_given(whole)
        else:
            first, _, last = whole.partition(" ")
        return first.strip(), last.strip()

    @property
    def is_anonymous(self) -> bool:
        return bool(self.moodle) and self == Listed(self.line, moodle=self.moodle)

    def __str__(self) -> str:
        return Message(
            "spreadsheets.line",
            line=self.line,
            name=self.name or self.id or self.number or self.email or self.moodle,
        )


def read_listing(path: Path) -> tuple[Sheet, list[Listed]]:
    sheet = read_sheet(path, " ".join(COLUMNS.values()).split())
    columns = {kind: sheet.column(*titles.split()) for kind, titles in COLUMNS.items()}
    if is_canvas(sheet):
        columns["canvas"], columns["id"] = columns["id"], None
    elif columns["last_name"] is None and columns["first_name"] is not None:
        columns["last_name"] = sheet.column("name")
    groupings = {name: sheet.column(*titles.split()) for name, titles in GROUPINGS.items()}
    people = []
    for line, row in sheet.rows.items():
        cells = {kind: row[column] for kind, column in columns.items() if column is not None}
        if any("\n" in cell and re.search(r"[,;\t|]", cell) for cell in cells.values()):
            raise Problem(Message("spreadsheets.runs-on", path=path, line=line))
        cells = {kind: " ".join(cell.split()) for kind, cell in cells.items()}
        for kind in cells.keys() & {"id", "number", "username", "canvas", "brightspace"}:
            # Brightspace writes #007, and data frames 7.0.
            cells[kind] = re.sub(r"^(\d+)\.0$", r"\1", cells[kind].removeprefix("#"))
        if participant := PARTICIPANT.fullmatch(cells.get("id", "")):
            cells |= {"moodle": participant[1], "id": ""}
        person = Listed(
            line, **cells, **{name: _tidied(row[n]) for name, n in groupings.items() if n is not None}
        )
        is_filler = _is_summary(cells) or (columns["canvas"] is not None and _is_canvas_filler(person))
        if any(cells.values()) and not is_filler:
            people.append(person)
    if not people:
        raise Problem(Message("spreadsheets.no-student", path=path))
    return sheet, people


def unused_titles(sheet: Sheet) -> list[str]:
    known = " ".join((COLUMNS | GROUPINGS).values()).split()
    return [title for title in sheet.header if title and squashed(title) not in known]


def _tidied(cell: str) -> str:
    """A data frame writes team 7 as 7.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", " ".join(cell.split()))


def is_canvas(sheet: Sheet) -> bool:
    """There, ID is Canvas's own number for a student."""
    return sheet.column("id") is not None and (
        sheet.column("sisloginid", "sisuserid") is not None or canvas_points_row(sheet) is not None
    )


def canvas_points_row(sheet: Sheet) -> list[str] | None:
    return next((row for row in sheet.rows.values() if squashed(row[0]).startswith(CANVAS_POINTS)), None)


def _surname_then_given(name: str) -> tuple[str, str]:
    """The surname is what is in capitals, as in LE GOFF Inès, or else all but the last word."""
    parts = name.split()
    in_capitals = len(list(takewhile(str.isupper, parts)))
    end = in_capitals if 0 < in_capitals < len(parts) else max(1, len(parts) - 1)
    return " ".join(parts[:end]), " ".join(parts[end:])


def _is_summary(cells: dict[str, str]) -> bool:
    telling = [word for word in words(" ".join(cells.values())) if not LINKS.fullmatch(word)]
    return bool(telling) and all(map(SUMMARIES.fullmatch, telling))


def _is_canvas_filler(person: Listed) -> bool:
    is_test_student = sorted(words(person.name)) in CANVAS_TEST_STUDENT and not person.number
    return is_test_student or squashed(person.name).startswith(CANVAS_POINTS)
