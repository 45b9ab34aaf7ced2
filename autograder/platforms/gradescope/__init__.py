"""Grade on Gradescope: `bundle` makes the autograder zip, and `run` is what grades there."""

from __future__ import annotations

from typing import TYPE_CHECKING

from autograder.language.message import Message
from autograder.platforms.shared.interface import HandoutOptions, Outlet, Platform

if TYPE_CHECKING:
    from pathlib import Path

    from autograder.gradebook.publications import Publication
    from autograder.platforms.handout import Handout
    from autograder.platforms.shared.changes import Changes

FORMAT = 1
MANIFEST = "bundle.json"


class GradescopeOutlet(Outlet):
    takes = ("output", "unconfined", "minutes")
    left_to_staff = Message("platforms.gradescope-again")

    def usual_place(self, handout: Handout) -> Path:
        return handout.folder / "gradescope.zip"

    def hand_out(self, handout: Handout, place: Path, options: HandoutOptions) -> str:
        from autograder.platforms.gradescope.bundle import to_gradescope

        to_gradescope(handout, place, confined=not options.unconfined, minutes=options.minutes)
        return Message("platforms.gradescope-upload", place=place)

    def follow(self, handout: Handout, publication: Publication) -> Changes:
        from autograder.platforms.gradescope.follow import follow

        return follow(handout, publication)

    def recognise(self, handout: Handout, publication: Publication) -> None:
        from autograder.platforms.gradescope.follow import recognise

        recognise(handout, publication)


PLATFORM = Platform("gradescope", "Gradescope", outlet=GradescopeOutlet())
