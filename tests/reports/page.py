"""Read a written page as its reader would."""

from bs4 import BeautifulSoup


def path_of(room, student, assignment="quiz"):
    return room.root / "feedback" / student / assignment / f"{assignment}.html"


def parsed(path):
    return BeautifulSoup(path.read_text(), "html.parser")


def page_of(room, student, assignment="quiz"):
    return parsed(path_of(room, student, assignment))


def text(node):
    return " ".join(node.get_text().split())


def rows(table):
    return [[text(cell) for cell in row.select("th, td")] for row in table.select("tbody tr")]
