"""Names for data and questions, which must differ from each other and from those that an exercise's file uses."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Iterable
from itertools import count

from autograder.authoring.exercise import RESERVED_NAMES

IN_THE_FILE = {
    "exercise",
    "Exercise",
    "Model",
    "draw",
    "vary",
    "chdir",
    "Path",
    "pd",
    "numpy",
    "pandas",
    "student_rng",
}
LONGEST_LABEL = 4  # words


class Names:
    def __init__(self, taken: Iterable[str] = ()):
        self.taken = {*taken, *RESERVED_NAMES, *IN_THE_FILE, *dir(builtins), *keyword.kwlist}

    def fresh(self, wanted: str, avoiding: Iterable[str] = ()) -> str:
        """The name itself if it is free. Otherwise it is numbered, and is none of `avoiding` either."""
        stem = _in_ascii(wanted).strip("_") or "value"
        numbered = (f"{stem}_{number}" for number in count(2))
        others = self.taken.union(avoiding) - ({wanted} - self.taken)
        name = stem if stem not in others else next(name for name in numbered if name not in others)
        self.taken.add(name)
        return name


def as_name(label: str) -> str:
    """`Écart type :` gives `ecart_type`. A sentence gives nothing."""
    words = re.findall(r"[a-z][a-z\d]*", _in_ascii(label).lower())
    return "_".join(words) if len(words) <= LONGEST_LABEL else ""


def _in_ascii(text: str) -> str:
    def spelt(letter: re.Match[str]) -> str:
        described = unicodedata.name(letter[0], "")
        return described.split()[-1].lower() if described.startswith("GREEK") else ""

    return re.sub(r"[^\0-\x7f]", spelt, unicodedata.normalize("NFKD", text))
