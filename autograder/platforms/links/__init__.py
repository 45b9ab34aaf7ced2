"""Private links, for any platform that can send each student a message."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autograder.language.message import Message
from autograder.platforms.shared.interface import HandoutOptions, Outlet, Platform

if TYPE_CHECKING:
    from pathlib import Path

    from autograder.gradebook.publications import Publication
    from autograder.platforms.handout import Handout
    from autograder.platforms.shared.changes import Changes


class LinksOutlet(Outlet):
    takes = ("feedback", "url", "output")
    left_to_staff = Message("platforms.copy-again")

    def usual_place(self, handout: Handout) -> Path:
        return handout.folder / "links"

    def hand_out(self, handout: Handout, place: Path, options: HandoutOptions) -> str:
        from autograder.platforms.links.site import SITE, sheet_path, to_links

        publication = to_links(handout, place, options.url)
        if not publication.url:
            handout.notes.append(Message("platforms.relative-links"))
        sheet = sheet_path(publication)
        return Message("platforms.serve-links", place=place / SITE, sheet=sheet)

    def follow(self, handout: Handout, publication: Publication) -> Changes:
        from autograder.platforms.links.site import follow

        return follow(handout, publication)

    def recognise(self, handout: Handout, publication: Publication) -> None:
        from autograder.platforms.links.site import recognise

        recognise(handout, publication)


PLATFORM = Platform("links", Message("platforms.private-links"), outlet=LinksOutlet())
