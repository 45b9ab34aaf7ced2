"""A team: students who share one notebook and one submission. Its id stands wherever a lone student's would."""

import hashlib
import re
import unicodedata
from dataclasses import dataclass

PREFIX = "team~"  # no id on a roster can hold a tilde
LONGEST_STEM = 40


@dataclass(frozen=True)
class Team:
    id: str
    name: str
    members: list[str]


def is_team(id: str) -> bool:
    return id.startswith(PREFIX)


def team_id(name: str) -> str:
    """`Équipe A`, `equipe a` and `Equipe_A` are one team. `A+` and `A-` are two."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(letter for letter in letters if not unicodedata.combining(letter))
    spelling = "-".join(plain.replace("_", " ").split())
    stem = "-".join(re.findall(r"[a-z0-9]+", spelling))[:LONGEST_STEM]
    if stem == spelling:
        return PREFIX + stem
    return f"{PREFIX}{stem}.{hashlib.sha256(spelling.encode(errors='replace')).hexdigest()[:8]}"
