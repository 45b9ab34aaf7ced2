"""A zip with a folder for each student, for staff who pass the files on themselves."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autograder.language.message import Message
from autograder.platforms.shared.interface import HandoutOptions, Outlet, Platform

if TYPE_CHECKING:
    from pathlib import Path

    from autograder.gradebook.publications import Publication
    from autograder.platforms.handout import Entries, Handout
    from autograder.platforms.shared.changes import Changes

NAME = "zip"


class ZipOutlet(Outlet):
    takes = ("feedback", "output")
    left_to_staff = Message("platforms.zip-again")

    def usual_place(self, handout: Handout) -> Path:
        return handout.folder / f"{handout.what}.zip"

    def hand_out(self, handout: Handout, place: Path, options: HandoutOptions) -> str:
        from autograder.platforms.handout import require_someone

        require_someone(handout)
        entries = {student.id: _entry(handout, student.id) for student in handout.students}
        _write(handout, handout.new_publication(NAME, place), entries)
        return Message("platforms.zip-ready", place=place)

    def follow(self, handout: Handout, publication: Publication) -> Changes:
        from autograder.platforms.handout import follow_zip

        def entries() -> Entries:
            return {s.id: _entry(handout, s.id) for s in handout.students if s.id in publication.files}

        return follow_zip(handout, publication, entries, _write)


def _entry(handout: Handout, student: str) -> tuple[str, bytes]:
    name, content = handout.file_of(student)
    return f"{student}/{name}", content


def _write(handout: Handout, publication: Publication, entries: Entries) -> None:
    from autograder.gradebook.publications import save_publication
    from autograder.platforms.handout import as_zip, zip_comment
    from autograder.system.files import write_whole

    publication.files |= {id: [name] for id, (name, _) in entries.items()}
    save_publication(handout.course, publication)  # first, so that no file is out unknown to us
    write_whole(publication.place, as_zip(entries.values(), zip_comment(handout, NAME, publication.place)))


PLATFORM = Platform(NAME, "a zip of folders", outlet=ZipOutlet())
