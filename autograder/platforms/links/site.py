"""A static site with one private link for each student, and the mail-merge sheet beside it."""

import csv
import hmac
import io
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from autograder.gradebook.publications import Publication, save_publication
from autograder.language.message import Message
from autograder.platforms.handout import Handout, holds, require_someone
from autograder.platforms.shared.changes import Changes
from autograder.roster.directory import Directory
from autograder.spreadsheets.sheets import as_csv
from autograder.system.files import decode, replace_contents, write_whole

TOKEN_DIGITS = 32
SITE = "site"
COLUMNS = ("id", "first_name", "last_name", "email", "language", "link")


def to_links(handout: Handout, folder: Path, url: str) -> Publication:
    """Adds these students to those who already have a link there, at the address given last."""
    require_someone(handout)
    publication = handout.publication_at("links", folder)
    if not publication.files or not (folder / SITE).is_dir():
        recognise(handout, publication)
    publication.url = url or publication.url
    for student in handout.students:
        token = _token(handout, student.id)
        if student.id in publication.files and _folder(publication, student.id).name != token:
            replace_contents(_folder(publication, student.id), {})  # the secret has changed
        publication.files[student.id] = [f"{token}/{handout.file_of(student.id)[0]}"]
    save_publication(handout.course, publication)  # first, so that no file is out unknown to us
    write_whole(folder / SITE / "index.html", "")  # or a web server would list every link
    for student in handout.students:
        replace_contents(_folder(publication, student.id), dict([handout.file_of(student.id)]))
    write_whole(sheet_path(publication), _sheet(handout, publication), private=True)
    if unreachable := [student.id for student in handout.students if not student.email]:
        handout.notes.append(Message("platforms.no-email", unreachable=unreachable))
    return publication


def follow(handout: Handout, publication: Publication) -> Changes:
    changes, entitled = Changes(), {student.id for student in handout.students}
    if not (publication.place / SITE).is_dir():
        return changes
    for id in publication.files:
        folder = _folder(publication, id)
        if id in entitled:
            name, content = handout.file_of(id)
            if not holds(folder / name, content):
                replace_contents(folder, {name: content})
                publication.files[id] = [f"{folder.name}/{name}"]
                changes.replaced.append(id)
        elif folder.is_dir():
            replace_contents(folder, {})
            changes.withdrawn.append(id)
    if changes:
        save_publication(handout.course, publication)
    path, sheet = sheet_path(publication), _sheet(handout, publication)
    if path.exists() and not holds(path, sheet.encode()):
        write_whole(path, sheet, private=True)
    return changes


def recognise(handout: Handout, publication: Publication) -> None:
    """Fill the record in from the site itself."""
    publication.files = {}
    links = {}
    if (path := sheet_path(publication)).exists():
        rows = csv.DictReader(io.StringIO(decode(path.read_bytes())))
        links = {row["id"]: row["link"].split("/") for row in rows if row.get("id") and row.get("link")}
    for *address, _token_in_link, _name in (link for link in links.values() if len(link) > 1):
        publication.url = "/".join(address)
    for id in Directory.of(handout.course).students:
        folder = publication.place / SITE / _token(handout, id)
        if file := next(folder.glob("[!.]*"), None):
            publication.files[id] = [f"{folder.name}/{file.name}"]


def sheet_path(publication: Publication) -> Path:
    return publication.place / f"{publication.assignment}-{publication.what}.csv"


def _sheet(handout: Handout, publication: Publication) -> str:
    """Every link that works."""
    rows: list[tuple[str, ...]] = [COLUMNS]
    address = f"{publication.url.rstrip('/')}/" if publication.url else ""
    for id, student in Directory.of(handout.course).students.items():
        if id in publication.files and _folder(publication, id).is_dir():
            language = student.language or handout.course.settings.language
            link = address + quote(publication.files[id][0])
            rows.append((id, student.first_name, student.last_name, student.email, language, link))
    return as_csv(rows)


def _folder(publication: Publication, student: str) -> Path:
    return publication.place / SITE / PurePosixPath(publication.files[student][0]).parent


def _token(handout: Handout, student: str) -> str:
    purpose = "\0".join(("link", handout.assignment, handout.what, student))
    return hmac.new(handout.course.secret, purpose.encode(), "sha256").hexdigest()[:TOKEN_DIGITS]
