"""Tell what our environment kept R from doing, and follow what that spoils."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from autograder.sandbox.guest.fallout import Damage
from autograder.sandbox.guest.r.session import Session
from autograder.sandbox.guest.spelling import is_near_miss
from autograder.sandbox.protocol import Obstacle, ObstacleKind
from autograder.sandbox.wire import SUBJECT_CHARS

_PACKAGE = re.compile(r"there is no package called ['‘]([\w.]+)|package ['‘]([\w.]+)['’] (?:is )?required")
_FILE = re.compile(r"cannot open (?:compressed )?file '(.+?)'|'(.+?)' does not exist")
_OTHERS: list[tuple[ObstacleKind, re.Pattern[str]]] = [
    (
        "network",
        re.compile(
            r"cannot open (the connection to|URL)|URL '.*': status|:\d+ cannot be opened|download from"
        ),
    ),
    ("program", re.compile(r"error in running command|cannot popen|cannot open pipe|unable to fork")),
    ("call", re.compile(r"cannot change working directory|Operation not permitted|cannot be honored")),
]
# Real packages, each one letter from another that may be installed.
_LOOKALIKES = {"dbplyr", "dtplyr", "stringi", "stringr", "tsibble", "splines2"}


@dataclass
class Fallout:
    session: Session
    folder: Path
    off_limits: tuple[str, ...]
    spoilt: dict[str, Damage] = field(default_factory=dict)
    # Nothing says which names these would have given, so any later error may be their doing.
    lost_packages: list[Obstacle] = field(default_factory=list)

    def met_in(self, messages: Iterable[str], step: int | None) -> list[Obstacle]:
        """R gives the reason in a warning, and then a vaguer error."""
        causes = filter(None, map(self._cause_of, messages))
        found = [Obstacle(kind, subject[:SUBJECT_CHARS], step) for kind, subject in causes]
        self.lost_packages += [obstacle for obstacle in found if obstacle.kind == "r-package"]
        return found

    def spoiling(self, names: Iterable[str]) -> list[Obstacle]:
        return [obstacle for name in names if name in self.spoilt for obstacle in self.spoilt[name].obstacles]

    def _cause_of(self, message: str) -> tuple[ObstacleKind, str] | None:
        if found := _PACKAGE.search(message):
            package = found[1] or found[2]
            is_slip = is_near_miss(package, self.session.ask("installed_packages"))
            return None if is_slip and package not in _LOOKALIKES else ("r-package", package)
        if found := _FILE.search(message):
            path = found[1] or found[2]
            return None if self._is_their_error(path) else ("file", path)
        return next(((kind, message) for kind, pattern in _OTHERS if pattern.search(message)), None)

    def _is_their_error(self, path: str) -> bool:
        """No student could open it either, or it is a slip for a file that they handed in."""
        if any(map(Path(os.path.realpath(path)).is_relative_to, self.off_limits)):
            return True
        return is_near_miss(path, (file.name for file in self.folder.iterdir())) and not re.search(
            r"\d", path
        )
