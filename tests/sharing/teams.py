"""The invented class, in teams."""

from tests.classroom import cell
from tests.platforms.invented import ANAIS, CLASS, INES, NOE, OTHER_SAM, SAM, write_table

A, B = "team~equipe-a", "team~team-b"
TEAMS = {ANAIS: "Équipe A", NOE: "equipe  a", SAM: "Team_B", OTHER_SAM: "Team_B", INES: ""}


def team_roster(room, teams, **columns):
    rows = [
        (p.id, p.first, p.last, p.email, team, *(cells.get(p, "") for cells in columns.values()))
        for p, team in teams.items()
    ]
    return write_table(
        room.root / "class.csv", [("id", "first_name", "last_name", "email", "team", *columns), *rows]
    )


def field(room, name):
    """Of the export, for Anaïs, Noé, Sam, the other Sam and Inès."""
    rows = room.export()
    return [rows[person.id].get(name) for person in CLASS]


def data_of(room, person):
    return cell(room.notebook("release", person.id), "line-data-1")["source"]
